use fastrand::Rng;
use glass_pml::Datatype;
use pretty_assertions::assert_eq;

use super::Operator::*;
use super::Primitive::*;
use super::*;

const COMPUTING: [Operator; 12] = [
    Sum, Product, Min, Max, BitAnd, BitOr, BitXor, LogicalAnd, LogicalOr, LogicalXor, MinLoc,
    MaxLoc,
];

fn reduce(operator: Operator, primitive: Primitive, left: &[u8], right: &[u8]) -> Vec<u8> {
    let result = Buffer::from_bytes(right);
    Reduction::predefined(operator, primitive).unwrap().apply(&Buffer::from_bytes(left), &result);
    result.to_vec()
}

/// Rich in zeros, ties and NaNs.
fn awkward_bytes(rng: &mut Rng, len: usize) -> Vec<u8> {
    let mut word = || match rng.u8(0..4) {
        0 => [0; 8],
        1 => (rng.u64(..) | 0x7ff0_0000_7f80_0000).to_ne_bytes(),
        _ => rng.u64(..).to_ne_bytes(),
    };
    std::iter::repeat_with(&mut word).flatten().take(len).collect()
}

#[test]
fn each_group_of_types_has_the_standards_operators() {
    let allowed = |primitive| {
        let defined = |operator: &Operator| Reduction::predefined(*operator, primitive).is_some();
        COMPUTING.into_iter().filter(defined).collect::<Vec<_>>()
    };
    assert_eq!(allowed(UnsignedLong), COMPUTING[..10]);
    assert_eq!(allowed(LongDouble), [Sum, Product, Min, Max]);
    assert_eq!(allowed(ComplexF32), [Sum, Product]);
    assert_eq!(allowed(Byte), [BitAnd, BitOr, BitXor]);
    assert_eq!(allowed(Bool), [LogicalAnd, LogicalOr, LogicalXor]);
    assert_eq!(allowed(ShortInt), [MinLoc, MaxLoc]);
    assert_eq!(allowed(WideChar), []);
    assert_eq!(reduce(Replace, WideChar, &[1; 4], &[2; 4]), [1; 4]);
    assert_eq!(reduce(NoOp, ShortInt, &[1; 6], &[2; 6]), [2; 6]);
}

#[test]
fn integers_match_wide_arithmetic() {
    let mut rng = Rng::with_seed(1);
    let signed = [I8, I16, I32, I64, I128, Long];
    for primitive in signed.into_iter().chain([U8, U16, U32, U64, UnsignedLong]) {
        let size = primitive.size();
        let widen = |bytes: &[u8]| {
            let negative = signed.contains(&primitive) && bytes[size - 1] >= 0x80;
            bytes.iter().rev().fold(-i128::from(negative), |high, &low| high << 8 | i128::from(low))
        };
        for operator in &COMPUTING[..10] {
            let [left, right] = [(); 2].map(|()| awkward_bytes(&mut rng, 70 * size));
            let pairs = left.chunks(size).map(widen).zip(right.chunks(size).map(widen));
            let expected = pairs.map(|(a, b)| match operator {
                Sum => a.wrapping_add(b),
                Product => a.wrapping_mul(b),
                Min => a.min(b),
                Max => a.max(b),
                BitAnd => a & b,
                BitOr => a | b,
                BitXor => a ^ b,
                LogicalAnd => (a != 0 && b != 0).into(),
                LogicalOr => (a != 0 || b != 0).into(),
                _ => ((a != 0) != (b != 0)).into(),
            });
            let expected: Vec<u8> =
                expected.flat_map(|value| value.to_le_bytes().into_iter().take(size)).collect();
            let seen = reduce(*operator, primitive, &left, &right);
            assert_eq!(seen, expected, "{operator:?} on {primitive:?}");
        }
    }
}

/// Small non-zero numbers in any floating-point format.
fn encode(primitive: Primitive, values: &[f64]) -> Vec<u8> {
    let one = |value: f64| {
        let bits = u128::from(value.to_bits());
        let exponent = (bits >> 52 & 0x7ff) + 16383 - 1023;
        let quadruple = bits >> 63 << 127 | exponent << 112 | (bits & ((1 << 52) - 1)) << 60;
        let mut bytes = vec![0; primitive.size()];
        match primitive {
            F16 => bytes.copy_from_slice(&half::f16::from_f64(value).to_ne_bytes()),
            F32 => bytes.copy_from_slice(&(value as f32).to_ne_bytes()),
            F64 => bytes.copy_from_slice(&value.to_ne_bytes()),
            _ => Datatype::predefined(primitive)
                .from_external32(&quadruple.to_be_bytes(), &mut bytes),
        }
        bytes
    };
    values.iter().copied().flat_map(one).collect()
}

#[test]
fn every_real_and_complex_format_calculates() {
    for (real, complex) in [
        (F16, ComplexF16),
        (F32, ComplexF32),
        (F64, ComplexF64),
        (F128, ComplexF128),
        (LongDouble, ComplexLongDouble),
    ] {
        let (left, right) = (encode(real, &[1.5, -2.0]), encode(real, &[3.0, -5.0]));
        for (operator, primitive, expected) in [
            (Sum, real, [4.5, -7.0]),
            (Product, real, [4.5, 10.0]),
            (Min, real, [1.5, -5.0]),
            (Max, real, [3.0, -2.0]),
            (Sum, complex, [4.5, -7.0]),
            (Product, complex, [-5.5, -13.5]),
        ] {
            let seen = reduce(operator, primitive, &left, &right);
            assert_eq!(seen, encode(real, &expected), "{operator:?} on {primitive:?}");
        }
    }
}

#[test]
fn a_tie_goes_to_the_lower_index() {
    for pair in Primitive::ALL.iter().copied().filter(|primitive| primitive.pair().is_some()) {
        let number = |primitive: Primitive, value: i64| match primitive {
            I16 | I32 | Long => value.to_le_bytes()[..primitive.size()].to_vec(),
            _ => encode(primitive, &[value as f64]),
        };
        let (value, index) = pair.pair().unwrap();
        let pack = |pairs: [(i64, i64); 4]| {
            pairs.map(|(v, i)| [number(value, v), number(index, i)].concat()).concat()
        };
        let left = pack([(-1, 9), (5, 1), (3, 2), (3, 8)]);
        let right = pack([(2, 4), (4, 6), (3, 7), (3, 5)]);
        assert_eq!(reduce(MinLoc, pair, &left, &right), pack([(-1, 9), (4, 6), (3, 2), (3, 5)]));
        assert_eq!(reduce(MaxLoc, pair, &left, &right), pack([(2, 4), (5, 1), (3, 2), (3, 5)]));
    }
}

/// Vector width, alignment, where the result goes and where the data is cut change no bit.
#[test]
fn every_path_gives_the_same_bits() {
    let mut rng = Rng::with_seed(2);
    for (operator, primitive) in
        COMPUTING.into_iter().flat_map(|op| Primitive::ALL.iter().map(move |&p| (op, p)))
    {
        let Some(reduction) = Reduction::predefined(operator, primitive) else { continue };
        let size = primitive.size();
        let len = size * (200 / size + rng.usize(1..9));
        let [left, right] = [(); 2].map(|()| awkward_bytes(&mut rng, len));
        let singly = left.chunks(size).zip(right.chunks(size));
        let expected: Vec<u8> =
            singly.flat_map(|(a, b)| reduce(operator, primitive, a, b)).collect();
        for (vectors, into) in Vectors::available().flat_map(|v| [(v, 0), (v, 1), (v, 2)]) {
            let code = Code::Predefined(table::kernel(operator, primitive, vectors).unwrap());
            let buffers = [&left, &right, &vec![0; len]].map(|bytes| {
                let skew = rng.usize(0..16);
                Buffer::from_bytes(&[&vec![0; skew][..], bytes].concat()).slice(skew..skew + len)
            });
            Reduction { code, ..reduction }.combine(&buffers[0], &buffers[1], &buffers[into]);
            assert_eq!(
                buffers[into].to_vec(),
                expected,
                "{operator:?}, {primitive:?}, {vectors:?}"
            );
        }
    }
}

#[test]
fn a_user_function_gets_its_operands_in_order_wherever_they_lie() {
    let subtract = |left: &Buffer, right: &Buffer| {
        assert!(left.contiguous().is_some() && right.contiguous().is_some());
        let pairs = left.to_vec().into_iter().zip(right.to_vec());
        right.unpack(0, &pairs.map(|(a, b)| a - b).collect::<Vec<_>>());
    };
    let reduction = Reduction::user(1, false, Rc::new(subtract));
    let spaced = Datatype::predefined(U8).resized(0, 2).unwrap();
    for (into, gaps) in (0..3).flat_map(|into| (0..8).map(move |gaps| (into, gaps))) {
        let mut memory = [[0u8; 3]; 3];
        let before = [[9, 7], [1, 2], [0, 0]];
        let start = memory.as_mut_ptr().cast::<u8>();
        let buffers = [0, 1, 2].map(|i| {
            let datatype = if gaps >> i & 1 == 1 { &spaced } else { &Datatype::predefined(U8) };
            // SAFETY: row `i` holds two elements of either type, and outlives the buffer.
            let buffer = unsafe { Buffer::from_raw(start.add(3 * i), 2, datatype) };
            buffer.unpack(0, &before[i]);
            buffer
        });
        reduction.combine(&buffers[0], &buffers[1], &buffers[into]);
        let mut expected = before;
        expected[into] = [8, 5];
        assert_eq!(buffers.map(|buffer| buffer.to_vec()), expected.map(Vec::from));
    }
}
