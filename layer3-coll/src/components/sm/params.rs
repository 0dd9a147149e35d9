//! The component's parameters.

use glass_btl::Result;
use glass_btl::mca::{Kind, Param, Params};

const fn tuning(
    name: &'static str,
    default: &'static str,
    least: i64,
    help: &'static str,
) -> Param {
    Param { name, default, kind: Kind::Int(least, 1 << 30), level: 6, help }
}

const PRIORITY: Param = crate::components::priority("coll_sm_priority", "45");
const SETUP_AFTER: Param = tuning(
    "coll_sm_setup_after",
    "4",
    0,
    "How many of a communicator's calls are left to other components before sm maps memory for it.",
);
const MAX_MEMORY: Param = tuning(
    "coll_sm_max_memory",
    "32m",
    0,
    "The most shared memory that one process adds, over all its communicators.",
);
const STAGE_SIZE: Param = tuning(
    "coll_sm_stage_size",
    "128k",
    1024,
    "Bytes that a rank posts at once. Longer data moves in pieces.",
);
const PAIR_LIMIT: Param = tuning(
    "coll_sm_pair_limit",
    "2k",
    0,
    "Between two ranks, an allgather or alltoall of longer blocks is left to other components.",
);
pub const SPLIT_ABOVE: Param = tuning(
    "coll_sm_split_above",
    "16k",
    0,
    "A reduction's arithmetic is split between the ranks if one would read more bytes than this.",
);

const CROWDED: Param = Param {
    name: "coll_sm_crowded",
    default: "auto",
    kind: Kind::Choice(&["no", "yes", "auto"]),
    level: 6,
    help: "Choose algorithms for ranks that take turns on a core. Auto: if ranks outnumber cores.",
};

pub const ALL: [Param; 7] =
    [PRIORITY, SETUP_AFTER, MAX_MEMORY, STAGE_SIZE, PAIR_LIMIT, SPLIT_ABOVE, CROWDED];

pub struct Settings {
    pub priority: i64,
    pub setup_after: usize,
    pub max_memory: usize,
    pub stage_size: usize,
    pub pair_limit: usize,
    pub split_above: usize,
    pub crowded: Option<bool>,
}

impl Settings {
    pub fn read(params: &Params) -> Result<Settings> {
        Ok(Settings {
            priority: params.int(&PRIORITY)?,
            setup_after: params.size(&SETUP_AFTER)?,
            max_memory: params.size(&MAX_MEMORY)?,
            stage_size: params.size(&STAGE_SIZE)?,
            pair_limit: params.size(&PAIR_LIMIT)?,
            split_above: params.size(&SPLIT_ABOVE)?,
            crowded: [Some(false), Some(true), None][params.size(&CROWDED)?],
        })
    }
}
