//! The rows for one-sided communication.

use super::Trick;
use crate::mca::{ComponentInfo, Kind, Param};

const NANOSECONDS: Kind = Kind::Int(0, 1 << 40);

/// See `c/window/shortcut.rs`, in layer 4.
pub const WIN_SHORTCUT: Param = Param {
    name: "mpi_win_shortcut",
    default: "true",
    kind: Kind::Bool,
    level: 6,
    help: "Do a one-sided call on one run of bytes at once, with none of the general bookkeeping.",
};
/// See `services/window/nearby/cost.rs`, in layer 4.
pub const WIN_ASK_TARGET: Param = Param {
    name: "mpi_win_ask_target",
    default: "true",
    kind: Kind::Bool,
    level: 5,
    help: "On one host, let a target that is in MPI do the accesses that the kernel would copy slowly.",
};
/// When that pays.
pub const WIN_ASK_ABOVE: Param = Param {
    name: "mpi_win_ask_above",
    default: "900",
    kind: NANOSECONDS,
    level: 6,
    help: "Ask the target if the kernel's copy would take more than about so many nanoseconds.",
};
/// The same, when the target must first be given a core.
pub const WIN_CROWDED_ASK_ABOVE: Param = Param {
    name: "mpi_win_crowded_ask_above",
    default: "20000",
    kind: NANOSECONDS,
    level: 6,
    help: "mpi_win_ask_above, when ranks outnumber their cores.",
};
/// See `services/window/reserve.rs`, in layer 4.
pub const WIN_RESERVE_LATE: Param = Param {
    name: "mpi_win_reserve_late",
    default: "true",
    kind: Kind::Bool,
    level: 5,
    help: "While memory is plentiful, give a shared window each page when it is first touched.",
};
/// See `services/window/nearby/spare.rs`, in layer 4.
pub const WIN_KEEP_QUEUES: Param = Param {
    name: "mpi_win_keep_queues",
    default: "true",
    kind: Kind::Bool,
    level: 6,
    help: "Keep the shared queues of the last window that was freed, for the next among the same ranks.",
};

pub(super) const WIN_TRICKS: &[Trick] = &[
    Trick { param: WIN_SHORTCUT, off: "false", on: "true" },
    Trick { param: WIN_ASK_TARGET, off: "false", on: "true" },
    Trick { param: WIN_RESERVE_LATE, off: "false", on: "true" },
    Trick { param: WIN_KEEP_QUEUES, off: "false", on: "true" },
];

/// These rows, for the lists of parameters.
pub fn window_component() -> ComponentInfo {
    let params = vec![
        WIN_SHORTCUT,
        WIN_ASK_TARGET,
        WIN_ASK_ABOVE,
        WIN_CROWDED_ASK_ABOVE,
        WIN_RESERVE_LATE,
        WIN_KEEP_QUEUES,
    ];
    ComponentInfo { framework: "mpi", name: "win", params }
}
