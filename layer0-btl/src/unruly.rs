//! A BTL that wraps another and takes every liberty that the interface allows.

use std::collections::VecDeque;

use crate::{Btl, Fragment, Inbox, Limits, Parcel, Peer, Result, Sent, Sleep};

const MOST_HELD: usize = 16;

/// Refuses, delays and reorders fragments, the same way for the same seed. It turns a race in the
/// layers above into a repeatable test.
pub struct Unruly<B> {
    inner: B,
    random: fastrand::Rng,
    /// Fragments that were called `Buffered`. Here a parcel's `from` is where it goes.
    outgoing: VecDeque<Parcel>,
    incoming: Vec<Parcel>,
    refused: bool,
}

impl<B: Btl> Unruly<B> {
    /// Wraps `inner`.
    pub fn new(inner: B, seed: u64) -> Unruly<B> {
        let random = fastrand::Rng::with_seed(seed);
        Unruly { inner, random, outgoing: VecDeque::new(), incoming: Vec::new(), refused: false }
    }
}

impl<B: Btl> Btl for Unruly<B> {
    fn limits(&self) -> Limits {
        self.inner.limits()
    }

    fn address(&self) -> Vec<u8> {
        self.inner.address()
    }

    fn reach(&mut self, peer: Peer, address: &[u8]) -> bool {
        self.inner.reach(peer, address)
    }

    fn send(&mut self, to: Peer, fragment: Fragment) -> Result<Sent> {
        match self.random.u8(..8) {
            0 => {
                self.refused = true;
                Ok(Sent::Full)
            }
            1 if self.outgoing.len() < MOST_HELD => {
                self.outgoing.push_back(Parcel::new(to, fragment));
                Ok(Sent::Buffered)
            }
            _ => self.inner.send(to, fragment),
        }
    }

    /// Holding a fragment back counts as movement, so that a quiet job really is stuck.
    fn progress(&mut self, inbox: &mut dyn Inbox) -> Result<bool> {
        let mut moved =
            self.inner.progress(&mut self.incoming)? | std::mem::take(&mut self.refused);
        while let Some(parcel) = self.outgoing.front()
            && self.inner.send(parcel.from, parcel.fragment())? != Sent::Full
        {
            self.outgoing.pop_front();
            moved = true;
        }
        moved |= !self.incoming.is_empty();
        for _ in 0..self.random.usize(..=self.incoming.len()) {
            let chosen = self.random.usize(..self.incoming.len());
            self.incoming.swap_remove(chosen).deliver_to(inbox);
        }
        Ok(moved)
    }

    fn arm(&mut self, sleep: &mut Sleep) -> Result<()> {
        if self.refused || !self.incoming.is_empty() || !self.outgoing.is_empty() {
            sleep.cancel();
        }
        self.inner.arm(sleep)
    }

    fn disarm(&mut self) {
        self.inner.disarm();
    }

    fn is_flushed(&self, peer: Peer) -> bool {
        self.outgoing.iter().all(|parcel| parcel.from != peer) && self.inner.is_flushed(peer)
    }

    fn wake(&mut self, peer: Peer) -> Result<()> {
        self.inner.wake(peer)
    }
}
