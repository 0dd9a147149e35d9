//! Random types must behave as their type maps do.

use std::ops::Range;

use fastrand::Rng;
use glass_pml::{Buffer, Datatype};
use pretty_assertions::assert_eq;

use crate::model::{TypeMap, random_type};

fn for_random_types(check: impl Fn(&mut Rng, &Datatype, &TypeMap, u64)) {
    for seed in 0..1500 {
        let mut rng = Rng::with_seed(seed);
        let (datatype, map) = random_type(&mut rng, seed as usize % 5);
        check(&mut rng, &datatype, &map, seed);
    }
}

fn random_range(rng: &mut Rng, len: usize) -> Range<usize> {
    let start = rng.usize(0..=len);
    start..rng.usize(start..=len)
}

/// Random memory that holds `count` elements, and where in it each packed byte lies.
struct Elements {
    memory: Buffer,
    typed: Buffer,
    places: Vec<usize>,
}

impl Elements {
    fn new(rng: &mut Rng, datatype: &Datatype, map: &TypeMap, count: usize) -> Elements {
        let bytes = map.bytes(count);
        let lowest = bytes.iter().min().unwrap_or(&0) - 8;
        let mut contents = vec![0; (bytes.iter().max().unwrap_or(&0) + 8 - lowest) as usize];
        rng.fill(&mut contents);
        let memory = Buffer::from_bytes(&contents);
        let base = memory.contiguous().unwrap().wrapping_offset(-lowest);
        // SAFETY: `memory` covers every byte of the type map, and lives beside this buffer.
        let typed = unsafe { Buffer::from_raw(base, count, datatype) };
        Elements { memory, typed, places: bytes.iter().map(|at| (at - lowest) as usize).collect() }
    }

    fn packed(&self) -> Vec<u8> {
        let memory = self.memory.to_vec();
        self.places.iter().map(|&place| memory[place]).collect()
    }

    /// What memory should hold once `bytes` are stored from packed byte `start` on.
    fn after_storing(&self, start: usize, bytes: &[u8]) -> Vec<u8> {
        let mut memory = self.memory.to_vec();
        self.places[start..].iter().zip(bytes).for_each(|(&place, &byte)| memory[place] = byte);
        memory
    }
}

#[test]
fn sizes_and_bounds() {
    for_random_types(|_, datatype, map, seed| {
        let span = |count| {
            let bytes = map.bytes(count);
            *bytes.iter().min().unwrap_or(&0)..bytes.iter().max().map_or(0, |last| last + 1)
        };
        assert_eq!(datatype.size(), map.bytes(1).len(), "seed {seed}");
        assert_eq!(datatype.lower_bound(), map.bounds.unwrap_or_default().0, "seed {seed}");
        assert_eq!(datatype.extent(), map.extent(), "seed {seed}");
        assert_eq!(datatype.true_lower_bound(), span(1).start, "seed {seed}");
        assert_eq!(datatype.true_extent(), span(1).len() as isize, "seed {seed}");
        assert_eq!(datatype.true_span(3), Some(span(3)), "seed {seed}");
    });
}

#[test]
fn packing_resumes_at_any_byte() {
    for_random_types(|rng, datatype, map, seed| {
        let elements = Elements::new(rng, datatype, map, seed as usize % 4);
        let expected = elements.packed();
        assert_eq!(elements.typed.to_vec(), expected, "seed {seed}");
        for _ in 0..4 {
            let outer = random_range(rng, expected.len());
            let inner = random_range(rng, outer.len());
            let mut piece = vec![0; inner.len()];
            elements.typed.slice(outer.clone()).pack(inner.start, &mut piece);
            assert_eq!(piece, expected[outer][inner], "seed {seed}");
        }
    });
}

#[test]
fn unpacking_leaves_the_gaps_alone() {
    for_random_types(|rng, datatype, map, seed| {
        let elements = Elements::new(rng, datatype, map, 3);
        let range = random_range(rng, elements.typed.len());
        let piece: Vec<u8> = range.clone().map(|_| rng.u8(..)).collect();
        let expected = elements.after_storing(range.start, &piece);
        elements.typed.unpack(range.start, &piece);
        assert_eq!(elements.memory.to_vec(), expected, "seed {seed}");
    });
}

#[test]
fn copying_between_any_two_types() {
    for_random_types(|rng, datatype, map, seed| {
        let source = Elements::new(rng, datatype, map, 3);
        let (other, other_map) = random_type(rng, 2);
        let count = source.typed.len().checked_div(other.size()).unwrap_or(0);
        let destination = Elements::new(rng, &other, &other_map, count);
        let len = destination.typed.len();
        let expected = destination.after_storing(0, &source.packed());
        destination.typed.copy_from(&source.typed.slice(0..len));
        assert_eq!(destination.memory.to_vec(), expected, "seed {seed}");
    });
}

#[test]
fn runs_are_the_type_map_merged() {
    for_random_types(|rng, datatype, map, seed| {
        let bytes = map.bytes(3);
        let range = random_range(rng, bytes.len());
        let touching = bytes[range.clone()].chunk_by(|a, b| a + 1 == *b);
        let expected: Vec<_> = touching.map(|run| (run[0], run.len())).collect();
        assert_eq!(datatype.runs(range).collect::<Vec<_>>(), expected, "seed {seed}");
    });
}

#[test]
fn elements_and_bytes_convert_both_ways() {
    for_random_types(|_, datatype, map, seed| {
        let mut bytes = 0;
        let two_elements = map.entries.iter().chain(&map.entries);
        for (elements, (kind, _)) in two_elements.enumerate() {
            assert_eq!(datatype.elements_in(bytes), Some(elements), "seed {seed}");
            assert_eq!(datatype.bytes_in(elements), Some(bytes), "seed {seed}");
            if kind.size() > 1 {
                assert_eq!(datatype.elements_in(bytes + 1), None, "seed {seed}");
            }
            bytes += kind.size();
        }
    });
}

#[test]
fn external32_turns_each_number_round() {
    for_random_types(|rng, datatype, map, seed| {
        let packed = Elements::new(rng, datatype, map, 2).packed();
        let (mut expected, mut start) = (packed.clone(), 0);
        for (kind, _) in map.entries.iter().chain(&map.entries) {
            expected[start..start + kind.size()].reverse();
            start += kind.size();
        }
        let mut external = vec![0; 2 * datatype.external32_size()];
        datatype.to_external32(&packed, &mut external);
        assert_eq!(external, expected, "seed {seed}");
        let mut back = vec![0; packed.len()];
        datatype.from_external32(&external, &mut back);
        assert_eq!(back, packed, "seed {seed}");
    });
}

#[test]
fn every_block_length_packs_and_unpacks() {
    let byte = Datatype::predefined(glass_pml::Primitive::Byte);
    for (len, stride) in (1..70).flat_map(|len| [(len, len + 3), (len, 2 * len)]) {
        let vector = byte.vector(301, len, stride as isize).unwrap();
        let mut map = TypeMap::default();
        let places = (0..301).flat_map(|block| block * stride..block * stride + len);
        map.entries = places.map(|at| (glass_pml::Primitive::Byte, at as isize)).collect();
        let rng = &mut Rng::with_seed(len as u64);
        let [source, destination] = [(); 2].map(|()| Elements::new(rng, &vector, &map, 1));
        let expected = destination.after_storing(0, &source.packed());
        destination.typed.copy_from(&source.typed);
        assert!(destination.memory.to_vec() == expected, "blocks of {len}, stride {stride}");
    }
}
