//! From a handle to its object.
//!
//! A handle is never dereferenced. It picks a slot, and is good only if that slot holds the very
//! same handle, so a freed or garbage one, or one of another kind, is an error and not a crash.
//!
//! ```text
//!  63          32 30    26 25        24 23     0
//! |  generation  |  kind  | generation |  slot  |  + the kind's null handle
//! ```
//!
//! A predefined handle is its kind's null handle plus a slot, so it is found in the same way. The
//! low 31 bits alone are the handle as an `int`.
//!
//! This file only looks handles up. [`allocate`] makes and frees them.

mod allocate;
mod bad_handle;
mod search;

use std::cell::RefCell;
use std::marker::PhantomData;

pub use self::allocate::is_predefined;
use self::bad_handle::bad_handle;
pub use self::search::to_int;
use crate::abi::Handle;
use crate::base::error::{Error, Result};

const SLOT_BITS: usize = 24;
const KIND_SHIFT: usize = 26;

/// The objects of one kind that the program has handles to. `T` is usually an `Rc`, so that an
/// object outlives its handle for as long as the library uses it.
pub struct Table<H, T> {
    slots: RefCell<Slots<T>>,
    kind: PhantomData<H>,
}

struct Slots<T> {
    all: Vec<Slot<T>>,
    vacant: Vec<u32>,
}

struct Slot<T> {
    handle: usize,
    /// How many more times than one the program must free the handle.
    extra_references: u32,
    object: Option<T>,
}

impl<H: Handle, T> Table<H, T> {
    /// Looks at or changes an object in place. `visit` must not wait or call the user's code.
    #[inline]
    pub fn with<R>(&self, argument: &str, handle: H, visit: impl FnOnce(&mut T) -> R) -> Result<R> {
        self.find(handle, visit).ok_or_else(|| self.error_for(argument, handle))
    }

    /// [`Table::with`], for a caller that has no use for the error.
    // ANCHOR: lookup
    #[inline]
    pub fn find<R>(&self, handle: H, visit: impl FnOnce(&mut T) -> R) -> Option<R> {
        let mut slots = self.slots.borrow_mut();
        let slot = slots.all.get_mut(Self::index(handle))?;
        if slot.handle == handle.bits() { slot.object.as_mut().map(visit) } else { None }
    }
    // ANCHOR_END: lookup

    #[cold]
    fn error_for(&self, argument: &str, handle: H) -> Error {
        let latest = self.slots.borrow().all.get(Self::index(handle)).map(|slot| slot.handle);
        bad_handle(H::KIND, argument, handle.bits(), latest)
    }

    /// The object behind the handle that the program passed as `argument`.
    #[inline]
    pub fn get(&self, argument: &str, handle: H) -> Result<T>
    where
        T: Clone,
    {
        self.with(argument, handle, |object| object.clone())
    }

    #[inline]
    fn index(handle: H) -> usize {
        handle.bits().wrapping_sub(H::KIND.null) % (1 << SLOT_BITS)
    }
}

#[cfg(test)]
mod tests {
    use pretty_assertions::assert_eq;

    use super::*;
    use crate::abi::*;

    #[test]
    fn only_live_handles_of_the_right_kind_are_found() {
        let mut random = fastrand::Rng::with_seed(1);
        let (comms, groups) =
            (Table::<MPI_Comm, u32>::default(), Table::<MPI_Group, u32>::default());
        comms.predefine(MPI_COMM_SELF, 0);
        let (mut live, mut dead) = (Vec::new(), vec![MPI_COMM_NULL, MPI_COMM_WORLD, MPI_Comm(0)]);
        for object in 0..2000 {
            live.push((comms.insert(object).unwrap(), object));
            dead.extend([MPI_Comm(groups.insert(object).unwrap().0), MPI_Comm(random.usize(..))]);
            if random.u8(..4) > 0 {
                let (handle, object) = live.swap_remove(random.usize(..live.len()));
                assert_eq!(comms.remove("comm", handle).unwrap(), Some(object));
                dead.push(handle);
            }
        }
        for (handle, object) in live {
            assert_eq!(comms.get("comm", handle).unwrap(), object);
            assert!(to_int(handle) >= 4096);
            assert_eq!(comms.handle_from_int(to_int(handle)), handle);
        }
        for handle in dead {
            assert_eq!(comms.get("comm", handle).unwrap_err().class(), MPI_ERR_COMM);
        }
        for _ in 0..1000 {
            let garbage = comms.get("comm", MPI_Comm(random.usize(1 << 46..1 << 47))).unwrap_err();
            assert!(garbage.to_string().contains("is no communicator"), "{garbage}");
        }
        assert!(comms.remove("comm", MPI_COMM_SELF).is_err());
    }
}
