//! Which calls `sm` takes, and with which algorithm.
//!
//! Whether it takes a call never depends on the count. Otherwise ranks whose counts differ would go
//! to different components, and wait for each other there instead of reporting the mistake.

use super::data::Rounds;
use super::label::Label;
use super::module::SmModule;
use super::segment::Segment;
use super::{movement, reduction, scan};
use crate::algorithms::shape::Blocks;
use crate::{Algorithm, Call, Choice, Comparison, Operands, Operation, Style, Team, Work};
use glass_runtime::tuning::{COLL_SM_CROWDED_WHOLE_MAX_BYTES, COLL_SM_WHOLE_MAX_BYTES};

const FLAGS: Algorithm = Algorithm::Own("flags");
const COPY: Algorithm = Algorithm::Own("copy_in_copy_out");
const WHOLE: Algorithm = Algorithm::Own("combine_whole");
const SPLIT: Algorithm = Algorithm::Own("combine_split");
const SHARES: Algorithm = Algorithm::Own("combine_shares");
const SUBTREES: Algorithm = Algorithm::Own("combine_subtrees");

const SHARED: &str = "all ranks share memory";
const ONE_WAIT: &str = "a second wait would cost more than the arithmetic";
const SHARE_OUT: &str = "the arithmetic is worth sharing out";

/// Why `sm` passes a call on.
pub enum Refusal {
    NoAlgorithm,
    NotSetUpYet,
    Because(&'static str),
}

impl SmModule {
    /// In a round every rank looks at every other's area, so its work grows with the square of the
    /// ranks. Among many, that pays only where the data grows so too.
    pub fn takes(&self, operation: Operation) -> bool {
        use Operation::*;
        let is_few = self.ranks <= self.component.settings.max_ranks;
        matches!(operation, Allgather | Allgatherv | Alltoall | ReduceScatter | ReduceScatterBlock)
            || is_few && has_algorithm_for(operation)
    }

    pub fn decide(&self, call: &Call, style: Style) -> Result<Choice, Refusal> {
        if style != Style::Blocking {
            return Err(Refusal::Because(
                "it takes only blocking calls, since rounds cannot overlap",
            ));
        }
        if !has_algorithm_for(call.operation()) {
            return Err(Refusal::NoAlgorithm);
        }
        if !self.takes(call.operation()) {
            return Err(Refusal::Because("a tree is less work among so many (coll_sm_max_ranks)"));
        }
        if let Some(why) = self.stood_down.get() {
            return Err(Refusal::Because(why));
        }
        let is_crowded = self.segment.get().ok_or(Refusal::NotSetUpYet)?.backoff.is_crowded;
        let (ranks, slot) = (self.ranks, self.data_slots(is_crowded).len);
        let reading = self.reading(call, is_crowded);
        let is_short = reading.holds() && call.bytes(ranks) <= slot;
        let is_pair = ranks == 2 && self.component.settings.whole_between_two;

        use Operation::*;
        let choice = match call.operation() {
            Barrier => return Ok(FLAGS.because(SHARED)),
            Reduce | Allreduce if is_pair => {
                WHOLE.because("between two ranks, splitting would move just as many bytes")
            }
            Reduce | Allreduce | Scan | Exscan if is_short => {
                WHOLE.because(ONE_WAIT).given(reading)
            }
            Reduce | Allreduce => SPLIT.because(SHARE_OUT).given(reading),
            Scan | Exscan => SUBTREES.because(SHARE_OUT).given(reading),
            ReduceScatter | ReduceScatterBlock => SHARES.because(SHARED),
            _ => COPY.because(SHARED),
        };
        let room = match call.operation() {
            Alltoall | ReduceScatter | ReduceScatterBlock => slot / (ranks - 1),
            _ => slot,
        };
        let element = call.operands().map_or(1, |operands| operands.op.element_size());
        if element > room {
            return Err(Refusal::Because("an element is too long for its share of a data slot"));
        }
        Ok(Choice { segment: room - room % element, ..choice })
    }

    pub fn explain(&self, refusal: Refusal, call: &Call) -> String {
        match refusal {
            Refusal::NoAlgorithm => format!("it has no {}", call.operation()),
            Refusal::NotSetUpYet => format!(
                "its set-up is too dear for a few calls, so it takes over after a communicator's \
                 first {} (coll_sm_setup_after)",
                self.component.settings.setup_after
            ),
            Refusal::Because(why) => why.into(),
        }
    }

    /// What a rank would read if it combined all the vectors, against the limit for that. In a
    /// crowd each wait costs a turn of every rank, so the root of a reduce does more by itself.
    fn reading(&self, call: &Call, is_crowded: bool) -> Comparison {
        let settings = &self.component.settings;
        let (usual, raised) = (settings.whole_max_bytes, settings.crowded_whole_max_bytes);
        let is_raised = is_crowded && raised > usual && call.operation() == Operation::Reduce;
        let (param, limit) = match is_raised {
            true => (COLL_SM_CROWDED_WHOLE_MAX_BYTES.name, raised),
            false => (COLL_SM_WHOLE_MAX_BYTES.name, usual),
        };
        Comparison { value: call.bytes(self.ranks).saturating_mul(self.ranks - 1), param, limit }
    }
}

fn has_algorithm_for(operation: Operation) -> bool {
    use Operation::*;
    matches!(operation, Barrier | Bcast | Allgather | Allgatherv | Alltoall)
        || matches!(operation, Reduce | Allreduce | ReduceScatter | ReduceScatterBlock)
        || matches!(operation, Scan | Exscan)
}

/// The future of the chosen algorithm, for any call but a barrier.
pub fn start_with_data<'a>(
    team: &'a Team,
    segment: &'a Segment,
    call: &'a Call,
    choice: &Choice,
) -> Work<'a> {
    let ranks = team.size();
    let rounds = Rounds { team, segment, label: Label::of(call, ranks), step: choice.segment };
    let is_whole = || choice.algorithm == WHOLE;
    let scan = |operands: &'a Operands, is_inclusive| match is_whole() {
        true => Box::pin(scan::whole(rounds, operands, is_inclusive)) as Work,
        false => Box::pin(scan::by_subtrees(rounds, operands, is_inclusive)),
    };
    match call {
        Call::Bcast { data, root } => Box::pin(movement::bcast(rounds, data, root.rank())),
        Call::Allgather { send, recv } => {
            Box::pin(movement::allgather(rounds, send.as_ref(), Blocks::even(recv, ranks)))
        }
        Call::Allgatherv { send, recv } => {
            Box::pin(movement::allgather(rounds, send.as_ref(), recv.into()))
        }
        Call::Alltoall { send, recv } => Box::pin(movement::alltoall(rounds, send.as_ref(), recv)),
        Call::Reduce { operands, root } if is_whole() => {
            Box::pin(reduction::reduce_whole(rounds, operands, root.rank()))
        }
        Call::Reduce { operands, root } => {
            Box::pin(reduction::split(rounds, operands, Some(root.rank())))
        }
        Call::Allreduce(operands) if is_whole() => {
            Box::pin(reduction::allreduce_whole(rounds, operands))
        }
        Call::Allreduce(operands) => Box::pin(reduction::split(rounds, operands, None)),
        Call::ReduceScatter { operands, lengths } => {
            let shares = Blocks::of_lengths(operands.input(), lengths);
            Box::pin(reduction::reduce_scatter(rounds, operands, shares))
        }
        Call::ReduceScatterBlock(operands) => {
            let shares = Blocks::even(operands.input(), ranks);
            Box::pin(reduction::reduce_scatter(rounds, operands, shares))
        }
        Call::Scan(operands) => scan(operands, true),
        Call::Exscan(operands) => scan(operands, false),
        _ => unreachable!("sm serves no other operation"),
    }
}
