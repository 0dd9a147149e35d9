//! Cutting a stream of bytes back into fragments.

use std::io::{self, ErrorKind, IoSliceMut, Read};

use zerocopy::FromBytes;

use super::wire::Prefix;
use crate::{Inbox, MAX_HEADER, Peer};

const LONGEST_HEAD: usize = size_of::<Prefix>() + MAX_HEADER;
const FIRST_CAPACITY: usize = 16 << 10;

/// A fragment whose payload is being read straight into its receiver's buffer.
struct InPlace {
    tag: u8,
    header: Vec<u8>,
    len: usize,
    filled: usize,
}

/// The bytes of a connection that have been read and are not yet a whole frame.
#[derive(Default)]
pub(super) struct Reader {
    buffer: Vec<u8>,
    filled: usize,
    in_place: Option<InPlace>,
    /// One side has said goodbye, so the end of the connection is no error.
    pub expects_end: bool,
    pub owes_ack: bool,
}

impl Reader {
    /// Reads once. Returns how many bytes came; follow it with [`Reader::deliver`].
    pub fn read(
        &mut self,
        mut socket: impl Read,
        from: Peer,
        inbox: &mut dyn Inbox,
    ) -> io::Result<usize> {
        if self.buffer.is_empty() {
            self.buffer = vec![0; FIRST_CAPACITY];
        }
        let count = match self.in_place {
            None => socket
                .read(&mut self.buffer[self.filled..])
                .inspect(|count| self.filled += count)?,
            Some(_) => self.read_in_place(socket, from, inbox)?,
        };
        if count == 0 { Err(ErrorKind::UnexpectedEof.into()) } else { Ok(count) }
    }

    /// Takes the next frame's head along, but little of its payload, which may also have a place.
    fn read_in_place(
        &mut self,
        mut socket: impl Read,
        from: Peer,
        inbox: &mut dyn Inbox,
    ) -> io::Result<usize> {
        let Some(InPlace { tag, header, len, filled }) = &mut self.in_place else { return Ok(0) };
        let place = inbox.destination(from, *tag, header, *len).ok_or_else(bad_frame)?;
        let mut parts =
            [&mut place[*filled..], &mut self.buffer[..LONGEST_HEAD]].map(IoSliceMut::new);
        let count = socket.read_vectored(&mut parts)?;
        self.filled = count.saturating_sub(*len - *filled);
        *filled += count - self.filled;
        Ok(count)
    }

    /// Hands every whole frame to `inbox`, and makes room for the rest of the last one.
    // ANCHOR: deliver
    pub fn deliver(&mut self, from: Peer, inbox: &mut dyn Inbox) -> io::Result<()> {
        if let Some(whole) = self.in_place.take_if(|it| it.filled == it.len) {
            inbox.deliver_in_place(from, whole.tag, &whole.header, whole.len);
        }
        let (mut rest, mut room_needed) = (&self.buffer[..self.filled], 0);
        while let Ok((prefix, frame)) = Prefix::read_from_prefix(rest) {
            if !prefix.is_valid() {
                self.expects_end = prefix == Prefix::GOODBYE;
                return Err(bad_frame());
            }
            self.owes_ack = prefix.wants_ack();
            let Some((header, after)) = frame.split_at_checked(prefix.header_len.into()) else {
                break;
            };
            let (tag, len) = (prefix.tag, prefix.payload_len as usize);
            if let Some((payload, next)) = after.split_at_checked(len) {
                inbox.deliver(from, tag, header, payload);
                rest = next;
                continue;
            }
            // ANCHOR_END: deliver
            match inbox.destination(from, tag, header, len) {
                Some(place) => {
                    place[..after.len()].copy_from_slice(after);
                    self.in_place =
                        Some(InPlace { tag, header: header.into(), len, filled: after.len() });
                    rest = &[];
                }
                None => room_needed = LONGEST_HEAD + len,
            }
            break;
        }
        let kept = rest.len();
        if kept < self.filled {
            self.buffer.copy_within(self.filled - kept..self.filled, 0);
            self.filled = kept;
        }
        self.buffer.resize(self.buffer.len().max(room_needed), 0);
        Ok(())
    }
}

fn bad_frame() -> io::Error {
    io::Error::new(ErrorKind::InvalidData, "it sent a frame that makes no sense")
}

#[cfg(test)]
mod tests {
    use pretty_assertions::assert_eq;
    use zerocopy::IntoBytes;

    use super::*;
    use crate::Parcel;

    /// Feeds `stream` to a reader in random bites, until it ends or is refused.
    fn read_all(mut stream: &[u8], random: &mut fastrand::Rng) -> (Vec<Parcel>, ErrorKind) {
        let (mut reader, mut inbox) = (Reader::default(), Vec::new());
        loop {
            let most = 1 << random.u32(..16);
            let bite = (&mut stream).take(random.u64(1..=most));
            let read = reader.read(bite, Peer(1), &mut inbox);
            if let Err(end) = read.and_then(|_| reader.deliver(Peer(1), &mut inbox)) {
                return (inbox, end.kind());
            }
        }
    }

    fn frames(random: &mut fastrand::Rng) -> (Vec<Parcel>, Vec<u8>) {
        let (mut parcels, mut stream) = (Vec::new(), Vec::new());
        for tag in 0..20 {
            let most = 1 << random.u32(..16);
            let [header, payload] =
                [MAX_HEADER, most].map(|most| vec![random.u8(..); random.usize(..=most)]);
            let parcel = Parcel { from: Peer(1), tag, header, payload };
            stream.extend(
                [Prefix::of(&parcel.fragment(), false).as_bytes(), &parcel.header, &parcel.payload]
                    .concat(),
            );
            parcels.push(parcel);
        }
        (parcels, stream)
    }

    #[test]
    fn frames_survive_being_cut_anywhere() {
        for seed in 0..100 {
            let random = &mut fastrand::Rng::with_seed(seed);
            let (parcels, stream) = frames(random);
            assert_eq!(
                read_all(&stream, random),
                (parcels, ErrorKind::UnexpectedEof),
                "seed {seed}"
            );
        }
    }

    #[test]
    fn damage_spares_the_frames_before_it_and_makes_no_oversized_one() {
        let mut refusals = 0;
        for seed in 0..500 {
            let random = &mut fastrand::Rng::with_seed(seed);
            let (parcels, mut stream) = frames(random);
            let spared = random.usize(..parcels.len());
            let len = |it: &Parcel| size_of::<Prefix>() + it.header.len() + it.payload.len();
            let start: usize = parcels[..spared].iter().map(len).sum();
            stream[start + random.usize(..size_of::<Prefix>())] = random.u8(..);
            let (read, end) = read_all(&stream, random);
            assert!(read.starts_with(&parcels[..spared]), "seed {seed}");
            assert!(read.iter().all(|parcel| parcel.header.len() <= MAX_HEADER), "seed {seed}");
            refusals += usize::from(end == ErrorKind::InvalidData);
        }
        assert!(refusals > 100);
    }

    #[test]
    fn a_length_past_the_limit_is_refused_before_anything_is_allocated() {
        for damaged in
            [[255, 255, 255, 255, 0, 0, 0, 0], [0, 0, 0, 0, 57, 0, 0, 0], [0, 0, 0, 0, 0, 64, 0, 0]]
        {
            let random = &mut fastrand::Rng::with_seed(1);
            let (parcels, stream) = frames(random);
            let stream = [&stream, &damaged[..], &stream].concat();
            assert_eq!(read_all(&stream, random), (parcels, ErrorKind::InvalidData));
        }
    }
}
