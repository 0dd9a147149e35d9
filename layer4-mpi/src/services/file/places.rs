//! Where in an aggregator's domain one rank's bytes lie.
#![allow(unsafe_code)]

use std::ops::Range;

use glass_pml::{Buffer, Datatype, Primitive};
use zerocopy::{FromBytes, Immutable, IntoBytes};

/// `count` runs of `len` bytes in a domain, `step` apart. A regular view needs only a few.
#[derive(Clone, Copy, FromBytes, IntoBytes, Immutable)]
#[repr(C)]
pub struct Comb {
    start: u32,
    len: u32,
    count: u32,
    step: u32,
}

pub fn combs_for(runs: impl Iterator<Item = (u64, usize)>, domain: &Range<u64>) -> Vec<Comb> {
    let mut combs = Vec::<Comb>::new();
    for (offset, len) in runs {
        let (start, len) = ((offset - domain.start) as u32, len as u32);
        match combs.last_mut().filter(|last| last.len == len) {
            Some(last) if last.count == 1 => (last.count, last.step) = (2, start - last.start),
            Some(last) if last.start + last.count * last.step == start => last.count += 1,
            _ => combs.push(Comb { start, len, count: 1, step: 0 }),
        }
    }
    combs
}

pub fn runs_of(combs: &[Comb]) -> impl Iterator<Item = (usize, usize)> {
    combs.iter().flat_map(|&Comb { start, len, count, step }| {
        (0..count).map(move |tooth| ((start + tooth * step) as usize, len as usize))
    })
}

/// Some bytes of a domain, which a message can fill or be sent from with no copy in between.
pub struct Part {
    /// It must not outlive this struct, which keeps the domain's memory.
    pub bytes: Buffer,
    _domain: Buffer,
}

impl Part {
    /// `None` if `domain` ends before the combs do.
    pub fn of(domain: &Buffer, combs: &[Comb]) -> Option<Part> {
        let byte = Datatype::predefined(Primitive::U8);
        let teeth = |comb: &Comb| match comb.count {
            1 => Some((comb.len as usize, byte.clone())),
            count => Some((1, byte.hvector(count as _, comb.len as _, comb.step as _).ok()?)),
        };
        let teeth = combs.iter().map(teeth).collect::<Option<Vec<_>>>()?;
        let fields = combs.iter().zip(&teeth).map(|(comb, (len, it))| (*len, comb.start as _, it));
        let layout = Datatype::structure(fields).ok()?;
        layout.true_span(1).filter(|span| span.end as usize <= domain.len())?;
        // SAFETY: the layout lies within the domain, which `_domain` keeps alive.
        let bytes = unsafe { Buffer::from_raw(domain.contiguous()?, 1, &layout) };
        Some(Part { bytes, _domain: domain.clone() })
    }
}

#[cfg(test)]
mod tests {
    use pretty_assertions::assert_eq;

    use super::*;

    #[test]
    fn a_regular_view_is_one_comb() {
        let runs = || (0..10_000).map(|tile| (100 + tile * 12, 4));
        let combs = combs_for(runs(), &(100..1 << 20));
        assert_eq!(combs.len(), 1);
        assert!(runs_of(&combs).eq(runs().map(|(offset, len)| (offset as usize - 100, len))));
    }
}
