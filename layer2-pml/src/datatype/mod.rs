//! Datatypes: which bytes of the user's memory make up a message, and in what order.
//!
//! The standard defines a datatype by its *type map*, a list of (basic type, displacement). That
//! list can have billions of entries, so it is never built. A [`Datatype`] keeps three summaries
//! of it, each no larger than the calls that described it:
//!
//! | Summary | Answers | Used by |
//! |---|---|---|
//! | `bounds` | How large is it, and where does the next element start? | constructors, extents |
//! | `layout` | Where is byte *n* of the packed stream? | the convertor, [`Datatype::runs`] |
//! | `signature` | What kind of number is byte *n* part of? | element counts, external32 |
//!
//! ```
//! use glass_pml::{Datatype, Primitive};
//!
//! // A column of a 3 x 4 matrix of doubles.
//! let column = Datatype::predefined(Primitive::F64).vector(3, 1, 4)?;
//! assert_eq!((column.size(), column.extent()), (24, 72));
//! assert_eq!(column.runs(4..24).collect::<Vec<_>>(), [(4, 4), (32, 8), (64, 8)]);
//! # Ok::<(), glass_pml::datatype::DatatypeError>(())
//! ```

mod array;
mod ascent;
mod bounds;
mod construct;
pub(crate) mod convertor;
mod external32;
mod layout;
mod primitive;
mod scratch;
mod signature;

use std::ops::Range;
use std::rc::Rc;

pub use array::{Distributed, Distribution, Order, Subrange};
pub use ascent::Ascent;
use bounds::Bounds;
pub use convertor::copy_runs;
use layout::Layout;
pub use layout::Visitor;
pub use primitive::Primitive;
pub(crate) use scratch::Scratch;
use signature::Signature;

/// An immutable datatype, compiled as it is constructed. Cloning it is cheap.
#[derive(Clone)]
pub struct Datatype(Rc<Description>);

#[derive(Clone)]
struct Description {
    bounds: Bounds,
    /// The strictest alignment of any basic element.
    alignment: usize,
    /// How many constructors lie between this type and the predefined ones.
    depth: usize,
    layout: Layout,
    signature: Signature,
}

/// Why a datatype could not be constructed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum DatatypeError {
    /// A size, bound or displacement does not fit in an address.
    #[error("the type's size or extent does not fit in an MPI_Aint; check its counts and strides")]
    Overflow,
    /// More than [`Datatype::MAX_DEPTH`] constructors are nested.
    #[error(
        "types can be nested at most {} deep; list the parts in one struct or indexed type",
        Datatype::MAX_DEPTH
    )]
    TooDeep,
    /// The dimensions of an array make no sense, for the reason given.
    #[error("{0}")]
    Invalid(String),
}

impl Datatype {
    /// How deeply constructors may nest; each dimension of an array counts twice. It bounds the
    /// stack that walking or dropping a type needs.
    pub const MAX_DEPTH: usize = 512;

    fn new(description: Description) -> Datatype {
        Datatype(Rc::new(description))
    }

    /// The bytes of data in one element.
    #[inline]
    pub fn size(&self) -> usize {
        self.0.bounds.size
    }

    /// The bytes of data in `count` elements, unless that many could not exist in memory.
    #[inline]
    pub fn packed_size(&self, count: usize) -> Option<usize> {
        count.checked_mul(self.size()).filter(|&size| size <= isize::MAX as usize)
    }

    /// The strictest alignment that C gives any of the basic elements.
    pub fn alignment(&self) -> usize {
        self.0.alignment
    }

    /// The displacement at which an element is deemed to begin.
    pub fn lower_bound(&self) -> isize {
        self.0.bounds.declared.lower
    }

    /// The distance from one element to the next.
    #[inline]
    pub fn extent(&self) -> isize {
        self.0.bounds.declared.extent()
    }

    /// The displacement of the lowest byte of data.
    pub fn true_lower_bound(&self) -> isize {
        self.0.bounds.data.lower
    }

    /// The distance from the lowest byte of data to just past the highest.
    pub fn true_extent(&self) -> isize {
        self.0.bounds.data.extent()
    }

    /// The displacements that the data of `count` elements lie within, unless they overflow.
    pub fn true_span(&self, count: usize) -> Option<Range<isize>> {
        let data = self.0.bounds.repeated(0, count, self.extent()).ok()?.data;
        Some(data.lower..data.upper)
    }

    /// Where `count` elements start, if their packed stream lies in memory just as it is.
    #[inline]
    pub fn contiguous_offset(&self, count: usize) -> Option<isize> {
        let layout = &self.0.layout;
        let no_gaps = layout.is_run() && (self.extent() == layout.size as isize || count == 1);
        (no_gaps || count == 0 || layout.size == 0).then_some(layout.offset)
    }

    /// The kind of every basic element, if they are all of one kind.
    pub fn primitive(&self) -> Option<Primitive> {
        match self.0.signature {
            Signature::Uniform(_, primitive) => Some(primitive),
            Signature::Mixed(..) => None,
        }
    }

    /// How many basic elements the first `bytes` of the packed stream hold (`MPI_Get_elements`),
    /// or `None` if they end inside one. A pair counts as two.
    pub fn elements_in(&self, bytes: usize) -> Option<usize> {
        self.convert(bytes, |totals| totals.size, |totals| totals.elements)
    }

    /// The reverse of [`Datatype::elements_in`], or `None` if there cannot be so many.
    pub fn bytes_in(&self, elements: usize) -> Option<usize> {
        self.convert(elements, |totals| totals.elements, |totals| totals.size)
    }

    fn convert(
        &self,
        amount: usize,
        from: signature::Measure,
        to: signature::Measure,
    ) -> Option<usize> {
        match self.size() {
            0 => (amount == 0).then_some(0),
            _ => self.0.signature.convert(amount, from, to),
        }
    }

    /// Calls `visit` with each stretch of basic elements of one kind in one element of this type,
    /// and the stretch's length.
    pub fn for_each_primitive(&self, mut visit: impl FnMut(Primitive, usize)) {
        self.0.signature.for_each(&mut visit);
    }

    /// The memory behind `bytes` of the packed stream of endless elements, in order, as
    /// (displacement, length). Runs that touch are merged. A type of size zero has none.
    pub fn runs(&self, bytes: Range<usize>) -> impl Iterator<Item = (isize, usize)> + use<> {
        let datatype = self.clone();
        let mut position = if self.size() == 0 { bytes.end } else { bytes.start };
        let endless_run = self.contiguous_offset(usize::MAX).is_some();
        std::iter::from_fn(move || {
            let locate = |position| datatype.0.layout.locate_in_copies(datatype.extent(), position);
            let first = position;
            let offset = (first < bytes.end).then(|| locate(first).0)?;
            while position < bytes.end {
                let (next, len) = locate(position);
                if next != offset.wrapping_add_unsigned(position - first) {
                    break;
                }
                let left = bytes.end - position;
                position += if endless_run { left } else { len.min(left) };
            }
            Some((offset, position - first))
        })
    }

    /// Shows `visitor` the memory behind `bytes` of the packed stream. It is much quicker than
    /// [`Datatype::runs`], but merges nothing. The type must have a size.
    pub fn walk(&self, bytes: Range<usize>, visitor: &mut impl Visitor) {
        self.0.layout.walk_copies(0, self.extent(), bytes, visitor);
    }
}

impl std::fmt::Debug for Datatype {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter
            .debug_struct("Datatype")
            .field("size", &self.size())
            .field("lower_bound", &self.lower_bound())
            .field("extent", &self.extent())
            .finish_non_exhaustive()
    }
}
