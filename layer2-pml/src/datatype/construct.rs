//! The standard's type constructors. All of them come down to three: repeat, list and resize.
//!
//! An extent is padded as a C compiler would pad a struct, unless a type inside was resized.

use super::bounds::{Bounds, Source, Span, narrow};
use super::layout::Layout;
use super::signature::Signature;
use super::{Datatype, DatatypeError, Description, Primitive};

type Built = Result<Datatype, DatatypeError>;

impl Datatype {
    /// The predefined type that holds one `primitive`. A pair is laid out like a C struct.
    pub fn predefined(primitive: Primitive) -> Datatype {
        let layout = match primitive.pair() {
            None => Layout::run(0, primitive.size()),
            Some((value, index)) => {
                let index_at = value.size().next_multiple_of(index.alignment()) as isize;
                Layout::list(vec![
                    Layout::run(0, value.size()),
                    Layout::run(index_at, index.size()),
                ])
            }
        };
        let end = layout.locate(layout.size - 1).0 + 1;
        let alignment = primitive.alignment();
        let bounds = Bounds {
            size: primitive.size(),
            declared: Span { lower: 0, upper: (end as usize).next_multiple_of(alignment) as isize },
            source: Source::Data,
            data: Span { lower: 0, upper: end },
        };
        let signature = Signature::Uniform(1, primitive);
        Datatype::new(Description { bounds, alignment, depth: 0, layout, signature })
    }

    /// `MPI_Type_contiguous`: `count` elements, one extent apart.
    pub fn contiguous(&self, count: usize) -> Built {
        self.hvector(1, count, 0)
    }

    /// `MPI_Type_vector`: `count` blocks of `block_len` elements, `stride` extents apart.
    pub fn vector(&self, count: usize, block_len: usize, stride: isize) -> Built {
        // The stride of a lone block means nothing, so it may be anything.
        self.hvector(count, block_len, if count > 1 { self.in_bytes(stride)? } else { 0 })
    }

    /// `MPI_Type_create_hvector`: a vector whose stride is in bytes.
    pub fn hvector(&self, count: usize, block_len: usize, stride: isize) -> Built {
        let old = &*self.0;
        let block_len = if count == 0 { 0 } else { block_len };
        let bounds =
            old.bounds.repeated(0, block_len, self.extent())?.repeated(0, count, stride)?;
        Datatype::nested(Description {
            bounds: bounds.padded(old.alignment)?,
            layout: old.layout.repeated(block_len, self.extent()).repeated(count, stride),
            signature: old.signature.repeated(block_len).repeated(count),
            ..*old
        })
    }

    /// `MPI_Type_indexed` and `MPI_Type_create_indexed_block`: blocks given as (length,
    /// displacement in extents).
    pub fn indexed(&self, blocks: impl IntoIterator<Item = (usize, isize)>) -> Built {
        let blocks = blocks.into_iter().filter(|&(len, _)| len > 0);
        let blocks = blocks.map(|(len, at)| Ok((len, self.in_bytes(at)?)));
        self.hindexed(blocks.collect::<Result<Vec<_>, _>>()?)
    }

    /// `MPI_Type_create_hindexed` and `MPI_Type_create_hindexed_block`: blocks given as (length,
    /// displacement in bytes).
    pub fn hindexed(&self, blocks: impl IntoIterator<Item = (usize, isize)>) -> Built {
        let list = list(blocks.into_iter().map(|(len, at)| (len, at, self)))?;
        Datatype::nested(Description { depth: self.0.depth, ..list })
    }

    /// `MPI_Type_create_struct`: fields given as (length, displacement in bytes, type).
    pub fn structure<'a>(fields: impl IntoIterator<Item = (usize, isize, &'a Datatype)>) -> Built {
        Datatype::nested(list(fields)?)
    }

    /// `MPI_Type_create_resized`: the same data, with other bounds. The extent may be negative.
    pub fn resized(&self, lower_bound: isize, extent: isize) -> Built {
        let declared = Span::new(lower_bound as i128, lower_bound as i128 + extent as i128)?;
        let bounds = Bounds { declared, source: Source::Markers, ..self.0.bounds };
        Datatype::nested(Description { bounds, ..Description::clone(&self.0) })
    }

    /// `MPI_Type_dup`. Unlike a clone it counts as a level of nesting, as the new handle refers to
    /// the old one.
    pub fn dup(&self) -> Built {
        Datatype::nested(Description::clone(&self.0))
    }

    /// What `construct` makes of this type, if it is not to pad the extent.
    pub fn without_padding(&self, construct: impl FnOnce(&Datatype) -> Built) -> Built {
        let aligned = |it: &Datatype, alignment| {
            Datatype::new(Description { alignment, ..Description::clone(&it.0) })
        };
        Ok(aligned(&construct(&aligned(self, 1))?, self.0.alignment))
    }

    pub(super) fn in_bytes(&self, extents: isize) -> Result<isize, DatatypeError> {
        narrow(extents as i128 * self.extent() as i128)
    }

    /// Finishes a type that is one level above `description.depth`.
    pub(super) fn nested(description: Description) -> Built {
        if description.depth >= Datatype::MAX_DEPTH {
            return Err(DatatypeError::TooDeep);
        }
        Ok(Datatype::new(Description { depth: description.depth + 1, ..description }))
    }
}

/// Blocks given as (length, displacement in bytes, type), one after another.
pub(super) fn list<'a>(
    blocks: impl IntoIterator<Item = (usize, isize, &'a Datatype)>,
) -> Result<Description, DatatypeError> {
    let (mut bounds, mut alignment, mut depth) = (Bounds::default(), 1, 0);
    let (mut layouts, mut signatures) = (Vec::new(), Vec::new());
    for (len, offset, datatype) in blocks {
        let (old, extent) = (&*datatype.0, datatype.extent());
        bounds = bounds.joined(old.bounds.repeated(offset, len, extent)?)?;
        depth = depth.max(old.depth);
        if len > 0 && old.bounds.size > 0 {
            alignment = alignment.max(old.alignment);
            layouts.push(old.layout.repeated(len, extent).shifted(offset));
            Signature::append(&mut signatures, old.signature.repeated(len));
        }
    }
    let (layout, signature) = (Layout::list(layouts), Signature::sequence(signatures));
    Ok(Description { bounds: bounds.padded(alignment)?, alignment, depth, layout, signature })
}
