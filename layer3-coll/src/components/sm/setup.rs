//! Getting memory that all ranks have mapped, or agreeing that there is none.
//!
//! A segment costs as much to set up as hundreds of short calls, and many communicators are hardly
//! used. So the first few calls are left to other components, and the data slots are mapped only
//! when a call needs them. Each time, rank 0 creates a region and hands out its key, each rank tries
//! to map it, and all vote. If one rank cannot, `sm` stands down on all.

use std::rc::Rc;

use glass_pml::{Buffer, Primitive};
use zerocopy::IntoBytes;

use super::backoff::Backoff;
use super::data::{DataSlots, Rounds};
use super::label::Label;
use super::mapping::{Attempt, Invitation};
use super::module::SmModule;
use super::segment::{Area, INLINE_BYTES, Segment};
use super::{NOT_SHARED, Sm, shares_memory_with};
use crate::algorithms::shape::Blocks;
use crate::{Algorithm, Call, Operands, Operator, Reduction, Team, algorithms, wait_all};

/// The most that all ranks' data slots take together. Every rank reads every slot, so the page
/// tables would otherwise grow with the square of the ranks.
const MOST_DATA_BYTES: usize = 64 << 20;
/// How many a rank has.
const DATA_SLOTS: u64 = 8;
const NO_MEMORY: &str = "a rank could not map the shared memory";

impl SmModule {
    pub fn new(component: Rc<Sm>, ranks: usize) -> SmModule {
        let calls_to_skip = component.settings.setup_after.into();
        let (segment, stood_down) = Default::default();
        SmModule { component, ranks, calls_to_skip, segment, stood_down }
    }

    /// Is there memory to map before `call`? It also counts the calls that go to other components.
    pub fn is_set_up_due(&self, call: &Call) -> bool {
        match self.segment.get() {
            _ if self.stood_down.get().is_some() => false,
            Some(segment) => self.lacks_data_slots(segment, call),
            None => self.calls_to_skip.replace(self.calls_to_skip.get().saturating_sub(1)) == 0,
        }
    }

    pub async fn set_up_for(&self, team: &Team<'_>, call: &Call) {
        if self.segment.get().is_none() {
            match self.map_segment(team).await {
                Ok(segment) => _ = self.segment.set(segment),
                Err(why) => return self.stand_down(team, why),
            }
            team.communicator().report_taking_over("sm", "the ranks have mapped a shared segment");
        }
        if let Some(segment) = self.segment.get().filter(|it| self.lacks_data_slots(it, call)) {
            self.map_data_slots(team, segment, call).await;
        }
    }

    /// Where a wait costs a turn of every rank on the core, fewer and longer pieces are better.
    // ANCHOR: data_slots
    pub fn data_slots(&self, is_crowded: bool) -> DataSlots {
        let most = MOST_DATA_BYTES / DATA_SLOTS as usize / self.ranks;
        // Whole pairs of cache lines, so that no two ranks write to one.
        let len =
            self.component.settings.slot_len.min(most).max(INLINE_BYTES).next_multiple_of(128);
        match is_crowded {
            true => DataSlots { count: DATA_SLOTS / 2, len: len * 2 },
            false => DataSlots { count: DATA_SLOTS, len },
        }
    }
    // ANCHOR_END: data_slots

    fn stand_down(&self, team: &Team, why: &'static str) {
        self.stood_down.get_or_init(|| why);
        team.communicator().report_standing_down("sm", why);
    }

    fn lacks_data_slots(&self, segment: &Segment, call: &Call) -> bool {
        let others = self.ranks - 1;
        let most_posted = || match call {
            Call::Allgatherv { recv, .. } => Blocks::from(recv).longest(),
            Call::Alltoall { .. } => call.bytes(self.ranks) * others,
            Call::ReduceScatter { lengths, .. } => lengths.iter().max().unwrap_or(&0) * others,
            Call::ReduceScatterBlock(_) => call.bytes(self.ranks) / self.ranks * others,
            _ => call.bytes(self.ranks),
        };
        segment.data_slots.get().is_none() && most_posted() > INLINE_BYTES
    }

    /// The segment is agreed on with messages. Only rank 0 asks about every rank.
    // ANCHOR: segment
    async fn map_segment(&self, team: &Team<'_>) -> Result<Segment, &'static str> {
        let mut attempt = Attempt::new(team, size_of::<Area>(), &self.component.allowance);
        let message = Buffer::from_bytes(Invitation::default().as_bytes());
        if team.rank() == 0 {
            let is_near = |&rank: &usize| shares_memory_with(team.communicator(), rank);
            if team.others().all(|rank| is_near(&rank)) {
                message.unpack(0, attempt.create().as_bytes());
            }
            wait_all(team.others().filter(is_near).map(|rank| team.isend(rank, &message))).await;
        } else {
            team.recv(0, &message).await;
        }
        let invitation = Invitation::read(&message);
        if invitation.all_share_memory == 0 {
            return Err(NOT_SHARED);
        }
        let all_have_it = is_true_on_all(team, attempt.accept(&invitation)).await;
        let memory = attempt.conclude(all_have_it).ok_or(NO_MEMORY)?;
        // ANCHOR_END: segment

        let settings = &self.component.settings;
        let is_crowded = settings.crowded.unwrap_or(invitation.is_crowded != 0);
        let spins = if is_crowded { settings.crowded_spins } else { 0 };
        Ok(Segment::new(memory, Backoff { spins, is_crowded, prefetches: settings.prefetches }))
    }

    /// The data slots are agreed on through the segment. A rank with a shorter count is in its call
    /// meanwhile, so the first meeting fails, and nothing is decided.
    async fn map_data_slots(&self, team: &Team<'_>, segment: &Segment, call: &Call) {
        let slots = self.data_slots(segment.backoff.is_crowded);
        let label = Label(Label::of(call, self.ranks).0 | Label::SETTING_UP);
        let rounds = Rounds { team, segment, label, step: 0 };
        let share = slots.count as usize * slots.len;
        let mut attempt = Attempt::new(team, share, &self.component.allowance);

        let inviting = rounds.begin(size_of::<Invitation>()).await;
        if team.rank() == 0 {
            inviting.data_of(0).unpack(0, attempt.create().as_bytes());
        }
        if !inviting.meet().await {
            return;
        }
        let has_it = attempt.accept(&Invitation::read(&inviting.data_of(0)));

        let voting = rounds.begin(1).await;
        voting.data_of(team.rank()).unpack(0, &[has_it.into()]);
        voting.meet().await;
        let all_have_it = (0..self.ranks).all(|rank| voting.data_of(rank).to_vec() == [1]);
        let Some(memory) = attempt.conclude(all_have_it) else {
            return self.stand_down(team, NO_MEMORY);
        };
        segment.data_slots.get_or_init(|| (slots, memory));
    }
}

async fn is_true_on_all(team: &Team<'_>, opinion: bool) -> bool {
    let vote = Buffer::from_bytes(&[opinion.into()]);
    let op = Reduction::predefined(Operator::Min, Primitive::U8).expect("bytes have a minimum");
    let poll = Call::Allreduce(Operands { send: None, recv: vote.clone(), op });
    algorithms::start(team, &poll, &Algorithm::RecursiveDoubling.because("")).await;
    vote.to_vec() == [1]
}
