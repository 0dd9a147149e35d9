//! Windows: the memory that a group of ranks expose to each other, and the attributes cached on it.

use std::cell::Cell;
use std::ptr;
use std::rc::Rc;

use crate::abi::*;
use crate::attribute::{Attributes, Value};
use crate::communicator::Communicator;
use crate::error::{ErrorOwner, HandlerSlot, Result};
use crate::process::Rank;

/// This rank's part of a window. The program is given pointers to the numbers, and may keep them.
pub struct Window {
    handle: Cell<MPI_Win>,
    /// A duplicate, so that the window's messages meet no others.
    comm: Communicator,
    base: Value,
    size: MPI_Aint,
    disp_unit: c_int,
    flavor: c_int,
    model: c_int,
    error_handler: HandlerSlot,
    pub attributes: Attributes,
}

impl Window {
    /// `MPI_Win_get_attr`.
    pub fn attribute(&self, rank: &Rank, keyval: c_int) -> Result<Option<Value>> {
        let pointer_to = |number: &c_int| ptr::from_ref(number).cast_mut().cast();
        Ok(Some(match keyval {
            MPI_WIN_BASE => self.base,
            MPI_WIN_SIZE => ptr::from_ref(&self.size).cast_mut().cast(),
            MPI_WIN_DISP_UNIT => pointer_to(&self.disp_unit),
            MPI_WIN_CREATE_FLAVOR => pointer_to(&self.flavor),
            MPI_WIN_MODEL => pointer_to(&self.model),
            _ => return Ok(self.attributes.get(&*rank.keyvals.get::<MPI_Win>(keyval)?)),
        }))
    }
}

impl ErrorOwner for Window {
    fn error_handler(&self) -> &HandlerSlot {
        &self.error_handler
    }

    fn handle_bits(&self) -> usize {
        self.handle.get().bits()
    }
}

impl Rank {
    /// `MPI_Win_create`.
    pub fn create_window(
        &self,
        comm: &Communicator,
        base: Value,
        size: MPI_Aint,
        disp_unit: c_int,
    ) -> Result<MPI_Win> {
        let window = Rc::new(Window {
            handle: Cell::new(MPI_WIN_NULL),
            comm: comm.dup(),
            base,
            size,
            disp_unit,
            flavor: MPI_WIN_FLAVOR_CREATE,
            model: MPI_WIN_UNIFIED,
            error_handler: HandlerSlot::default(),
            attributes: Attributes::default(),
        });
        window.handle.set(self.windows.insert(window.clone())?);
        Ok(window.handle.get())
    }

    /// `MPI_Win_free`. No rank may reuse its memory while another still has the window.
    pub fn free_window(&self, window: &Window) -> Result {
        window.attributes.delete_all(window.handle.get())?;
        window.comm.barrier()?;
        self.windows.remove("win", window.handle.get()).map(drop)
    }
}
