//! The standard's definition, taken literally: a datatype is a list of (kind, displacement).

use fastrand::Rng;
use glass_pml::datatype::{Distributed, Distribution, Order, Subrange};
use glass_pml::{Datatype, Primitive};

#[derive(Clone, Debug, Default)]
pub struct TypeMap {
    pub entries: Vec<(Primitive, isize)>,
    /// The lower and upper bound, unless the map is empty.
    pub bounds: Option<(isize, isize)>,
    resized: bool,
}

impl TypeMap {
    pub fn extent(&self) -> isize {
        self.bounds.map_or(0, |(lower, upper)| upper - lower)
    }

    /// The displacement of each byte of the packed stream of `count` elements.
    pub fn bytes(&self, count: usize) -> Vec<isize> {
        let all = TypeMap::of_blocks([(count, 0, self)]);
        all.entries.iter().flat_map(|&(kind, at)| at..at + kind.size() as isize).collect()
    }

    fn of_blocks<'a>(blocks: impl IntoIterator<Item = (usize, isize, &'a TypeMap)>) -> TypeMap {
        let mut entries = Vec::new();
        let mut bounds = Vec::new();
        for (len, offset, old) in blocks {
            for at in (0..len as isize).map(|i| offset + i * old.extent()) {
                entries.extend(old.entries.iter().map(|&(kind, offset)| (kind, at + offset)));
                bounds
                    .extend(old.bounds.map(|(lower, upper)| (old.resized, at + lower, at + upper)));
            }
        }
        let resized = bounds.iter().any(|bound| bound.0);
        bounds.retain(|bound| bound.0 == resized);
        let lower = bounds.iter().map(|bound| bound.1).min();
        TypeMap { entries, bounds: lower.zip(bounds.iter().map(|bound| bound.2).max()), resized }
    }

    fn resized(self, lower: isize, extent: isize) -> TypeMap {
        TypeMap { bounds: Some((lower, lower + extent)), resized: true, ..self }
    }

    fn padded(mut self) -> TypeMap {
        let alignment = self.entries.iter().map(|entry| entry.0.size() as isize).max().unwrap_or(1);
        if let Some((lower, upper)) = &mut self.bounds {
            while !self.resized && (*upper - *lower) % alignment != 0 {
                *upper += 1;
            }
        }
        self
    }

    /// The elements of an array for which `keep(dimension, index)` holds in every dimension.
    fn array(&self, sizes: &[usize], order: Order, keep: impl Fn(usize, usize) -> bool) -> TypeMap {
        let total: usize = sizes.iter().product();
        let mut fastest_first: Vec<_> = sizes.iter().enumerate().collect();
        if order == Order::C {
            fastest_first.reverse();
        }
        let kept = (0..total).filter(|&element| {
            let mut rest = element;
            fastest_first.iter().all(|&(dimension, size)| {
                let index = rest % size;
                rest /= size;
                keep(dimension, index)
            })
        });
        TypeMap::of_blocks(kept.map(|element| (1, element as isize * self.extent(), self)))
            .resized(0, total as isize * self.extent())
    }
}

/// One random type, built both ways.
pub fn random_type(rng: &mut Rng, depth: usize) -> (Datatype, TypeMap) {
    if depth == 0 {
        return random_predefined(rng);
    }
    let (old, map) = random_type(rng, depth - 1);
    let (count, len, step) =
        (rng.usize(0..5), rng.usize(0..4).max(rng.usize(0..2)), rng.isize(-4..6));
    let regular = |stride| TypeMap::of_blocks((0..count).map(|i| (len, i as isize * stride, &map)));
    let blocks: Vec<_> = (0..count).map(|_| (rng.usize(0..3), rng.isize(-3..6))).collect();
    let irregular =
        |unit| TypeMap::of_blocks(blocks.iter().map(|&(len, at)| (len, at * unit, &map)));
    let order = if rng.bool() { Order::C } else { Order::Fortran };
    let sizes: Vec<_> = (0..rng.usize(1..3)).map(|_| rng.usize(1..7)).collect();
    let (built, map) = match rng.u8(0..10) {
        0 => (old.contiguous(count), TypeMap::of_blocks([(count, 0, &map)])),
        1 => (old.vector(count, len, step), regular(step * map.extent())),
        2 => (old.hvector(count, len, step * 6), regular(step * 6)),
        3 => (old.indexed(blocks.clone()), irregular(map.extent())),
        4 => (old.hindexed(blocks.iter().map(|&(len, at)| (len, at * 4))), irregular(4)),
        5 => {
            (old.resized(step, len as isize * step * 2), map.resized(step, len as isize * step * 2))
        }
        6 => return random_subarray(rng, &old, &map, &sizes, order),
        7 => return random_darray(rng, &old, &map, &sizes, order),
        _ => {
            let types: Vec<_> = blocks.iter().map(|_| random_type(rng, depth - 1)).collect();
            let fields = blocks.iter().zip(&types);
            (
                Datatype::structure(fields.clone().map(|(&(len, at), old)| (len, at * 8, &old.0))),
                TypeMap::of_blocks(fields.map(|(&(len, at), old)| (len, at * 8, &old.1))),
            )
        }
    };
    (built.unwrap(), map.padded())
}

fn random_predefined(rng: &mut Rng) -> (Datatype, TypeMap) {
    use Primitive::*;
    let kind = rng.choice([U8, I16, I32, F64, F128, ShortInt, DoubleInt]).unwrap();
    let (entries, extent) = match kind {
        ShortInt => (vec![(I16, 0), (I32, 4)], 8),
        DoubleInt => (vec![(F64, 0), (I32, 8)], 16),
        _ => (vec![(kind, 0)], kind.size() as isize),
    };
    (Datatype::predefined(kind), TypeMap { entries, bounds: Some((0, extent)), resized: false })
}

fn random_subarray(
    rng: &mut Rng,
    old: &Datatype,
    map: &TypeMap,
    sizes: &[usize],
    order: Order,
) -> (Datatype, TypeMap) {
    let random = |&size: &usize| {
        let start = rng.usize(0..size);
        Subrange { size, start, subsize: rng.usize(0..=size - start) }
    };
    let ranges: Vec<_> = sizes.iter().map(random).collect();
    let keep =
        |d: usize, index| (ranges[d].start..ranges[d].start + ranges[d].subsize).contains(&index);
    (old.subarray(&ranges, order).unwrap(), map.array(sizes, order, keep))
}

fn random_darray(
    rng: &mut Rng,
    old: &Datatype,
    map: &TypeMap,
    sizes: &[usize],
    order: Order,
) -> (Datatype, TypeMap) {
    let (mut dimensions, mut shares, mut rank) = (Vec::new(), Vec::new(), 0);
    for &size in sizes {
        let (many, some) = (rng.usize(1..4), rng.usize(1..4));
        let even = size.div_ceil(many);
        let (distribution, block, processes) = match rng.u8(0..5) {
            0 => (Distribution::None, size, 1),
            1 => (Distribution::Block(None), even, many),
            2 => (Distribution::Block(Some(even + some)), even + some, many),
            3 => (Distribution::Cyclic(None), 1, many),
            _ => (Distribution::Cyclic(Some(some)), some, many),
        };
        let coordinate = rng.usize(0..processes);
        rank = rank * processes + coordinate;
        dimensions.push(Distributed { size, distribution, processes });
        shares.push((block, coordinate));
    }
    let keep = |d: usize, index| index / shares[d].0 % dimensions[d].processes == shares[d].1;
    (old.darray(rank, &dimensions, order).unwrap(), map.array(sizes, order, keep))
}
