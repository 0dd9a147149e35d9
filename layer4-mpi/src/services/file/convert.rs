//! Reading and writing in a representation other than memory's own, one piece at a time.
//!
//! An *item* is one value of a predefined type. A piece ends between two items, but may end inside
//! an element, so a huge datatype needs no huge buffer.

use glass_pml::Buffer;

use super::direct::PIECE;
use super::rebuild::for_each_leaf;
use super::representation::Registered;
use super::{Access, Direction, Representation, Type};
use crate::abi::*;
use crate::base::error::{Result, require};
use crate::base::lock::call_user;
use crate::objects::datatype::packing;

/// Keeps a piece's list in bounds when its items keep changing type.
const MOST_STRETCHES: usize = 1 << 14;

/// Some items of one type.
#[derive(Clone, Copy)]
struct Stretch<'a> {
    leaf: &'a Type,
    items: usize,
    /// What one item takes in the file.
    size: usize,
}

impl Stretch<'_> {
    fn in_file(&self) -> usize {
        self.items * self.size
    }

    fn in_memory(&self) -> usize {
        self.items * self.leaf.1.layout.size()
    }
}

struct Converter<'a> {
    access: &'a Access,
    piece: Vec<Stretch<'a>>,
    piece_in_file: usize,
    courier: Courier<'a>,
    /// Where the piece starts: in the file's spelling, in memory's, and as a count of items.
    position: usize,
    done: &'a mut usize,
    items_done: usize,
}

/// Reads or writes a piece in the file's spelling, so far into the access. Returns how much of it.
type Courier<'a> = &'a dyn Fn(usize, &Buffer) -> Result<usize>;

/// Converts the data of `access`, and counts the bytes of memory that it gets through.
pub fn transfer(access: &Access, done: &mut usize, courier: Courier) -> Result {
    let piece = Vec::new();
    let mut converter =
        Converter { access, piece, piece_in_file: 0, courier, position: 0, done, items_done: 0 };
    let memory = &access.memory;
    if for_each_leaf(&memory.datatype, memory.count, &mut |leaf, items| converter.add(leaf, items))?
    {
        converter.flush()?;
    }
    Ok(())
}

impl<'a> Converter<'a> {
    /// Returns false at the end of the file.
    fn add(&mut self, leaf: &'a Type, mut left: usize) -> Result<bool> {
        let size = self.access.view.representation.size_of(leaf)?;
        while left > 0 {
            let stretch = Stretch { leaf, items: left.min(PIECE.div_ceil(size)), size };
            self.piece.push(stretch);
            self.piece_in_file += stretch.in_file();
            left -= stretch.items;
            let is_full = self.piece_in_file >= PIECE || self.piece.len() == MOST_STRETCHES;
            if is_full && !self.flush()? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Moves the piece. Returns false at the end of the file.
    fn flush(&mut self) -> Result<bool> {
        let spelled = Buffer::scratch(self.piece_in_file);
        if self.access.direction == Direction::Write {
            // A conversion function that skips some bytes must not leave our own in the file.
            spelled.unpack(0, &vec![0; spelled.len()]);
            self.convert(&spelled)?;
        }
        let moved = (self.courier)(self.position, &spelled)?;
        if self.access.direction == Direction::Read {
            self.keep_items_within(moved);
            self.convert(&spelled)?;
        }
        for stretch in self.piece.drain(..) {
            *self.done += stretch.in_memory();
            self.items_done += stretch.items;
        }
        self.position += std::mem::take(&mut self.piece_in_file);
        Ok(moved == spelled.len())
    }

    fn keep_items_within(&mut self, mut len: usize) {
        for stretch in &mut self.piece {
            let wanted = stretch.in_file();
            stretch.items = stretch.items.min(len / stretch.size);
            len = len.saturating_sub(wanted);
        }
    }

    fn convert(&self, spelled: &Buffer) -> Result {
        let Access { view, direction, memory, .. } = self.access;
        let registered = match &view.representation {
            Representation::Registered(registered) => Some(&**registered),
            _ => None,
        };
        if let Some(outcome) = registered.and_then(|it| self.ask_the_program(it, spelled)) {
            return outcome;
        }
        let (mut in_file, mut in_memory) = (0, *self.done);
        for stretch in &self.piece {
            let spelled = spelled.slice(in_file..in_file + stretch.in_file());
            let data = memory.data.slice(in_memory..in_memory + stretch.in_memory());
            (in_file, in_memory) = (in_file + spelled.len(), in_memory + data.len());
            let layout = &stretch.leaf.1.layout;
            let why = "with MPI_CONVERSION_FN_NULL, each type must keep its size in the file";
            let fits = registered.is_none() || spelled.len() == data.len();
            require(fits, MPI_ERR_CONVERSION, format_args!("{why}"))?;
            match (registered, direction) {
                (None, Direction::Read) => packing::from_external32(layout, &spelled, &data)?,
                (None, Direction::Write) => packing::to_external32(layout, &data, &spelled)?,
                (Some(_), Direction::Read) => data.copy_from(&spelled),
                (Some(_), Direction::Write) => spelled.copy_from(&data),
            }
        }
        Ok(())
    }

    /// `None` if the program has no function for this direction.
    fn ask_the_program(&self, registered: &Registered, spelled: &Buffer) -> Option<Result> {
        let Access { rank, direction, memory, .. } = self.access;
        let (name, function) = match direction {
            Direction::Read => ("read conversion", registered.read.as_ref()?),
            Direction::Write => ("write conversion", registered.write.as_ref()?),
        };
        let (items, (handle, datatype)) =
            (self.piece.iter().map(|it| it.items).sum(), &memory.datatype);
        if items == 0 {
            return Some(Ok(()));
        }
        // The program may have freed its own handle since it started a nonblocking call.
        Some(rank.hand_out_datatype(*handle, datatype).and_then(|lent| {
            let code =
                call_user(|| function(memory.address, lent, items, spelled, self.items_done));
            if lent != *handle {
                rank.datatypes.remove("datatype", lent)?;
            }
            registered.check(name, code)
        }))
    }
}
