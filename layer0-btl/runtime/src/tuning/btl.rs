//! The rows for the transports.

use super::Trick;
use crate::mca::{Kind, Param};

/// No BTL can be told to carry more in one fragment.
pub const MAX_PAYLOAD: usize = 16 << 20;

/// Where `sm` changes from eager sends to rendezvous.
pub const SM_EAGER_LIMIT: Param = Param {
    name: "btl_sm_eager_limit",
    default: "32k",
    kind: Kind::Int(0, MAX_PAYLOAD as i64),
    level: 4,
    help: "The largest message, in bytes, that is sent before its receive is known to be posted.",
};
/// Each step of a rendezvous would wait for a turn on a core, which takes longer than such a copy.
pub const SM_CROWDED_EAGER_LIMIT: Param = Param {
    name: "btl_sm_crowded_eager_limit",
    default: "128k",
    help: "Stands in for btl_sm_eager_limit when ranks outnumber cores, unless that is set.",
    ..SM_EAGER_LIMIT
};
/// One core copies a piece in while the other copies the one before it out.
pub const SM_MAX_SEND_SIZE: Param = Param {
    name: "btl_sm_max_send_size",
    default: "32k",
    kind: Kind::Int(64, MAX_PAYLOAD as i64),
    level: 4,
    help: "The size of the pieces in which a large message passes through a ring.",
};
/// With [`SM_MAX_RINGS`], it caps a rank's shared memory.
pub const SM_RING_SIZE: Param = Param {
    name: "btl_sm_ring_size",
    default: "0",
    kind: Kind::Int(0, 4 * MAX_PAYLOAD as i64),
    level: 5,
    help: "Bytes of payload in each ring; a quarter of it caps the eager limit and the pieces. \
           0 means 4 MiB over the ranks on the host, kept between 16 KiB and 512 KiB.",
};
/// Each ring takes memory, and a look in every round of progress.
pub const SM_MAX_RINGS: Param = Param {
    name: "btl_sm_max_rings",
    default: "16",
    kind: Kind::Int(0, 1 << 16),
    level: 5,
    help: "How many senders get a ring of their own to one receiver. The others share one, under a lock.",
};
/// A peer that is sent a message or two, as in setting up, should not use up a ring.
pub const SM_RING_THRESHOLD: Param = Param {
    name: "btl_sm_ring_threshold",
    default: "16",
    kind: Kind::Int(0, 1 << 30),
    level: 6,
    help: "Where there are not rings for all, a sender asks for one after this many fragments.",
};
/// See `layer0-btl/src/sm/bounce.rs`.
pub const SM_BOUNCE_BUFFERS: Param = Param {
    name: "btl_sm_shuttles",
    default: "true",
    kind: Kind::Bool,
    level: 5,
    help: "Use bounce buffers: a reply reuses the buffer that the request came in, which is in this core's cache.",
};

pub(super) const BTL_TRICKS: &[Trick] = &[
    Trick { param: SM_BOUNCE_BUFFERS, off: "false", on: "true" },
    Trick { param: SM_CROWDED_EAGER_LIMIT, off: "32k", on: "128k" },
];
