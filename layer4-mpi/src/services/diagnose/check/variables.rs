//! Buffers that are local or global variables. The launcher looks them up in the debug information,
//! and compares their C types and lengths with what the call says.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::ops::Range;

use glass_pml::Primitive;
use glass_report::check::{BufferUse, Class, Evidence, Home, Scalar};

use super::shape::Shape;
use super::signature::elements_of;
use super::{memory, testify};
use crate::abi::*;
use crate::objects::datatype::Datatype;
use crate::objects::rank::Rank;
use crate::services::diagnose::place_of;
use crate::services::observe::{Entry, site};

/// Only so many different buffers are looked up for each call in the program.
const MOST_PER_SITE: usize = 128;
/// The end of a buffer with gaps is looked for in so many runs.
const MOST_RUNS: usize = 256;
const MOST_FIELDS: usize = 32;
const MOST_FRAMES: usize = 256;
const MOST_NESTING: u32 = 8;

/// By the call's return address, the buffers that have been looked up.
#[derive(Default)]
pub struct Variables(RefCell<HashMap<usize, HashSet<LookedUp>>>);

/// A buffer's first run, and its datatype's handle.
type LookedUp = (Range<usize>, usize);

impl Variables {
    /// Before the call runs, because a buffer that is too short may be the end of the rank.
    pub fn check_arguments(&self, rank: &Rank, entry: &Entry, shape: &Shape) {
        if let Some([base, size]) = shape.memory.map(|it| it.map(|index| entry.words[index])) {
            let run = base..base.saturating_add((size as isize).max(0) as usize);
            self.check(rank, entry, "base", MPI_BYTE, [run].into_iter());
        }
        for buffer in &shape.buffers {
            let count = buffer.count.map_or(1, |index| entry.words[index]);
            let handle = MPI_Datatype(entry.words[buffer.datatype]);
            let is_unused = buffer.unless.iter().any(|&(index, word)| entry.words[index] == word);
            if !is_unused
                && count as isize > 0
                && let Some(datatype) = rank.datatypes.peek(handle)
                && let Some(runs) =
                    memory::runs_named(entry.words[buffer.address], count, &datatype.layout)
            {
                self.check(rank, entry, buffer.name, handle, runs);
            }
        }
    }

    pub fn check(
        &self,
        rank: &Rank,
        entry: &Entry,
        argument: &str,
        handle: MPI_Datatype,
        mut runs: impl Iterator<Item = Range<usize>>,
    ) {
        let Some(first) = runs.next().filter(|run| !run.is_empty()) else { return };
        let Some(datatype) = rank.datatypes.peek(handle) else { return };
        let mut known = self.0.borrow_mut();
        let known = known.entry(entry.return_address()).or_default();
        if known.len() >= MOST_PER_SITE || !known.insert((first.clone(), handle.0)) {
            return;
        }
        let Some((object, home)) = home_of(first.start) else { return };
        let end = runs.take(MOST_RUNS).map(|run| run.end).fold(first.end, usize::max);
        let layout = &datatype.layout;
        let reach = layout.extent().unsigned_abs().max(layout.true_extent().unsigned_abs());
        testify(Evidence::Variable(BufferUse {
            place: place_of(entry, rank),
            argument: argument.into(),
            object,
            home,
            span: (end - first.start) as u64,
            reach: (!stays_in_one_array(&datatype, 0)).then_some(reach as u64),
            fields: fields(layout),
        }));
    }
}

/// A datatype with displacements in bytes may be built from the addresses of several variables.
fn stays_in_one_array(datatype: &Datatype, depth: u32) -> bool {
    let counts_elements = matches!(
        datatype.contents.combiner,
        MPI_COMBINER_NAMED
            | MPI_COMBINER_DUP
            | MPI_COMBINER_CONTIGUOUS
            | MPI_COMBINER_VECTOR
            | MPI_COMBINER_INDEXED
            | MPI_COMBINER_INDEXED_BLOCK
            | MPI_COMBINER_SUBARRAY
    );
    let mut parts = datatype.contents.datatypes.iter();
    counts_elements && depth < MOST_NESTING && parts.all(|it| stays_in_one_array(&it.1, depth + 1))
}

fn fields(layout: &glass_pml::Datatype) -> Vec<(u64, Scalar)> {
    let displacement = |packed: usize| Some(layout.runs(packed..packed + 1).next()?.0);
    let mut packed = 0;
    let field = |(kind, bytes): (u8, u64)| {
        packed += bytes as usize;
        let offset = displacement(packed - bytes as usize)?.checked_sub(displacement(0)?)?;
        Some((offset.try_into().ok()?, scalar(*Primitive::ALL.get(usize::from(kind))?)?))
    };
    elements_of(layout).into_iter().take(MOST_FIELDS).filter_map(field).collect()
}

fn home_of(address: usize) -> Option<(String, Home)> {
    if let Some((object, address)) = memory::locate(address) {
        return Some((object, Home::Global { address }));
    }
    // A frame reaches from its own stack pointer up to its caller's.
    let (mut callee, mut found, mut frames) = (None::<site::Frame>, None, 0);
    site::walk_stack(&mut |caller| {
        let holds = |it: &site::Frame| (it.stack_pointer..caller.stack_pointer).contains(&address);
        found = callee.replace(caller).filter(holds).map(|frame| (frame, caller.stack_pointer));
        frames += 1;
        found.is_none() && frames < MOST_FRAMES
    });
    let (frame, top) = found?;
    let (object, instruction) = memory::locate(frame.return_address.wrapping_sub(1))?;
    let [from_top, from_bottom, from_frame_pointer] =
        [top, frame.stack_pointer, frame.frame_pointer].map(|it| address.wrapping_sub(it) as i64);
    Some((object, Home::Frame { instruction, from_top, from_bottom, from_frame_pointer }))
}

/// `None` for what C has no type for.
fn scalar(kind: Primitive) -> Option<Scalar> {
    use Primitive::*;
    let (class, size) = match kind {
        I8 | I16 | I32 | I64 | I128 | Long => (Class::Signed, kind.size()),
        U8 | U16 | U32 | U64 | UnsignedLong => (Class::Unsigned, kind.size()),
        Char | WideChar | Bool | Logical16 | Logical32 | Logical64 => (Class::Integer, kind.size()),
        F16 | F32 | F64 | F128 | LongDouble => (Class::Float, kind.size()),
        ComplexF32 | ComplexF64 | ComplexLongDouble => (Class::Float, kind.size() / 2),
        _ => return None,
    };
    Some(Scalar { class, size: size as u64 })
}
