//! What the head and a node say to each other.

use std::ffi::OsString;
use std::time::Duration;

use glass_report::hang::MainThread;
use glass_report::other_mpi::OtherMpi;
use serde::{Deserialize, Serialize};

use super::node::{Binding, Graces};
use crate::observer::{Part, Recording};

/// Raise it whenever a type in this file changes.
pub const PROTOCOL_VERSION: u32 = 7;

pub type Rank = u32;
pub type Variables = Vec<(OsString, OsString)>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Order {
    Start(Box<Launch>),
    Pmi {
        rank: Rank,
        reply: String,
    },
    /// One message for the rank's private channel. It is lost if the rank is far behind in reading.
    Channel {
        rank: Rank,
        message: Vec<u8>,
    },
    /// The answer to [`Report::WantsInput`]. No bytes means the end.
    Input(Vec<u8>),
    /// Stop reading the ranks' output, because nobody is reading ours; or go on again.
    HoldOutput(bool),
    Signal(i32),
    /// Have the rank send its stack. Unless the job `is_ending`, only if that cannot disturb it.
    Glimpse {
        rank: Rank,
        thread: MainThread,
        is_ending: bool,
    },
    /// Ask the ranks that are left to end, make sure that they do, and finish. Those that catch the
    /// signal get so long.
    End(Duration),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Report {
    Output {
        rank: Rank,
        stream: Stream,
        bytes: Vec<u8>,
    },
    Pmi {
        rank: Rank,
        bytes: Vec<u8>,
    },
    /// One message from the rank's private channel. Its first byte names its topic.
    Channel {
        rank: Rank,
        message: Vec<u8>,
    },
    /// The next part of what the rank has recorded.
    Journal {
        rank: Rank,
        part: Part,
    },
    /// It follows all that the rank wrote. The status is as `waitpid` gives it.
    Ended {
        rank: Rank,
        status: i32,
    },
    CannotStart {
        rank: Rank,
        why: String,
        exit_code: u8,
    },
    /// The rank has loaded an MPI library that is not ours.
    OtherMpi {
        rank: Rank,
        found: OtherMpi,
    },
    /// The answer to [`Order::Glimpse`].
    Thread {
        rank: Rank,
        state: ThreadState,
        was_signalled: bool,
    },
    WantsInput,
    /// A line for the user.
    Notice(String),
}

impl Report {
    /// The rank that it is about.
    pub fn rank(&self) -> Option<Rank> {
        match *self {
            Report::Output { rank, .. }
            | Report::Pmi { rank, .. }
            | Report::Channel { rank, .. }
            | Report::Journal { rank, .. }
            | Report::Ended { rank, .. }
            | Report::Thread { rank, .. }
            | Report::OtherMpi { rank, .. }
            | Report::CannotStart { rank, .. } => Some(rank),
            Report::WantsInput | Report::Notice(_) => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Stream {
    Stdout,
    Stderr,
}

/// What the kernel says of a rank's main thread.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum ThreadState {
    Running,
    Asleep,
    /// It is in the very sleep in which it last sent its stack.
    StillAsleep,
    Stopped,
    Debugged,
    /// It has ended, or is in a container.
    Unknown,
}

/// One host's share of a job.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Launch {
    pub world_size: Rank,
    pub programs: Vec<Program>,
    /// Each rank to start, with its index in `programs`.
    pub ranks: Vec<(Rank, usize)>,
    pub binding: Binding,
    /// A rank's standard error is its standard output.
    pub merges_stderr: bool,
    pub graces: Graces,
    /// The rank that gets standard input.
    pub reader: Option<Rank>,
    /// The rank that runs under gdb, in the launcher's terminal.
    pub debugged: Option<Rank>,
    pub recording: Option<Recording>,
    /// Whether the head wants [`Report::OtherMpi`] of every rank, and not only of each program's first.
    pub names_other_mpis: bool,
    /// The head's environment, for a node that has not inherited it.
    pub environment: Variables,
    /// How long the head may be silent before a proxy gives it up and ends the ranks.
    pub timeout: Option<Duration>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Program {
    /// The program's name, then its arguments.
    pub command: Vec<OsString>,
    pub variables: Variables,
    /// Where `mpiexec` was run.
    pub launch_folder: OsString,
    /// Where the user asked for the program to run instead.
    pub folder: Option<OsString>,
}
