//! The component's parameters. Those that change only speed are in the tuning table.

use glass_btl::Result;
use glass_btl::mca::{Kind, Param, Params};
use glass_runtime::tuning::*;

const PRIORITY: Param = crate::components::priority("coll_sm_priority", "45");
const MAX_MEMORY: Param = Param {
    name: "coll_sm_max_memory",
    default: "32m",
    kind: Kind::Int(0, 1 << 30),
    level: 6,
    help: "The most shared memory that one process adds, over all its communicators.",
};

pub const ALL: [Param; 11] = [
    PRIORITY,
    COLL_SM_SETUP_AFTER,
    COLL_SM_MAX_RANKS,
    MAX_MEMORY,
    COLL_SM_STAGE_SIZE,
    COLL_SM_WHOLE_MAX_BYTES,
    COLL_SM_CROWDED_WHOLE_MAX_BYTES,
    COLL_SM_CROWDED,
    COLL_SM_CROWDED_SPINS,
    COLL_SM_PREFETCH,
    COLL_SM_WHOLE_BETWEEN_TWO,
];

pub struct Settings {
    pub priority: i64,
    pub setup_after: usize,
    pub max_ranks: usize,
    pub max_memory: usize,
    pub slot_len: usize,
    pub whole_max_bytes: usize,
    pub crowded_whole_max_bytes: usize,
    pub crowded: Option<bool>,
    pub crowded_spins: usize,
    pub prefetches: bool,
    pub whole_between_two: bool,
}

impl Settings {
    pub fn read(params: &Params) -> Result<Settings> {
        Ok(Settings {
            priority: params.int(&PRIORITY)?,
            setup_after: params.size(&COLL_SM_SETUP_AFTER)?,
            max_ranks: params.size(&COLL_SM_MAX_RANKS)?,
            max_memory: params.size(&MAX_MEMORY)?,
            slot_len: params.size(&COLL_SM_STAGE_SIZE)?,
            whole_max_bytes: params.size(&COLL_SM_WHOLE_MAX_BYTES)?,
            crowded_whole_max_bytes: params.size(&COLL_SM_CROWDED_WHOLE_MAX_BYTES)?,
            crowded: [Some(false), Some(true), None][params.size(&COLL_SM_CROWDED)?],
            crowded_spins: params.size(&COLL_SM_CROWDED_SPINS)?,
            prefetches: params.flag(&COLL_SM_PREFETCH)?,
            whole_between_two: params.flag(&COLL_SM_WHOLE_BETWEEN_TWO)?,
        })
    }
}
