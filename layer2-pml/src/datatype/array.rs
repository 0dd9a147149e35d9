//! Parts of multidimensional arrays: `MPI_Type_create_subarray` and `MPI_Type_create_darray`.

use super::bounds::narrow;
use super::construct::list;
use super::{Datatype, DatatypeError};

/// How an array lies in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    /// Row-major: the last index varies fastest.
    C,
    /// Column-major: the first index varies fastest.
    Fortran,
}

/// One dimension of a subarray.
#[derive(Clone, Copy, Debug)]
pub struct Subrange {
    /// The whole array's length.
    pub size: usize,
    /// The subarray's length.
    pub subsize: usize,
    /// The subarray's first index.
    pub start: usize,
}

/// How one dimension of an array is dealt out to processes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Distribution {
    /// Not at all.
    None,
    /// One block each, by default the shortest that covers the dimension.
    Block(Option<usize>),
    /// Blocks in turn, by default of one element.
    Cyclic(Option<usize>),
}

/// One dimension of a distributed array.
#[derive(Clone, Copy, Debug)]
pub struct Distributed {
    /// The whole array's length.
    pub size: usize,
    /// How it is dealt out.
    pub distribution: Distribution,
    /// The length of the process grid in this dimension.
    pub processes: usize,
}

/// The indices taken from one dimension: `block` of every `period`, from `first` to `end`.
struct Selection {
    size: usize,
    first: usize,
    end: usize,
    block: usize,
    period: usize,
}

impl Datatype {
    /// `MPI_Type_create_subarray`: a box within an array of this type. Its extent is the array's.
    pub fn subarray(&self, dimensions: &[Subrange], order: Order) -> Result<Self, DatatypeError> {
        let select = |(index, &Subrange { size, subsize, start }): (usize, &Subrange)| {
            if subsize > size || start > size - subsize {
                return Err(DatatypeError::Invalid(format!(
                    "in dimension {index}, {subsize} elements from index {start} do not fit in an \
                     array of {size}"
                )));
            }
            let block = subsize.max(1);
            Ok(Selection { size, first: start, end: start + subsize, block, period: block })
        };
        self.select(dimensions.iter().enumerate().map(select).collect::<Result<_, _>>()?, order)
    }

    /// `MPI_Type_create_darray`: the share of an array of this type that falls to process `rank`
    /// of a row-major grid. Its extent is the array's.
    pub fn darray(
        &self,
        rank: usize,
        dimensions: &[Distributed],
        order: Order,
    ) -> Result<Self, DatatypeError> {
        let mut selections = Vec::new();
        let mut rest = rank;
        for (index, dimension) in dimensions.iter().enumerate().rev() {
            let block = dimension.block().map_err(|problem| {
                DatatypeError::Invalid(format!("in dimension {index}, {problem}"))
            })?;
            let Distributed { size, processes, distribution } = *dimension;
            let coordinate = if distribution == Distribution::None { 0 } else { rest % processes };
            let first = block.saturating_mul(coordinate).min(size);
            let period = block.saturating_mul(processes);
            selections.push(Selection { size, first, end: size, block, period });
            rest /= processes;
        }
        if rest > 0 {
            return Err(DatatypeError::Invalid(format!("the process grid has no rank {rank}")));
        }
        selections.reverse();
        self.select(selections, order)
    }

    /// Builds outwards from the fastest dimension: each one's result is the next one's element.
    fn select(&self, mut selections: Vec<Selection>, order: Order) -> Result<Self, DatatypeError> {
        if selections.is_empty() {
            return Err(DatatypeError::Invalid("an array needs at least one dimension".into()));
        }
        if order == Order::C {
            selections.reverse();
        }
        selections.iter().try_fold(self.clone(), |element, selection| selection.of(&element))
    }
}

impl Distributed {
    fn block(&self) -> Result<usize, String> {
        let Distributed { size, processes, distribution } = *self;
        match distribution {
            _ if processes == 0 => Err("the process grid must have at least one process".into()),
            Distribution::Block(Some(0)) | Distribution::Cyclic(Some(0)) => {
                Err("blocks must have at least one element".into())
            }
            Distribution::Block(Some(block)) if block.saturating_mul(processes) < size => {
                Err(format!("{processes} blocks of {block} do not cover {size} elements"))
            }
            Distribution::Block(Some(block)) | Distribution::Cyclic(Some(block)) => Ok(block),
            Distribution::Block(None) => Ok(size.div_ceil(processes).max(1)),
            Distribution::Cyclic(None) => Ok(1),
            Distribution::None => Ok(size.max(1)),
        }
    }
}

impl Selection {
    fn of(&self, element: &Datatype) -> Result<Datatype, DatatypeError> {
        let bytes = |index: usize| element.in_bytes(narrow(index as i128)?);
        let span = self.end - self.first;
        let (rounds, rest) = (span / self.period, span % self.period);
        let stride = if rounds > 1 { bytes(self.period)? } else { 0 };
        let whole = element.hvector(rounds, self.block, stride)?;
        let last = (rest.min(self.block), bytes(self.end - rest)?, element);
        Datatype::new(list([(1, bytes(self.first)?, &whole), last])?).resized(0, bytes(self.size)?)
    }
}
