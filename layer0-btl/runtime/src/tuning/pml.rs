//! The rows for the protocols and the wait loop.

use super::Trick;
use crate::mca::{Kind, Param};

const MICROSECONDS: Kind = Kind::Int(0, 1 << 40);

/// How long a wait spins.
pub const SPIN_FOR: Param = Param {
    name: "pml_base_spin_for",
    default: "20",
    kind: MICROSECONDS,
    level: 5,
    help: "Microseconds for which a waiting rank spins before it yields its core between looks. \
           Unless this is set, ranks that outnumber their cores do not spin.",
};
/// When a wait tries the get protocol.
pub const TAKE_OVER_AFTER: Param = Param {
    name: "pml_base_take_over_after",
    default: "200",
    kind: MICROSECONDS,
    level: 6,
    help: "Microseconds with nothing to do after which a receiver tries to fetch a large message itself.",
};
/// When a wait sleeps.
pub const SLEEP_AFTER: Param = Param {
    name: "pml_base_sleep_after",
    default: "2000",
    kind: MICROSECONDS,
    level: 5,
    help: "Microseconds with nothing to do after which a waiting rank sleeps in the kernel.",
};
/// The length of a yield that shows that a busy process shares the core.
pub const SLOW_YIELD: Param = Param {
    name: "pml_base_slow_yield",
    default: "1000",
    kind: Kind::Int(0, 1 << 30),
    level: 6,
    help: "After a yield of so many microseconds, a waiting rank sleeps instead of yielding for a \
           while. Unless this is set, ranks that outnumber their cores wait for several. 0 means never.",
};
/// Open MPI's switch for an oversubscribed host.
pub const YIELD_WHEN_IDLE: Param = Param {
    name: "mpi_yield_when_idle",
    default: "false",
    kind: Kind::Bool,
    level: 5,
    help: "Never spin, even if every rank seems to have a core of its own.",
};
/// Whether `ob1` leaves messages in their transport until their receives are posted.
pub const LAZY_READING: Param = Param {
    name: "pml_ob1_lazy_reading",
    default: "true",
    kind: Kind::Bool,
    level: 6,
    help: "Stop reading a transport when the next messages would only be copied to the unexpected queue.",
};

pub(super) const PML_TRICKS: &[Trick] = &[
    Trick { param: SPIN_FOR, off: "0", on: "20" },
    Trick { param: SLOW_YIELD, off: "0", on: "1" },
    Trick { param: LAZY_READING, off: "false", on: "true" },
];
