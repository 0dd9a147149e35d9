//! `sm`: ranks on one host meet on a [board](board) in shared memory, and send no messages.
//!
//! A board costs as much to set up as hundreds of small calls, and many communicators are hardly
//! used. So the first few calls are left to other components, and the stages for long data are
//! reserved only when a call needs them. Whatever cannot be had on one rank, no rank uses.

mod board;
mod choices;
mod memory;
mod movement;
mod pair;
mod params;
mod reduction;
mod scan;
mod setup;

use std::cell::{Cell, OnceCell};
use std::rc::Rc;

use glass_btl::Result;
use glass_pml::Buffer;
use glass_runtime::mca::{Param, Params};

use self::board::{Board, Label};
use self::memory::NOTE_CAPACITY;
use self::pair::{MESSAGE, is_one_message};
pub(super) use self::params::ALL as PARAMS;
use self::params::Settings;
use self::reduction::{SHARES, WHOLE};
use self::setup::Allowance;
use crate::algorithms::shape::Blocks;
use crate::{Algorithm, Call, Choice, Communicator, Component, Module, Offer};
use crate::{Operands, Operation, Style, Team, Work};

const FLAGS: Algorithm = Algorithm::Own("flags");
const COPY: Algorithm = Algorithm::Own("copy_in_copy_out");

const NOT_SHARED: &str = "not every rank is reached through shared memory";

pub(super) struct Sm {
    settings: Settings,
    allowance: Allowance,
}

impl Sm {
    pub fn open(params: &Params) -> Result<Sm> {
        let settings = Settings::read(params)?;
        Ok(Sm { allowance: Rc::new(settings.max_memory.into()), settings })
    }
}

impl Component for Sm {
    fn name(&self) -> &str {
        "sm"
    }

    fn priority(&self) -> i64 {
        self.settings.priority
    }

    fn params(&self) -> Vec<Param> {
        PARAMS.into()
    }

    /// Asking about a rank fetches its card, so only the farthest is asked about now. If some
    /// ranks decline here, the others come to the same end in [`SmModule::set_up_board`].
    fn query(self: Rc<Self>, communicator: &Communicator) -> Offer {
        super::within_one_group(communicator)?;
        let (rank, size) = (communicator.rank, communicator.size());
        if size == 1 {
            return Err("there is only one rank".into());
        }
        if !shares_memory_with(communicator, (rank + size / 2) % size) {
            return Err(NOT_SHARED.into());
        }
        let calls_to_skip = self.settings.setup_after.into();
        Ok(Rc::new(SmModule {
            component: self,
            ranks: size,
            calls_to_skip,
            board: OnceCell::new(),
        }))
    }
}

fn shares_memory_with(communicator: &Communicator, rank: usize) -> bool {
    communicator.progress.pml().shares_memory_with(communicator.members.peer(rank))
}

struct SmModule {
    component: Rc<Sm>,
    ranks: usize,
    calls_to_skip: Cell<usize>,
    /// `None` means that the ranks have agreed to do without.
    board: OnceCell<Option<Board>>,
}

impl SmModule {
    #[inline]
    fn board(&self) -> Option<&Board> {
        self.board.get()?.as_ref()
    }

    /// Sharing memory divides processes into classes, so all ranks find the same without a message.
    async fn set_up_board(&self, team: &Team<'_>) -> Option<Board> {
        if !team.others().all(|rank| shares_memory_with(team.communicator(), rank)) {
            team.communicator().report_standing_down("sm", NOT_SHARED);
            return None;
        }
        setup::board(team, &self.component.settings, &self.component.allowance).await
    }

    async fn set_up_for(&self, team: &Team<'_>, call: &Call) {
        if self.board.get().is_none() {
            let board = self.set_up_board(team).await;
            self.board.get_or_init(|| board);
        }
        let Some(board) = self.board().filter(|board| wants_stages(board, call, team)) else {
            return;
        };
        let label = Label::setting_up(call.operation(), call.bytes(team.size()));
        if let Some(stages) = setup::stages(team, board, label, &self.component.allowance).await {
            board.stages.get_or_init(|| stages);
        }
    }
}

/// The most that a rank would post, if the call were one round.
#[inline]
fn longest(call: &Call, ranks: usize) -> usize {
    match call {
        _ if is_one_message(call.operation(), ranks) => 0,
        Call::Allgatherv { recv, .. } => Blocks::from(recv).longest(),
        Call::Alltoall { .. } => call.bytes(ranks) * (ranks - 1),
        Call::ReduceScatter { lengths, .. } => lengths.iter().max().unwrap_or(&0) * (ranks - 1),
        Call::ReduceScatterBlock(_) => call.bytes(ranks) / ranks * (ranks - 1),
        _ => call.bytes(ranks),
    }
}

#[inline]
fn wants_stages(board: &Board, call: &Call, team: &Team<'_>) -> bool {
    board.stages.get().is_none() && longest(call, team.size()) > NOTE_CAPACITY
}

impl Module for SmModule {
    fn serves(&self, operation: Operation) -> bool {
        use Operation::*;
        matches!(operation, Barrier | Bcast | Allgather | Allgatherv | Alltoall)
            || matches!(operation, Reduce | Allreduce | ReduceScatter | ReduceScatterBlock)
            || matches!(operation, Scan | Exscan)
            || is_one_message(operation, self.ranks)
    }

    fn set_up<'a>(&'a self, team: &'a Team, call: &'a Call) -> Option<Work<'a>> {
        let is_due = match self.board.get() {
            Some(board) => board.as_ref().is_some_and(|board| wants_stages(board, call, team)),
            None => self.calls_to_skip.replace(self.calls_to_skip.get().saturating_sub(1)) == 0,
        };
        is_due.then(|| Box::pin(self.set_up_for(team, call)) as Work)
    }

    /// Rounds come one after another, so calls that may overlap are left to `libnbc`.
    fn choose(&self, communicator: &Communicator, call: &Call, style: Style) -> Option<Choice> {
        let (board, ranks) = (self.board()?, communicator.size());
        if style != Style::Blocking || !board.can_hold(longest(call, ranks)) {
            return None;
        }
        let settings = &self.component.settings;
        let segment = match call {
            Call::Barrier => return Some(FLAGS.because("all ranks share memory")),
            Call::Reduce { .. } | Call::Allreduce(_) => {
                return choices::reduction(settings, board, call, ranks);
            }
            Call::Scan(_) | Call::Exscan(_) => return choices::scan(settings, board, call, ranks),
            Call::ReduceScatter { operands, .. } | Call::ReduceScatterBlock(operands) => {
                let segment = choices::whole_elements(board.tray_len(ranks), operands)?;
                return Some(Choice { segment, ..SHARES.because("all ranks share memory") });
            }
            // A round has to carry at least a byte of each block.
            Call::Alltoall { .. } if ranks > board.share => return None,
            Call::Alltoall { .. } => board.tray_len(ranks),
            _ if is_one_message(call.operation(), ranks) => {
                return Some(MESSAGE.because("a lone reader gets as much from the BTL's ring"));
            }
            Call::Bcast { .. } if board.is_crowded => board.share * (ranks / 2),
            // Readers idle until the first piece is there.
            Call::Bcast { .. } => board.share / 4,
            _ => board.share,
        };
        Some(Choice { segment, ..COPY.because("all ranks share memory") })
    }

    fn start<'a>(&'a self, team: &'a Team, call: &'a Call, choice: &'a Choice) -> Work<'a> {
        let (board, step) = (self.board().expect("it chose, so it has a board"), choice.segment);
        let reduce = |operands, root| reduction::start(team, board, operands, root, choice);
        let label = |len| Label::new(call.operation(), len);
        let allgather = |len, send: &'a Option<_>, recv| {
            Box::pin(movement::allgather(team, board, label(len), send.as_ref(), recv, step))
        };
        let reduce_scatter = |operands: &'a Operands, shares| {
            let label = label(operands.input().len());
            Box::pin(reduction::scatter(team, board, label, operands, shares, step))
        };
        match call {
            Call::Barrier => Box::pin(movement::barrier(team, board)),
            _ if is_one_message(call.operation(), self.ranks) => Box::pin(pair::start(team, call)),
            Call::Bcast { data, root } if root.rank() == team.rank() => {
                Box::pin(movement::bcast_from_here(team, board, data, step))
            }
            Call::Bcast { data, root } => {
                Box::pin(movement::bcast_from(team, board, data, root.rank(), step))
            }
            Call::Allgather { send, recv } => {
                allgather(recv.len() / team.size(), send, Blocks::even(recv, team.size()))
            }
            Call::Allgatherv { send, recv } => {
                allgather(recv.iter().map(Buffer::len).sum(), send, recv.into())
            }
            Call::Alltoall { send, recv } => {
                Box::pin(movement::alltoall(team, board, send.as_ref(), recv, step))
            }
            Call::Reduce { operands, root } => reduce(operands, Some(root.rank())),
            Call::Allreduce(operands) => reduce(operands, None),
            Call::ReduceScatter { operands, lengths } => {
                reduce_scatter(operands, Blocks::of_lengths(operands.input(), lengths))
            }
            Call::ReduceScatterBlock(operands) => {
                reduce_scatter(operands, Blocks::even(operands.input(), team.size()))
            }
            Call::Scan(operands) | Call::Exscan(operands) => match choice.algorithm {
                WHOLE => Box::pin(scan::whole(team, board, call.operation(), operands)),
                _ => Box::pin(scan::in_line(team, board, call.operation(), operands, step)),
            },
            _ => unreachable!("sm serves no other operation"),
        }
    }

    fn run_at_once(&self, team: &Team, call: &Call) -> bool {
        let Some(board) = self.board() else { return false };
        let fits_in_notes = |it| choices::fits_in_notes(&self.component.settings, it, team.size());
        match call {
            Call::Barrier => team.block_on(movement::barrier(team, board)),
            Call::Allreduce(operands) if fits_in_notes(operands) => {
                team.block_on(reduction::allreduce_in_notes(team, board, operands));
            }
            Call::Reduce { operands, root } if fits_in_notes(operands) => {
                team.block_on(reduction::reduce_whole(
                    team,
                    board,
                    operands,
                    root.rank(),
                    NOTE_CAPACITY,
                ));
            }
            Call::Scan(operands) if fits_in_notes(operands) => {
                team.block_on(scan::whole(team, board, Operation::Scan, operands));
            }
            _ if is_one_message(call.operation(), self.ranks) => {
                team.block_on(pair::start(team, call));
            }
            _ => return false,
        }
        true
    }
}
