//! Getting memory that all ranks have mapped, or agreeing that there is none.
//!
//! One rank creates a region and hands out its key; each rank tries to map it; all vote. The board
//! itself is set up with messages, and its stages later through the board.

use std::cell::Cell;
use std::ops::Deref;
use std::rc::Rc;

use glass_os::RegionKey;
use glass_pml::{Buffer, Primitive};
use zerocopy::{FromBytes, FromZeros, Immutable, IntoBytes};

use super::board::{Board, Label};
use super::memory::{Desk, Mapping};
use super::params::Settings;
use crate::{Algorithm, Call, Operands, Operator, Reduction, Root, Team, algorithms};

/// The bytes that this process may still add to the host's shared memory.
pub type Allowance = Rc<Cell<usize>>;

/// A mapping, and this rank's share of it, which goes back to the allowance in the end.
pub struct Reserved {
    mapping: Mapping,
    share: usize,
    allowance: Allowance,
}

impl Deref for Reserved {
    type Target = Mapping;

    #[inline]
    fn deref(&self) -> &Mapping {
        &self.mapping
    }
}

impl Drop for Reserved {
    fn drop(&mut self) {
        self.allowance.set(self.allowance.get() + self.share);
    }
}

/// What the creator tells the others.
#[derive(FromBytes, IntoBytes, Immutable)]
#[repr(C)]
struct Invitation {
    key: RegionKey,
    is_open: u32,
    is_crowded: u32,
}

impl Invitation {
    fn read(from: &Buffer) -> Invitation {
        let mut invitation = Invitation::new_zeroed();
        from.pack(0, invitation.as_mut_bytes());
        invitation
    }
}

/// One rank's attempt to have `share` bytes for each rank.
struct Attempt<'a> {
    team: &'a Team<'a>,
    share: usize,
    allowance: &'a Allowance,
    reserved: Option<Reserved>,
}

impl Attempt<'_> {
    fn create(&mut self) -> Invitation {
        let is_crowded = self.team.communicator().progress.runtime().modex.is_crowded().into();
        let mut invitation = Invitation { is_crowded, ..Invitation::new_zeroed() };
        self.reserve(|len| {
            let (mapping, key) = Mapping::create(len)?;
            (invitation.key, invitation.is_open) = (key, 1);
            Ok(mapping)
        });
        invitation
    }

    /// Does this rank have the memory now?
    fn accept(&mut self, invitation: &Invitation) -> bool {
        if self.reserved.is_none() && invitation.is_open != 0 {
            self.reserve(|len| Mapping::attach(&invitation.key, len));
        }
        self.reserved.is_some()
    }

    fn reserve(&mut self, map: impl FnOnce(usize) -> std::io::Result<Mapping>) {
        let (share, allowance) = (self.share, self.allowance.clone());
        let Some(left) = allowance.get().checked_sub(share) else {
            return self.explain("this process has reached coll_sm_max_memory");
        };
        match map(share * self.team.size()) {
            Ok(mapping) => {
                allowance.set(left);
                self.reserved = Some(Reserved { mapping, share, allowance });
            }
            Err(cause) => self.explain(&format!("shared memory cannot be mapped: {cause}")),
        }
    }

    fn explain(&self, why: &str) {
        self.team.communicator().report_standing_down("sm", why);
    }

    fn conclude(self, all_have_it: bool) -> Option<Reserved> {
        let mut reserved = self.reserved.filter(|_| all_have_it)?;
        reserved.mapping.close_to_newcomers();
        Some(reserved)
    }
}

/// A board with no stages yet.
// ANCHOR: board
pub async fn board(team: &Team<'_>, settings: &Settings, allowance: &Allowance) -> Option<Board> {
    let mut attempt = Attempt { team, share: size_of::<Desk>(), allowance, reserved: None };
    let letter = match team.rank() {
        0 => Buffer::from_bytes(attempt.create().as_bytes()),
        _ => team.scratch(size_of::<Invitation>()),
    };
    let bcast = Call::Bcast { data: letter.clone(), root: Root::Rank(0) };
    algorithms::start(team, &bcast, &Algorithm::Binomial.because("")).await;
    let invitation = Invitation::read(&letter);
    let all_have_it = all(team, attempt.accept(&invitation)).await;
    let is_crowded = settings.crowded.unwrap_or(invitation.is_crowded != 0);
    Some(Board::new(attempt.conclude(all_have_it)?, settings, is_crowded))
}
// ANCHOR_END: board

/// Is `opinion` true on every rank?
async fn all(team: &Team<'_>, opinion: bool) -> bool {
    let vote = Buffer::from_bytes(&[opinion.into()]);
    let op = Reduction::predefined(Operator::Min, Primitive::U8).expect("bytes have a minimum");
    let poll = Call::Allreduce(Operands { send: None, recv: vote.clone(), op });
    algorithms::start(team, &poll, &Algorithm::RecursiveDoubling.because("")).await;
    vote.to_vec() == [1]
}

/// The stages of `board`, for the call that `label` describes. `None` is a failed call.
pub async fn stages(
    team: &Team<'_>,
    board: &Board,
    label: Label,
    allowance: &Allowance,
) -> Option<Option<Reserved>> {
    let mut attempt = Attempt { team, share: board.share_of_stages(), allowance, reserved: None };
    let inviting = board.round(team, label, size_of::<Invitation>());
    inviting.room().await;
    if team.rank() == 0 {
        inviting.data_of(0).unpack(0, attempt.create().as_bytes());
    }
    inviting.meet().await.then_some(())?;
    let has_it = attempt.accept(&Invitation::read(&inviting.data_of(0)));

    let voting = board.round(team, label, 1);
    voting.room().await;
    voting.data_of(team.rank()).unpack(0, &[has_it.into()]);
    voting.meet().await.then_some(())?;
    let vote_of = |rank| voting.data_of(rank).slice(0..1).to_vec();
    Some(attempt.conclude((0..team.size()).all(|rank| vote_of(rank) == [1])))
}
