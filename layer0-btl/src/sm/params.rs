//! The `sm` BTL's parameters, and the sizes that follow from them.

use glass_runtime::mca::{Kind, Param, Source};
use glass_runtime::tuning::{
    SM_BOUNCE_BUFFERS, SM_CROWDED_EAGER_LIMIT, SM_EAGER_LIMIT, SM_MAX_RINGS, SM_MAX_SEND_SIZE,
    SM_RING_SIZE, SM_RING_THRESHOLD,
};

use super::SmBtl;
use super::ring::Ring;
use crate::component::Component;
use crate::{Limits, Result, Runtime};

/// Whether ranks try the kernel's copies between processes.
pub const SINGLE_COPY: Param = Param {
    name: "btl_sm_single_copy",
    default: "true",
    kind: Kind::Bool,
    level: 5,
    help: "Let a receiver read a large message from its sender's memory, and an origin reach a window \
           that it cannot map, where the kernel allows it.",
};

pub(crate) const COMPONENT: Component = Component {
    name: "sm",
    params: &[
        SM_EAGER_LIMIT,
        SM_CROWDED_EAGER_LIMIT,
        SM_MAX_SEND_SIZE,
        SM_RING_SIZE,
        SM_MAX_RINGS,
        SM_RING_THRESHOLD,
        SM_BOUNCE_BUFFERS,
        SINGLE_COPY,
    ],
    open: |runtime| Ok(vec![Box::new(SmBtl::open(runtime)?)]),
};

pub(super) struct Settings {
    pub limits: Limits,
    pub arena_len: usize,
    pub shared_arena_len: usize,
    pub max_rings: u32,
    pub ring_threshold: usize,
    pub bounce_buffers: bool,
    pub single_copy: bool,
}

impl Settings {
    pub fn read(Runtime { params, modex, .. }: &Runtime) -> Result<Settings> {
        let is_set = |param| *params.source(param) != Source::Default;
        let is_crowded = modex.is_crowded() && !is_set(&SM_EAGER_LIMIT);
        let eager = if is_crowded { &SM_CROWDED_EAGER_LIMIT } else { &SM_EAGER_LIMIT };
        let (eager_limit, max_send_size) = (params.size(eager)?, params.size(&SM_MAX_SEND_SIZE)?);
        let ranks = modex.local_size().unwrap_or(modex.size()).max(1);
        let share = ((4 << 20) / ranks).clamp(16 << 10, 512 << 10);
        let arena_len = match params.size(&SM_RING_SIZE)? {
            0 if is_set(eager) || is_set(&SM_MAX_SEND_SIZE) => {
                share.max(4 * eager_limit.max(max_send_size))
            }
            0 => share,
            chosen => chosen.max(4096),
        };
        let arena_len = arena_len.next_power_of_two();
        let limits = Limits {
            name: "sm",
            exclusivity: 65536,
            eager_limit: eager_limit.min(Ring::max_payload(arena_len)),
            max_send_size: max_send_size.min(Ring::max_payload(arena_len)),
            latency: 1,
            bandwidth: 100_000,
            shared_memory: true,
        };
        let (max_rings, threshold) =
            (params.size(&SM_MAX_RINGS)?, params.size(&SM_RING_THRESHOLD)?);
        Ok(Settings {
            limits,
            arena_len,
            // Every writer maps it, and page tables are memory too, so it is only a little larger.
            shared_arena_len: arena_len.max(64 << 10),
            max_rings: max_rings as u32,
            // If there are rings for all, nobody need earn one.
            ring_threshold: if ranks - 1 <= max_rings { 0 } else { threshold },
            bounce_buffers: params.flag(&SM_BOUNCE_BUFFERS)?,
            single_copy: params.flag(&SINGLE_COPY)?,
        })
    }
}
