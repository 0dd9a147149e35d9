//! The board on which a communicator's ranks meet, one round after another.
//!
//! All ranks count rounds alike. In a round, a rank may write its own note and post it; others
//! wait for the note and read it. Data too long for a note goes on the round's *stage*, in a
//! larger region. Notes and stages are each used in rotation, and one rule makes that safe: **a
//! rank writes to a place only when all have finished the round that last used it.**
//!
//! That seldom takes a wait of its own. Whoever posts in round `r` has finished round `r - 1`, so a
//! round in which a rank hears from all tells it enough. Only a round in which some hear less, as
//! in a broadcast, has to end with [`Round::leave`].

use std::cell::{Cell, OnceCell};
use std::ops::Range;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::time::{Duration, Instant};

use glass_btl::os;
use glass_pml::Buffer;

use super::memory::{Desk, Mapping, NOTE_CAPACITY, NOTES, Note, copy_with, written};
use super::params::Settings;
use super::setup::Reserved;
use crate::{Failure, Operation, Team};

const CACHE_LINE: usize = 64;
/// Two ranks have these beside the rotation, for [`Round::swapping`].
const SWAP_STAGES: usize = 2;
const LINGER_LOOKS: usize = 1000;
/// Time for a few ranks to take their turns on another core.
const LINGER_WHEN_CROWDED: Duration = Duration::from_micros(12);

/// One rank's view of the board.
pub struct Board {
    desks: Reserved,
    /// Reserved when a call first needs them. `None` means that this failed.
    pub stages: OnceCell<Option<Reserved>>,
    /// Each rank's share of a stage, in bytes.
    pub share: usize,
    /// How many stages there are, and so how many rounds a rank may run ahead with long data.
    pub rotation: usize,
    /// Do ranks outnumber cores? It is rank 0's opinion, so that all decide alike.
    pub is_crowded: bool,
    copier: os::Copier,
    latest_round: Cell<u64>,
    /// As far as this rank knows, without looking.
    all_have_finished: Cell<u64>,
}

/// What a rank is doing. It is on every note, so a rank that is doing something else is noticed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Label(u64);

impl Label {
    const LEN_BITS: u32 = 56;
    const SETTING_UP: u64 = 1 << 63;

    #[inline]
    pub fn new(operation: Operation, len: usize) -> Label {
        Label((operation as u64) << Label::LEN_BITS | len as u64)
    }

    /// For the rounds that reserve the stages before such a call.
    pub fn setting_up(operation: Operation, len: usize) -> Label {
        Label(Label::new(operation, len).0 | Label::SETTING_UP)
    }

    #[inline]
    pub fn len(self) -> usize {
        (self.0 % (1 << Label::LEN_BITS)) as usize
    }

    fn operation(self) -> &'static str {
        let known = Operation::ALL.get(((self.0 & !Label::SETTING_UP) >> Label::LEN_BITS) as usize);
        known.map_or("another call", |operation| operation.name())
    }
}

impl Board {
    pub fn new(desks: Reserved, settings: &Settings, is_crowded: bool) -> Board {
        // Ranks that take turns on a core share its cache, so they do better with fewer stages.
        let rotation = if is_crowded { 4 } else { 8 };
        // Whole pairs of cache lines, so that no two ranks write to one.
        let share = settings.stage_size.next_multiple_of(128);
        let (stages, copier, latest_round, all_have_finished) = Default::default();
        Board {
            desks,
            stages,
            share,
            rotation,
            is_crowded,
            copier,
            latest_round,
            all_have_finished,
        }
    }

    /// Copies `data` to the start of a `place` on the board. Unless the readers take turns on this
    /// core, it may be quicker to stream it past the cache.
    #[inline]
    pub fn put(&self, place: &Buffer, data: &Buffer) {
        match self.is_crowded {
            true => place.copy_from(data),
            false => copy_with(|into, from| self.copier.copy(into, from), place, data),
        }
        written(place, data.len());
    }

    /// Fills `into` from the start of a `place` on the board.
    #[inline]
    pub fn take(&self, into: &Buffer, place: &Buffer) {
        let data = &place.slice(0..into.len());
        match self.is_crowded {
            true => into.copy_from(data),
            false => copy_with(os::copy_through_cache, into, data),
        }
    }

    /// Is there anywhere to post so many bytes, in one round or several?
    #[inline]
    pub fn can_hold(&self, len: usize) -> bool {
        len <= NOTE_CAPACITY || matches!(self.stages.get(), Some(Some(_)))
    }

    /// Begins the next round, in which no rank has more than `longest` bytes to post.
    #[inline]
    pub fn round<'a>(&'a self, team: &'a Team<'a>, label: Label, longest: usize) -> Round<'a> {
        let number = self.latest_round.get() + 1;
        self.latest_round.set(number);
        Round { board: self, team, number, label, longest, swaps: false }
    }

    /// How many stages there are in all.
    pub fn stage_count(&self, ranks: usize) -> usize {
        self.rotation + if ranks == 2 { SWAP_STAGES } else { 0 }
    }
}

/// One round, as one rank takes part in it.
#[derive(Clone, Copy)]
pub struct Round<'a> {
    board: &'a Board,
    team: &'a Team<'a>,
    number: u64,
    label: Label,
    longest: usize,
    swaps: bool,
}

impl Round<'_> {
    /// Waits until this rank may write its note and its data.
    #[inline]
    pub fn room(&self) -> impl Future<Output = ()> {
        let rotation = if self.is_on_stage() { self.stages().len() } else { NOTES };
        let last_use = self.number.saturating_sub(rotation as u64);
        let known = &self.board.all_have_finished;
        self.until(move || {
            if known.get() < last_use {
                known.set(known.get().max(self.slowest()));
            }
            known.get() >= last_use
        })
    }

    /// Where `rank` puts its data.
    #[inline]
    pub fn data_of(&self, rank: usize) -> Buffer {
        let lap = self.number as usize / SWAP_STAGES;
        let (share, place) = (self.board.share, if self.swaps { (rank + lap) % 2 } else { rank });
        match self.is_on_stage() {
            true => self.stage().slice(place * share..(place + 1) * share),
            false => self.note_of(rank).data(),
        }
    }

    /// The same round, if each rank reads all that the others post. Two ranks then take turns at the
    /// same few places, so that each writes where it last read: in its own cache.
    #[inline]
    pub fn swapping(self) -> Self {
        Round { swaps: self.team.size() == 2, ..self }
    }

    /// Copies `data` to this rank's place.
    #[inline]
    pub fn put(&self, data: &Buffer) {
        let place = &self.data_of(self.team.rank());
        if !self.swaps {
            return self.board.put(place, data);
        }
        copy_with(os::copy_through_cache, place, data);
        written(place, data.len());
    }

    /// The first `len` bytes of `rank`'s note.
    #[inline]
    pub fn note_data(&self, rank: usize, len: usize) -> Buffer {
        self.note_of(rank).data().slice(0..len)
    }

    /// Where `rank` puts its data if it is the only one with any: it has the stage to itself.
    #[inline]
    pub fn data_of_only(&self, rank: usize) -> Buffer {
        if self.is_on_stage() { self.stage() } else { self.note_of(rank).data() }
    }

    /// Lets the others read this rank's data.
    // ANCHOR: post
    #[inline]
    pub fn post(&self) {
        let note = self.note_of(self.team.rank());
        note.label.store(self.label.0, Relaxed);
        note.round.store(self.number, Release);
    }

    /// Posts, and waits until all have. It is false if they are not all making the same call.
    #[inline]
    pub fn meet(&self) -> impl Future<Output = bool> {
        self.post();
        self.wake_others();
        self.claim_next();
        self.hear_from_all()
    }
    // ANCHOR_END: post

    /// Waits until all others have posted. It is false if they are not all making this call.
    #[inline]
    pub async fn hear_from_all(&self) -> bool {
        // A listener wants to know who was waited for, which lingering would hide.
        if self.team.communicator().progress.runtime().events.is_on() || !self.linger() {
            for rank in self.team.others() {
                self.hear_from(rank).await;
            }
        }
        self.board.all_have_finished.set(self.number - 1);
        let mut strays = self.team.others().filter(|&rank| self.label_of(rank) != self.label);
        strays.next().inspect(|&rank| self.disagree_with(rank)).is_none()
    }

    #[inline]
    fn missing(&self) -> impl Iterator<Item = usize> {
        self.team.others().filter(|&rank| !self.has_posted(rank))
    }

    /// Watches the notes and nothing else, for about as long as a post takes to cross. Have all come?
    #[inline]
    fn linger(&self) -> bool {
        if self.board.is_crowded {
            return self.linger_unless_needed_elsewhere();
        }
        let mut looks = 0..LINGER_LOOKS;
        self.team.others().all(|rank| looks.any(|_| self.has_posted(rank)))
    }

    /// Giving the core away helps only if a missing rank is waiting for it. If all that share it have
    /// posted, a switch would only delay this rank's turn by a whole rotation.
    #[inline(never)]
    fn linger_unless_needed_elsewhere(&self) -> bool {
        let (core, own) = (os::current_core(), &self.desk_of(self.team.rank()).core);
        if own.load(Relaxed) != core {
            own.store(core, Relaxed);
        }
        if self.missing().any(|rank| self.desk_of(rank).core.load(Relaxed) == core) {
            return false;
        }
        let start = Instant::now();
        while self.missing().next().is_some() {
            if start.elapsed() > LINGER_WHEN_CROWDED {
                return false;
            }
        }
        true
    }

    /// Waits until `rank` has posted, and says what it is doing.
    #[inline]
    pub async fn hear_from(&self, rank: usize) -> Label {
        if !self.has_posted(rank) {
            self.until(|| self.has_posted(rank)).await;
            self.team.announce_wait(rank);
        }
        self.label_of(rank)
    }

    /// Says that this rank has taken its `turn`, of which a round has one for each rank.
    pub fn end_turn(&self, turn: usize) {
        self.desk_of(self.team.rank()).turn.store(self.count_of(turn), Release);
        self.wake(self.team.ahead(1));
    }

    /// Waits until the rank behind this one has taken its `turn`. If it posts without, it is in
    /// another call, which [`Round::meet`] will report.
    pub fn after_turn(&self, turn: usize) -> impl Future<Output = ()> {
        let (rank, count) = (self.team.behind(1), self.count_of(turn));
        self.until(move || self.desk_of(rank).turn.load(Acquire) >= count || self.has_posted(rank))
    }

    fn count_of(&self, turn: usize) -> u64 {
        self.number * self.team.size() as u64 + turn as u64
    }

    /// The same round, for a rank that has learnt the data's length from the writer's label.
    #[inline]
    pub fn with_longest(self, longest: usize) -> Self {
        Round { longest, ..self }
    }

    /// Ends a round in which not all hear from all.
    #[inline]
    pub fn leave(&self) {
        self.desk_of(self.team.rank()).finished.store(self.number, Release);
        self.wake_others();
    }

    /// Fails the call, because `rank`'s label is not this rank's.
    #[cold]
    pub fn disagree_with(&self, rank: usize) {
        let (theirs, ours) = (self.label_of(rank), self.label);
        let (their_call, our_call) = (theirs.operation(), ours.operation());
        self.team.fail(if their_call == our_call && theirs.len() > ours.len() {
            Failure::Truncated { from: rank, sent: theirs.len(), room: ours.len() }
        } else {
            Failure::Component(format!(
                "rank {rank} is in {their_call} with {} bytes, but this rank is in {our_call} with \
                 {}; all ranks must make the same collective calls, in the same order and on the \
                 same amount of data",
                theirs.len(),
                ours.len(),
            ))
        });
    }

    /// Takes the next round's cache lines back from their last readers while this rank waits
    /// anyway, on the guess that the next round is like this one.
    #[inline]
    fn claim_next(&self) {
        let (next, me) = (Round { number: self.number + 1, ..*self }, self.team.rank());
        os::prepare_to_write(next.note_of(me));
        if (CACHE_LINE / 2..os::STREAM_FROM).contains(&self.longest)
            && let Some(data) = next.data_of(me).contiguous()
        {
            for offset in (0..self.longest.min(self.board.share)).step_by(CACHE_LINE) {
                os::prepare_to_write(data.wrapping_add(offset));
            }
        }
    }

    #[inline]
    fn is_on_stage(&self) -> bool {
        self.longest > NOTE_CAPACITY
    }

    #[inline]
    fn until(&self, seen: impl FnMut() -> bool) -> impl Future<Output = ()> {
        self.team.communicator().progress.until_shared(seen)
    }

    #[inline]
    fn wake_others(&self) {
        self.team.others().for_each(|rank| self.wake(rank));
    }

    #[inline]
    fn wake(&self, rank: usize) {
        let communicator = self.team.communicator();
        communicator.progress.pml().wake(communicator.members.peer(rank));
    }

    #[inline]
    fn desk_of(&self, rank: usize) -> &Desk {
        &self.board.desks.desks()[rank]
    }

    /// The latest round that all others have left.
    fn slowest(&self) -> u64 {
        self.team.others().map(|rank| self.desk_of(rank).finished.load(Acquire)).min().unwrap_or(0)
    }

    #[inline]
    fn note_of(&self, rank: usize) -> &Note {
        &self.desk_of(rank).notes[self.number as usize % NOTES]
    }

    #[inline]
    fn has_posted(&self, rank: usize) -> bool {
        self.note_of(rank).round.load(Acquire) >= self.number
    }

    #[inline]
    fn label_of(&self, rank: usize) -> Label {
        Label(self.note_of(rank).label.load(Relaxed))
    }

    /// The stages that such rounds rotate through.
    #[inline]
    fn stages(&self) -> Range<usize> {
        let rotation = self.board.rotation;
        if self.swaps { rotation..rotation + SWAP_STAGES } else { 0..rotation }
    }

    #[inline]
    fn stage(&self) -> Buffer {
        let stages = self.board.stages.get().and_then(Option::as_ref);
        let stages: &Mapping = stages.expect("a long call is taken only if there are stages");
        let (len, used) = (self.board.share * self.team.size(), self.stages());
        let stage = used.start + self.number as usize % used.len();
        stages.bytes(stage * len..(stage + 1) * len)
    }
}
