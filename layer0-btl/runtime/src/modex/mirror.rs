//! The modex that a loadable component in Rust sees: a reflection of its rank's real one.

use super::host::Host;
use super::{Modex, ModexEntry, Peer, Store};
use crate::{Error, Result};

/// What the real modex knows, and the way to its entries.
pub(crate) struct Mirror {
    pub me: Peer,
    pub size: usize,
    pub job: u64,
    pub machine: u64,
    pub local_size: Option<usize>,
    pub is_crowded: bool,
    pub entry_of: Box<dyn Fn(Peer) -> Result<Vec<u8>>>,
}

impl Modex {
    pub(crate) fn mirror(mirror: Mirror) -> Modex {
        let Mirror { me, size, job, machine, local_size, is_crowded, .. } = mirror;
        let host = Host::new(machine, local_size, is_crowded);
        Modex { job, host, ..Modex::new(me.0, size, (), Box::new(mirror)) }
    }

    /// The lines that have been put, for the real entry.
    pub(crate) fn take_own_entry(&self) -> ModexEntry {
        self.own_entry.take()
    }
}

impl Store for Mirror {
    fn get(&mut self, rank: u32) -> Result<Vec<u8>> {
        (self.entry_of)(Peer(rank))
    }

    fn put(&mut self, _entry: &[u8]) -> Result<()> {
        Err(not_for_components())
    }

    fn enter_barrier(&mut self) -> Result<()> {
        Err(not_for_components())
    }

    fn barrier_is_over(&mut self) -> Result<bool> {
        Err(not_for_components())
    }
}

fn not_for_components() -> Error {
    let why = "only the library exchanges modex entries; call `modex.put` in `open`, and `modex.entry` later";
    Error::Component(why.into())
}
