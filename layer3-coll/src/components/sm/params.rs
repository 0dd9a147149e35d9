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
    "16m",
    0,
    "The most shared memory that one process adds, over all its communicators.",
);
const STAGE_SIZE: Param = tuning(
    "coll_sm_stage_size",
    "128k",
    1024,
    "Bytes that a rank can post at once. Long data moves in such steps if ranks outnumber cores.",
);
const SEGMENT_SIZE: Param = tuning(
    "coll_sm_segment_size",
    "32k",
    1,
    "Long data moves in steps of this many bytes if every rank has a core.",
);
pub const SPLIT_ABOVE: Param = tuning(
    "coll_sm_split_above",
    "16k",
    0,
    "A reduction's arithmetic is split between the ranks if one would read more bytes than this.",
);

const CROWDED: Param = overrule(
    "coll_sm_crowded",
    "Spend memory and waiting to save work and context switches. Auto: if ranks outnumber cores.",
);
const STREAMING: Param =
    overrule("coll_sm_streaming", "Write long data past the writer's cache. Auto: unless crowded.");

const fn overrule(name: &'static str, help: &'static str) -> Param {
    Param { name, default: "auto", kind: Kind::Choice(&["no", "yes", "auto"]), level: 6, help }
}

pub const ALL: [Param; 8] =
    [PRIORITY, SETUP_AFTER, MAX_MEMORY, STAGE_SIZE, SEGMENT_SIZE, SPLIT_ABOVE, CROWDED, STREAMING];

pub struct Settings {
    pub priority: i64,
    pub setup_after: usize,
    pub max_memory: usize,
    pub stage_size: usize,
    pub segment_size: usize,
    pub split_above: usize,
    pub crowded: Option<bool>,
    pub streaming: Option<bool>,
}

impl Settings {
    pub fn read(params: &Params) -> Result<Settings> {
        let overruled =
            |param| Ok([Some(false), Some(true), None][params.size(param)?]) as Result<_>;
        Ok(Settings {
            priority: params.int(&PRIORITY)?,
            setup_after: params.size(&SETUP_AFTER)?,
            max_memory: params.size(&MAX_MEMORY)?,
            // Whole cache lines, so that no two ranks write to one.
            stage_size: params.size(&STAGE_SIZE)?.next_multiple_of(128),
            segment_size: params.size(&SEGMENT_SIZE)?,
            split_above: params.size(&SPLIT_ABOVE)?,
            crowded: overruled(&CROWDED)?,
            streaming: overruled(&STREAMING)?,
        })
    }
}
