//! The in-process BTL joins ranks that live in one process, on one thread or on many.
//!
//! With it, a whole job fits under one debugger or in one unit test.

use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, fence};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use crossbeam_channel::{Receiver, Sender, unbounded};
use glass_os::Doorbell;

use crate::{Btl, Error, Fragment, Inbox, Limits, Parcel, Peer, Result, Sent, Sleep};

/// A sender waits while this many fragments are queued for their receiver.
const QUEUE_LENGTH: usize = 256;

struct Port {
    queue: Sender<Parcel>,
    asleep: AtomicBool,
    /// Made on first sleep, so that a thousand ranks on one thread need no descriptor.
    doorbell: OnceLock<Doorbell>,
}

/// One rank's connection to a network of channels.
pub struct InProcessBtl {
    me: Peer,
    limits: Limits,
    arrivals: Receiver<Parcel>,
    ports: Arc<[Port]>,
    was_refused: bool,
}

impl InProcessBtl {
    /// The figures that suit most uses. They are small, so that short tests cross them.
    pub const LIMITS: Limits = Limits {
        name: "inproc",
        exclusivity: 1000,
        eager_limit: 1 << 10,
        max_send_size: 4 << 10,
        latency: 1,
        bandwidth: 10_000,
        shared_memory: false,
    };

    /// A network of `size` ranks that claims these `limits`: each rank's BTL, in rank order.
    pub fn network(size: usize, limits: Limits) -> Vec<InProcessBtl> {
        let (queues, arrivals): (Vec<_>, Vec<_>) = (0..size).map(|_| unbounded()).unzip();
        let port = |queue| Port { queue, asleep: false.into(), doorbell: OnceLock::new() };
        let ports: Arc<[Port]> = queues.into_iter().map(port).collect();
        let btl = |(rank, arrivals)| InProcessBtl {
            me: Peer(rank),
            limits,
            arrivals,
            ports: ports.clone(),
            was_refused: false,
        };
        (0..).zip(arrivals).map(btl).collect()
    }
}

impl Btl for InProcessBtl {
    fn limits(&self) -> Limits {
        self.limits
    }

    fn address(&self) -> Vec<u8> {
        Vec::new()
    }

    fn reach(&mut self, peer: Peer, _address: &[u8]) -> bool {
        peer.index() < self.ports.len()
    }

    fn send(&mut self, to: Peer, fragment: Fragment) -> Result<Sent> {
        let queue = &self.ports[to.index()].queue;
        if queue.len() >= QUEUE_LENGTH {
            self.was_refused = true;
            return Ok(Sent::Full);
        }
        // A rank that has closed wants nothing more.
        let _ = queue.send(Parcel::new(self.me, fragment));
        self.wake(to).map(|()| Sent::Done)
    }

    fn progress(&mut self, inbox: &mut dyn Inbox) -> Result<bool> {
        let arrived = self.arrivals.try_iter().take(QUEUE_LENGTH);
        Ok(arrived.map(|parcel| parcel.deliver_to(inbox)).count() > 0)
    }

    fn arm(&mut self, sleep: &mut Sleep) -> Result<()> {
        let port = &self.ports[self.me.index()];
        let doorbell = match port.doorbell.get() {
            Some(doorbell) => doorbell,
            None => {
                let doorbell = Doorbell::new().map_err(Error::system("make a doorbell"))?;
                port.doorbell.get_or_init(|| doorbell)
            }
        };
        sleep.until_readable(doorbell.descriptor());
        port.asleep.store(true, SeqCst);
        fence(SeqCst);
        if !self.arrivals.is_empty() {
            sleep.cancel();
        } else if self.was_refused {
            sleep.at_most(Duration::from_micros(200));
        }
        Ok(())
    }

    fn disarm(&mut self) {
        let port = &self.ports[self.me.index()];
        port.asleep.store(false, SeqCst);
        port.doorbell.get().inspect(|doorbell| doorbell.silence());
        self.was_refused = false;
    }

    fn wake(&mut self, peer: Peer) -> Result<()> {
        let port = &self.ports[peer.index()];
        fence(SeqCst);
        if port.asleep.swap(false, SeqCst) {
            port.doorbell.get().inspect(|doorbell| doorbell.ring());
        }
        Ok(())
    }
}
