//! The `sm` BTL's parameters, and the sizes that follow from them.

use glass_os as os;
use glass_runtime::mca::{Kind, Param, Source};

use super::SmBtl;
use super::ring::Ring;
use crate::component::Component;
use crate::limits::{MAX_PAYLOAD, eager_limit_param};
use crate::{Limits, Result, Runtime};

const EAGER_LIMIT: Param = eager_limit_param("btl_sm_eager_limit", "32k");
/// Each step of a rendezvous would wait for a turn on a core, which takes longer than such a copy.
const CROWDED_EAGER_LIMIT: Param = Param {
    name: "btl_sm_crowded_eager_limit",
    default: "128k",
    help: "Stands in for btl_sm_eager_limit when ranks outnumber cores, unless that is set.",
    ..EAGER_LIMIT
};
const MAX_SEND_SIZE: Param = Param {
    name: "btl_sm_max_send_size",
    default: "32k",
    kind: Kind::Int(64, MAX_PAYLOAD as i64),
    level: 4,
    help: "The size of the pieces in which a large message passes through a ring.",
};
const RING_SIZE: Param = Param {
    name: "btl_sm_ring_size",
    default: "0",
    kind: Kind::Int(0, 4 * MAX_PAYLOAD as i64),
    level: 5,
    help: "Bytes of payload in each ring; a quarter of it caps the eager limit and the pieces. \
           0 means 4 MiB over the ranks on the host, kept between 16 KiB and 2 MiB (512 KiB on Zen 5).",
};
const SINGLE_COPY: Param = Param {
    name: "btl_sm_single_copy",
    default: "true",
    kind: Kind::Bool,
    level: 5,
    help: "Let a receiver read a large message from its sender's memory, where the kernel allows it.",
};
const SHUTTLES: Param = Param {
    name: "btl_sm_shuttles",
    default: "true",
    kind: Kind::Bool,
    level: 5,
    help: "Send a payload back in the buffer that the peer's last one came in, which is in this core's cache.",
};

pub(crate) const COMPONENT: Component = Component {
    name: "sm",
    params: &[EAGER_LIMIT, CROWDED_EAGER_LIMIT, MAX_SEND_SIZE, RING_SIZE, SHUTTLES, SINGLE_COPY],
    open: |runtime| Ok(vec![Box::new(SmBtl::open(runtime)?)]),
};

pub(super) struct Settings {
    pub limits: Limits,
    pub arena_len: usize,
    pub shuttles: bool,
    pub single_copy: bool,
}

impl Settings {
    pub fn read(Runtime { params, modex, .. }: &Runtime) -> Result<Settings> {
        let is_set = *params.source(&EAGER_LIMIT) != Source::Default;
        let eager = if modex.is_crowded() && !is_set { &CROWDED_EAGER_LIMIT } else { &EAGER_LIMIT };
        let (eager_limit, max_send_size) = (params.size(eager)?, params.size(&MAX_SEND_SIZE)?);
        // A ring that outgrows the reader's own cache is quicker to write again, except on Zen 5,
        // whose copies do not wait for the reader. But all to all, the rings of a host take memory
        // in proportion to the square of its ranks.
        let most = if os::processor() == os::Processor::Zen5 { 512 << 10 } else { 2 << 20 };
        let share =
            ((4 << 20) / modex.local_size().unwrap_or(modex.size()).max(1)).clamp(16 << 10, most);
        let was_raised = |param: &Param| params.text(param) != param.default;
        let arena_len = match params.size(&RING_SIZE)? {
            0 if was_raised(eager) || was_raised(&MAX_SEND_SIZE) => {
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
        let (shuttles, single_copy) = (params.flag(&SHUTTLES)?, params.flag(&SINGLE_COPY)?);
        Ok(Settings { limits, arena_len, shuttles, single_copy })
    }
}
