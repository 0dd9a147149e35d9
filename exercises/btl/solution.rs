//! A BTL over Unix stream sockets.

use std::collections::{HashMap, hash_map::Entry};
use std::io::{ErrorKind::WouldBlock, Read, Write};
use std::os::fd::AsRawFd;
use std::os::unix::net::UnixStream;
use std::rc::Rc;

use glass_btl::{Btl, Error, Fragment, Inbox, Limits, Peer, Result, Runtime, Sent, Sleep};

use super::given::{Door, LIMITS, connect, decode, encode, lost};

pub struct UnixBtl {
    runtime: Rc<Runtime>,
    me: Peer,
    door: Door,
    addresses: HashMap<Peer, Vec<u8>>,
    outgoing: HashMap<Peer, Outgoing>,
    incoming: Vec<Incoming>,
    /// A place to `read` into.
    chunk: Vec<u8>,
}

struct Outgoing {
    stream: UnixStream,
    /// Bytes that `send` took, and the socket has not.
    unsent: Vec<u8>,
}

struct Incoming {
    stream: UnixStream,
    /// Bytes that have been read, and not delivered.
    unread: Vec<u8>,
}

impl UnixBtl {
    pub fn open(runtime: &Rc<Runtime>) -> Result<UnixBtl> {
        Ok(UnixBtl {
            runtime: runtime.clone(),
            me: runtime.modex.me(),
            door: Door::open()?,
            addresses: HashMap::new(),
            outgoing: HashMap::new(),
            incoming: Vec::new(),
            chunk: vec![0; 256 << 10],
        })
    }
}

impl Btl for UnixBtl {
    fn limits(&self) -> Limits {
        LIMITS
    }

    fn address(&self) -> Vec<u8> {
        self.door.address.clone()
    }

    fn reach(&mut self, peer: Peer, address: &[u8]) -> bool {
        self.addresses.insert(peer, address.to_vec());
        self.runtime.modex.is_local(peer)
    }

    fn send(&mut self, to: Peer, fragment: Fragment) -> Result<Sent> {
        let outgoing = match self.outgoing.entry(to) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                new.insert(Outgoing { stream: connect(&self.addresses[&to])?, unsent: Vec::new() })
            }
        };
        // Half a frame cannot be taken back, so the time to refuse is before the first byte. This
        // also bounds `unsent`: it never holds more than one frame.
        if !outgoing.unsent.is_empty() {
            return Ok(Sent::Full);
        }
        encode(self.me, fragment, &mut outgoing.unsent);
        outgoing.push(to)?;
        Ok(if outgoing.unsent.is_empty() { Sent::Done } else { Sent::Buffered })
    }

    fn progress(&mut self, inbox: &mut dyn Inbox) -> Result<bool> {
        let mut moved = false;
        for (&peer, outgoing) in &mut self.outgoing {
            moved |= outgoing.push(peer)?;
        }
        while let Some(stream) = self.door.accept()? {
            self.incoming.push(Incoming { stream, unread: Vec::new() });
        }
        // Backwards, so that removing a stream does not shift those still to be visited.
        for position in (0..self.incoming.len()).rev() {
            let incoming = &mut self.incoming[position];
            match incoming.stream.read(&mut self.chunk) {
                // The peer has finished. Kept, its stream would end every sleep at once.
                Ok(0) => drop(self.incoming.remove(position)),
                Ok(len) => {
                    incoming.unread.extend_from_slice(&self.chunk[..len]);
                    incoming.deliver(inbox);
                    moved = true;
                }
                Err(error) if error.kind() == WouldBlock => {}
                Err(error) => return Err(Error::system("read a socket")(error)),
            }
        }
        Ok(moved)
    }

    fn is_flushed(&self, peer: Peer) -> bool {
        self.outgoing.get(&peer).is_none_or(|outgoing| outgoing.unsent.is_empty())
    }

    fn arm(&mut self, sleep: &mut Sleep) -> Result<()> {
        // A peer's first fragment comes on a stream that we have not accepted yet.
        sleep.until_readable(self.door.as_raw_fd());
        for incoming in &self.incoming {
            sleep.until_readable(incoming.stream.as_raw_fd());
        }
        // A socket nearly always has room, so ask for it only with something to write.
        for outgoing in self.outgoing.values().filter(|it| !it.unsent.is_empty()) {
            sleep.until_writable(outgoing.stream.as_raw_fd());
        }
        Ok(())
    }
}

impl Outgoing {
    /// Writes as much as the socket takes. Did it take any?
    fn push(&mut self, peer: Peer) -> Result<bool> {
        if self.unsent.is_empty() {
            return Ok(false);
        }
        match self.stream.write(&self.unsent) {
            Ok(len) => {
                self.unsent.drain(..len);
                Ok(true)
            }
            Err(error) if error.kind() == WouldBlock => Ok(false),
            Err(error) => Err(lost(peer, error)),
        }
    }
}

impl Incoming {
    /// Delivers every whole frame. One left here would wake nobody, since the kernel has none of it.
    fn deliver(&mut self, inbox: &mut dyn Inbox) {
        let mut used = 0;
        while let Some(frame) = decode(&self.unread[used..]) {
            inbox.deliver(frame.from, frame.tag, frame.header, frame.payload);
            used += frame.len;
        }
        self.unread.drain(..used);
    }
}
