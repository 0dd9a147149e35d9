//! A file in Chrome's trace format that is whole at every moment.
//!
//! Each batch of events is written together with the file's ending, over the previous ending.

use std::fs::File;
use std::io::{self, Write};
use std::os::unix::fs::FileExt;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::profile::Profile;
use super::{Layer, Rank};

/// What `otherData` says of our traces. Raise the version when a reader would misread them.
pub const FORMAT: &str = "glassmpi-trace";
pub const VERSION: u64 = 2;
/// A track's `pid` is its rank plus 1, since Perfetto takes 0 for the kernel. Its `tid` is the
/// `pid` plus this step for each further thread.
pub const RANKS_APART: u64 = 100_000;

pub struct TraceFile {
    file: File,
    /// Where the ending begins, and what it says.
    ending: (u64, Vec<u8>),
}

/// Events as text, each after a comma.
#[derive(Default)]
pub struct Batch(pub Vec<u8>);

/// A rank and one of its threads.
pub type Track = (Rank, u32);

/// The file's `otherData`.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct About {
    pub format: String,
    pub version: u64,
    pub program: String,
    /// A count for each rank.
    pub dropped: Vec<u64>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub calls_only: bool,
    /// The seconds that `--trace-time` asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub time: Option<(f64, Option<f64>)>,
    /// Why the job failed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ending: Option<String>,
    /// Of the whole run. It is written when the job has ended.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub profile: Option<Profile>,
}

/// What a fragment carries, other than an envelope.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Load {
    Answer,
    Data,
    Fetched,
}

/// What Perfetto shows of a selected event.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Details {
    pub what: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
    /// The same on every step of one message.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub to: Option<Rank>,
    /// The rank whose data has arrived, or for which a collective has waited.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub from: Option<Rank>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bytes: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tag: Option<i32>,
    /// The rank to which a fragment returns credit.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub credit: Option<Rank>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub operation: Option<String>,
    /// The same on every rank's part in one collective, and on its sends and waits.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub collective: Option<String>,
    /// How many ranks a collective has.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub size: Option<usize>,
    /// A collective's send or receive: its number on this rank, and those that were awaited before it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub order: Option<(u32, Vec<u32>)>,
    /// The other end of a fragment or a system call.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub peer: Option<Rank>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub load: Option<Load>,
    /// For how many nanoseconds a call and the polls before it waited, and for which rank.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub waited: Option<(u64, Rank)>,
}

impl TraceFile {
    pub fn create(path: &Path, ranks: usize) -> io::Result<(TraceFile, Batch)> {
        let file = File::create(path)?;
        let mut batch = Batch(br#"{"displayTimeUnit":"ns","traceEvents":["#.into());
        // Perfetto puts the `pid` after a name, as in "rank 0, track 1".
        for (rank, pid) in (0..ranks).zip(1..) {
            let comma = if rank == 0 { "" } else { "," };
            let about = format!(r#"{{"ph":"M","pid":{pid},"tid":{pid},"name":"process"#);
            write!(
                batch.0,
                "{comma}\n{about}_name\",\"args\":{{\"name\":\"rank {rank}, track\"}}}},"
            )?;
            write!(batch.0, "\n{about}_sort_index\",\"args\":{{\"sort_index\":{rank}}}}}")?;
        }
        Ok((TraceFile { file, ending: Default::default() }, batch))
    }

    /// Adds `events` permanently. `for_now` and `other_data` last until the next write. If it
    /// fails, the file is put back as it was.
    pub fn write(
        &mut self,
        events: Batch,
        for_now: Batch,
        other_data: &impl Serialize,
    ) -> io::Result<()> {
        let (mut bytes, mut ending) = (events.0, for_now.0);
        writeln!(ending, "\n],\"otherData\":{}}}", serde_json::to_string(other_data)?)?;
        let (start, previous) = &self.ending;
        let next_start = start + bytes.len() as u64;
        bytes.extend(&ending);
        bytes.resize(bytes.len().max(previous.len()), b' ');
        if let Err(cause) = self.file.write_all_at(&bytes, *start) {
            self.file.write_all_at(previous, *start)?;
            self.file.set_len(start + previous.len() as u64)?;
            return Err(cause);
        }
        let end = next_start + ending.len() as u64;
        self.ending = (next_start, ending);
        self.file.set_len(end)
    }
}

impl Batch {
    /// Times are in nanoseconds. With no `end`, the event is an instant.
    pub fn span(
        &mut self,
        track: Track,
        layer: Layer,
        name: &str,
        (start, end): (u64, Option<u64>),
        details: &Details,
    ) {
        self.open(if end.is_some() { "X" } else { "i" }, track, start, layer.name());
        // Writing to memory cannot fail.
        let _ = serde_json::to_writer(&mut self.0, name);
        if let Some(length) = end.map(|end| end.saturating_sub(start)) {
            let _ = write!(self.0, r#","dur":{}.{:03}"#, length / 1000, length % 1000);
        }
        self.0.extend(br#","args":"#);
        let _ = serde_json::to_writer(&mut self.0, details);
        self.0.push(b'}');
    }

    /// One end of an arrow. Perfetto reads `id` as 64 bits in hex, and draws to the beginning of
    /// whichever span began last, even if it is over. So a head gets a tiny span of its own.
    pub fn arrow(&mut self, track: Track, is_tail: bool, time: u64, kind: &str, id: &str) {
        if !is_tail {
            self.open("X", track, time - 1, kind);
            self.0.extend(br#""arrival","dur":0.002}"#);
        }
        self.open(if is_tail { "s" } else { "f" }, track, time, kind);
        let _ = write!(self.0, r#""{kind}","bp":"e","id":"{id}"}}"#);
    }

    fn open(&mut self, phase: &str, (rank, thread): Track, time: u64, category: &str) {
        let (pid, micros, nanos) = (u64::from(rank) + 1, time / 1000, time % 1000);
        let tid = pid + RANKS_APART * u64::from(thread);
        let _ = write!(
            self.0,
            ",\n{{\"ph\":\"{phase}\",\"pid\":{pid},\"tid\":{tid},\"ts\":{micros}.{nanos:03},\"cat\":\"{category}\",\"name\":"
        );
    }
}
