//! Writing this rank's call sites, calls and events into its journals.

use std::collections::BTreeMap;
use std::time::{Duration, SystemTime};
use std::{io, mem, thread};

use glass_btl::Event;
use glass_report::journal::{self, Journal, Record, Stamp, Tickets, TraceWriter};
use glass_report::profile::SITES;

use super::arguments::push_name;
use super::order::Order;
use super::profile::{Cost, Role, Thread};
use super::sites::Site;
use super::stack::Trace;
use super::{Entry, Kind};
use crate::abi::MPI_Comm;
use crate::objects::communicator::directory;
use crate::objects::rank::Rank;

/// After this many fruitless polls in a row, the rest are only counted.
const POLLS_RECORDED: u32 = 4;
/// The count is written this often, in nanoseconds, so that polling for ever shows.
const POLLS_WRITTEN_EVERY: u64 = 100_000_000;
/// Recursion can make stacks without end. After so many, a site is only the line that calls MPI.
const MOST_STACKS: usize = SITES as usize * 3 / 4;

pub(super) struct Recorder {
    journal: Journal,
    pub narrates: bool,
    trace: Option<TraceWriter>,
    /// By function, and by stack or else return address.
    sites: BTreeMap<(usize, Result<Trace, usize>), Site>,
    /// For each site, in order.
    parameters: Vec<Vec<(&'static str, Kind)>>,
    /// The calls under way.
    open: Vec<Stamp>,
    latest_time: u64,
    /// The `Begin` of a poll, which is written only if something happens in it.
    held: Vec<u8>,
    polls_in_a_row: u32,
    polls_left_out: u64,
    latest_poll: Stamp,
    latest_written: u64,
    /// These three are only kept for their memory.
    bytes: Vec<u8>,
    words: Vec<u8>,
    names: String,
}

// SAFETY: only the journals' mappings keep it from being `Send`, and any thread may use a mapping.
#[allow(unsafe_code)]
unsafe impl Send for Recorder {}

impl Recorder {
    pub fn open(tickets: Tickets) -> io::Result<Recorder> {
        let (sites, parameters, open, held, bytes, words, names) = Default::default();
        Ok(Recorder {
            journal: Journal::open(&tickets.journal)?,
            narrates: tickets.narrates,
            trace: tickets.trace.map(TraceWriter::open).transpose()?,
            sites,
            parameters,
            open,
            latest_time: 0,
            held,
            polls_in_a_row: 0,
            polls_left_out: 0,
            latest_poll: Stamp::default(),
            latest_written: 0,
            bytes,
            words,
            names,
        })
    }

    pub fn traces_layers(&self) -> bool {
        self.trace.as_ref().is_some_and(|trace| !trace.is_calls_only())
    }

    /// Finds the call's site by unwinding the stack. Do the callers' callers count for it?
    pub fn site_here(&mut self, entry: &Entry) -> (Site, bool) {
        let trace = Trace::here();
        let mut key = (entry.signature.as_ptr().addr(), Ok(trace.clone()));
        if self.sites.len() >= MOST_STACKS && !self.sites.contains_key(&key) {
            key.1 = Err(entry.return_address());
        }
        let has_callers = key.1.is_ok();
        if let Some(&site) = self.sites.get(&key) {
            return (site, has_callers);
        }
        let site = Site { number: self.sites.len() as u32 + 1, role: Role::of(entry.signature) };
        self.sites.insert(key, site);
        self.parameters.push(entry.arguments().map(|(name, kind, _)| (name, kind)).collect());
        let mut stack = trace.resolve();
        stack.0.truncate(if has_callers { usize::MAX } else { 1 });
        let stack = &postcard::to_stdvec(&stack).unwrap_or_default();
        self.bytes.clear();
        Record::Site { site: site.number, signature: entry.signature, stack }
            .encode(Stamp::default(), &mut self.bytes);
        write_when_there_is_room(&mut self.journal, &self.bytes);
        (site, has_callers)
    }

    pub fn begin(&mut self, entry: &Entry, site: Site, rank: Option<&Rank>) {
        let (mut words, mut names) = (mem::take(&mut self.words), mem::take(&mut self.names));
        words.clear();
        names.clear();
        let parameters = &self.parameters[site.number as usize - 1];
        for (&(parameter, kind), &word) in parameters.iter().zip(entry.words) {
            words.extend_from_slice(&(word as u64).to_le_bytes());
            match kind {
                Kind::Communicator => directory::append_name(MPI_Comm(word), &mut names),
                _ => _ = push_name(&mut names, parameter, kind, word, rank),
            }
            names.push('\0');
        }
        self.write_held();
        let (stamp, polls) = (self.now(), self.polls_in_a_row.saturating_add(1));
        self.open.push(stamp);
        self.polls_in_a_row = if site.role.is_poll { polls } else { 0 };
        let record = Record::Begin { site: site.number, words: &words, names: &names };
        match self.polls_in_a_row > POLLS_RECORDED {
            true => record.encode(stamp, &mut self.held),
            false => self.write(stamp, record),
        }
        (self.words, self.names) = (words, names);
    }

    pub fn end(&mut self, Cost { bytes, waited, call }: Cost) {
        let thread = Thread::own().number();
        let Some(place) = self.open.iter().rposition(|it| it.thread == thread) else { return };
        let began = self.open.remove(place);
        let is_held = journal::records(&self.held).next().is_some_and(|held| held.0 == began);
        if is_held && (bytes, waited) == (0, 0) {
            self.held.clear();
            (self.polls_left_out, self.latest_poll) = (self.polls_left_out + 1, began);
            if began.time > self.latest_written + POLLS_WRITTEN_EVERY {
                self.write_polls();
            }
            return;
        }
        self.write_held();
        let stamp = self.now();
        self.write(stamp, Record::End { began: began.time, bytes, waited, call });
    }

    pub fn event(&mut self, &event: &Event, order: Option<&Order>) {
        self.write_held();
        self.polls_in_a_row = 0;
        if !self.narrates && !self.traces_layers() {
            return;
        }
        let stamp = self.now();
        if let Some((number, after)) = order.and_then(|order| order.of(&event)) {
            self.write(stamp, Record::Order { number, after: &after });
        }
        self.write(stamp, Record::Event { event });
    }

    fn write_held(&mut self) {
        let mut held = mem::take(&mut self.held);
        journal::records(&held).for_each(|(stamp, record, _)| self.write(stamp, record));
        held.clear();
        self.held = held;
    }

    fn write(&mut self, stamp: Stamp, record: Record) {
        if self.polls_left_out > 0 {
            self.write_polls();
        }
        self.latest_written = stamp.time;
        self.bytes.clear();
        record.encode(stamp, &mut self.bytes);
        if self.narrates {
            write_when_there_is_room(&mut self.journal, &self.bytes);
        }
        self.trace.iter_mut().for_each(|trace| trace.write(stamp, &record, &self.bytes));
    }

    #[cold]
    fn write_polls(&mut self) {
        let count = mem::take(&mut self.polls_left_out);
        self.write(self.latest_poll, Record::Polls { count });
    }

    /// The time of day, because hosts agree about that one. No two readings are the same.
    fn now(&mut self) -> Stamp {
        let time = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos() as u64;
        self.latest_time = time.max(self.latest_time + 1);
        Stamp { time: self.latest_time, thread: Thread::own().number() }
    }
}

fn write_when_there_is_room(journal: &mut Journal, record: &[u8]) {
    while !journal.write(record) {
        thread::sleep(Duration::from_micros(200));
    }
}
