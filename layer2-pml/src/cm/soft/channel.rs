//! The channel to each peer: packets, their numbers, and the queue of those that wait to leave.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use glass_bml::Bml;
use glass_btl::{Fragment, Parcel, Peer, Result, Sent};
use zerocopy::{FromBytes, Immutable, IntoBytes};

use crate::{Buffer, Envelope, Status, Ticket};

// The kinds of packet. `ob1` uses none of these tags, so it refuses a peer that runs `soft`.
// ANCHOR: packets
/// A short message: its envelope, with its data.
pub const WHOLE: u8 = 0x80;
/// Any other message: its envelope and `len`. The data stays with the `send`.
pub const NOTICE: u8 = 0x81;
/// The notice of `send` has matched `receive`, which wants `len` bytes.
pub const PULL: u8 = 0x82;
/// The part of `receive`'s data that begins at `offset`.
pub const DATA: u8 = 0x83;
// ANCHOR_END: packets
/// `send` wants its notice back.
pub const RECALL: u8 = 0x84;
/// The notice of `send` was still unmatched, and has been thrown away.
pub const RECALLED: u8 = 0x85;
/// Short messages that took up `len` bytes here have been received.
pub const ROOM: u8 = 0x86;

/// Every kind of packet has this header, and leaves the fields that it does not need at 0.
#[derive(Clone, Copy, Default, FromBytes, IntoBytes, Immutable)]
#[repr(C)]
pub struct Header {
    /// The packet's place on its channel. `DATA` has none, since its offset says where it goes.
    pub number: u64,
    pub context: u64,
    pub source: u32,
    pub tag: i32,
    pub len: u64,
    pub offset: u64,
    pub send: u64,
    pub receive: u64,
}

impl Header {
    pub fn envelope(&self) -> Envelope {
        Envelope { context: self.context, source: self.source, tag: self.tag }
    }
}

struct Outgoing {
    kind: u8,
    header: Header,
    /// The payload, and the send that is complete once it has left.
    load: Option<(Buffer, Ticket)>,
}

#[derive(Default)]
pub struct Channel {
    pub next_to_send: u64,
    pub next_to_take: u64,
    /// Packets that overtook that one.
    pub early: BTreeMap<u64, Parcel>,
    /// The room that our short messages take up at the peer, as far as we know.
    pub occupied: usize,
    /// The room that has come free here, and that the peer has not heard of.
    pub freed: usize,
    queue: VecDeque<Outgoing>,
    /// Sends whose last bytes a BTL may still hold.
    leaving: Vec<Ticket>,
}

#[derive(Default)]
pub struct Channels {
    channels: BTreeMap<Peer, Channel>,
    busy: BTreeSet<Peer>,
}

impl Channels {
    pub fn to(&mut self, peer: Peer) -> &mut Channel {
        self.channels.entry(peer).or_default()
    }

    pub fn queue(&mut self, to: Peer, kind: u8, header: Header, load: Option<(Buffer, Ticket)>) {
        let channel = self.to(to);
        let header = Header { number: channel.next_to_send, ..header };
        channel.next_to_send += u64::from(kind != DATA);
        channel.queue.push_back(Outgoing { kind, header, load });
        self.busy.insert(to);
    }

    /// Gives the BTLs all that they will take. Did they take anything?
    pub fn flush(&mut self, bml: &mut Bml, completed: &mut Vec<(Ticket, Status)>) -> Result<bool> {
        let mut moved = false;
        for &peer in &self.busy {
            let channel = self.channels.entry(peer).or_default();
            while channel.send_one(bml, peer)? {
                moved = true;
            }
            if bml.is_flushed(peer) {
                completed
                    .extend(channel.leaving.drain(..).map(|ticket| (ticket, Status::default())));
            }
        }
        let has_work =
            |channel: &Channel| !(channel.queue.is_empty() && channel.leaving.is_empty());
        self.busy.retain(|peer| has_work(&self.channels[peer]));
        Ok(moved)
    }
}

impl Channel {
    /// Offers the first packet of the queue. Long data is cut into many.
    fn send_one(&mut self, bml: &mut Bml, to: Peer) -> Result<bool> {
        let Some(Outgoing { kind, header, load }) = self.queue.front_mut() else {
            return Ok(false);
        };
        let data = load.as_ref().map(|(data, _)| data.clone()).unwrap_or_default();
        let start = header.offset as usize;
        let stripe = match *kind {
            DATA if !data.is_empty() => Some(bml.endpoint(to)?.next_stripe(start..data.len())),
            _ => None,
        };
        let end = stripe.map_or(data.len(), |stripe| start + stripe.len);
        let sent = data.lend(start..end, |payload| {
            let fragment = Fragment { tag: *kind, header: header.as_bytes(), payload };
            match stripe {
                Some(stripe) => bml.send_stripe(to, stripe, fragment),
                None => bml.send(to, fragment),
            }
        })?;
        if sent == Sent::Full {
            return Ok(false);
        }
        header.offset = end as u64;
        if end == data.len() {
            self.leaving.extend(load.take().map(|(_, ticket)| ticket));
            self.queue.pop_front();
        }
        Ok(true)
    }
}
