//! What a rank and `mpiexec` tell each other about faults, and the parameters that both read.
//!
//! Ranks are numbered as in `MPI_COMM_WORLD`.
#![allow(
    missing_docs,
    reason = "a parameter has its help, and a type's sentence covers its fields"
)]

use std::borrow::Cow;

use glass_runtime::mca::{ComponentInfo, Kind, Param};
use serde::{Deserialize, Serialize};

use crate::hang::{Evidence, MainThread, Raised, Waiting};
use crate::stack::{Frame, Stack};

/// The first byte of these messages. Choose another whenever a type in this file changes.
pub const TOPIC: u8 = 0xd3;

pub const DEADLOCK_REPORTS: Param = Param {
    name: "mpi_deadlock_reports",
    default: "true",
    kind: Kind::Bool,
    level: 2,
    help: "End a job whose ranks can never go on, and say what each waits for.",
};
pub const CRASH_REPORTS: Param = Param {
    name: "mpi_crash_reports",
    default: "true",
    kind: Kind::Bool,
    level: 2,
    help: "Catch the fatal signals that the program does not, and say where the rank was.",
};
pub const IDLE_NOTICE: Param = Param {
    name: "mpi_idle_notice",
    default: "5",
    kind: Kind::Int(0, 1 << 24),
    level: 2,
    help: "Point out a job whose ranks have all polled or waited for so many seconds with nothing \
           moving. It is not ended. 0 is never.",
};
pub const WHERE_SIGNAL: Param = Param {
    name: "mpi_where_signal",
    default: "true",
    kind: Kind::Bool,
    level: 4,
    help: "Let `glassmpi where`, --timeout and Ctrl-C signal a rank that is outside MPI, to learn \
           its line.",
};
pub const WHERE_AFTER: Param = Param {
    name: "mpi_where_after",
    default: "0",
    kind: Kind::Int(0, 1 << 24),
    level: 2,
    help: "Have a rank that has waited or polled for so many seconds print where it is and what it \
           waits for. It works under any launcher. 0 is never.",
};
pub const WHERE_ON_SIGNAL: Param = Param {
    name: "mpi_where_on_signal",
    default: "URG",
    kind: Kind::Text,
    level: 2,
    help: "Have a rank that gets this signal, such as USR1, print where it is and what it waits for; \
           or none. The default holds only under another launcher, and if the program leaves URG alone.",
};
pub const CHECK: Param = Param {
    name: "mpi_check",
    default: "false",
    kind: Kind::Bool,
    level: 2,
    help: "Look for mistakes that a program gets away with. `mpiexec --check` sets it.",
};

/// The parameters above, for `glassmpi info` and for checking `--mca`.
pub fn component() -> ComponentInfo {
    let params = vec![
        DEADLOCK_REPORTS,
        CRASH_REPORTS,
        IDLE_NOTICE,
        WHERE_SIGNAL,
        WHERE_AFTER,
        WHERE_ON_SIGNAL,
        CHECK,
        crate::check::IGNORE,
    ];
    ComponentInfo { framework: "mpi", name: "base", params }
}

/// As in `1 byte` or `8 bytes`.
pub fn amount(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// From a rank.
#[derive(Serialize, Deserialize)]
pub enum Statement<'a> {
    /// Nothing has moved here for a while. A rank numbers its stalls, and counts its fragments.
    Stalled {
        stall: u64,
        sent: u64,
        received: u64,
    },
    /// The answer to a [`Question`]: the rank has looked again, and nothing has moved.
    StillStalled {
        question: Question,
        wait: Wait,
    },
    /// The answer to [`Request::WhoHoldsYou`], if the rank is sure.
    Held {
        question: Question,
        wait: Wait,
        evidence: Evidence,
    },
    /// It waits or polls with nothing moving. It says so at growing intervals, and when asked.
    Waiting(Waiting),
    /// It has started MPI.
    Started(Option<MainThread>),
    /// The launcher's signal has arrived. The frames and the call follow, and then `GlimpseEnds`.
    Glimpse,
    GlimpseEnds,
    /// The frames and the call follow, for as long as the process lasts.
    Crashed {
        bad_address: Option<u64>,
    },
    /// It is ending the job, with `MPI_Abort` or for a fatal error. The frames follow.
    Aborting,
    /// One frame of that thread, from the innermost.
    Frame(Frame<'a>),
    /// The MPI call that it was in.
    Call(Cow<'a, str>),
    /// This and the rest come only under `--check`. A rank has seen the mistake by itself.
    Mistake {
        mistake: crate::check::Mistake,
        places: Vec<Place>,
    },
    /// The program has sent this message.
    Sent {
        to: u32,
        sequence: u32,
        end: End,
    },
    /// It has taken that message back.
    Cancelled {
        to: u32,
        sequence: u32,
    },
    /// One of its receives has matched this message.
    Received {
        from: u32,
        sequence: u32,
        end: End,
    },
    Collective(CollectiveCall),
    Evidence(crate::check::Evidence),
    /// It has reached `MPI_Finalize`, and still holds these handles.
    Leaving {
        unfreed: String,
    },
}

impl Statement<'static> {
    /// `None` if the bytes are not one.
    pub fn decode(bytes: &[u8]) -> Option<Self> {
        postcard::from_bytes(bytes).ok()
    }
}

/// From the launcher. A rank reads these only while it waits or polls.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Request {
    /// For the proof that every rank is stuck.
    StillStalled(Question),
    /// For the proof that some are.
    WhoHoldsYou(Question),
    Where,
}

/// Are you still in this stall?
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Question {
    pub round: u64,
    pub stall: u64,
}

/// An MPI call, and where the program made it.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Place {
    pub function: String,
    /// With its arguments.
    pub call: String,
    pub stack: Stack,
}

/// A communicator.
#[derive(Clone, Serialize, Deserialize)]
pub struct Comm {
    pub context: u64,
    pub name: String,
}

/// The type signature of one element, as runs of (kind, bytes). An empty one matches anything.
pub type Elements = Vec<(u8, u64)>;

/// One rank's side of a message, or its block of a collective call.
#[derive(Serialize, Deserialize)]
pub struct End {
    pub place: Place,
    pub bytes: u64,
    pub elements: Elements,
}

/// One rank's call of a collective, which the launcher compares with the others'.
#[derive(Serialize, Deserialize)]
pub struct CollectiveCall {
    pub comm: Comm,
    /// A digest of its members, and their number.
    pub group: u64,
    pub size: u32,
    pub root: Option<i32>,
    /// What else the ranks must agree on: a fence's assertions.
    pub extra: u64,
    /// The handle of a predefined operator.
    pub operator: Option<usize>,
    pub end: End,
}

/// All that a stalled rank knows.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Wait {
    pub place: Place,
    pub needs: Vec<Need>,
    /// The oldest of the program's messages in its unexpected queue.
    pub unreceived: Vec<Unreceived>,
    pub raised: Option<Raised>,
}

/// Something that a call waits for. `None` is a wildcard.
#[derive(Clone, Serialize, Deserialize)]
pub enum Need {
    Receive {
        from: Option<u32>,
        tag: Option<i32>,
        comm: Comm,
    },
    Send {
        to: u32,
        sequence: u32,
        bytes: usize,
        eager_limit: usize,
    },
    Collective {
        comm: Comm,
        members: Vec<u32>,
        root: Option<i32>,
    },
    /// A request that is not one send or one receive, and what it was started on.
    Request(Option<Comm>),
    /// That rank must make this call on a window.
    Epoch {
        from: u32,
        call: String,
    },
    /// The lock on that rank's part of a window.
    Lock {
        on: u32,
    },
    /// Every rank must call `MPI_Finalize`.
    Finalize,
}

/// A message that no receive has taken.
#[derive(Clone, Serialize, Deserialize)]
pub struct Unreceived {
    pub from: u32,
    pub sequence: u32,
    pub tag: i32,
    pub comm: Comm,
    pub bytes: usize,
}
