//! A BTL that cuts each fragment up as the policy says, and sends the shares over two rails. A rail
//! is a `tcp` BTL, whose shares are held back until they would have arrived on the slower network.

use std::collections::{HashMap, VecDeque};
use std::rc::Rc;
use std::time::{Duration, Instant};

use glass_btl::mca::{Kind, Param};
use glass_btl::{Btl, Fragment, Inbox, Limits, Parcel, Payload, Peer, Result, Runtime};
use glass_btl::{Sent, Sleep, TcpBtl};

use super::given::Rail;

glass_btl::export_btl!("striped", &[POLICY], Striped::open);

const POLICY: Param = Param {
    name: "btl_striped_policy",
    default: "yours",
    kind: Kind::Choice(&["yours", "halves", "fast"]),
    level: 4,
    help: "How a fragment is shared between the rails.",
};
const RAILS: [Rail; 2] = [
    Rail { bandwidth: 40.0, latency: 20.0, backlog: 0 },
    Rail { bandwidth: 80.0, latency: 500.0, backlog: 0 },
];
const MAX_PAYLOAD: usize = 256 << 10;
/// How many shares may wait on one rail.
const QUEUE: usize = 8;

struct Striped {
    policy: fn(usize, &[Rail]) -> Vec<usize>,
    lanes: Vec<Lane>,
    fragments_sent: u32,
    /// By sender and number: the bytes so far, and how many have come.
    partial: HashMap<(Peer, u32), (Vec<u8>, usize)>,
}

struct Lane {
    rail: Rail,
    tcp: TcpBtl,
    busy_until: Instant,
    waiting: VecDeque<Share>,
}

struct Share {
    due: Instant,
    to: Peer,
    /// The fragment's number, its length, and this share's offset in it.
    place: [u32; 3],
    bytes: Vec<u8>,
}

impl Striped {
    fn open(runtime: &Rc<Runtime>) -> Result<Striped> {
        let lane = |&rail| {
            let tcp = TcpBtl::open(runtime)?;
            Ok(Lane { rail, tcp, busy_until: Instant::now(), waiting: VecDeque::new() })
        };
        Ok(Striped {
            policy: match runtime.params.int(&POLICY)? {
                0 => super::yours::split,
                1 => |len, _| vec![len / 2, len - len / 2],
                _ => |len, _| vec![0, len],
            },
            lanes: RAILS.iter().map(lane).collect::<Result<_>>()?,
            fragments_sent: 0,
            partial: HashMap::new(),
        })
    }

    fn assemble(&mut self, share: Parcel, inbox: &mut dyn Inbox) {
        let (words, _) = share.header.as_chunks();
        let [number, len, offset] = [0, 1, 2].map(|word| u32::from_le_bytes(words[word]));
        let key = (share.from, number);
        let (bytes, come) = self.partial.entry(key).or_insert_with(|| (vec![0; len as usize], 0));
        bytes[offset as usize..][..share.payload.len()].copy_from_slice(&share.payload);
        *come += share.payload.len();
        if *come == bytes.len() {
            let (header, payload) = bytes[2..].split_at(bytes[1].into());
            inbox.deliver(share.from, bytes[0], header, payload);
            self.partial.remove(&key);
        }
    }
}

impl Lane {
    fn as_rail(&self, now: Instant) -> Rail {
        let busy = self.busy_until.saturating_duration_since(now).as_secs_f64() * 1e6;
        Rail { backlog: (busy * self.rail.bandwidth) as usize, ..self.rail }
    }

    /// Takes `len` more bytes. When would they have arrived?
    fn book(&mut self, now: Instant, len: usize) -> Instant {
        let micros = |micros: f64| Duration::from_secs_f64(micros / 1e6);
        self.busy_until = self.busy_until.max(now) + micros(len as f64 / self.rail.bandwidth);
        self.busy_until + micros(self.rail.latency)
    }

    fn release(&mut self) -> Result<bool> {
        let Some(share) = self.waiting.front().filter(|share| share.due <= Instant::now()) else {
            return Ok(false);
        };
        let (header, payload) = (share.place.map(u32::to_le_bytes), Payload::Bytes(&share.bytes));
        let fragment = Fragment { tag: 0, header: header.as_flattened(), payload };
        Ok(self.tcp.send(share.to, fragment)? != Sent::Full && self.waiting.pop_front().is_some())
    }
}

impl Btl for Striped {
    fn limits(&self) -> Limits {
        let mut limits = self.lanes[0].tcp.limits();
        limits.name = "striped";
        (limits.eager_limit, limits.max_send_size) = (64 << 10, MAX_PAYLOAD);
        limits
    }

    /// The rails' addresses are equally long.
    fn address(&self) -> Vec<u8> {
        self.lanes.iter().flat_map(|lane| lane.tcp.address()).collect()
    }

    fn reach(&mut self, peer: Peer, address: &[u8]) -> bool {
        let addresses = address.chunks(address.len() / RAILS.len());
        self.lanes.iter_mut().zip(addresses).all(|(lane, address)| lane.tcp.reach(peer, address))
    }

    fn send(&mut self, to: Peer, Fragment { tag, header, payload }: Fragment) -> Result<Sent> {
        if self.lanes.iter().any(|lane| lane.waiting.len() >= QUEUE) {
            return Ok(Sent::Full);
        }
        let whole = [&[tag, header.len() as u8], header, &payload.to_vec()].concat();
        let (now, mut offset) = (Instant::now(), 0);
        let rails = Vec::from_iter(self.lanes.iter().map(|lane| lane.as_rail(now)));
        let shares = (self.policy)(whole.len(), &rails);
        assert_eq!(shares.iter().sum::<usize>(), whole.len(), "the shares must add up");
        self.fragments_sent = self.fragments_sent.wrapping_add(1);
        for (lane, len) in self.lanes.iter_mut().zip(shares).filter(|(_, len)| *len > 0) {
            let place = [self.fragments_sent, whole.len() as u32, offset as u32];
            let (due, bytes) = (lane.book(now, len), whole[offset..][..len].to_vec());
            lane.waiting.push_back(Share { due, to, place, bytes });
            offset += len;
        }
        Ok(Sent::Buffered)
    }

    fn progress(&mut self, inbox: &mut dyn Inbox) -> Result<bool> {
        let (mut moved, mut shares) = (false, Vec::new());
        for lane in &mut self.lanes {
            moved |= lane.release()? | lane.tcp.progress(&mut shares)?;
        }
        shares.into_iter().for_each(|share| self.assemble(share, inbox));
        Ok(moved)
    }

    fn arm(&mut self, sleep: &mut Sleep) -> Result<()> {
        for share in self.lanes.iter().filter_map(|lane| lane.waiting.front()) {
            sleep.at_most(share.due.saturating_duration_since(Instant::now()));
        }
        self.lanes.iter_mut().try_for_each(|lane| lane.tcp.arm(sleep))
    }

    fn disarm(&mut self) {
        self.lanes.iter_mut().for_each(|lane| lane.tcp.disarm());
    }

    fn is_flushed(&self, peer: Peer) -> bool {
        let is_clear = |lane: &Lane| lane.waiting.iter().all(|share| share.to != peer);
        self.lanes.iter().all(|lane| is_clear(lane) && lane.tcp.is_flushed(peer))
    }
}
