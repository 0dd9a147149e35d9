//! Finding objects other than by a call's argument: for reports, for clearing up, and from an `int`.

use super::Table;
use crate::abi::{Handle, c_int};

impl<H: Handle, T> Table<H, T> {
    /// For a report, which may come at any moment: the object, unless the table is in use.
    pub fn peek(&self, handle: H) -> Option<T>
    where
        T: Clone,
    {
        let slots = self.slots.try_borrow().ok()?;
        let slot =
            slots.all.get(Self::index(handle)).filter(|slot| slot.handle == handle.bits())?;
        slot.object.clone()
    }

    /// Has a debugger stopped the rank in the middle of one of these methods?
    pub fn is_in_use(&self) -> bool {
        self.slots.try_borrow_mut().is_err()
    }

    /// Every live handle, the predefined ones first.
    pub fn handles(&self) -> Vec<H> {
        let slots = self.slots.borrow();
        let live = slots.all.iter().filter(|slot| slot.object.is_some());
        live.map(|slot| H::from_bits(slot.handle)).collect()
    }

    /// The inverse of [`to_int`]. A number that names nothing gives a handle that names nothing.
    pub fn handle_from_int(&self, number: c_int) -> H {
        let short = H::from_bits(number as usize);
        match self.slots.borrow().all.get(Self::index(short)) {
            Some(slot) if slot.object.is_some() && slot.handle as c_int == number => {
                H::from_bits(slot.handle)
            }
            _ => short,
        }
    }
}

/// The handle as `MPI_Comm_toint` and its like give it.
pub fn to_int(handle: impl Handle) -> c_int {
    handle.bits() as c_int
}
