//! The bytes of a part that one order touches. A datatype does not travel: the origin cuts it into
//! sets of evenly spaced runs, and into lists of the runs that have no rhythm.

use std::ops::Range;

use glass_pml::datatype::Visitor;
use glass_pml::{Datatype, Primitive};
use zerocopy::{FromBytes, Immutable, IntoBytes, TryFromBytes};

use super::action::pieces;
use super::memory::Place;
use crate::base::error::Result;

/// A set with so many runs, or such long ones, is worth an order of its own.
const MANY_RUNS: usize = 64;
const LONG_RUN: usize = 1 << 10;

/// `count` runs of `len` packed bytes, `stride` apart in the target's part.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, TryFromBytes, IntoBytes, Immutable)]
#[repr(C)]
pub struct Runs {
    pub offset: isize,
    pub len: usize,
    pub count: usize,
    pub stride: isize,
}

/// One of a list. It is packed so that it may lie anywhere in a batch.
#[derive(Clone, Copy, FromBytes, IntoBytes, Immutable)]
#[repr(C, packed)]
pub struct Run {
    pub offset: i32,
    pub len: u32,
}

#[derive(Clone, Copy)]
pub struct Footprint<'a> {
    /// If there is a list, this is one run: where its offsets count from, and its lengths' sum.
    pub runs: Runs,
    pub list: &'a [Run],
    /// No run ends inside one of these.
    pub primitive: Primitive,
}

/// Is given each footprint, and which of the access's packed bytes lie there.
pub type Emit<'a> = &'a mut dyn FnMut(Footprint, Range<usize>) -> Result;

impl Runs {
    #[inline]
    pub fn one(offset: isize, len: usize) -> Runs {
        Runs { offset, len, count: 1, stride: 0 }
    }

    fn nth(&self, run: usize) -> isize {
        self.offset.wrapping_add((run as isize).wrapping_mul(self.stride))
    }

    /// Gathers evenly spaced runs of `len` bytes into sets.
    fn gather(offsets: impl Iterator<Item = isize>, len: usize) -> impl Iterator<Item = Runs> {
        let mut offsets = offsets.peekable();
        std::iter::from_fn(move || {
            let mut runs = Runs::one(offsets.next()?, len);
            runs.stride = offsets.peek().map_or(0, |next| next.wrapping_sub(runs.offset));
            while offsets.next_if_eq(&runs.nth(runs.count)).is_some() {
                runs.count += 1;
            }
            Some(runs)
        })
    }
}

/// Does one element, such as an `MPI_SHORT_INT`, take more memory than its packed bytes?
#[inline]
fn has_padding(primitive: Primitive) -> bool {
    primitive.pair().is_some_and(|(value, index)| value.size() != index.size())
}

impl Footprint<'_> {
    #[inline]
    pub fn of(runs: Runs, primitive: Primitive) -> Footprint<'static> {
        Footprint { runs, list: &[], primitive }
    }

    /// The number of packed bytes.
    #[inline]
    pub fn len(&self) -> usize {
        self.runs.len * self.runs.count
    }

    #[inline]
    pub fn count(&self) -> usize {
        self.runs.count.max(self.list.len())
    }

    #[inline]
    pub fn is_one_run(&self) -> bool {
        self.runs.count == 1 && self.list.is_empty() && !has_padding(self.primitive)
    }

    /// The list, as (offset from that of [`Footprint::runs`], length).
    #[inline]
    pub fn listed(&self) -> impl Iterator<Item = (isize, usize)> {
        self.list.iter().map(|run| (run.offset as isize, run.len as usize))
    }

    /// One element of this, at the offset of [`Footprint::runs`], is the footprint.
    pub fn layout(&self, byte: &Datatype) -> Option<Datatype> {
        let Runs { len, count, stride, .. } = self.runs;
        match self.primitive {
            _ if !self.list.is_empty() => byte.hindexed(self.listed().map(|(at, len)| (len, at))),
            pair if has_padding(pair) => {
                Datatype::predefined(pair).hvector(count, len / pair.size(), stride)
            }
            _ => byte.hvector(count, len, stride),
        }
        .ok()
    }

    /// Shows `visit` the offset and length of each run of bytes in the part.
    pub fn for_each_run(&self, mut visit: impl FnMut(isize, usize)) {
        let starts = (0..self.runs.count).map(|run| self.runs.nth(run));
        if !self.list.is_empty() {
            self.listed().for_each(|(at, len)| visit(self.runs.offset.wrapping_add(at), len));
        } else if has_padding(self.primitive) {
            let pair = Datatype::predefined(self.primitive);
            for start in starts {
                pair.runs(0..self.runs.len).for_each(|(at, len)| visit(start + at, len));
            }
        } else {
            starts.for_each(|start| visit(start, self.runs.len));
        }
    }

    /// Cuts the footprint of `bytes` into pieces of at most `most` bytes. A list is no longer.
    pub fn split(self, bytes: Range<usize>, most: usize, emit: Emit) -> Result {
        if bytes.len() <= most {
            return emit(self, bytes);
        }
        let (whole, most, mut done) = (self.runs, most - most % self.primitive.size(), bytes.start);
        for group in pieces(whole.count, (most / whole.len).max(1)) {
            for within in pieces(whole.len, most) {
                let offset = whole.nth(group.start).wrapping_add_unsigned(within.start);
                let runs = Runs { offset, len: within.len(), count: group.len(), ..whole };
                let piece = Footprint { runs, ..self };
                emit(piece, done..done + piece.len())?;
                done += piece.len();
            }
        }
        Ok(())
    }
}

/// Cuts the first `len` bytes of `place` into footprints. A list and its data take at most `room`.
pub fn cut(place: Place, len: usize, primitive: Primitive, room: usize, emit: Emit) -> Result {
    let Place { offset, count, layout } = place;
    let is_padded = has_padding(primitive);
    if let Some(start) = layout.contiguous_offset(count).filter(|_| !is_padded) {
        return emit(Footprint::of(Runs::one(offset + start, len), primitive), 0..len);
    }
    let (list, base, filled, done, outcome) = (Vec::new(), 0, 0, 0, Ok(()));
    let mut cutter = Cutter { offset, primitive, room, emit, list, base, filled, done, outcome };
    if is_padded {
        // A gap inside a pair is no place to cut, so each pair counts as a run.
        let pairs = pieces(len, primitive.size()).flat_map(|pair| layout.runs(pair).next());
        Runs::gather(pairs.map(|(at, _)| at), primitive.size()).for_each(|it| cutter.send_set(it));
    } else {
        layout.walk(0..len, &mut cutter);
        cutter.send_list();
    }
    cutter.outcome
}

struct Cutter<'a> {
    /// Where the datatype's displacements count from.
    offset: isize,
    primitive: Primitive,
    room: usize,
    emit: Emit<'a>,
    /// The list so far, the displacement that it counts from, and the room that it and its data take.
    list: Vec<Run>,
    base: isize,
    filled: usize,
    /// The packed bytes that have been emitted.
    done: usize,
    outcome: Result,
}

impl Cutter<'_> {
    fn send(&mut self, runs: Runs) {
        let runs = Runs { offset: self.offset.wrapping_add(runs.offset), ..runs };
        let footprint = Footprint { runs, list: &self.list, primitive: self.primitive };
        let bytes = self.done..self.done + footprint.len();
        self.done = bytes.end;
        if self.outcome.is_ok() {
            self.outcome = (self.emit)(footprint, bytes);
        }
    }

    #[inline(never)]
    fn send_set(&mut self, runs: Runs) {
        self.send_list();
        self.send(runs);
    }

    #[inline(never)]
    fn send_list(&mut self) {
        if !self.list.is_empty() {
            self.send(Runs::one(self.base, self.filled - self.list.as_bytes().len()));
            self.list.clear();
            self.filled = 0;
        }
    }

    /// The list's next run, if it is short, near enough to the others, and there is room.
    #[inline]
    fn fits(&self, filled: usize, offset: isize, len: usize) -> Option<Run> {
        let offset = i32::try_from(offset.wrapping_sub(self.base)).ok()?;
        (len < LONG_RUN && filled + size_of::<Run>() + len <= self.room)
            .then_some(Run { offset, len: len as u32 })
    }
}

impl Visitor for Cutter<'_> {
    fn run(&mut self, offset: isize, len: usize) {
        self.listed(std::iter::once((offset, len)));
    }

    fn strided(&mut self, offset: isize, len: usize, count: usize, stride: isize) {
        let runs = Runs { offset, len, count, stride };
        if count >= MANY_RUNS || (len >= LONG_RUN && count > 0) {
            self.send_set(runs);
        } else {
            self.listed((0..count).map(|run| (runs.nth(run), len)));
        }
    }

    fn listed(&mut self, runs: impl Iterator<Item = (isize, usize)>) {
        // As locals, these stay in registers.
        let (mut list, mut filled) = (std::mem::take(&mut self.list), self.filled);
        list.reserve(runs.size_hint().0.min(self.room / size_of::<Run>()));
        for (offset, len) in runs {
            if let Some(run) = self.fits(filled, offset, len) {
                list.push(run);
                filled += size_of::<Run>() + len;
                continue;
            }
            (self.list, self.filled) = (list, filled);
            self.send_list();
            self.base = offset;
            match self.fits(0, offset, len) {
                Some(run) => {
                    self.list.push(run);
                    self.filled = size_of::<Run>() + len;
                }
                None => self.send(Runs::one(offset, len)),
            }
            (list, filled) = (std::mem::take(&mut self.list), self.filled);
        }
        (self.list, self.filled) = (list, filled);
    }
}

#[cfg(test)]
mod tests {
    use pretty_assertions::assert_eq;

    use super::*;

    #[test]
    fn cutting_and_splitting_lose_no_byte_and_keep_to_the_room() {
        const ROOM: usize = 1500;
        let mut random = fastrand::Rng::with_seed(5);
        for _ in 0..100 {
            let primitive = random.choice([Primitive::I32, Primitive::ShortInt]).unwrap();
            let mut layout = Datatype::predefined(primitive);
            if random.bool() {
                layout = layout.vector(random.usize(1..80), random.usize(1..3), -3).unwrap();
            }
            let longest = if layout.size() < 10 { 500 } else { 3 };
            let blocks = Vec::from_iter((0..random.usize(1..30)).map(|_| {
                let len = [1, 1, 2, longest][random.usize(..4)];
                (len, random.isize(-9000..9000) << [0, 0, 0, 24][random.usize(..4)])
            }));
            let layout = &layout.hindexed(blocks).unwrap();
            let len = random.usize(1..=2 * layout.size() / primitive.size()) * primitive.size();
            let (mut offsets, mut done) = (Vec::new(), 0);
            let mut check = |piece: Footprint, bytes: Range<usize>| {
                assert!(piece.len() + piece.list.as_bytes().len() <= ROOM);
                assert_eq!((bytes.start, bytes.len() % primitive.size()), (done, 0));
                piece.for_each_run(|at, len| offsets.extend(at..at + len as isize));
                done = bytes.end;
                Ok(())
            };
            let place = Place { offset: 7, count: 2, layout };
            cut(place, len, primitive, ROOM, &mut |it, bytes| it.split(bytes, ROOM, &mut check))
                .unwrap();
            let expected = layout.runs(0..len).flat_map(|(at, len)| 7 + at..7 + at + len as isize);
            assert_eq!((offsets, done), (Vec::from_iter(expected), len));
        }
    }
}
