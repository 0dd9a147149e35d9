//! A type's signature: the sequence of its basic elements, without their displacements.

use std::rc::Rc;

use super::Primitive;

/// The signature of one element of a datatype. It is read only to count elements and to convert
/// to external32: packing needs just the layout.
#[derive(Clone, Debug)]
pub(super) enum Signature {
    /// So many of one kind.
    Uniform(usize, Primitive),
    /// So many rounds of a sequence.
    Mixed(usize, Rc<Sequence>),
}

#[derive(Debug)]
pub(super) struct Sequence {
    parts: Vec<Signature>,
    totals: Totals,
}

/// Sums that are kept, because shared parts can make a tree exponentially larger than it looks.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Totals {
    pub size: usize,
    pub elements: usize,
    pub external_size: usize,
}

impl Signature {
    pub fn repeated(&self, times: usize) -> Signature {
        match self {
            Signature::Uniform(count, primitive) => Signature::Uniform(count * times, *primitive),
            Signature::Mixed(count, sequence) => Signature::Mixed(count * times, sequence.clone()),
        }
    }

    /// Adds `next` to the end of a sequence that is being built.
    pub fn append(parts: &mut Vec<Signature>, next: Signature) {
        use Signature::{Mixed, Uniform};
        match (parts.last_mut(), next) {
            (_, Uniform(0, _) | Mixed(0, _)) => {}
            (Some(Uniform(count, last)), Uniform(more, kind)) if *last == kind => *count += more,
            (Some(Mixed(count, last)), Mixed(more, same)) if Rc::ptr_eq(last, &same) => {
                *count += more
            }
            (_, next) => parts.push(next),
        }
    }

    pub fn sequence(parts: Vec<Signature>) -> Signature {
        match parts.as_slice() {
            [] => Signature::Uniform(0, Primitive::Byte),
            [only] => only.clone(),
            _ => {
                let add = |sum: Totals, part: Totals| Totals {
                    size: sum.size + part.size,
                    elements: sum.elements + part.elements,
                    external_size: sum.external_size + part.external_size,
                };
                let totals = parts.iter().map(Signature::totals).fold(Totals::default(), add);
                Signature::Mixed(1, Rc::new(Sequence { parts, totals }))
            }
        }
    }

    pub fn totals(&self) -> Totals {
        let (rounds, round) = self.round();
        Totals {
            size: rounds * round.size,
            elements: rounds * round.elements,
            external_size: rounds * round.external_size,
        }
    }

    fn round(&self) -> (usize, Totals) {
        match self {
            Signature::Mixed(rounds, sequence) => (*rounds, sequence.totals),
            Signature::Uniform(count, primitive) => {
                let elements = if primitive.pair().is_some() { 2 } else { 1 };
                let external_size = primitive.external_size();
                (*count, Totals { size: primitive.size(), elements, external_size })
            }
        }
    }

    /// Takes `amount`, counted by `from`, off the front of endless repeats of this signature, and
    /// counts the same stretch by `to`. Gives `None` if it ends inside a basic element.
    pub fn convert(&self, amount: usize, from: Measure, to: Measure) -> Option<usize> {
        let (_, round) = self.round();
        let mut left = amount % from(round);
        let mut converted = (amount / from(round)).checked_mul(to(round))?;
        if left == 0 {
            return Some(converted);
        }
        let halves;
        let parts = match self {
            Signature::Mixed(_, sequence) => sequence.parts.as_slice(),
            Signature::Uniform(_, primitive) => {
                let (value, index) = primitive.pair()?;
                halves = [Signature::Uniform(1, value), Signature::Uniform(1, index)];
                &halves
            }
        };
        for part in parts {
            let whole = part.totals();
            if left < from(whole) {
                return converted.checked_add(part.convert(left, from, to)?);
            }
            left -= from(whole);
            converted = converted.checked_add(to(whole))?;
        }
        unreachable!("what is left is less than one round")
    }

    /// Calls `visit` with each stretch of one kind, and its length in elements.
    pub fn for_each(&self, visit: &mut impl FnMut(Primitive, usize)) {
        match self {
            Signature::Uniform(count, primitive) => visit(*primitive, *count),
            Signature::Mixed(rounds, sequence) => {
                for _ in 0..*rounds {
                    sequence.parts.iter().for_each(|part| part.for_each(visit));
                }
            }
        }
    }
}

/// Picks one of the totals.
pub(super) type Measure = fn(Totals) -> usize;
