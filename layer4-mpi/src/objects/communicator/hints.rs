//! The hints that a communicator remembers. They are promises by the program; none is needed for
//! speed here, because matching with wildcards costs a receive without them nothing.

use super::Communicator;
use crate::objects::info::Info;

const ASSERTIONS: [&str; 5] = [
    "mpi_assert_no_any_tag",
    "mpi_assert_no_any_source",
    "mpi_assert_exact_length",
    "mpi_assert_allow_overtaking",
    "mpi_assert_strict_persistent_collective_ordering",
];
const KINDS_IN_USE: &str = "mpi_assert_memory_alloc_kinds";

impl Communicator {
    /// `MPI_Comm_set_info`. A hint that is unknown, or has a bad value, is ignored.
    pub fn set_hints(&self, info: &Info) {
        let mut hints = self.hints.borrow_mut();
        for key in ASSERTIONS {
            info.flag(key).inspect(|holds| hints.set(key, holds.to_string()));
        }
        info.get(KINDS_IN_USE).inspect(|kinds| hints.set(KINDS_IN_USE, kinds));
    }

    pub fn with_hints(self, info: &Info) -> Communicator {
        self.set_hints(info);
        self
    }

    /// `MPI_Comm_get_info`.
    pub fn hints(&self) -> Info {
        let mut info = Info::with_memory_kinds();
        ASSERTIONS.iter().for_each(|key| info.set(key, "false"));
        self.hints.borrow().entries().iter().for_each(|(key, value)| info.set(key, value));
        info
    }
}
