//! Datatypes and buffers: random types against a naive model, and the edges by hand.

#![allow(unsafe_code)]

mod model;
mod properties;

use glass_pml::Primitive::{self, *};
use glass_pml::datatype::{DatatypeError, Distributed, Distribution, Order, Subrange};
use glass_pml::{Buffer, Datatype};
use pretty_assertions::assert_eq;

fn basic(primitive: Primitive) -> Datatype {
    Datatype::predefined(primitive)
}

fn external(primitive: Primitive, packed: &[u8]) -> Vec<u8> {
    let mut external = vec![0; basic(primitive).external32_size()];
    basic(primitive).to_external32(packed, &mut external);
    external
}

fn native(primitive: Primitive, external: &[u8]) -> Vec<u8> {
    let mut packed = vec![0; primitive.size()];
    basic(primitive).from_external32(external, &mut packed);
    packed
}

#[test]
fn pairs_are_laid_out_like_c_structs_and_packed_without_padding() {
    let shape = |pair| (basic(pair).size(), basic(pair).true_extent(), basic(pair).extent());
    assert_eq!(shape(FloatInt), (8, 8, 8));
    assert_eq!(shape(DoubleInt), (12, 12, 16));
    assert_eq!(shape(ShortInt), (6, 8, 8));
    assert_eq!(shape(LongDoubleInt), (20, 20, 32));
}

#[test]
fn only_a_uniform_type_has_a_primitive() {
    let (int, float) = (basic(I32), basic(F32));
    let column = int.vector(3, 1, 5).unwrap();
    let primitive = |fields| Datatype::structure(fields).unwrap().primitive();
    assert_eq!(primitive([(1, 0, &column), (2, 64, &int)]), Some(I32));
    assert_eq!(primitive([(0, 0, &column), (2, 64, &float)]), Some(F32));
    assert_eq!(primitive([(1, 0, &column), (2, 64, &float)]), None);
}

#[test]
fn types_without_gaps_are_contiguous_however_described() {
    let int = basic(I32);
    let fields = Datatype::structure([(1, 8, &int), (1, 12, &basic(F32))]).unwrap();
    assert_eq!(fields.contiguous_offset(5), Some(8));
    assert_eq!(int.vector(4, 3, 3).unwrap().contiguous_offset(5), Some(0));
    assert_eq!(int.indexed([(2, 1), (3, 3)]).unwrap().contiguous_offset(5), Some(4));
    assert_eq!(int.resized(0, 8).unwrap().contiguous_offset(1), Some(0));
    assert_eq!(int.resized(0, 8).unwrap().contiguous_offset(2), None);
}

#[test]
fn absolute_addresses_work_from_a_null_base() {
    let (first, second) = ([1u8, 2], Box::new([3u8]));
    let address = |bytes: &[u8]| bytes.as_ptr().expose_provenance() as isize;
    let both = basic(U8).hindexed([(2, address(&first)), (1, address(&*second))]).unwrap();
    // SAFETY: both arrays outlive the buffer, which only reads them.
    let buffer = unsafe { Buffer::from_raw(std::ptr::null_mut(), 1, &both) };
    assert_eq!(buffer.to_vec(), [1, 2, 3]);
}

#[test]
fn a_type_map_too_large_to_list_is_still_searched() {
    let huge = basic(U8).vector(1 << 25, 1, 2).unwrap().hvector(1 << 25, 1, 1 << 30).unwrap();
    let last = huge.size() - 1;
    assert_eq!(huge.runs(last..last + 1).collect::<Vec<_>>(), [(huge.extent() - 1, 1)]);
    assert_eq!(basic(U8).runs(5..1 << 60).collect::<Vec<_>>(), [(5, (1 << 60) - 5)]);

    let mut doubled = Datatype::structure([(1, 0, &basic(U8)), (1, 2, &basic(I16))]).unwrap();
    for _ in 0..50 {
        let fields = [(1, 0, &doubled), (1, -1, &basic(I8)), (1, doubled.extent(), &doubled)];
        doubled = Datatype::structure(fields).unwrap();
    }
    assert_eq!(doubled.elements_in(doubled.size() - 2), Some((3 << 50) - 2));
}

#[test]
fn overflow_is_an_error() {
    let (double, most) = (basic(F64), isize::MAX);
    let wide = Subrange { size: 1 << 31, subsize: 1, start: 0 };
    for built in [
        double.contiguous(1 << 60),
        double.contiguous(usize::MAX),
        double.vector(2, 1, most),
        double.hvector(usize::MAX, 1, isize::MIN),
        double.hvector(1 << 40, 1 << 40, 0),
        double.indexed([(1, most / 4)]),
        double.hindexed([(1, most - 4)]),
        double.hindexed([(1, -most), (1, most - 8)]),
        double.resized(1, most),
        double.subarray(&[wide, wide], Order::C),
        Datatype::structure([(1, 0, &double), (1, most - 1, &basic(U8))]),
    ] {
        assert_eq!(built.unwrap_err(), DatatypeError::Overflow);
    }
    assert_eq!(double.packed_size(1 << 60), None);
}

#[test]
fn the_deepest_type_works_and_one_more_level_is_refused() {
    let byte = basic(U8);
    let mut nested = basic(I8);
    for level in 1..=Datatype::MAX_DEPTH as isize {
        nested = Datatype::structure([(1, 0, &nested), (1, 2 * level, &byte)]).unwrap();
    }
    assert_eq!(nested.dup().unwrap_err(), DatatypeError::TooDeep);
    let mut memory: Vec<u8> = (0..nested.extent()).map(|at| at as u8).collect();
    let expected: Vec<u8> = memory.iter().step_by(2).copied().collect();
    // SAFETY: `memory` holds one extent, and outlives the buffer.
    let buffer = unsafe { Buffer::from_raw(memory.as_mut_ptr(), 1, &nested) };
    assert_eq!(buffer.to_vec(), expected);
    assert_eq!(nested.elements_in(1), Some(1));
}

#[test]
fn impossible_arrays_name_their_fault() {
    let darray = |rank, distribution| {
        let dimension = Distributed { size: 10, distribution, processes: 2 };
        basic(U8).darray(rank, &[dimension], Order::C).unwrap_err().to_string()
    };
    assert_eq!(darray(2, Distribution::Cyclic(None)), "the process grid has no rank 2");
    assert_eq!(
        darray(0, Distribution::Block(Some(4))),
        "in dimension 0, 2 blocks of 4 do not cover 10 elements"
    );
    let outside = Subrange { size: 5, subsize: 3, start: 3 };
    assert_eq!(
        basic(U8).subarray(&[outside], Order::C).unwrap_err().to_string(),
        "in dimension 0, 3 elements from index 3 do not fit in an array of 5"
    );
}

#[test]
fn external32_narrows_long_and_wchar() {
    assert_eq!(external(Long, &(-2i64).to_ne_bytes()), [0xff, 0xff, 0xff, 0xfe]);
    assert_eq!(native(Long, &[0xff, 0xff, 0xff, 0xfe]), (-2i64).to_ne_bytes());
    assert_eq!(native(UnsignedLong, &[0xff; 4]), 0xffff_ffffu64.to_ne_bytes());
    assert_eq!(external(WideChar, &0x20acu32.to_ne_bytes()), [0x20, 0xac]);
    assert_eq!(external(ComplexF16, &[1, 2, 3, 4]), [2, 1, 4, 3]);
}

#[test]
#[cfg(target_arch = "x86_64")]
fn external32_long_double_is_quadruple_precision() {
    let x87 = |top: u128, significand: u128| (top << 64 | significand).to_ne_bytes();
    let quadruple = |top: u128, fraction: u128| (top << 112 | fraction).to_be_bytes();
    assert_eq!(external(LongDouble, &x87(0xbfff, 3 << 62)), quadruple(0xbfff, 1 << 111), "-1.5");
    for (case, from, to) in [
        ("-1.5", quadruple(0xbfff, 1 << 111), x87(0xbfff, 3 << 62)),
        ("zero", quadruple(0, 0), x87(0, 0)),
        ("a tie goes to even", quadruple(0x3fff, 1 << 48), x87(0x3fff, 1 << 63)),
        ("just under 2", quadruple(0x3fff, (1 << 112) - 1), x87(0x4000, 1 << 63)),
        ("infinity", quadruple(0x7fff, 0), x87(0x7fff, 1 << 63)),
        ("NaN", quadruple(0x7fff, 1), x87(0x7fff, 1 << 63 | 1)),
    ] {
        assert_eq!(native(LongDouble, &from), to, "{case}");
    }
}

#[test]
fn scratch_is_reused_only_after_its_last_slice_is_gone() {
    let first = Buffer::scratch(1 << 20);
    let (address, slice) = (first.contiguous(), first.slice(8..16));
    drop(first);
    let second = Buffer::scratch(1 << 20);
    assert_ne!(second.contiguous(), address);
    slice.unpack(0, b"recycled");
    drop(slice);
    assert_eq!(Buffer::scratch(1 << 20).slice(8..16).to_vec(), b"recycled");
}

#[test]
#[should_panic(expected = "outside the buffer")]
fn a_range_past_the_end_is_refused() {
    Buffer::scratch(8).slice(2..6).unpack(2, &[0; 3]);
}

#[test]
fn a_buffer_is_four_words() {
    assert_eq!(size_of::<Buffer>(), 4 * size_of::<usize>());
}
