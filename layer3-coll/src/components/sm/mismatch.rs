//! Describing a call in a [`Label`], and explaining how two labels differ.
//!
//! Ranks whose counts differ may choose different algorithms and numbers of rounds. They still stay
//! in step, because **a call of several rounds begins with a meeting** and ends there if the labels
//! differ. So a faulty call is one round on every rank.

use std::hash::{DefaultHasher, Hasher};

use glass_pml::Buffer;

use super::label::Label;
use super::round::Round;
use crate::{Call, Failure, Operation, Team};

const ROOTS: u64 = 1 << (Label::OPERATION_SHIFT - Label::ROOT_SHIFT);
const LENGTHS: u64 = 1 << Label::ROOT_SHIFT;

impl Label {
    /// For a call with a list of counts, a digest of the list stands in for the length.
    #[inline]
    pub fn of(call: &Call, ranks: usize) -> Label {
        let (root, len) = match call {
            Call::Bcast { root, .. } | Call::Reduce { root, .. } => {
                (root.rank(), call.bytes(ranks) as u64)
            }
            Call::Allgatherv { recv, .. } => (0, digest(recv.iter().map(Buffer::len))),
            Call::ReduceScatter { lengths, .. } => (0, digest(lengths.iter().copied())),
            _ => (0, call.bytes(ranks) as u64),
        };
        let operation = (call.operation() as u64) << Label::OPERATION_SHIFT;
        Label(operation | (root as u64 % ROOTS) << Label::ROOT_SHIFT | (len % LENGTHS))
    }

    /// What a rank posts once its call has failed.
    #[cold]
    pub fn failed(self, team: &Team) -> u64 {
        self.0 | Label::FAILED | if team.is_out_of_memory() { Label::NO_MEMORY } else { 0 }
    }

    fn parts(self) -> (Operation, u64, usize) {
        let marks = Label::FAILED | Label::NO_MEMORY | Label::SETTING_UP;
        let operation = Operation::ALL[((self.0 & !marks) >> Label::OPERATION_SHIFT) as usize];
        (operation, (self.0 >> Label::ROOT_SHIFT) % ROOTS, (self.0 % LENGTHS) as usize)
    }
}

fn digest(lengths: impl Iterator<Item = usize>) -> u64 {
    let mut hasher = DefaultHasher::new();
    lengths.for_each(|len| hasher.write_usize(len));
    hasher.finish()
}

impl Round<'_> {
    /// Fails the call, because `rank` has posted a label that is not this rank's.
    #[cold]
    pub fn fail_because_of(&self, rank: usize, theirs: Label) {
        let (their_call, their_root, their_len) = theirs.parts();
        let (call, root, len) = self.label.parts();
        let has_list = matches!(call, Operation::Allgatherv | Operation::ReduceScatter);
        self.team.fail(if their_call != call {
            Failure::Component(format!(
                "rank {rank} is in {their_call}, but this rank is in {call}; \
                 all ranks must make the same collective calls, in the same order"
            ))
        } else if their_root != root {
            Failure::Component(format!(
                "rank {rank} names rank {their_root} as the root of this {call}, but this rank \
                 names rank {root}; all ranks must name the same root"
            ))
        } else if theirs.0 & Label::NO_MEMORY != 0 {
            Failure::NoMemoryElsewhere { from: rank }
        } else if their_len == len {
            Failure::Component(format!(
                "this {call} has failed on rank {rank}, whose data this rank needs; all ranks must \
                 make the same call, whose counts must describe the same data on every rank"
            ))
        } else if has_list {
            Failure::Component(format!(
                "rank {rank} lists other counts for this {call} than this rank does; the counts \
                 and datatypes of a collective call must describe the same data on every rank"
            ))
        } else {
            Failure::Truncated { from: rank, sent: their_len, room: len }
        });
    }
}
