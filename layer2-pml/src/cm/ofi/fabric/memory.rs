//! Memory that the provider may use. A card reaches memory by itself, so some providers demand that
//! it be *registered*: pinned, and made known to the card. That is slow, so bounce buffers are kept.

use std::cell::RefCell;
use std::ops::{Deref, Range};
use std::ptr;
use std::rc::Rc;

use glass_btl::{Error, Result};

use super::Endpoint;
use super::abi::*;
use super::endpoint::{Domain, Object};
use crate::Buffer;

/// The size of a short bounce buffer.
const SHORT: usize = 2048;
/// So many of each size are kept.
const MOST_KEPT: usize = 256;

/// Contiguous bytes, registered if they have to be. A clone or a slice keeps them so.
#[derive(Clone, Default)]
pub struct Memory {
    region: Option<Rc<Region>>,
    pub buffer: Buffer,
}

struct Region {
    domain: Rc<Domain>,
    number: u64,
    descriptor: Pointer,
}

impl Drop for Region {
    fn drop(&mut self) {
        self.domain.regions.borrow_mut().remove(&self.number);
    }
}

/// Memory of the library's own, which goes back to its pool when it is dropped.
pub struct Bounce {
    memory: Memory,
    pool: Rc<Pool>,
}

pub(super) struct Pool {
    /// The short ones and the long ones, each with the one that was used last at its end.
    spare: [RefCell<Vec<Memory>>; 2],
    long: usize,
}

impl Pool {
    pub fn new(long: usize) -> Rc<Pool> {
        Rc::new(Pool { spare: Default::default(), long })
    }

    fn spare(&self, len: usize) -> &RefCell<Vec<Memory>> {
        &self.spare[usize::from(len > SHORT)]
    }
}

impl Memory {
    pub fn slice(&self, bytes: Range<usize>) -> Memory {
        Memory { region: self.region.clone(), buffer: self.buffer.slice(bytes) }
    }

    pub(super) fn iovec(&self) -> iovec {
        let iov_base = self.buffer.contiguous().expect("it was checked, or it is ours");
        iovec { iov_base, iov_len: self.buffer.len() }
    }

    pub(super) fn descriptor(&self) -> Pointer {
        self.region.as_ref().map_or(ptr::null_mut(), |region| region.descriptor)
    }
}

impl Deref for Bounce {
    type Target = Memory;

    fn deref(&self) -> &Memory {
        &self.memory
    }
}

impl Drop for Bounce {
    fn drop(&mut self) {
        let mut spare = self.pool.spare(self.memory.buffer.len()).borrow_mut();
        if spare.len() < MOST_KEPT {
            spare.push(std::mem::take(&mut self.memory));
        }
    }
}

impl<P> Endpoint<P> {
    /// A bounce buffer of at least `len` bytes.
    pub fn bounce(&self, len: usize) -> Result<Bounce> {
        let spare = self.pool.spare(len).borrow_mut().pop();
        let memory = spare.map_or_else(|| self.allocate(len), Ok)?;
        Ok(Bounce { memory, pool: self.pool.clone() })
    }

    #[cold]
    fn allocate(&self, len: usize) -> Result<Memory> {
        let len = if len > SHORT { self.pool.long } else { SHORT };
        let no_memory = || Error::System("the ofi MTL has no memory for a bounce buffer".into());
        let buffer = Buffer::try_scratch(len).ok_or_else(no_memory)?;
        self.register(buffer, FI_SEND | FI_RECV)
    }

    /// Makes a contiguous buffer fit to send from. It may be read-only.
    pub fn for_sending(&self, buffer: Buffer) -> Result<Memory> {
        self.register(buffer, FI_SEND)
    }

    /// Makes a contiguous buffer fit to receive into.
    pub fn for_receiving(&self, buffer: Buffer) -> Result<Memory> {
        self.register(buffer, FI_RECV)
    }

    // ANCHOR: register
    fn register(&self, buffer: Buffer, access: u64) -> Result<Memory> {
        if !self.limits().needs_registration {
            return Ok(Memory { region: None, buffer });
        }
        let Domain { domain, offer, regions, next_region, .. } = &*self.domain;
        let (start, len) = (buffer.contiguous().expect("it has no gaps"), buffer.len());
        let number = next_region.replace(next_region.get() + 1);
        // SAFETY: the domain is open, and the `Memory` keeps the buffer for as long as the region.
        let mr = Object::open(offer, "fi_mr_reg (is `ulimit -l` too low?)", |new| unsafe {
            let register = (*(*domain.0).mr).reg;
            register(domain.fid(), start, len, access, 0, number, 0, new, ptr::null_mut())
        })?;
        if self.limits().binds_regions {
            offer.check("fi_mr_bind", mr.bind(&self.ep, 0))?;
            offer.check("fi_mr_enable", mr.enable())?;
        }
        // SAFETY: the region is open.
        let descriptor = unsafe { (*mr.0).mem_desc };
        regions.borrow_mut().insert(number, mr);
        let region = Region { domain: self.domain.clone(), number, descriptor };
        Ok(Memory { region: Some(Rc::new(region)), buffer })
    }
    // ANCHOR_END: register
}
