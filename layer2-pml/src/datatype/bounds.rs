//! The size and bounds of a type map, as the standard defines them, with overflow checked.

use super::DatatypeError;

/// From the lowest to the highest of some addresses. With a negative extent, `upper < lower`.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Span {
    pub lower: isize,
    pub upper: isize,
}

impl Span {
    /// Computing in 128 bits leaves this as the one place to look for overflow.
    pub fn new(lower: i128, upper: i128) -> Result<Span, DatatypeError> {
        narrow(upper.saturating_sub(lower))?;
        Ok(Span { lower: narrow(lower)?, upper: narrow(upper)? })
    }

    pub fn extent(self) -> isize {
        self.upper - self.lower
    }

    fn union(self, other: Span) -> Result<Span, DatatypeError> {
        Span::new(self.lower.min(other.lower) as i128, self.upper.max(other.upper) as i128)
    }
}

pub(super) fn narrow(value: i128) -> Result<isize, DatatypeError> {
    isize::try_from(value).map_err(|_| DatatypeError::Overflow)
}

/// What decides where one element ends and the next begins. A later variant overrules an earlier
/// one when types are joined.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Source {
    #[default]
    Nothing,
    Data,
    /// Set by `MPI_Type_create_resized`, and inherited by every type built on that one.
    Markers,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Bounds {
    pub size: usize,
    /// The lower and upper bound.
    pub declared: Span,
    pub source: Source,
    /// The true bounds: the first byte of data, and the byte after the last.
    pub data: Span,
}

impl Bounds {
    /// The bounds of `count` copies, the first at `offset` and each `stride` after the last.
    pub fn repeated(
        self,
        offset: isize,
        count: usize,
        stride: isize,
    ) -> Result<Bounds, DatatypeError> {
        if count == 0 || self.source == Source::Nothing {
            return Ok(Bounds::default());
        }
        let first = offset as i128;
        let last = first + (count - 1) as i128 * stride as i128;
        let cover = |span: Span| {
            let lower = first.min(last).saturating_add(span.lower as i128);
            Span::new(lower, first.max(last).saturating_add(span.upper as i128))
        };
        Ok(Bounds {
            size: narrow(count as i128 * self.size as i128)? as usize,
            declared: cover(self.declared)?,
            source: self.source,
            data: if self.size == 0 { Span::default() } else { cover(self.data)? },
        })
    }

    /// The bounds of both type maps together.
    pub fn joined(self, other: Bounds) -> Result<Bounds, DatatypeError> {
        let declared = match self.source.cmp(&other.source) {
            std::cmp::Ordering::Less => other.declared,
            std::cmp::Ordering::Equal => self.declared.union(other.declared)?,
            std::cmp::Ordering::Greater => self.declared,
        };
        let data = match (self.size, other.size) {
            (0, _) => other.data,
            (_, 0) => self.data,
            _ => self.data.union(other.data)?,
        };
        let size = narrow(self.size as i128 + other.size as i128)? as usize;
        Ok(Bounds { size, declared, source: self.source.max(other.source), data })
    }

    /// Rounds the extent up as a C compiler pads a struct, unless the user has set it.
    pub fn padded(self, alignment: usize) -> Result<Bounds, DatatypeError> {
        if self.source != Source::Data {
            return Ok(self);
        }
        let lower = self.declared.lower as i128;
        let extent = (self.declared.extent() as usize).next_multiple_of(alignment);
        Ok(Bounds { declared: Span::new(lower, lower + extent as i128)?, ..self })
    }
}
