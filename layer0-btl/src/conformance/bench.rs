//! The test bench: a few ranks on one thread, and a ledger of the fragments between them.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use glass_runtime::mca::Params;

use super::Open;
use crate::{Btl, Fragment, Inbox, Limits, Parcel, Payload, Peer, Runtime, Seat, Sent, Sleep};

const TIMEOUT: Duration = Duration::from_secs(5);
const STORY_LENGTH: usize = 12;

/// A sender and a receiver.
pub(super) type Route = (usize, usize);

pub(super) struct Bench {
    btls: Vec<Option<Box<dyn Btl>>>,
    pub limits: Limits,
    /// The pairs for which the BTL said that it reaches.
    pub routes: Vec<Route>,
    /// Whether inboxes offer a place for each payload.
    pub offer_destinations: bool,
    inboxes: Vec<TestInbox>,
    /// By receiver: accepted, with the answer that `send` gave, and not delivered yet.
    in_flight: Vec<Vec<(Parcel, Sent)>>,
    /// The memory of the last fragment, spoilt as soon as `send` returned.
    spoilt: Option<Parcel>,
    story: VecDeque<String>,
    random: fastrand::Rng,
}

/// An inbox that can also take a payload in place.
#[derive(Default)]
struct TestInbox {
    arrived: Vec<Parcel>,
    landing: Option<Vec<Parcel>>,
}

impl TestInbox {
    fn landing(
        &mut self,
        from: Peer,
        tag: u8,
        header: &[u8],
        len: usize,
    ) -> Option<(&mut Vec<Parcel>, usize)> {
        let landing = self.landing.as_mut()?;
        let is_it = |it: &Parcel| {
            (it.from, it.tag, &*it.header, it.payload.len()) == (from, tag, header, len)
        };
        let position = landing.iter().position(is_it).unwrap_or_else(|| {
            landing.push(Parcel { from, tag, header: header.into(), payload: vec![0; len] });
            landing.len() - 1
        });
        Some((landing, position))
    }
}

impl Inbox for TestInbox {
    fn deliver(&mut self, from: Peer, tag: u8, header: &[u8], payload: &[u8]) {
        self.arrived.deliver(from, tag, header, payload);
    }

    fn destination(&mut self, from: Peer, tag: u8, header: &[u8], len: usize) -> Option<&mut [u8]> {
        self.landing(from, tag, header, len).map(|(landing, at)| &mut landing[at].payload[..])
    }

    fn deliver_in_place(&mut self, from: Peer, tag: u8, header: &[u8], len: usize) {
        let landed = self.landing(from, tag, header, len).map(|(landing, at)| landing.remove(at));
        self.arrived.extend(landed);
    }
}

fn describe(Parcel { from, tag, header, payload }: &Parcel) -> String {
    format!("tag {tag}, {} + {} bytes, from {from}", header.len(), payload.len())
}

impl Bench {
    pub fn new(ranks: usize, open: Open) -> Result<Bench, String> {
        let runtime = |seat: Seat| Runtime::new(Params::default(), seat.into_modex());
        let runtimes: Result<Vec<_>, _> = Seat::job_of(ranks).into_iter().map(runtime).collect();
        let runtimes = runtimes.map_err(|error| error.to_string())?;
        let mut btls = open(&runtimes).map_err(|error| format!("it did not open: {error}"))?;
        runtimes.iter().try_for_each(|it| it.modex.publish()).map_err(|error| error.to_string())?;

        let addresses: Vec<_> = btls.iter().map(|btl| btl.address()).collect();
        let mut routes =
            Vec::from_iter((0..ranks).flat_map(|from| (0..ranks).map(move |to| (from, to))));
        routes.retain(|&(from, to)| btls[from].reach(Peer(to as u32), &addresses[to]));
        routes.sort_by_key(|&(from, to)| from == to);
        if routes.is_empty() {
            return Err("`reach` said no to every peer on this host".into());
        }
        let limits = btls[0].limits();
        if limits.max_send_size == 0 {
            return Err("its limits must have a max_send_size above 0".into());
        }
        Ok(Bench {
            limits,
            btls: btls.into_iter().map(Some).collect(),
            routes,
            offer_destinations: false,
            inboxes: (0..ranks).map(|_| TestInbox::default()).collect(),
            in_flight: vec![Vec::new(); ranks],
            spoilt: None,
            story: VecDeque::new(),
            random: fastrand::Rng::with_seed(1),
        })
    }

    pub fn into_story(self) -> Vec<String> {
        self.story.into()
    }

    fn tell(&mut self, step: String) {
        if self.story.back() != Some(&step) {
            self.story.push_back(step);
            self.story.drain(..self.story.len().saturating_sub(STORY_LENGTH));
        }
    }

    fn btl(&mut self, rank: usize) -> &mut dyn Btl {
        self.btls[rank].as_deref_mut().expect("a stage does not use a rank that it has closed")
    }

    /// Offers a new fragment once. Every other one is given as scattered bytes.
    pub fn offer(
        &mut self,
        (from, to): Route,
        header_len: usize,
        payload_len: usize,
    ) -> Result<Sent, String> {
        let payload_len = payload_len.min(self.limits.max_payload());
        // A prime period, so that a payload that has slipped looks wrong.
        let pattern = Vec::from_iter((0..251).map(|_| self.random.u8(..)));
        let mut payload = pattern.repeat(payload_len.div_ceil(pattern.len()));
        payload.truncate(payload_len);
        let header = (0..header_len).map(|_| self.random.u8(..)).collect();
        let parcel = Parcel { from: Peer(from as u32), tag: self.random.u8(..), header, payload };

        let mut lent = parcel.clone();
        let pack = |into: &mut [u8]| into.copy_from_slice(&lent.payload);
        let fragment = match self.random.bool() {
            true => lent.fragment(),
            false => {
                Fragment { payload: Payload::Scattered(payload_len, &pack), ..lent.fragment() }
            }
        };
        let sent = self.btl(from).send(Peer(to as u32), fragment);
        // A BTL in C can keep the pointers, where it should have kept the bytes.
        lent.header.fill(0xee);
        lent.payload.fill(0xee);
        self.spoilt = Some(lent);
        let sent = sent.map_err(|error| format!("rank {from}'s `send` failed: {error}"))?;
        if sent == Sent::Full {
            self.tell(format!("rank {from} offers rank {to} a fragment: Full"));
        } else {
            self.tell(format!("rank {to} is sent {}: {sent:?}", describe(&parcel)));
            self.in_flight[to].push((parcel, sent));
        }
        Ok(sent)
    }

    /// Offers a fragment until it is taken, with every rank making progress in between.
    pub fn send(
        &mut self,
        route: Route,
        header_len: usize,
        payload_len: usize,
    ) -> Result<(), String> {
        let ranks = self.open_ranks();
        self.progress_until(&ranks, "`send` kept saying Full", |bench| {
            Ok(bench.offer(route, header_len, payload_len)? != Sent::Full)
        })
    }

    /// One call of `progress`, with what it delivers checked against the ledger.
    pub fn progress(&mut self, rank: usize) -> Result<bool, String> {
        let mut inbox = std::mem::take(&mut self.inboxes[rank]);
        inbox.landing = inbox.landing.or(self.offer_destinations.then(Vec::new));
        let moved = self.btl(rank).progress(&mut inbox);
        let moved = moved.map_err(|error| format!("rank {rank}'s `progress` failed: {error}"))?;
        for parcel in inbox.arrived.drain(..) {
            self.tell(format!("rank {rank} is handed {}", describe(&parcel)));
            let Some(position) = self.in_flight[rank].iter().position(|(sent, _)| *sent == parcel)
            else {
                return Err("nobody sent that fragment: it is damaged, or has come twice".into());
            };
            let _ = self.in_flight[rank].remove(position);
            if !moved {
                return Err("`progress` delivered a fragment, but said that nothing moved".into());
            }
        }
        self.inboxes[rank] = inbox;
        Ok(moved)
    }

    pub fn progress_until(
        &mut self,
        ranks: &[usize],
        complaint: &str,
        mut done: impl FnMut(&mut Bench) -> Result<bool, String>,
    ) -> Result<(), String> {
        let deadline = Instant::now() + TIMEOUT;
        while !done(self)? {
            if Instant::now() > deadline {
                return Err(format!(
                    "{complaint}, though ranks {ranks:?} made progress for {TIMEOUT:?}"
                ));
            }
            ranks.iter().try_for_each(|&rank| self.progress(rank).map(drop))?;
        }
        Ok(())
    }

    /// With only these ranks making progress, everything in flight must arrive.
    pub fn expect_delivery(&mut self, ranks: &[usize]) -> Result<(), String> {
        let outcome = self
            .progress_until(ranks, "a fragment never arrived", |bench| Ok(bench.is_delivered()));
        let missing =
            self.in_flight.iter().enumerate().find_map(|(to, sent)| Some((to, &sent.first()?.0)));
        outcome.map_err(|why| match missing {
            Some((to, parcel)) => format!("{why}; rank {to} still waits for {}", describe(parcel)),
            None => why,
        })
    }

    pub fn is_delivered(&self) -> bool {
        self.in_flight.iter().all(Vec::is_empty)
    }

    /// Is a fragment missing for which `send` said Done?
    pub fn awaits_what_is_done(&self) -> bool {
        self.in_flight.iter().flatten().any(|(_, sent)| *sent == Sent::Done)
    }

    pub fn open_ranks(&self) -> Vec<usize> {
        (0..self.btls.len()).filter(|&rank| self.btls[rank].is_some()).collect()
    }

    pub fn is_flushed(&mut self, (from, to): Route) -> bool {
        self.btl(from).is_flushed(Peer(to as u32))
    }

    pub fn arm(&mut self, rank: usize) -> Result<Sleep, String> {
        self.tell(format!("rank {rank} arms"));
        let mut sleep = Sleep::default();
        self.btl(rank).arm(&mut sleep).map_err(|error| format!("`arm` failed: {error}"))?;
        Ok(sleep)
    }

    /// The armed rank has work, so its sleep must end.
    pub fn expect_to_wake(&mut self, rank: usize, mut sleep: Sleep) -> Result<(), String> {
        let start = Instant::now();
        sleep.at_most(TIMEOUT);
        sleep.until_woken();
        self.btl(rank).disarm();
        match start.elapsed() < TIMEOUT {
            true => Ok(()),
            false => Err(format!("rank {rank} had work, but slept for {TIMEOUT:?}")),
        }
    }

    pub fn disarm(&mut self, rank: usize) {
        self.btl(rank).disarm();
    }

    pub fn close(&mut self, rank: usize) {
        self.tell(format!("rank {rank} drops its BTL"));
        self.btls[rank] = None;
    }
}
