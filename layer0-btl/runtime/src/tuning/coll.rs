//! The rows for the collectives.

use super::Trick;
use crate::mca::{Kind, Param};

const fn number(
    name: &'static str,
    default: &'static str,
    least: i64,
    help: &'static str,
) -> Param {
    Param { name, default, kind: Kind::Int(least, 1 << 30), level: 6, help }
}

/// When `coll/sm` takes over.
pub const COLL_SM_SETUP_AFTER: Param = number(
    "coll_sm_setup_after",
    "4",
    0,
    "How many of a communicator's calls are left to other components before sm maps memory for it.",
);

/// When `coll/sm` leaves a call to algorithms whose work grows more slowly.
pub const COLL_SM_MAX_RANKS: Param = number(
    "coll_sm_max_ranks",
    "64",
    0,
    "Among more ranks, sm takes only the calls in which each has data for every other.",
);

/// The size of a data slot.
pub const COLL_SM_STAGE_SIZE: Param = number(
    "coll_sm_stage_size",
    "128k",
    1024,
    "The bytes in a data slot, which a rank posts at once: twice this if ranks outnumber cores, \
     and less among very many. Longer data moves in pieces.",
);

/// The cut-off between one wait and the least arithmetic.
pub const COLL_SM_WHOLE_MAX_BYTES: Param = number(
    "coll_sm_whole_max_bytes",
    "16k",
    0,
    "A reduction's arithmetic is split between the ranks if one would read more bytes than this.",
);

/// The same cut-off, where a wait costs a turn of every rank on the core.
pub const COLL_SM_CROWDED_WHOLE_MAX_BYTES: Param = number(
    "coll_sm_crowded_whole_max_bytes",
    "256k",
    0,
    "When ranks outnumber cores, coll_sm_whole_max_bytes is raised to this for a reduce.",
);

/// Whether `coll/sm` waits and cuts its data as suits ranks that share cores.
pub const COLL_SM_CROWDED: Param = Param {
    name: "coll_sm_crowded",
    default: "auto",
    kind: Kind::Choice(&["no", "yes", "auto"]),
    level: 6,
    help: "Choose algorithms for ranks that take turns on a core. Auto: if ranks outnumber cores.",
};

/// How long a rank whose core nobody needs watches a flag and nothing else.
pub const COLL_SM_CROWDED_SPINS: Param = number(
    "coll_sm_crowded_spins",
    "20000",
    0,
    "How many times a rank looks at a flag when ranks outnumber cores, but all on its core have posted.",
);

/// Whether a rank prefetches its next flag slot for write.
pub const COLL_SM_PREFETCH: Param = Param {
    name: "coll_sm_prefetch",
    default: "true",
    kind: Kind::Bool,
    level: 6,
    help: "After a post, start taking the next flag's cache line back from the ranks that read it.",
};

/// Whether two ranks ignore `coll_sm_whole_max_bytes`.
pub const COLL_SM_WHOLE_BETWEEN_TWO: Param = Param {
    name: "coll_sm_whole_between_two",
    default: "true",
    kind: Kind::Bool,
    level: 6,
    help: "Never split the arithmetic of a reduce or an allreduce between just two ranks.",
};

pub(super) const COLL_TRICKS: &[Trick] = &[
    Trick { param: COLL_SM_PREFETCH, off: "false", on: "true" },
    Trick { param: COLL_SM_WHOLE_BETWEEN_TWO, off: "false", on: "true" },
    Trick { param: COLL_SM_CROWDED, off: "no", on: "yes" },
];
