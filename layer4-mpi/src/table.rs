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

use std::cell::RefCell;
use std::marker::PhantomData;

use crate::abi::{
    Handle, Kind, MPI_COMM_SELF, MPI_COMM_WORLD, MPI_ERR_COMM, MPI_ERR_NO_MEM, c_int,
};
use crate::error::{Error, Result};

const SLOT_BITS: usize = 24;
const KIND_SHIFT: usize = 26;
/// Leaves room for the null handle to be added with no carry into the generation.
const MOST_SLOTS: usize = (1 << SLOT_BITS) - 4096;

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

impl<T> Slot<T> {
    const UNUSED: Slot<T> = Slot { handle: 0, extra_references: 0, object: None };
}

impl<H, T> Default for Table<H, T> {
    fn default() -> Self {
        let slots = Slots { all: vec![Slot::UNUSED], vacant: Vec::new() };
        Table { slots: RefCell::new(slots), kind: PhantomData }
    }
}

impl<H: Handle, T> Table<H, T> {
    /// A table that keeps the slots up to `last` for predefined handles that come later.
    pub fn reserving(last: H) -> Table<H, T> {
        let table = Table::default();
        table.slots.borrow_mut().all.resize_with(Self::index(last) + 1, || Slot::UNUSED);
        table
    }

    /// Gives a predefined handle its object. Unless its slot is reserved, do so before any `insert`.
    pub fn predefine(&self, handle: H, object: T) {
        let (all, index) = (&mut self.slots.borrow_mut().all, Self::index(handle));
        all.resize_with(all.len().max(index + 1), || Slot::UNUSED);
        all[index] = Slot { handle: handle.bits(), extra_references: 0, object: Some(object) };
    }

    /// Takes a predefined handle's object away again.
    pub fn withdraw(&self, handle: H) -> Option<T> {
        self.slots.borrow_mut().all.get_mut(Self::index(handle))?.object.take()
    }

    /// Makes a new handle.
    #[inline]
    pub fn insert(&self, object: T) -> Result<H> {
        self.insert_with(|| object)
    }

    /// [`Table::insert`] for an object that is built in its slot, which saves copying it there.
    #[inline]
    pub fn insert_with(&self, make: impl FnOnce() -> T) -> Result<H> {
        let mut slots = self.slots.borrow_mut();
        let index = match slots.vacant.pop() {
            Some(index) => index as usize,
            None => slots.grow(H::KIND)?,
        };
        let slot = &mut slots.all[index];
        let generation = (slot.handle >> 32) + 1;
        let marks = generation << 32 | H::KIND.number << KIND_SHIFT | (generation % 4) << SLOT_BITS;
        slot.handle = marks | (index + H::KIND.null);
        // A vacant slot has nothing to drop.
        std::mem::forget(slot.object.replace(make()));
        Ok(H::from_bits(slot.handle))
    }

    /// Frees a live handle that was never retained, if `is_finished` has an answer for its object.
    #[inline]
    pub fn remove_if<R>(&self, handle: H, is_finished: impl FnOnce(&T) -> Option<R>) -> Option<R> {
        let (slots, index) = (&mut *self.slots.borrow_mut(), Self::index(handle));
        let slot = slots.all.get_mut(index).filter(|slot| slot.handle == handle.bits())?;
        let answer = is_finished(slot.object.as_ref()?)?;
        slot.object = None;
        slots.vacant.push(index as u32);
        Some(answer)
    }

    /// Looks at or changes an object in place. `visit` must not wait or call the user's code.
    // ANCHOR: lookup
    #[inline]
    pub fn with<R>(&self, argument: &str, handle: H, visit: impl FnOnce(&mut T) -> R) -> Result<R> {
        match self.slots.borrow_mut().all.get_mut(Self::index(handle)) {
            Some(Slot { handle: issued, object: Some(object), .. }) if *issued == handle.bits() => {
                Ok(visit(object))
            }
            slot => Err(bad_handle(H::KIND, argument, handle.bits(), slot.map(|slot| slot.handle))),
        }
    }
    // ANCHOR_END: lookup

    /// The object behind the handle that the program passed as `argument`.
    #[inline]
    pub fn get(&self, argument: &str, handle: H) -> Result<T>
    where
        T: Clone,
    {
        self.with(argument, handle, |object| object.clone())
    }

    /// For a report, which may come at any moment: the object, unless the table is in use.
    pub fn peek(&self, handle: H) -> Option<T>
    where
        T: Clone,
    {
        let slots = self.slots.try_borrow().ok()?;
        slots
            .all
            .get(Self::index(handle))
            .filter(|slot| slot.handle == handle.bits())?
            .object
            .clone()
    }

    /// Has a debugger stopped the rank in the middle of one of these methods?
    pub fn is_in_use(&self) -> bool {
        self.slots.try_borrow_mut().is_err()
    }

    /// Hands the program the same handle again, to be freed once more. False if it is dead.
    pub fn retain(&self, handle: H) -> bool {
        let is_live = self.with("", handle, |_| ()).is_ok();
        if is_live && !is_predefined(handle) {
            self.slots.borrow_mut().all[Self::index(handle)].extra_references += 1;
        }
        is_live
    }

    /// Frees a handle, and returns its object unless the handle has been [retained](Table::retain).
    /// A predefined handle is an error.
    #[inline]
    pub fn remove(&self, argument: &str, handle: H) -> Result<Option<T>> {
        self.with(argument, handle, |_| ())?;
        if is_predefined(handle) {
            return Err(cannot_free(H::KIND, argument));
        }
        let (mut slots, index) = (self.slots.borrow_mut(), Self::index(handle));
        if slots.all[index].extra_references > 0 {
            slots.all[index].extra_references -= 1;
            return Ok(None);
        }
        slots.vacant.push(index as u32);
        Ok(slots.all[index].object.take())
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

    #[inline]
    fn index(handle: H) -> usize {
        handle.bits().wrapping_sub(H::KIND.null) % (1 << SLOT_BITS)
    }
}

impl<T> Slots<T> {
    #[cold]
    fn grow(&mut self, kind: &Kind) -> Result<usize> {
        if self.all.len() == MOST_SLOTS {
            let noun = kind.noun;
            let why = format!("there is no room for another {noun}; free those that are finished");
            return Err(Error::new(MPI_ERR_NO_MEM, why));
        }
        self.all.push(Slot::UNUSED);
        Ok(self.all.len() - 1)
    }
}

/// Is this one of the handles that `mpi.h` names?
#[inline]
pub fn is_predefined(handle: impl Handle) -> bool {
    handle.bits() < 4096
}

/// The handle as `MPI_Comm_toint` and its like give it.
pub fn to_int(handle: impl Handle) -> c_int {
    handle.bits() as c_int
}

/// `latest` is the last handle that the slot it picks has had.
#[cold]
fn bad_handle(kind: &Kind, argument: &str, bits: usize, latest: Option<usize>) -> Error {
    let Kind { noun, null_name, .. } = kind;
    let was_issued = (bits as u32 >> KIND_SHIFT) as usize == kind.number
        && latest.is_some_and(|latest| (1..=latest >> 32).contains(&(bits >> 32)));
    let sentence = if bits == kind.null {
        format!("{argument} is {null_name}; this call needs a real {noun}")
    } else if kind.class == MPI_ERR_COMM && [MPI_COMM_WORLD.0, MPI_COMM_SELF.0].contains(&bits) {
        format!("{argument} exists only from MPI_Init to MPI_Finalize; use a session's own")
    } else if was_issued {
        format!("{argument} is {bits:#x}, and that {noun} has been freed; do not keep its handle")
    } else {
        format!("{argument} is {bits:#x}, which is no {noun}; check that the variable was set")
    };
    Error::new(kind.class, sentence)
}

#[cold]
fn cannot_free(kind: &Kind, argument: &str) -> Error {
    let noun = kind.noun;
    Error::new(kind.class, format!("{argument} is a predefined {noun}; free only those you made"))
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
