//! A reliable BTL: each fragment has a number, an ack and a timer of its own.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::os::fd::AsRawFd;
use std::time::Instant;

use glass_btl::{Btl, Fragment, Inbox, Limits, Parcel, Peer, Result, Sent, Sleep};

use super::given::{LIMITS, Packet, TIMEOUT, WINDOW, Wire};

pub struct LossyBtl {
    wire: Wire,
    links: HashMap<Peer, Link>,
}

/// All that this rank remembers about one peer.
#[derive(Default)]
struct Link {
    next_number: u64,
    /// By number: the packet, and when to send it again.
    unacked: BTreeMap<u64, (Packet, Instant)>,
    /// All numbers below this have been delivered, so they need not be remembered one by one.
    floor: u64,
    delivered: BTreeSet<u64>,
}

impl Link {
    /// Notes that a number has come. Is this the first time?
    fn is_new(&mut self, number: u64) -> bool {
        let is_new = number >= self.floor && self.delivered.insert(number);
        while self.delivered.remove(&self.floor) {
            self.floor += 1;
        }
        is_new
    }
}

impl LossyBtl {
    pub fn new(wire: Wire) -> LossyBtl {
        LossyBtl { wire, links: HashMap::new() }
    }
}

impl Btl for LossyBtl {
    fn limits(&self) -> Limits {
        LIMITS
    }

    fn address(&self) -> Vec<u8> {
        self.wire.address()
    }

    fn reach(&mut self, peer: Peer, address: &[u8]) -> bool {
        self.wire.reach(peer, address)
    }

    fn send(&mut self, to: Peer, fragment: Fragment) -> Result<Sent> {
        let link = self.links.entry(to).or_default();
        if link.unacked.len() >= WINDOW {
            return Ok(Sent::Full);
        }
        let number = link.next_number;
        link.next_number += 1;
        let packet = Packet::Data { number, parcel: Parcel::new(self.wire.me(), fragment) };
        self.wire.send(to, &packet)?;
        link.unacked.insert(number, (packet, Instant::now() + TIMEOUT));
        // Never `Done`: it may be lost, and then it needs this rank's help.
        Ok(Sent::Buffered)
    }

    fn progress(&mut self, inbox: &mut dyn Inbox) -> Result<bool> {
        let mut moved = false;
        while let Some((from, packet)) = self.wire.receive()? {
            moved = true;
            let link = self.links.entry(from).or_default();
            match packet {
                Packet::Ack { number } => drop(link.unacked.remove(&number)),
                Packet::Data { number, parcel } => {
                    // A copy means that our ack was lost, so it is answered too.
                    self.wire.send(from, &Packet::Ack { number })?;
                    if link.is_new(number) {
                        parcel.deliver_to(inbox);
                    }
                }
            }
        }
        let now = Instant::now();
        for (&peer, link) in &mut self.links {
            for (packet, due) in link.unacked.values_mut().filter(|(_, due)| *due <= now) {
                self.wire.send(peer, packet)?;
                *due = now + TIMEOUT;
            }
            // A rank closes only when it has all that it wants, so just the acks are missing.
            if self.wire.is_gone(peer) && !link.unacked.is_empty() {
                link.unacked.clear();
                moved = true;
            }
        }
        Ok(moved)
    }

    fn is_flushed(&self, peer: Peer) -> bool {
        self.links.get(&peer).is_none_or(|link| link.unacked.is_empty())
    }

    fn arm(&mut self, sleep: &mut Sleep) -> Result<()> {
        sleep.until_readable(self.wire.as_raw_fd());
        // If a packet was lost, nothing will come to wake us.
        for (_, due) in self.links.values().flat_map(|link| link.unacked.values()) {
            sleep.at_most(due.saturating_duration_since(Instant::now()));
        }
        Ok(())
    }
}
