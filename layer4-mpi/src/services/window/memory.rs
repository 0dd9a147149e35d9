//! A window's memory: who owns it, and which addresses other ranks may name.
#![allow(unsafe_code)]

use std::alloc::{self, Layout};
use std::cell::RefCell;
use std::ops::Range;
use std::ptr;

use glass_pml::{Buffer, Datatype};

use super::Part;
use crate::abi::*;
use crate::base::error::{Error, Result, require};

/// Memory that only this process can reach, and that lives as long as its window.
pub struct Allocation {
    pub start: *mut u8,
    layout: Layout,
}

impl Allocation {
    pub fn new(size: usize, alignment: usize) -> Option<Allocation> {
        let layout = Layout::from_size_align(size.max(1), alignment).ok()?;
        // SAFETY: the size is not zero.
        let start = unsafe { alloc::alloc(layout) };
        (!start.is_null()).then(|| Allocation { start, layout })
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        // SAFETY: `alloc` gave this block, for this layout.
        unsafe { alloc::dealloc(self.start, self.layout) };
    }
}

/// The size of a page, and the bytes of memory that the host has.
pub fn page_and_total() -> (usize, usize) {
    // SAFETY: the call takes no pointer.
    let ask = |name| unsafe { libc::sysconf(name) } as usize;
    let page = ask(libc::_SC_PAGESIZE);
    (page, page.saturating_mul(ask(libc::_SC_PHYS_PAGES)))
}

/// `count` elements of `layout`, `offset` bytes from the start of a part.
#[derive(Clone, Copy)]
pub struct Place<'a> {
    pub offset: isize,
    pub count: usize,
    pub layout: &'a Datatype,
}

impl Place<'_> {
    /// The offsets that the data lie within, unless they are negative or overflow.
    #[inline]
    pub fn span(&self) -> Option<Range<usize>> {
        let len = self.layout.packed_size(self.count)?;
        let span = match self.layout.contiguous_offset(self.count) {
            Some(start) => start..start.checked_add_unsigned(len)?,
            None => self.layout.true_span(self.count)?,
        };
        let moved = |end: isize| usize::try_from(end.checked_add(self.offset)?).ok();
        Some(moved(span.start)?..moved(span.end)?)
    }
}

impl Part {
    #[inline]
    pub(super) fn holds(&self, place: Place) -> bool {
        place.span().is_some_and(|span| span.end <= self.size)
    }

    /// The memory at `place`, if loads and stores reach it and it is within this part.
    #[inline]
    pub(super) fn buffer(&self, place: Place) -> Option<Buffer> {
        let start = self.base.filter(|_| self.holds(place))?.wrapping_offset(place.offset);
        // SAFETY: the elements are within the part, which is there until the window is freed.
        Some(unsafe { Buffer::from_raw(start, place.count, place.layout) })
    }
}

/// The memory of this process that the window's ranks may read and write.
#[derive(Default)]
pub struct Exposed {
    /// The address that offsets count from. In a dynamic window it is zero.
    base: usize,
    /// The start and end of each region, in order. They do not overlap.
    regions: RefCell<Vec<[usize; 2]>>,
    /// Where regions of no bytes were attached.
    points: RefCell<Vec<usize>>,
}

impl Exposed {
    pub fn new(base: *mut u8, size: usize) -> Exposed {
        let base = base.expose_provenance();
        let regions = (size > 0).then_some([base, base.saturating_add(size)]);
        Exposed { base, regions: RefCell::new(regions.into_iter().collect()), ..Exposed::default() }
    }

    /// What another process has attached. It is only for [`Exposed::holds`].
    pub fn of_another_process(regions: Vec<[usize; 2]>) -> Exposed {
        Exposed { regions: RefCell::new(regions), ..Exposed::default() }
    }

    /// The address and length of the list of regions, until it next changes.
    pub fn list(&self) -> [usize; 2] {
        let regions = self.regions.borrow();
        [regions.as_ptr().expose_provenance(), regions.len()]
    }

    pub fn attach(&self, start: usize, size: usize) -> Result {
        if size == 0 {
            self.points.borrow_mut().push(start);
            return Ok(());
        }
        let (mut regions, end) = (self.regions.borrow_mut(), start.saturating_add(size));
        let place = regions.partition_point(|&[other, _]| other < end);
        let is_apart = regions[..place].last().is_none_or(|&[_, other]| other <= start);
        let why = format_args!("some of the {size} bytes at {start:#x} are attached; detach them");
        require(is_apart, MPI_ERR_RMA_ATTACH, why)?;
        regions.insert(place, [start, end]);
        Ok(())
    }

    pub fn detach(&self, start: usize) -> Result {
        let mut points = self.points.borrow_mut();
        let point = points.iter().rposition(|&point| point == start);
        let mut regions = self.regions.borrow_mut();
        let found = point.map(|index| points.swap_remove(index)).or_else(|| {
            let place = regions.binary_search_by_key(&start, |&[start, _]| start).ok()?;
            Some(regions.remove(place)[0])
        });
        let why = || format!("base is {start:#x}; pass an address that MPI_Win_attach was given");
        found.map(drop).ok_or_else(|| Error::new(MPI_ERR_BASE, why()))
    }

    /// The memory at `place`, if all of it is exposed. Whatever a peer sends passes through here.
    #[inline]
    pub fn buffer(&self, place: Place) -> Option<Buffer> {
        let start = ptr::with_exposed_provenance_mut(self.base.wrapping_add_signed(place.offset));
        // SAFETY: the program gave the window every byte that the elements select.
        self.holds(place).then(|| unsafe { Buffer::from_raw(start, place.count, place.layout) })
    }

    #[inline]
    pub fn holds(&self, place: Place) -> bool {
        let Place { offset, count, layout } = place;
        // One datatype may reach into several regions, and skip what lies between them.
        place.span().is_some_and(|span| {
            self.covers(span.start, span.len())
                || (layout.runs(0..count * layout.size()))
                    .all(|(start, len)| self.covers(offset.wrapping_add(start) as usize, len))
        })
    }

    fn covers(&self, offset: usize, len: usize) -> bool {
        let regions = self.regions.borrow();
        let mut next = self.base.saturating_add(offset);
        let Some(end) = next.checked_add(len) else { return false };
        while next < end {
            match regions[..regions.partition_point(|&[start, _]| start <= next)].last() {
                Some(&[_, region_end]) if region_end > next => next = region_end,
                _ => return false,
            }
        }
        true
    }
}

#[cfg(test)]
mod tests {
    use glass_pml::Primitive;
    use pretty_assertions::assert_eq;

    use super::*;

    #[test]
    fn a_place_is_granted_exactly_if_each_of_its_bytes_is_attached() {
        let mut random = fastrand::Rng::with_seed(3);
        let mut granted = 0;
        for _ in 0..2000 {
            let (exposed, mut is_attached) = (Exposed::default(), [false; 80]);
            for _ in 0..8 {
                let (start, size) = (random.usize(..60), random.usize(1..20));
                let is_free = !is_attached[start..start + size].contains(&true);
                assert_eq!(exposed.attach(start, size).is_ok(), is_free);
                is_attached[start..start + size].iter_mut().for_each(|byte| *byte |= is_free);
            }
            let (runs, len, stride) =
                (random.isize(1..4), random.isize(1..5), random.isize(-20..20));
            let byte = Datatype::predefined(Primitive::Byte);
            let layout = &byte.hvector(runs as usize, len as usize, stride).unwrap();
            let offset = random.isize(-5..85);
            let mut bytes = (0..runs * len).map(|at| offset + at / len * stride + at % len);
            let expected = bytes.all(|at| is_attached.get(at as usize) == Some(&true));
            assert_eq!(exposed.buffer(Place { offset, count: 1, layout }).is_some(), expected);
            granted += usize::from(expected);
        }
        assert!(granted > 200);
    }
}
