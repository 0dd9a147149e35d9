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

mod crowd;
mod trays;

use std::cell::{Cell, OnceCell};
use std::hint;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use glass_os as os;
use glass_pml::Buffer;

use super::memory::{Desk, Mapping, NOTE_CAPACITY, NOTES, Note, copy_with, take_abreast, written};
use super::params::Settings;
use super::setup::Reserved;
use crate::{Failure, Operation, Team};

const CACHE_LINE: usize = 64;
const LINGER_LOOKS: usize = 1000;
const PAUSES_AFTER_A_LOOK: usize = 24;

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
    trays_are_swapped: Cell<bool>,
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
            trays_are_swapped: Cell::new(false),
            all_have_finished,
        }
    }

    /// Copies `data` to the start of a `place` on the board.
    #[inline]
    pub fn put(&self, place: &Buffer, data: &Buffer) {
        copy_with(|into, from| self.copier.copy(into, from), place, data);
        written(place, data.len());
    }

    /// Fills `into` from the start of a `place` on the board.
    #[inline]
    pub fn take(&self, into: &Buffer, place: &Buffer) {
        copy_with(os::copy_from_afar, into, &place.slice(0..into.len()));
    }

    /// [`Board::take`] for several buffers of up to `longest` bytes, each with its place.
    #[inline]
    pub fn take_all(&self, longest: usize, pairs: impl Iterator<Item = (Buffer, Buffer)>) {
        if longest >= os::STREAM_FROM && self.desks.desks().len() > 2 {
            take_abreast(pairs)
        } else {
            pairs.for_each(|(into, place)| self.take(&into, &place))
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
        Round { board: self, team, number, label, longest, swapped: None }
    }

    /// Each rank's share of all the stages, of which the last holds the [trays].
    pub fn share_of_stages(&self) -> usize {
        (self.rotation + 1) * self.share + os::HALF_PAGE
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
    /// In a round that uses the [trays], whether each pair has swapped them.
    swapped: Option<bool>,
}

impl Round<'_> {
    /// Waits until this rank may write its note and its data.
    #[inline]
    pub fn room(&self) -> impl Future<Output = ()> {
        let rotation = if self.is_on_stage() { self.board.rotation } else { NOTES };
        let last_use = self.number.saturating_sub(rotation as u64);
        let known = &self.board.all_have_finished;
        self.until(move || {
            if known.get() < last_use {
                known.set(known.get().max(self.slowest()));
                self.leave_the_slowest_alone();
            }
            known.get() >= last_use
        })
    }

    /// Where `rank` puts its data.
    #[inline]
    pub fn data_of(&self, rank: usize) -> Buffer {
        let share = self.board.share;
        match self.swapped {
            Some(_) => self.tray(rank, 1 - rank),
            None if self.is_on_stage() => self.stage().slice(rank * share..(rank + 1) * share),
            None => self.note_of(rank).data(),
        }
    }

    /// Copies `data` to this rank's place.
    #[inline]
    pub fn put(&self, data: &Buffer) {
        let me = self.team.rank();
        match self.swapped {
            Some(_) => self.hand_to(1 - me, data),
            None => self.board.put(&self.data_of(me), data),
        }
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
        if self.board.is_crowded {
            self.wake_dozers()
        } else {
            self.offer_tray();
            self.wake_others()
        }
        self.claim_next();
        self.hear_from_all()
    }
    // ANCHOR_END: post

    /// Waits until all others have posted. It is false if they are not all making this call.
    #[inline]
    pub async fn hear_from_all(&self) -> bool {
        // A listener wants to know who was waited for, which lingering would hide.
        if self.team.communicator().progress.runtime().events.is_on() || !self.linger() {
            // One that sleeps in a different call may be waiting for this rank alone.
            self.wake_others();
            self.doze(true);
            for rank in self.team.others() {
                self.hear_from(rank).await;
            }
            self.doze(false);
        }
        self.board.all_have_finished.set(self.number - 1);
        let is_stray = |desk| self.note_on(desk).label.load(Relaxed) != self.label.0;
        let stray = self.desks().find(|&(_, desk)| is_stray(desk));
        let all_agree = stray.inspect(|&(rank, _)| self.disagree_with(rank)).is_none();
        if let Some(swapped) = self.swapped.filter(|_| all_agree) {
            self.board.trays_are_swapped.set(!swapped);
        }
        all_agree
    }

    /// Watches the notes and nothing else, for about as long as a post takes to cross. Have all come?
    #[inline]
    fn linger(&self) -> bool {
        if self.board.is_crowded {
            return self.linger_in_a_crowd();
        }
        let mut looks = 0..LINGER_LOOKS;
        self.team.others().all(|rank| looks.any(|_| self.has_posted(rank)))
    }

    /// `rank` need not wait for this one, so it may have posted its next note too. That starts to cross now.
    #[inline]
    pub fn look_ahead_at(&self, rank: usize) {
        os::prepare_to_read(self.next().note_of(rank));
    }

    /// Waits until `rank` has posted, and says what it is doing.
    #[inline]
    pub async fn hear_from(&self, rank: usize) -> Label {
        if !self.has_posted(rank) {
            self.until(|| self.has_posted(rank)).await;
            self.team.announce_wait(rank);
        }
        self.look_ahead_at(rank);
        self.label_of(rank)
    }

    /// Tells the `next` rank that this one has taken its `turn`. A round has at most one for each rank.
    pub fn end_turn(&self, turn: usize, next: usize) {
        self.desk_of(self.team.rank()).turn.store(self.count_of(turn), Release);
        if next != self.team.rank() {
            self.wake(next);
        }
    }

    /// Waits until `rank` has taken its `turn`. If it posts without, it is in another call, which
    /// [`Round::meet`] will report.
    pub fn after_turn(&self, turn: usize, rank: usize) -> impl Future<Output = ()> {
        let count = self.count_of(turn);
        self.until(move || self.desk_of(rank).turn.load(Acquire) >= count || self.has_posted(rank))
    }

    fn count_of(&self, turn: usize) -> u64 {
        self.number * self.team.size() as u64 + turn as u64
    }

    /// The round after this, if it is like this. It has not begun.
    #[inline]
    pub fn next(&self) -> Self {
        Round { number: self.number + 1, ..*self }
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
        os::prepare_to_write(self.next().note_of(self.team.rank()));
        self.wake_others();
    }

    /// Is `rank`, which has posted, making the same call? If not, this one fails.
    #[inline]
    pub fn agrees_with(&self, rank: usize) -> bool {
        let agrees = self.label_of(rank) == self.label;
        if !agrees {
            self.disagree_with(rank);
        }
        agrees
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
        let (next, me) = (self.next(), self.team.rank());
        os::prepare_to_write(next.note_of(me));
        if (CACHE_LINE / 2..os::STREAM_FROM).contains(&self.longest)
            && self.swapped.is_none()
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

    /// `rank` may be asleep, and a store wakes nobody.
    #[inline]
    pub fn wake(&self, rank: usize) {
        let communicator = self.team.communicator();
        communicator.progress.pml().wake(communicator.members.peer(rank));
    }

    #[inline]
    fn desk_of(&self, rank: usize) -> &Desk {
        &self.board.desks.desks()[rank]
    }

    /// A look at its desk takes a cache line from the slowest rank, which stalls on taking it back.
    /// If it has most of a rotation of notes to read, the next look can wait.
    fn leave_the_slowest_alone(&self) {
        let lead = self.number - self.board.all_have_finished.get().min(self.number);
        if lead > NOTES as u64 * 3 / 4 && !self.board.is_crowded {
            (0..PAUSES_AFTER_A_LOOK).for_each(|_| hint::spin_loop());
        }
    }

    /// The latest round that all others have left.
    fn slowest(&self) -> u64 {
        self.team.others().map(|rank| self.desk_of(rank).finished.load(Acquire)).min().unwrap_or(0)
    }

    #[inline]
    fn note_of(&self, rank: usize) -> &Note {
        self.note_on(self.desk_of(rank))
    }

    #[inline]
    fn note_on<'desk>(&self, desk: &'desk Desk) -> &'desk Note {
        &desk.notes[self.number as usize % NOTES]
    }

    #[inline]
    fn has_posted(&self, rank: usize) -> bool {
        self.is_posted_on(self.desk_of(rank))
    }

    #[inline]
    fn is_posted_on(&self, desk: &Desk) -> bool {
        self.note_on(desk).round.load(Acquire) >= self.number
    }

    #[inline]
    fn label_of(&self, rank: usize) -> Label {
        Label(self.note_of(rank).label.load(Relaxed))
    }

    #[inline]
    fn stage(&self) -> Buffer {
        let stages = self.board.stages.get().and_then(Option::as_ref);
        let stages: &Mapping = stages.expect("a long call is taken only if there are stages");
        let (len, rotation) = (self.board.share * self.team.size(), self.board.rotation);
        let stage = if self.swapped.is_some() { rotation } else { self.number as usize % rotation };
        let start = os::HALF_PAGE + stage * len;
        stages.bytes(start..start + len)
    }
}
