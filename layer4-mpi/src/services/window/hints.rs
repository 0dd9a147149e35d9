//! The hints that a window remembers. They are the program's promises, and none is needed here:
//! accumulates are always ordered, and atomic whatever their operators.

use std::cell::RefCell;

use crate::objects::info::Info;

pub const NONCONTIGUOUS: &str = "alloc_shared_noncontig";
const ALIGNMENT: &str = "mpi_minimum_memory_alignment";
const FLAGS: [&str; 4] = ["no_locks", "same_size", "same_disp_unit", NONCONTIGUOUS];
const ORDERING: &str = "accumulate_ordering";
const ORDERS: [&str; 4] = ["rar", "raw", "war", "waw"];
const OPERATORS: &str = "accumulate_ops";
const GRANULARITY: &str = "mpi_accumulate_granularity";
const KINDS_IN_USE: &str = "mpi_assert_memory_alloc_kinds";
const CACHE_LINE: usize = 64;

pub struct Hints(RefCell<Info>);

impl Hints {
    pub(super) fn new(info: &Info) -> Hints {
        let mut defaults = Info::with_memory_kinds();
        FLAGS.iter().for_each(|key| defaults.set(key, "false"));
        defaults.set(ORDERING, ORDERS.join(","));
        defaults.set(OPERATORS, "same_op_no_op");
        defaults.set(GRANULARITY, "0");
        let hints = Hints(RefCell::new(defaults));
        hints.set(info);
        hints
    }

    /// `MPI_Win_set_info`. A hint that is unknown, or has a bad value, is ignored.
    pub fn set(&self, info: &Info) {
        let mut hints = self.0.borrow_mut();
        for key in FLAGS {
            info.flag(key).inspect(|holds| hints.set(key, holds.to_string()));
        }
        let mut take = |key, is_valid: fn(&str) -> bool| {
            info.text(key).filter(|value| is_valid(value)).inspect(|value| hints.set(key, value));
        };
        take(ORDERING, |list| {
            list == "none" || list.split(',').all(|it| ORDERS.contains(&it.trim()))
        });
        take(OPERATORS, |value| ["same_op", "same_op_no_op"].contains(&value));
        take(GRANULARITY, |bytes| bytes.parse::<usize>().is_ok());
        take(KINDS_IN_USE, |_| true);
    }

    /// `MPI_Win_get_info`.
    pub fn get(&self) -> Info {
        self.0.borrow().clone()
    }
}

/// What the address of allocated memory must be a multiple of.
pub fn alignment(info: &Info) -> usize {
    let hint = info.text(ALIGNMENT).and_then(|text| text.parse::<usize>().ok());
    hint.filter(|bytes| bytes.is_power_of_two()).unwrap_or(0).max(CACHE_LINE)
}
