//! Eager and rendezvous. Each side files a transfer under its own ticket, since only those are sure
//! to differ, and the packets carry the tickets back and forth.

use std::collections::HashMap;

use glass_btl::{Peer, Result};
use glass_exercise::mtl::{Link, Opening, Protocol, Sequel};
use glass_pml::{Buffer, Mode, Ticket};

#[derive(Default)]
pub struct Rendezvous {
    /// Sends whose offer has no answer yet. These are views of the program's memory, not copies.
    offered: HashMap<Ticket, Buffer>,
    accepted: HashMap<Ticket, Filling>,
}

struct Filling {
    into: Buffer,
    /// A count, because the piece with the highest offset need not be the last to arrive.
    missing: usize,
}

impl Protocol for Rendezvous {
    fn send(
        &mut self,
        link: &mut Link,
        send: Ticket,
        to: Peer,
        data: &Buffer,
        mode: Mode,
    ) -> Result<()> {
        // A synchronous send must hear of its match, and the answer to an offer says just that.
        if data.len() <= link.eager_limit(to)? && mode == Mode::Standard {
            link.complete(send);
            return link.open(Opening::Eager(data.to_vec()));
        }
        self.offered.insert(send, data.clone());
        link.open(Opening::Offer { send, len: data.len() })
    }

    fn matched(
        &mut self,
        link: &mut Link,
        receive: Ticket,
        into: &Buffer,
        from: Peer,
        opening: Opening,
    ) -> Result<()> {
        match opening {
            Opening::Eager(bytes) => {
                into.unpack(0, &bytes[..bytes.len().min(into.len())]);
                link.complete(receive);
                Ok(())
            }
            Opening::Offer { send, len } => {
                // Ask only for what fits. Layer 4 reports the truncation.
                let len = len.min(into.len());
                if len == 0 {
                    // No piece will come to complete it. The sender still needs its answer.
                    link.complete(receive);
                } else {
                    self.accepted.insert(receive, Filling { into: into.clone(), missing: len });
                }
                link.send(from, Sequel::Accept { send, receive, len })
            }
        }
    }

    fn sequel(&mut self, link: &mut Link, from: Peer, sequel: Sequel) -> Result<()> {
        match sequel {
            Sequel::Accept { send, receive, len } => {
                let data = self.offered.remove(&send).expect("only an offer is accepted");
                let piece = link.max_payload(from)?;
                for offset in (0..len).step_by(piece) {
                    let bytes = data.slice(offset..len.min(offset + piece)).to_vec();
                    link.send(from, Sequel::Data { receive, offset, bytes })?;
                }
                // The link has copies of all the pieces, so the program may have its buffer back.
                link.complete(send);
            }
            Sequel::Data { receive, offset, bytes } => {
                let filling = self.accepted.get_mut(&receive).expect("data follows an acceptance");
                filling.into.unpack(offset, &bytes);
                filling.missing -= bytes.len();
                if filling.missing == 0 {
                    self.accepted.remove(&receive);
                    link.complete(receive);
                }
            }
        }
        Ok(())
    }
}
