//! Does a type go forwards through memory? A file's view must.

use std::collections::HashMap;

use super::Datatype;
use super::layout::{Layout, Part, Shape};

/// How each run of a type lies to the one before it, from worst to best.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Ascent {
    /// Some run starts before the one before it does.
    Broken,
    /// Some run starts inside the one before it.
    Overlapping,
    /// Every byte lies after the one before it.
    Strict,
}

impl Datatype {
    /// How the runs of `count` elements lie. It reads the description, and visits no run twice.
    pub fn ascent(&self, count: usize) -> Ascent {
        if self.size() == 0 || count == 0 {
            return Ascent::Strict;
        }
        Path::of(&self.0.layout, &mut HashMap::new()).repeated(count, self.extent()).ascent
    }
}

/// All that the runs before and after some runs need to know of them.
#[derive(Clone, Copy)]
struct Path {
    ascent: Ascent,
    first_start: i128,
    last_start: i128,
    last_len: usize,
}

impl Path {
    /// `seen` has the lists met so far: shared parts can make a tree exponentially large.
    fn of(layout: &Layout, seen: &mut HashMap<*const Part<Layout>, Path>) -> Path {
        let path = match &layout.shape {
            Shape::Run => Path::run(layout.size),
            Shape::Repeat { count, stride, body } => Path::of(body, seen).repeated(*count, *stride),
            Shape::Runs(runs) => {
                let mut packed = 0;
                Path::through(runs.iter().map(|run| {
                    let len = run.packed_end - std::mem::replace(&mut packed, run.packed_end);
                    Path::run(len).shifted(run.item)
                }))
            }
            Shape::List(parts) => seen.get(&parts.as_ptr()).copied().unwrap_or_else(|| {
                let path = Path::through(parts.iter().map(|part| Path::of(&part.item, seen)));
                seen.insert(parts.as_ptr(), path);
                path
            }),
        };
        path.shifted(layout.offset)
    }

    fn run(len: usize) -> Path {
        Path { ascent: Ascent::Strict, first_start: 0, last_start: 0, last_len: len }
    }

    fn through(parts: impl Iterator<Item = Path>) -> Path {
        parts.reduce(Path::then).expect("a list has parts")
    }

    fn shifted(self, by: isize) -> Path {
        let by = by as i128;
        Path { first_start: self.first_start + by, last_start: self.last_start + by, ..self }
    }

    fn then(self, next: Path) -> Path {
        let step = match next.first_start - self.last_start {
            ..0 => Ascent::Broken,
            distance if distance < self.last_len as i128 => Ascent::Overlapping,
            _ => Ascent::Strict,
        };
        let ascent = step.min(self.ascent).min(next.ascent);
        Path { ascent, first_start: self.first_start, ..next }
    }

    fn repeated(self, count: usize, stride: isize) -> Path {
        let ascent = if count > 1 { self.then(self.shifted(stride)).ascent } else { self.ascent };
        Path { ascent, last_start: self.last_start + (count - 1) as i128 * stride as i128, ..self }
    }
}

#[cfg(test)]
mod tests {
    use pretty_assertions::assert_eq;

    use super::*;
    use crate::Primitive;

    #[test]
    fn a_type_ascends_strictly_just_when_its_bytes_do() {
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..2000 {
            let mut datatype = Datatype::predefined(Primitive::I16);
            for _ in 0..random.usize(1..4) {
                let (extent, len) = (datatype.extent(), random.usize(1..3));
                let blocks = (0..3).map(|block| (len, block * 3 + random.isize(-1..2)));
                let blocks = Vec::from_iter(blocks);
                datatype = match random.u8(..3) {
                    0 => datatype.vector(random.usize(1..4), len, random.isize(-1..5)),
                    1 => datatype.indexed(blocks),
                    _ => datatype.resized(0, extent + random.isize(-2..3)),
                }
                .unwrap();
            }
            let count = random.usize(1..3);
            let runs = Vec::from_iter(datatype.runs(0..count * datatype.size()));
            let ascends = runs.windows(2).all(|two| two[0].0 + two[0].1 as isize <= two[1].0);
            assert_eq!(datatype.ascent(count) == Ascent::Strict, ascends, "{runs:?}");
        }
    }
}
