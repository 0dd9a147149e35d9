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

pub(super) const TCP_TRICKS: &[Trick] = &[Trick { param: TCP_GATHER_BURSTS, off: "0", on: "1" }];
