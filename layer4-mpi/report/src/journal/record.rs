//! Records as bytes: a 32-bit length, a [`Stamp`], a variant's number, and its fields in order.
//! Numbers are little-endian, and text has a 16-bit length. A change needs a new
//! [`Tickets::VARIABLE`](super::Tickets::VARIABLE).

use glass_runtime::{Event, Peer};

use crate::profile::RemoteCall;

/// One line of a rank's journal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "each variant's sentence names its fields")]
pub enum Record<'a> {
    /// `site` will stand for the calls from one `stack`, which is in postcard's format. The
    /// `signature` is the function's name, then `parameter:kind` for each argument.
    Site { site: u32, signature: &'a str, stack: &'a [u8] },
    /// A call from `site` begins. Each argument has 8 bytes of `words`, and one of the `names`, which
    /// end with NUL and may be empty.
    Begin { site: u32, words: &'a [u8], names: &'a str },
    /// The call that `began` at that time returns. It has moved so many `bytes`, and has `waited`
    /// so many nanoseconds for a rank's `call`. Earlier polls for the same thing are included.
    End { began: u64, bytes: u64, waited: u64, call: RemoteCall },
    /// So many more calls such as `MPI_Test` came in a row, and nothing happened in them.
    Polls { count: u64 },
    /// A layer has announced an `event`.
    Event { event: Event<'a> },
    /// The next `Send` or `Matched` is of this rank's collective transfer `number`. It was started
    /// `after` the algorithm had awaited these others, which take 4 bytes each.
    Order { number: u32, after: &'a [u8] },
}

/// When a record was made, and by whom.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stamp {
    /// Nanoseconds since 1970.
    pub time: u64,
    /// Threads count from 0, in the order of their first calls.
    pub thread: u32,
}

impl Stamp {
    /// The number of the one thread that works outside any call.
    pub const PROGRESS_THREAD: u32 = 10_000;
}

impl Record<'_> {
    /// Appends the record to `bytes`.
    #[inline]
    pub fn encode(&self, stamp: Stamp, bytes: &mut Vec<u8>) {
        let start = bytes.len();
        0u32.put(bytes);
        stamp.time.put(bytes);
        stamp.thread.put(bytes);
        self.put(bytes);
        let len = (bytes.len() - start - 4) as u32;
        bytes[start..start + 4].copy_from_slice(&len.to_le_bytes());
    }
}

/// The bytes of each record in `bytes`.
pub fn frames(mut bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        let len = u32::take(&mut { bytes })? as usize;
        bytes.split_off(..4 + len)
    })
}

/// The records in `bytes`, each with its own bytes. Those that make no sense are left out.
pub fn records(bytes: &[u8]) -> impl Iterator<Item = (Stamp, Record<'_>, &[u8])> {
    frames(bytes).filter_map(|frame| {
        let rest = &mut &frame[4..];
        let stamp = Stamp { time: u64::take(rest)?, thread: u32::take(rest)? };
        Some((stamp, Record::take(rest)?, frame))
    })
}

trait Field<'a>: Sized {
    fn put(self, bytes: &mut Vec<u8>);
    fn take(bytes: &mut &'a [u8]) -> Option<Self>;
}

macro_rules! numbers {
    ($($number:ty),*) => {$(
        impl Field<'_> for $number {
            #[inline]
            fn put(self, bytes: &mut Vec<u8>) {
                bytes.extend_from_slice(&self.to_le_bytes());
            }

            #[inline]
            fn take(bytes: &mut &[u8]) -> Option<Self> {
                Some(Self::from_le_bytes(bytes.split_off(..size_of::<Self>())?.try_into().ok()?))
            }
        }
    )*};
}

numbers!(u8, u16, u32, i32, u64, usize);

impl Field<'_> for bool {
    fn put(self, bytes: &mut Vec<u8>) {
        bytes.push(self.into());
    }

    fn take(bytes: &mut &[u8]) -> Option<bool> {
        u8::take(bytes).map(|byte| byte != 0)
    }
}

impl Field<'_> for Peer {
    fn put(self, bytes: &mut Vec<u8>) {
        self.0.put(bytes);
    }

    fn take(bytes: &mut &[u8]) -> Option<Peer> {
        u32::take(bytes).map(Peer)
    }
}

impl Field<'_> for RemoteCall {
    fn put(self, bytes: &mut Vec<u8>) {
        self.to_bits().put(bytes);
    }

    fn take(bytes: &mut &[u8]) -> Option<RemoteCall> {
        u64::take(bytes).map(RemoteCall::from_bits)
    }
}

impl<'a> Field<'a> for &'a [u8] {
    #[inline]
    fn put(self, bytes: &mut Vec<u8>) {
        let len = self.len().min(1 << 15);
        (len as u16).put(bytes);
        bytes.extend_from_slice(&self[..len]);
    }

    fn take(bytes: &mut &'a [u8]) -> Option<&'a [u8]> {
        let len = u16::take(bytes)?;
        bytes.split_off(..len.into())
    }
}

impl<'a> Field<'a> for &'a str {
    #[inline]
    fn put(self, bytes: &mut Vec<u8>) {
        self.as_bytes().put(bytes);
    }

    /// Text that was cut in the middle of a character loses that character.
    fn take(bytes: &mut &'a [u8]) -> Option<&'a str> {
        Some(<&[u8]>::take(bytes)?.utf8_chunks().next().map_or("", |chunk| chunk.valid()))
    }
}

macro_rules! variants {
    ($name:ident: $($number:literal $variant:ident { $($field:ident),* })*) => {
        #[cfg(test)]
        impl tests::Encoded for $name<'_> {
            const VARIANTS: &'static [&'static str] = &[$(stringify!($variant)),*];
        }

        impl<'a> Field<'a> for $name<'a> {
            #[inline]
            fn put(self, bytes: &mut Vec<u8>) {
                match self {
                    $($name::$variant { $($field),* } => {
                        bytes.push($number);
                        $($field.put(bytes);)*
                    })*
                    // `Event` is non-exhaustive, so a test sees that no variant is left out.
                    #[allow(unreachable_patterns)]
                    _ => bytes.push(0),
                }
            }

            fn take(bytes: &mut &'a [u8]) -> Option<Self> {
                match u8::take(bytes)? {
                    $($number => Some($name::$variant { $($field: Field::take(bytes)?),* }),)*
                    _ => None,
                }
            }
        }
    };
}

variants! { Record:
    1 Site { site, signature, stack }
    2 Begin { site, words, names }
    3 End { began, bytes, waited, call }
    4 Polls { count }
    5 Event { event }
    6 Order { number, after }
}

variants! { Event:
    1 Selection { framework, component, selected, why }
    2 SystemCall { btl, call, peer, bytes }
    3 FragmentSent { btl, to, tag, bytes }
    4 Send { to, sequence, context, tag, bytes, protocol, because, eager_limit }
    5 Unexpected { from, sequence, context, tag, bytes }
    40 Early { from, sequence, awaited }
    6 Matched { from, sequence, receive, context, tag, bytes, waited }
    7 Collective { operation, component, algorithm, rule }
    8 Sleep {}
    9 Posted { context }
    10 Cleared { to, sequence, bytes }
    11 Arrived { from, bytes, fetched }
    12 Team { context, tag, size }
    13 OneSided { verb, target, bytes, how }
    14 Waited { on }
    50 Note { layer, text }
    15 Entered { context, number, bytes }
    16 SetUp { component, context, number, tag }
}

#[cfg(test)]
mod tests {
    use pretty_assertions::assert_eq;

    use super::*;

    pub trait Encoded {
        const VARIANTS: &'static [&'static str];
    }

    #[test]
    fn every_event_is_encoded() {
        let [mut encoded, mut all] =
            [<Event as Encoded>::VARIANTS, <Event as strum::VariantNames>::VARIANTS].map(Vec::from);
        encoded.sort();
        all.sort();
        assert_eq!(encoded, all);
    }

    #[test]
    fn records_come_back_and_damage_is_harmless() {
        let event = Event::SystemCall { btl: "tcp", call: "send", peer: Peer(3), bytes: 1 << 40 };
        let written = [
            Record::Begin { site: 7, words: &[1; 8], names: "größe\0" },
            Record::Event { event },
            Record::End { began: 5, bytes: 8, waited: 0, call: RemoteCall::default() },
        ];
        let (stamp, mut bytes) = (Stamp { time: 5, thread: 2 }, Vec::new());
        written.iter().for_each(|record| record.encode(stamp, &mut bytes));
        let read = Vec::from_iter(records(&bytes).map(|(stamp, record, _)| (stamp, record)));
        assert_eq!(read, written.map(|record| (stamp, record)));

        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..1000 {
            let mut damaged = bytes[..random.usize(1..bytes.len())].to_vec();
            let at = random.usize(..damaged.len());
            damaged[at] = random.u8(..);
            assert!(records(&damaged).count() < written.len());
        }
    }
}
