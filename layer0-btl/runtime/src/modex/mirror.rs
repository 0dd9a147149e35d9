//! The modex that a loadable component in Rust sees: a reflection of its rank's real one.

use super::host::Host;
use super::{Card, Modex, Peer, Store};
use crate::{Error, Result};

/// What the real modex knows, and the way to its cards.
pub(crate) struct Mirror {
    pub me: Peer,
    pub size: usize,
    pub job: u64,
    pub machine: u64,
    pub local_size: Option<usize>,
    pub is_crowded: bool,
    pub card_of: Box<dyn Fn(Peer) -> Result<Vec<u8>>>,
}

impl Modex {
    pub(crate) fn mirror(mirror: Mirror) -> Modex {
        let Mirror { me, size, job, machine, local_size, is_crowded, .. } = mirror;
        let host = Host::new(machine, local_size, is_crowded);
        Modex { job, host, ..Modex::new(me.0, size, (), Box::new(mirror)) }
    }

    /// The lines that have been put, for the real card.
    pub(crate) fn take_own_card(&self) -> Card {
        self.own_card.take()
    }
}

impl Store for Mirror {
    fn get(&mut self, rank: u32) -> Result<Vec<u8>> {
        (self.card_of)(Peer(rank))
    }

    fn put(&mut self, _card: &[u8]) -> Result<()> {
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
    let why =
        "only the library exchanges cards; call `modex.put` in `open`, and `modex.card` later";
    Error::Component(why.into())
}
