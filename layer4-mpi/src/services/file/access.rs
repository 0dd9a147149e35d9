//! One read or write. The standard's many calls differ in only four choices: the direction, where
//! the access starts, whether all ranks make it together, and when the call returns.

use std::ops::Range;
use std::rc::Rc;

use glass_pml::Buffer;

use super::two_phase::Plan;
use super::{File, Type, View, convert};
use crate::abi::*;
use crate::base::error::{Error, Result};
use crate::objects::buffered::scratch;
use crate::objects::rank::Rank;
use crate::objects::status::{Completion, Status};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Read,
    Write,
}

/// Where an access starts.
#[derive(Clone, Copy)]
pub enum Position {
    /// So many etypes into the view.
    Explicit(MPI_Offset),
    Individual,
    /// In a collective call, the ranks take it in order.
    Shared,
}

/// The arguments `buf`, `count` and `datatype`.
pub struct Memory {
    pub data: Buffer,
    pub address: *mut c_void,
    pub count: usize,
    pub datatype: Type,
}

/// An access whose arguments have been checked. It keeps the view and the mode of its call.
pub struct Access {
    pub(super) rank: Rc<Rank>,
    pub(super) file: Rc<File>,
    pub(super) view: Rc<View>,
    pub(super) is_atomic: bool,
    pub(super) direction: Direction,
    pub(super) memory: Memory,
    /// The bytes that the data takes in the file.
    len: usize,
    /// `None` until the shared pointer has been asked.
    positions: Option<Range<usize>>,
}

impl Access {
    /// Moves the individual pointer, if the access uses it, by as much as was asked for.
    pub fn new(
        rank: Rc<Rank>,
        file: Rc<File>,
        direction: Direction,
        position: Position,
        memory: Memory,
    ) -> Result<Access> {
        file.mode.require(direction)?;
        let view = file.view();
        let len = view.representation.layout_of(&memory.datatype)?.packed_size(memory.count);
        let len =
            len.ok_or_else(|| Error::new(MPI_ERR_COUNT, "count is too large for any file"))?;
        view.require_whole_etypes(len)?;
        let start = match position {
            Position::Explicit(offset) => Some(view.position_of("offset", offset)?),
            Position::Individual => Some(file.pointer.get()),
            Position::Shared => None,
        };
        let stretch = |start| file.mode.require_random_access().and(view.stretch(start, len));
        let positions = start.map(stretch).transpose()?;
        if let Position::Individual = position {
            file.pointer.set(file.pointer.get() + len);
        }
        let is_atomic = file.is_atomic.get();
        Ok(Access { rank, file, view, is_atomic, direction, memory, len, positions })
    }

    /// An independent access.
    pub async fn alone(self) -> Completion {
        let positions = match self.positions.clone() {
            Some(positions) => Ok(positions),
            None => self.view.stretch(self.file.shared_pointer.claim(self.len).await, self.len),
        };
        let mut done = 0;
        let result = positions.and_then(|positions| self.directly(&positions, &mut done));
        completion(done, result)
    }

    /// A collective access. A rank with bad arguments still takes part, so that the others hear.
    pub async fn together(
        file: Rc<File>,
        direction: Direction,
        position: Position,
        access: Result<Access>,
    ) -> Completion {
        let business = match (direction, position) {
            (Direction::Read, Position::Shared) => "an ordered read",
            (Direction::Write, Position::Shared) => "an ordered write",
            (Direction::Read, _) => "a collective read",
            (Direction::Write, _) => "a collective write",
        };
        let (_turn, mut done) = (file.turn(business).await, 0);
        let result = match access {
            Ok(access) => access.with_the_others(&mut done).await,
            Err(error) => file.team.agree(Err(error)).await,
        };
        completion(done, result)
    }

    async fn with_the_others(&self, done: &mut usize) -> Result {
        let team = &self.file.team;
        let positions = match self.positions.clone() {
            Some(positions) => Ok(positions),
            None => self.view.stretch(self.claim_in_rank_order().await?, self.len),
        };
        let outlines = team.share(positions.clone().map(|mine| self.snapshot(&mine))).await?;
        match Plan::choose(&outlines) {
            Some(plan) => {
                let outcome = self.through_aggregators(&plan, positions?, done).await;
                // No rank knows which of its bytes a failed aggregator got through.
                team.agree(outcome).await.inspect_err(|_| *done = 0)
            }
            None => team.agree(self.directly(&positions?, done)).await,
        }
    }

    /// Data that needs converting goes through a copy of the whole, in the file's spelling.
    async fn through_aggregators(
        &self,
        plan: &Plan,
        positions: Range<usize>,
        done: &mut usize,
    ) -> Result {
        if self.view.representation.is_native() {
            *done = self.in_two_phases(plan, Ok(positions), &self.memory.data).await?;
            return Ok(());
        }
        let spelled = match scratch(self.len, "a copy of the data in the file's representation") {
            Ok(spelled) => spelled,
            Err(error) => {
                return self.in_two_phases(plan, Err(error), &Buffer::empty()).await.map(drop);
            }
        };
        if self.direction == Direction::Write {
            let converted = convert::transfer(self, done, &|skip, piece| {
                spelled.slice(skip..skip + piece.len()).copy_from(piece);
                Ok(piece.len())
            });
            return self
                .in_two_phases(plan, converted.map(|()| positions), &spelled)
                .await
                .map(drop);
        }
        let got = self.in_two_phases(plan, Ok(positions), &spelled).await?;
        convert::transfer(self, done, &|skip, piece| {
            let part = spelled.slice(skip..got.min(skip + piece.len()));
            piece.copy_from(&part);
            Ok(part.len())
        })
    }

    async fn claim_in_rank_order(&self) -> Result<usize> {
        let File { team, shared_pointer, .. } = &*self.file;
        let lengths = team.share(Ok([self.len as u64])).await?;
        let before = |rank| {
            lengths[..rank].iter().fold(0, |sum: usize, it| sum.saturating_add(it[0] as usize))
        };
        let claim = || {
            let end = shared_pointer.get().saturating_add(before(team.size()));
            Ok(shared_pointer.replace(end) as u64)
        };
        Ok((team.hear_leader(claim).await? as usize).saturating_add(before(team.rank())))
    }

    /// This rank makes its own system calls. `done` counts the bytes of memory that it moves.
    fn directly(&self, positions: &Range<usize>, done: &mut usize) -> Result {
        let Access { file, view, direction, memory, .. } = self;
        let carry = |skip: usize, data: &Buffer, done: &mut usize| {
            let start = positions.start + skip;
            let mut work = || match direction {
                Direction::Read => file.read_directly(view, start, data, done),
                Direction::Write => file.write_directly(view, start, data, done),
            };
            match self.is_atomic || data.is_empty() {
                true => work(),
                false => {
                    file.disk.coherently(view.span(&(start..start + data.len())), *direction, work)
                }
            }
        };
        let mut transfer = || match view.representation.is_native() {
            true => carry(0, &memory.data, done),
            false => convert::transfer(self, done, &|skip, piece| {
                let mut moved = 0;
                carry(skip, piece, &mut moved).map(|()| moved)
            }),
        };
        match self.is_atomic && !positions.is_empty() {
            true => file.disk.locked(view.span(positions), *direction, transfer),
            false => transfer(),
        }
    }
}

fn completion(bytes: usize, result: Result) -> Completion {
    Completion { status: Status { bytes, ..Status::EMPTY }, result }
}

impl File {
    /// Keeps the outcome of the split collective call `name` for its `_end`.
    pub fn begin_split(&self, name: &'static str, completion: Completion) {
        self.split.replace(Some((name, completion)));
    }

    pub fn end_split(&self, name: &str) -> Result<Completion> {
        let begun = self.split.borrow_mut().take_if(|(begun, _)| *begun == name);
        let why = format_args!("no {name}_begin is under way on the file; call that first");
        begun.map(|(_, completion)| completion).ok_or_else(|| Error::new(MPI_ERR_IO, why))
    }

    pub fn require_no_split(&self) -> Result {
        let Some((name, _)) = *self.split.borrow() else { return Ok(()) };
        let why =
            format_args!("{name}_begin is still under way on the file; call {name}_end first");
        Err(Error::new(MPI_ERR_IO, why))
    }
}
