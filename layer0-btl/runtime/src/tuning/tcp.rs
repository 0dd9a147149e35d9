//! The rows for the `tcp` BTL.

use super::Trick;
use crate::mca::{Kind, Param};

/// See `tcp/burst.rs`.
pub const TCP_GATHER_BURSTS: Param = Param {
    name: "btl_tcp_gather_bursts",
    default: "1",
    kind: Kind::Bool,
    level: 5,
    help: "Let the kernel gather a run of short sends into few packets.",
};
/// See `Prefix::aligned_with`.
pub const TCP_ALIGN: Param = Param {
    name: "btl_tcp_align_payloads",
    default: "1",
    kind: Kind::Bool,
    level: 5,
    help: "Pad a frame so that a long payload keeps its place in a cache line, for the kernel's copy.",
};
/// See `TcpBtl::progress`.
pub const TCP_IDLE: Param = Param {
    name: "btl_tcp_skip_idle_polls",
    default: "1",
    kind: Kind::Bool,
    level: 5,
    help: "While a rank with no TCP connection spins, read the clock only at every 16th poll.",
};

pub(super) const TCP_TRICKS: &[Trick] = &[
    Trick { param: TCP_GATHER_BURSTS, off: "0", on: "1" },
    Trick { param: TCP_ALIGN, off: "0", on: "1" },
    Trick { param: TCP_IDLE, off: "0", on: "1" },
];
