//! Writing this rank's calls and events into its journal, if `mpiexec` has given it one.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::sync::LazyLock;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, SystemTime};
use std::{env, mem, thread};

use glass_btl::Events;
use glass_report::journal::{Journal, Record, Stamp};

use super::arguments::push_name;
use super::{Entry, Kind, Moment, listen, site};
use crate::abi::MPI_Comm;
use crate::base::mutex::Mutex;
use crate::objects::communicator::directory;
use crate::objects::process::Process;
use crate::objects::rank::Rank;

/// After this many fruitless polls in a row, the rest are only counted.
const POLLS_RECORDED: u32 = 4;
const POLLS: [&str; 7] = [
    "MPI_Win_test",
    "MPI_Win_sync",
    "MPI_Test",
    "MPI_Iprobe",
    "MPI_Improbe",
    "MPI_Parrived",
    "MPI_Request_get_status",
];

/// How many hundredths of the ring a record must leave free. So a call that has begun can end.
#[derive(Clone, Copy, PartialEq)]
enum RoomFor {
    Begin = 6,
    Event = 3,
    End = 0,
}

struct Recorder {
    journal: Journal,
    /// Of its quota. The end of a call is no event.
    events_left: u64,
    /// By function and return address.
    sites: BTreeMap<(usize, usize), Site>,
    /// Records on their way to the journal.
    bytes: Vec<u8>,
    /// The thread of a poll whose `Begin` stays in `bytes` until something happens in it.
    held: Option<u32>,
    polls_in_a_row: u32,
    polls_left_out: u64,
    words: Vec<u8>,
    names: String,
}

struct Site {
    number: u32,
    is_in_the_journal: bool,
    is_poll: bool,
    parameters: Vec<(&'static str, Kind)>,
}

// SAFETY: only the journal's mapping keeps it from being `Send`, and any thread may use a mapping.
#[allow(unsafe_code)]
unsafe impl Send for Recorder {}

static RECORDER: LazyLock<Option<Mutex<Recorder>>> = LazyLock::new(|| {
    let journal = Journal::open(&env::var(Journal::VARIABLE).ok()?)
        .inspect_err(|cause| {
            eprintln!("glassmpi: this rank cannot be explained or traced: {cause}")
        })
        .ok()?;
    listen(record_call);
    Some(Mutex::new(Recorder::new(journal)))
});

thread_local! {
    static THREAD: u32 = {
        static THREADS: AtomicU32 = AtomicU32::new(0);
        THREADS.fetch_add(1, Relaxed)
    };
    /// A bit for each call that this thread is in, the innermost lowest: was it dropped?
    static DROPPED: Cell<u64> = const { Cell::new(0) };
}

/// Opens the journal, the first time.
pub fn start_recorder() {
    LazyLock::force(&RECORDER);
}

/// Copies a rank's events into the journal, if there is one.
pub fn record_events(events: &Events) {
    let Some(recorder) = &*RECORDER else { return };
    events.listen(|&event| {
        let mut recorder = recorder.lock();
        if DROPPED.get() & 1 == 1 {
            return recorder.journal.count_a_drop();
        }
        recorder.polls_in_a_row = 0;
        recorder.write(Record::Event { event }, RoomFor::Event);
    });
}

fn record_call(entry: &Entry, moment: Moment) {
    let Some(recorder) = &*RECORDER else { return };
    match moment {
        Moment::Begin => {
            // Datatypes' names are in the rank. Other calls may come from a thread that must leave
            // the rank and its lock alone.
            let process = entry.signature.contains(":d").then(Process::lock);
            let rank = process.as_ref().and_then(|process| process.rank());
            let is_recorded = recorder.lock().begin(entry, rank.as_deref());
            DROPPED.set(DROPPED.get() << 1 | u64::from(!is_recorded));
        }
        Moment::End if DROPPED.replace(DROPPED.get() >> 1) & 1 == 0 => recorder.lock().end(),
        Moment::End => {}
    }
}

impl Recorder {
    fn new(journal: Journal) -> Recorder {
        Recorder {
            events_left: journal.quota().unwrap_or(u64::MAX),
            journal,
            sites: BTreeMap::new(),
            bytes: Vec::new(),
            held: None,
            polls_in_a_row: 0,
            polls_left_out: 0,
            words: Vec::new(),
            names: String::new(),
        }
    }

    fn begin(&mut self, entry: &Entry, rank: Option<&Rank>) -> bool {
        if self.held.is_some() {
            self.flush(RoomFor::End);
        }
        if !self.make_room(RoomFor::Begin) {
            return false;
        }
        self.events_left -= 1;
        let (stamp, caller, number) = (now(), entry.return_address(), self.sites.len() as u32);
        let key = (entry.signature.as_ptr().addr(), caller);
        let site = self.sites.entry(key).or_insert_with(|| Site {
            number,
            is_in_the_journal: false,
            is_poll: POLLS.iter().any(|start| entry.name().starts_with(start)),
            parameters: entry.arguments().map(|(name, kind, _)| (name, kind)).collect(),
        });
        self.polls_in_a_row = if site.is_poll { self.polls_in_a_row.saturating_add(1) } else { 0 };
        if !mem::replace(&mut site.is_in_the_journal, true) {
            let (object, address) = site::locate(caller.wrapping_sub(1)).unwrap_or_default();
            let (signature, object) = (entry.signature, &*object.to_string_lossy());
            Record::Site { site: number, signature, object, address }
                .encode(stamp, &mut self.bytes);
        } else if self.polls_in_a_row > POLLS_RECORDED {
            self.held = Some(stamp.thread);
        }
        self.words.clear();
        self.names.clear();
        for (&(parameter, kind), &word) in site.parameters.iter().zip(entry.words) {
            self.words.extend_from_slice(&(word as u64).to_le_bytes());
            match kind {
                Kind::Communicator => directory::append_name(MPI_Comm(word), &mut self.names),
                _ => _ = push_name(&mut self.names, parameter, kind, word, rank),
            }
            self.names.push('\0');
        }
        let (words, names) = (&*self.words, &*self.names);
        Record::Begin { site: site.number, words, names }.encode(stamp, &mut self.bytes);
        if self.held.is_none() {
            self.flush(RoomFor::End);
        }
        true
    }

    fn end(&mut self) {
        if self.held.take_if(|thread| THREAD.with(|ours| ours == thread)).is_some() {
            self.bytes.clear();
            self.polls_left_out += 1;
            self.events_left += 1;
        } else {
            self.write(Record::End {}, RoomFor::End);
        }
    }

    fn write(&mut self, record: Record, spare: RoomFor) {
        if self.held.is_some() {
            self.flush(RoomFor::End);
        }
        record.encode(now(), &mut self.bytes);
        self.flush(spare);
    }

    fn flush(&mut self, spare: RoomFor) {
        self.held = None;
        if self.make_room(spare) {
            self.events_left -= u64::from(spare == RoomFor::Event);
            if self.polls_left_out > 0 {
                self.write_polls();
            }
            self.journal.write(&self.bytes);
        }
        self.bytes.clear();
    }

    /// They go before the records in `bytes`, and so at the time of the first.
    #[cold]
    fn write_polls(&mut self) {
        let stamp = glass_report::journal::records(&self.bytes).next().map_or_else(now, |it| it.0);
        let mut bytes = Vec::new();
        Record::Polls { count: mem::take(&mut self.polls_left_out) }.encode(stamp, &mut bytes);
        self.journal.write(&bytes);
        self.events_left = self.events_left.saturating_sub(1);
    }

    /// Waits for the launcher, or else counts a drop. There is room for a `Polls` as well.
    fn make_room(&self, spare: RoomFor) -> bool {
        let is_over_quota = self.events_left == 0 && spare != RoomFor::End;
        while is_over_quota || !self.journal.has_room(self.bytes.len() + 32, spare as usize) {
            if self.journal.quota().is_some() {
                self.journal.count_a_drop();
                return false;
            }
            thread::sleep(Duration::from_micros(200));
        }
        true
    }
}

/// The time of day, because hosts agree about that one.
fn now() -> Stamp {
    let time = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos() as u64;
    Stamp { time, thread: THREAD.with(|thread| *thread) }
}
