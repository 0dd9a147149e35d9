//! What a rank tells `mpiexec` under `--check`, beyond its messages and collective calls.
#![allow(missing_docs, reason = "a type's sentence covers its fields")]

use std::ops::Range;

use glass_runtime::mca::{Kind, Param};
use serde::{Deserialize, Serialize};

use crate::diagnosis::{Elements, Place};

pub const IGNORE: Param = Param {
    name: "mpi_check_ignore",
    default: "",
    kind: Kind::Text,
    level: 2,
    help: "Findings of `--check` to set aside, separated by commas. `--check-ignore` adds one.",
};

/// The name in [`IGNORE`] that lets standard sends return early, as they do without `--check`.
pub const SENDS_WAIT: &str = "sends-wait";
/// The same for collectives.
pub const COLLECTIVES_WAIT: &str = "collectives-wait";

/// Two signatures are compared for this many changes of kind.
const MOST_STEPS: usize = 4096;

/// The entries of a value of [`IGNORE`].
pub fn entries(list: &str) -> impl Iterator<Item = &str> {
    list.split(',').map(str::trim).filter(|entry| !entry.is_empty())
}

/// A family of findings, by which the user can set them aside.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Rule {
    Types,
    Variable,
    Length,
    Collectives,
    InFlight,
    Unfinished,
    Race,
    Epoch,
}

impl Rule {
    pub const NAMES: [&str; 8] =
        ["types", "variable", "length", "collectives", "in-flight", "unfinished", "race", "epoch"];

    pub fn name(self) -> &'static str {
        Rule::NAMES[self as usize]
    }
}

/// A broken rule, and the section of MPI 5.0 that states it. The first sentence tells it from others.
#[derive(Clone, Serialize, Deserialize)]
pub struct Mistake {
    pub rule: Rule,
    pub section: String,
    pub what: String,
}

impl Mistake {
    pub fn new(rule: Rule, section: &str, what: impl Into<String>) -> Mistake {
        Mistake { rule, section: section.into(), what: what.into() }
    }
}

/// From a rank, for the launcher to judge.
#[derive(Serialize, Deserialize)]
pub enum Evidence {
    /// Its blocks in a collective call whose blocks may differ from rank to rank.
    Blocks {
        context: u64,
        place: Place,
        signatures: Vec<Elements>,
        blocks: Vec<Block>,
    },
    /// A buffer that lies in a stack frame, or among the globals.
    Variable(BufferUse),
    /// The instruction at `address` touched the buffer of a call that was not complete.
    Touched {
        place: Place,
        object: String,
        address: u64,
        touch: Touch,
        section: String,
    },
    Access(WindowAccess),
    /// It has told of all that it did in this phase of a window of `size` ranks.
    PhaseOver {
        window: u64,
        phase: u64,
        size: u32,
    },
}

/// What the program did to a buffer in flight.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Touch {
    Change,
    /// A load from one that the library writes, or a store that changed nothing.
    Use,
    /// A store that changed nothing, to one that the library only reads.
    IdleStore,
}

/// What a rank sends to `peer`, or receives from it.
#[derive(Clone, Serialize, Deserialize)]
pub struct Block {
    pub peer: u32,
    pub is_sent: bool,
    pub bytes: u64,
    /// An index into the call's signatures.
    pub signature: usize,
}

/// How a call uses a buffer, and where the buffer's first byte is.
#[derive(Serialize, Deserialize)]
pub struct BufferUse {
    pub place: Place,
    pub argument: String,
    /// The program or library whose debug information describes it.
    pub object: String,
    pub home: Home,
    /// From the first byte to the last.
    pub span: u64,
    /// The extent of one element, if the datatype may reach other variables on purpose.
    pub reach: Option<u64>,
    /// Where each stretch of one basic type begins in the first element, and that type.
    pub fields: Vec<(u64, Scalar)>,
}

/// Addresses are as the object file counts them.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Home {
    Global {
        address: u64,
    },
    /// In the frame of the function that is at `instruction`: so far from its canonical frame
    /// address, from its stack pointer, and from its frame pointer if it has one.
    Frame {
        instruction: u64,
        from_top: i64,
        from_bottom: i64,
        from_frame_pointer: i64,
    },
}

/// The number of the frame pointer's register in debug information: `x29` or `rbp`.
pub const FRAME_POINTER: u16 = if cfg!(target_arch = "aarch64") { 29 } else { 6 };
/// The same for the stack pointer.
pub const STACK_POINTER: u16 = if cfg!(target_arch = "aarch64") { 31 } else { 7 };

/// A basic type, as far as C and MPI can be compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Scalar {
    pub class: Class,
    /// For a complex number, of one of its halves.
    pub size: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Class {
    Signed,
    Unsigned,
    /// An enumeration, a truth value or a wide character, whose sign is the compiler's choice.
    Integer,
    Float,
    Pointer,
}

/// A use of some bytes of one rank's part of a window.
///
/// A window's *phases* are the stretches between the calls that make all its ranks wait for each other.
#[derive(Clone, Serialize, Deserialize)]
pub struct WindowAccess {
    pub window: u64,
    pub target: u32,
    pub runs: Vec<Range<u64>>,
    pub verb: Verb,
    pub epoch: Epoch,
    pub phase: u64,
    pub heard: Heard,
    pub completions: Completions,
    pub place: Place,
}

/// How often an origin has completed its accesses to one target.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Completions {
    /// At the origin, which ends those that fetch.
    pub local: u64,
    /// At the target too.
    pub remote: u64,
    /// Accumulates are ordered (12.7.2), so one that fetches may show that those before it are over.
    pub fetching_accumulates: u64,
}

impl WindowAccess {
    /// Is it surely still under way at its target, once its origin has got this far?
    pub fn is_pending_at(&self, now: Completions) -> bool {
        let then = self.completions;
        match self.verb {
            Verb::Get | Verb::Accumulate { fetches: true, .. } => now.local == then.local,
            Verb::Accumulate { .. } if now.fetching_accumulates != then.fetching_accumulates => {
                false
            }
            _ => now.remote == then.remote,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Verb {
    Put,
    Get,
    /// On elements of one kind and size. `MPI_NO_OP` does not write. A compare-and-swap has no kind.
    Accumulate {
        kind: Option<u8>,
        size: u64,
        writes: bool,
        fetches: bool,
    },
    /// The target's own use of the memory, as the buffer of a one-sided call.
    Buffer {
        writes: bool,
    },
    /// The target found the bytes changed by its own program, as it began the call.
    Store,
    /// The target gave `MPI_MODE_NOPUT`.
    NoPut,
}

/// What an access is part of. For the target's own, it is the epoch in which the window is exposed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Epoch {
    /// After the window's fence of this number.
    Fence(u64),
    /// After the target's `MPI_Win_post` of this number.
    Post(u64),
    /// After this origin's `MPI_Win_start` of this number, which under `MPI_MODE_NOCHECK` hears no post.
    Start(u32, u64),
    Passive {
        is_exclusive: bool,
    },
}

/// How a rank may have learnt, in this phase, that another's access is over.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Heard {
    #[default]
    Nothing,
    /// By `MPI_Get` from this window, under a shared lock.
    Gets,
    /// By polling its own memory, where an update has landed.
    Polling,
    /// By a message, an atomic, an exclusive lock or any other call.
    Anything,
}

/// Are the first `bytes` of endless repeats of the two signatures alike? An empty one fits any.
pub fn agree(one: &Elements, other: &Elements, mut bytes: u64) -> bool {
    let (mut ours, mut theirs) = (one.iter().copied().cycle(), other.iter().copied().cycle());
    let (mut our_run, mut their_run) = (ours.next(), theirs.next());
    let is_uniform = one.len() == 1 && other.len() == 1;
    for _ in 0..if is_uniform { 1 } else { MOST_STEPS } {
        let (Some((kind, left)), Some((their_kind, their_left)), 1..) = (our_run, their_run, bytes)
        else {
            break;
        };
        if kind != their_kind {
            return false;
        }
        let step = left.min(their_left).min(bytes);
        our_run = if left == step { ours.next() } else { Some((kind, left - step)) };
        their_run =
            if their_left == step { theirs.next() } else { Some((kind, their_left - step)) };
        bytes -= step;
    }
    true
}

#[cfg(test)]
mod tests {
    use pretty_assertions::assert_eq;

    use super::*;

    #[test]
    fn signatures_agree_when_their_bytes_have_the_same_kinds() {
        let mut random = fastrand::Rng::with_seed(4);
        for _ in 0..2000 {
            let [one, other] = [(); 2].map(|()| {
                Elements::from_iter(
                    (0..random.usize(1..4)).map(|_| (random.u8(..2), random.u64(1..4))),
                )
            });
            let bytes = random.usize(..12);
            let kinds = |runs: &Elements| {
                let each = runs.iter().cycle().flat_map(|&(kind, len)| vec![kind; len as usize]);
                Vec::from_iter(each.take(bytes))
            };
            assert_eq!(agree(&one, &other, bytes as u64), kinds(&one) == kinds(&other));
        }
    }
}
