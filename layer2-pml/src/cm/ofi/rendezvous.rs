//! Large messages and synchronous sends. Once the notice has matched, the receiver posts a receive
//! for each piece under a tag of its own, and only then asks for it. So no piece is ever unexpected.
//!
//! A piece goes straight from one program's buffer to the other's. Data with gaps is packed a short
//! piece at a time, so a message of any length needs only a few bounce buffers.

use glass_btl::{Error, Event, Peer, Result};
use zerocopy::IntoBytes;

use super::arrive::Arrival;
use super::fabric::{Bounce, Filter};
use super::packet::{DATA, Header, PULL, Pull};
use super::send::Outgoing;
use super::{OfiMtl, Purpose, Ticket};
use crate::{Buffer, Status};

/// The length of a piece if either side has gaps.
pub const PACKED_PIECE: usize = 128 << 10;
/// Its length otherwise, which bounds the memory that is registered at one time.
const LONGEST_PIECE: usize = 16 << 20;
/// So many pieces may be on their way from one peer.
const PIPELINE: usize = 8;

/// A send whose notice has gone ahead.
pub struct Announced {
    pub ticket: Ticket,
    pub data: Buffer,
    /// Once it has matched, how many bytes have yet to leave.
    pub left: Option<usize>,
}

/// A receive that has matched a notice.
pub struct Incoming {
    sequence: u32,
    into: Buffer,
    status: Status,
    piece_len: usize,
    /// The bytes that have been asked for, and those that have come.
    asked: usize,
    received: usize,
}

/// A piece that has been asked for.
pub struct Piece {
    pub from: Peer,
    receive: Ticket,
    into: Buffer,
    /// Where it arrives, if `into` has gaps.
    bounce: Option<Bounce>,
}

impl Announced {
    pub fn new(ticket: Ticket, data: &Buffer) -> Announced {
        Announced { ticket, data: data.clone(), left: None }
    }
}

impl OfiMtl {
    pub(super) fn start_pulling(
        &mut self,
        ticket: Ticket,
        into: &Buffer,
        notice: &Arrival,
    ) -> Result<()> {
        let (from, sequence, status) =
            (notice.from, notice.header.sequence, notice.status(into.len()));
        if status.bytes_received == 0 {
            self.completed.push((ticket, status));
            return self.send_control(
                from,
                Header::new(PULL, sequence),
                Pull::default().as_bytes(),
            );
        }
        let has_gaps = notice.header.has_gaps != 0 || into.contiguous().is_none();
        let piece_len = if has_gaps { PACKED_PIECE } else { LONGEST_PIECE };
        let piece_len = piece_len.min(self.endpoint.limits().max_msg_size);
        let incoming =
            Incoming { sequence, into: into.clone(), status, piece_len, asked: 0, received: 0 };
        self.incoming.insert(ticket, incoming);
        self.links.to(from).pulls.push_back(ticket);
        self.pull_more(from)
    }

    /// Asks for pieces until the pipeline from this peer is full.
    // ANCHOR: pull
    pub(super) fn pull_more(&mut self, from: Peer) -> Result<()> {
        while self.links.to(from).pieces_awaited < PIPELINE
            && let Some(&ticket) = self.links.to(from).pulls.front()
        {
            let Incoming { sequence, ref into, status, piece_len, asked, .. } =
                self.incoming[&ticket];
            let wanted = status.bytes_received;
            let len = piece_len.min(wanted - asked);
            let Some(tag) = self.post_piece(from, ticket, into.slice(asked..asked + len))? else {
                self.links.mark_busy(from);
                break;
            };
            self.incoming.entry(ticket).and_modify(|incoming| incoming.asked += len);
            if asked + len == wanted {
                self.links.to(from).pulls.pop_front();
            }
            let [offset, len, wanted] = [asked, len, wanted].map(|it| it as u64);
            let pull = Pull { offset, len, wanted, tag };
            self.send_control(from, Header::new(PULL, sequence), pull.as_bytes())?;
        }
        Ok(())
    }
    // ANCHOR_END: pull

    /// Returns the piece's tag, unless there is no room for its receive.
    fn post_piece(&mut self, from: Peer, receive: Ticket, into: Buffer) -> Result<Option<u64>> {
        let most = self.endpoint.limits().receives.div_ceil(4) as u64;
        if self.pieces.len() as u64 >= most.min(self.tags.pieces()) {
            return Ok(None);
        }
        let bounce =
            into.contiguous().is_none().then(|| self.endpoint.bounce(into.len())).transpose()?;
        let memory = match &bounce {
            Some(bounce) => bounce.slice(0..into.len()),
            None => self.endpoint.for_receiving(into.clone())?,
        };
        let number = self.pieces.vacant_key();
        let filter = Filter { tag: self.tags.piece(number), ignore: 0 };
        let answer = self.endpoint.receive(filter, [memory], Purpose::PieceIn(number));
        Ok(answer.map_err(|why| self.broken(&why))?.map(|_| {
            self.pieces.insert(Piece { from, receive, into, bounce });
            self.links.to(from).pieces_awaited += 1;
            filter.tag
        }))
    }

    pub(super) fn pulled(&mut self, to: Peer, sequence: u32, pull: Pull) -> Result<()> {
        let [offset, len, wanted] = [pull.offset, pull.len, pull.wanted].map(|it| it as usize);
        let fits = |send: &&mut Announced| {
            let longest = if send.data.contiguous().is_some() { wanted } else { PACKED_PIECE };
            wanted <= send.data.len() && len <= longest.min(wanted) && offset <= wanted - len
        };
        let Some(send) = self.announced.get_mut(&(to, sequence)).filter(fits) else {
            return Err(Error::Protocol { peer: to, why: "it pulled data that was not announced" });
        };
        if send.left.is_none() {
            send.left = Some(wanted);
            self.runtime.events.emit(|| Event::Cleared { to, sequence, bytes: wanted });
        }
        let data = send.data.slice(offset..offset + len);
        if wanted == 0 {
            self.count_off(to, sequence, 0);
            return Ok(());
        }
        if self.signer.is_some() {
            self.send_control(to, Header::new(DATA, sequence), &[])?;
        }
        self.queue(to, Outgoing::Piece { sequence, tag: pull.tag, data })
    }

    pub(super) fn transmit_piece(
        &mut self,
        to: Peer,
        sequence: u32,
        tag: u64,
        data: &Buffer,
    ) -> Result<bool> {
        let (address, len) = (self.reach(to)?.address, data.len());
        let bounce = data.contiguous().is_none().then(|| self.endpoint.bounce(len)).transpose()?;
        let memory = match &bounce {
            Some(bounce) => {
                bounce.buffer.copy_from(data);
                bounce.slice(0..len)
            }
            None => self.endpoint.for_sending(data.clone())?,
        };
        let purpose = Purpose::PieceOut { to, sequence, len, _bounce: bounce };
        let answer = self.endpoint.send(address, tag, [memory], purpose);
        let was_taken = answer.map_err(|why| self.lost(to, &why))?.is_some();
        self.links.leaving += usize::from(was_taken);
        Ok(was_taken)
    }

    pub(super) fn piece_left(&mut self, to: Peer, sequence: u32, len: usize) {
        self.links.leaving -= 1;
        self.count_off(to, sequence, len);
    }

    fn count_off(&mut self, to: Peer, sequence: u32, len: usize) {
        let Some(send) = self.announced.get_mut(&(to, sequence)) else { return };
        send.left = send.left.map(|left| left.saturating_sub(len));
        if send.left == Some(0) {
            self.completed.push((send.ticket, Status::default()));
            self.announced.remove(&(to, sequence));
        }
    }

    pub(super) fn piece_came(&mut self, number: usize, len: usize) -> Result<()> {
        let Piece { from, receive, into, bounce } = self.pieces.remove(number);
        if len != into.len() {
            return Err(Error::Protocol { peer: from, why: "it sent less than was pulled" });
        }
        bounce.inspect(|bounce| into.copy_from(&bounce.buffer.slice(0..len)));
        self.links.count_received(from);
        self.links.to(from).pieces_awaited -= 1;
        let incoming = self.incoming.get_mut(&receive).expect("it waits for this piece");
        incoming.received += len;
        let (status, bytes) = (incoming.status, incoming.received);
        if bytes == status.bytes_received {
            self.incoming.remove(&receive);
            let note = self.links.to(from).note;
            self.show_note(from, note)?;
            self.runtime.events.emit(|| Event::Arrived { from, bytes, fetched: false });
            self.completed.push((receive, status));
        }
        self.pull_more(from)
    }
}
