//! A datatype, compiled: where its bytes lie, with no trace of how it was described.
//!
//! Each constructor simplifies as it builds, so a vector of adjacent blocks is one run and an
//! indexed type with evenly spaced blocks is a vector. Offsets wrap here, because
//! [`Bounds`](super::bounds::Bounds) has already refused every type in which they could.

use std::ops::Range;
use std::rc::Rc;

// ANCHOR: layout
#[derive(Clone, Debug)]
pub(super) struct Layout {
    /// Added to every displacement in `shape`.
    pub offset: isize,
    /// Packed bytes.
    pub size: usize,
    pub shape: Shape,
}

#[derive(Clone, Debug)]
pub(super) enum Shape {
    /// `size` adjacent bytes.
    Run,
    /// Copies of `body`, each `stride` bytes after the last.
    Repeat { count: usize, stride: isize, body: Rc<Layout> },
    /// Irregular runs, each given by its displacement.
    Runs(Rc<[Part<isize>]>),
    /// Irregular parts of any shape.
    List(Rc<[Part<Layout>]>),
}
// ANCHOR_END: layout

/// One of a list of things. It starts in the packed stream where the one before it ends.
#[derive(Debug)]
pub(super) struct Part<T> {
    pub packed_end: usize,
    pub item: T,
}

/// Is shown the memory behind a range of the packed stream, in order.
pub trait Visitor {
    /// `len` adjacent bytes at `offset`.
    fn run(&mut self, offset: isize, len: usize);

    /// `count` runs of `len` bytes, `stride` apart.
    fn strided(&mut self, offset: isize, len: usize, count: usize, stride: isize);

    /// Runs as (offset, length), with no rhythm.
    #[inline]
    fn listed(&mut self, runs: impl Iterator<Item = (isize, usize)>) {
        runs.for_each(|(offset, len)| self.run(offset, len));
    }
}

impl Layout {
    pub fn run(offset: isize, size: usize) -> Layout {
        Layout { offset, size, shape: Shape::Run }
    }

    pub fn is_run(&self) -> bool {
        matches!(self.shape, Shape::Run)
    }

    pub fn shifted(self, by: isize) -> Layout {
        Layout { offset: self.offset.wrapping_add(by), ..self }
    }

    // ANCHOR: repeated
    pub fn repeated(&self, count: usize, stride: isize) -> Layout {
        let size = count * self.size;
        let shape = match &self.shape {
            _ if size == 0 => return Layout::run(0, 0),
            _ if count == 1 => return self.clone(),
            // The copies touch: they are one run.
            Shape::Run if stride == self.size as isize => Shape::Run,
            // Each copy takes up the rhythm where the last left off: they are one loop.
            Shape::Repeat { count: inner, stride: step, body }
                if step.checked_mul(*inner as isize) == Some(stride) =>
            {
                Shape::Repeat { count: count * inner, stride: *step, body: body.clone() }
            }
            _ => {
                Shape::Repeat { count, stride, body: Rc::new(Layout { offset: 0, ..self.clone() }) }
            }
        };
        Layout { offset: self.offset, size, shape }
    }
    // ANCHOR_END: repeated

    /// The parts one after another in the packed stream.
    pub fn list(parts: Vec<Layout>) -> Layout {
        let mut parts = parts;
        parts.retain(|part| part.size > 0);
        parts.dedup_by(|next, last| {
            let touch = last.is_run() && next.is_run() && last.end() == next.offset;
            last.size += if touch { next.size } else { 0 };
            touch
        });
        let (first, second) = match parts.as_slice() {
            [] => return Layout::run(0, 0),
            [only] => return only.clone(),
            [first, second, ..] => (first, second),
        };
        let all_runs = parts.iter().all(Layout::is_run);
        let stride = second.offset.wrapping_sub(first.offset);
        let in_step = |two: &[Layout]| {
            two[1].size == first.size && two[1].offset.wrapping_sub(two[0].offset) == stride
        };
        if all_runs && parts.windows(2).all(in_step) {
            return first.repeated(parts.len(), stride);
        }
        let size = parts.iter().map(|part| part.size).sum();
        let shape = match all_runs {
            true => Shape::Runs(index(parts, |run| run.offset)),
            false => Shape::List(index(parts, |part| part)),
        };
        Layout { offset: 0, size, shape }
    }

    fn end(&self) -> isize {
        self.offset.wrapping_add_unsigned(self.size)
    }

    /// Visits `bytes` of the packed stream of this layout placed at `origin`. Finding the first
    /// byte takes one division or one binary search per level, so no cursor has to be saved
    /// between the fragments of a message, and they may come in any order.
    // ANCHOR: walk
    pub fn walk(&self, origin: isize, bytes: Range<usize>, visitor: &mut impl Visitor) {
        let origin = origin.wrapping_add(self.offset);
        match &self.shape {
            Shape::Run => visitor.run(origin.wrapping_add_unsigned(bytes.start), bytes.len()),
            Shape::Repeat { stride, body, .. } => body.walk_copies(origin, *stride, bytes, visitor),
            Shape::Runs(runs) => overlaps(runs, bytes, |offset, within| {
                let start = origin.wrapping_add(*offset).wrapping_add_unsigned(within.start);
                visitor.run(start, within.len());
            }),
            Shape::List(parts) => {
                overlaps(parts, bytes, |part, within| part.walk(origin, within, visitor));
            }
        }
    }
    // ANCHOR_END: walk

    /// Visits `bytes` of the packed stream of endless copies of this layout, `stride` apart: the
    /// rest of a copy already begun, then whole copies, then the start of one more.
    pub fn walk_copies(
        &self,
        origin: isize,
        stride: isize,
        bytes: Range<usize>,
        visitor: &mut impl Visitor,
    ) {
        if bytes.is_empty() {
            return;
        }
        let (mut copy, skip) = (bytes.start / self.size, bytes.start % self.size);
        let mut left = bytes.len();
        if skip > 0 {
            let len = left.min(self.size - skip);
            self.walk(nth(origin, copy, stride), skip..skip + len, visitor);
            copy += 1;
            left -= len;
        }
        let (whole, tail) = (left / self.size, left % self.size);
        self.walk_whole_copies(nth(origin, copy, stride), whole, stride, visitor);
        if tail > 0 {
            self.walk(nth(origin, copy + whole, stride), 0..tail, visitor);
        }
    }

    /// Nearly all bytes pass through here, so the common shapes get a loop with no search in it.
    fn walk_whole_copies(&self, at: isize, copies: usize, step: isize, visitor: &mut impl Visitor) {
        let first = at.wrapping_add(self.offset);
        match &self.shape {
            Shape::Run => visitor.strided(first, self.size, copies, step),
            Shape::Repeat { count, stride, body } => {
                for copy in 0..copies {
                    body.walk_whole_copies(nth(first, copy, step), *count, *stride, visitor);
                }
            }
            Shape::Runs(runs) => {
                for copy in 0..copies {
                    let (origin, mut packed) = (nth(first, copy, step), 0);
                    visitor.listed(runs.iter().map(move |run| {
                        let start = std::mem::replace(&mut packed, run.packed_end);
                        (origin.wrapping_add(run.item), run.packed_end - start)
                    }));
                }
            }
            Shape::List(_) => {
                (0..copies).for_each(|copy| self.walk(nth(at, copy, step), 0..self.size, visitor));
            }
        }
    }

    /// The displacement of packed byte `position`, and how much of its run begins there.
    pub fn locate(&self, position: usize) -> (isize, usize) {
        let (offset, len) = match &self.shape {
            Shape::Run => (position as isize, self.size - position),
            Shape::Repeat { stride, body, .. } => body.locate_in_copies(*stride, position),
            Shape::Runs(runs) => {
                let (index, start) = find(runs, position);
                let run = &runs[index];
                (run.item.wrapping_add_unsigned(position - start), run.packed_end - position)
            }
            Shape::List(parts) => {
                let (index, start) = find(parts, position);
                parts[index].item.locate(position - start)
            }
        };
        (offset.wrapping_add(self.offset), len)
    }

    /// [`Layout::locate`] in endless copies of this layout, `stride` apart.
    pub fn locate_in_copies(&self, stride: isize, position: usize) -> (isize, usize) {
        let (offset, len) = self.locate(position % self.size);
        (nth(offset, position / self.size, stride), len)
    }
}

#[inline]
fn nth(first: isize, index: usize, stride: isize) -> isize {
    first.wrapping_add((index as isize).wrapping_mul(stride))
}

fn index<T>(parts: Vec<Layout>, item: impl Fn(Layout) -> T) -> Rc<[Part<T>]> {
    let mut packed_end = 0;
    let indexed = parts.into_iter().map(|part| {
        packed_end += part.size;
        Part { packed_end, item: item(part) }
    });
    indexed.collect()
}

/// Which part holds packed byte `position`, and where in the packed stream that part starts.
fn find<T>(parts: &[Part<T>], position: usize) -> (usize, usize) {
    let index = parts.partition_point(|part| part.packed_end <= position);
    (index, parts[..index].last().map_or(0, |before| before.packed_end))
}

/// Calls `visit` with each part that `bytes` reaches, and the range of that part's own stream.
fn overlaps<T>(parts: &[Part<T>], bytes: Range<usize>, mut visit: impl FnMut(&T, Range<usize>)) {
    let (first, mut start) = find(parts, bytes.start);
    for part in &parts[first..] {
        if start >= bytes.end {
            break;
        }
        visit(
            &part.item,
            bytes.start.saturating_sub(start)..bytes.end.min(part.packed_end) - start,
        );
        start = part.packed_end;
    }
}
