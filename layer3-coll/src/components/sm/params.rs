//! The component's parameters.

use glass_btl::Result;
use glass_runtime::mca::{Kind, Param, Params};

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
pub const WHOLE_MAX_BYTES: Param = tuning(
    "coll_sm_whole_max_bytes",
    "16k",
    0,
    "A reduction's arithmetic is split between the ranks if one would read more bytes than this.",
);
pub const CROWDED_WHOLE_MAX_BYTES: Param = tuning(
    "coll_sm_crowded_whole_max_bytes",
    "256k",
    0,
    "When ranks outnumber cores, coll_sm_whole_max_bytes is raised to this for a reduce or a scan.",
);

const CROWDED: Param = Param {
    name: "coll_sm_crowded",
    default: "auto",
    kind: Kind::Choice(&["no", "yes", "auto"]),
    level: 6,
    help: "Choose algorithms for ranks that take turns on a core. Auto: if ranks outnumber cores.",
};

pub const ALL: [Param; 7] = [
    PRIORITY,
    SETUP_AFTER,
    MAX_MEMORY,
    STAGE_SIZE,
    WHOLE_MAX_BYTES,
    CROWDED_WHOLE_MAX_BYTES,
    CROWDED,
];

pub struct Settings {
    pub priority: i64,
    pub setup_after: usize,
    pub max_memory: usize,
    pub stage_size: usize,
    pub whole_max_bytes: usize,
    pub crowded_whole_max_bytes: usize,
    pub crowded: Option<bool>,
}

impl Settings {
    pub fn read(params: &Params) -> Result<Settings> {
        Ok(Settings {
            priority: params.int(&PRIORITY)?,
            setup_after: params.size(&SETUP_AFTER)?,
            max_memory: params.size(&MAX_MEMORY)?,
            stage_size: params.size(&STAGE_SIZE)?,
            whole_max_bytes: params.size(&WHOLE_MAX_BYTES)?,
            crowded_whole_max_bytes: params.size(&CROWDED_WHOLE_MAX_BYTES)?,
            crowded: [Some(false), Some(true), None][params.size(&CROWDED)?],
        })
    }
}
