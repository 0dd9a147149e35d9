//! The constructors that take part of a multidimensional array.

use glass_pml::datatype::{Distributed, Distribution, Order, Subrange};

use super::construct::{derive, sizes};
use crate::c::prelude::*;
use crate::objects::datatype::{Argument, Contents, rules};

/// Makes a type that selects a box within an array, and has the whole array's extent.
#[mpi_call]
pub unsafe extern "C" fn MPI_Type_create_subarray(
    ndims: c_int,
    array_of_sizes: In<Count>,
    array_of_subsizes: In<Count>,
    array_of_starts: In<Count>,
    order: c_int,
    oldtype: MPI_Datatype,
    newtype: Out<MPI_Datatype>,
) -> Outcome {
    let call = enter(&entry)?;
    let mut arrays = Arrays::new(ndims, Contents::of(MPI_COMBINER_SUBARRAY)).or_raise(&call)?;
    let whole = arrays.sizes("array_of_sizes", array_of_sizes).or_raise(&call)?;
    let part = arrays.sizes("array_of_subsizes", array_of_subsizes).or_raise(&call)?;
    let starts = arrays.sizes("array_of_starts", array_of_starts).or_raise(&call)?;
    let range = |d: usize| Subrange { size: whole[d], subsize: part[d], start: starts[d] };
    let ranges: Vec<_> = (0..arrays.ndims).map(range).collect();
    let contents = arrays.contents.with(&[order]);
    let order = order_of(order).or_raise(&call)?;
    derive(&call, oldtype, newtype, contents, |old| old.subarray(&ranges, order)).or_raise(&call)
}

/// Makes a type that selects one process's share of an array that is dealt out over a grid of
/// processes, and has the whole array's extent.
#[mpi_call]
pub unsafe extern "C" fn MPI_Type_create_darray(
    size: c_int,
    rank: c_int,
    ndims: c_int,
    array_of_gsizes: In<Count>,
    array_of_distribs: In<c_int>,
    array_of_dargs: In<c_int>,
    array_of_psizes: In<c_int>,
    order: c_int,
    oldtype: MPI_Datatype,
    newtype: Out<MPI_Datatype>,
) -> Outcome {
    let call = enter(&entry)?;
    let mut arrays = Arrays::new(ndims, Contents::of(MPI_COMBINER_DARRAY).with(&[size, rank]))
        .or_raise(&call)?;
    let whole = arrays.sizes("array_of_gsizes", array_of_gsizes).or_raise(&call)?;
    let distribs = arrays.read("array_of_distribs", array_of_distribs).or_raise(&call)?;
    let dargs = arrays.read("array_of_dargs", array_of_dargs).or_raise(&call)?;
    let grid = arrays.sizes("array_of_psizes", array_of_psizes).or_raise(&call)?;
    let rank = rank_in_grid(rank, size, &grid).or_raise(&call)?;
    let dimension = |d: usize| {
        let distribution = distribution_of(d, distribs[d], dargs[d])?;
        Ok(Distributed { size: whole[d], distribution, processes: grid[d] })
    };
    let dimensions =
        (0..arrays.ndims).map(dimension).collect::<Result<Vec<_>>>().or_raise(&call)?;
    let contents = arrays.contents.with(&[order]);
    let order = order_of(order).or_raise(&call)?;
    derive(&call, oldtype, newtype, contents, |old| old.darray(rank, &dimensions, order))
        .or_raise(&call)
}

/// Reads arguments that have one number for each dimension, and records them.
struct Arrays {
    ndims: usize,
    contents: Contents,
}

impl Arrays {
    fn new(ndims: c_int, contents: Contents) -> Result<Arrays> {
        require(ndims > 0, MPI_ERR_DIMS, format_args!("ndims is {ndims}; it must be 1 or more"))?;
        Ok(Arrays { ndims: ndims as usize, contents: contents.with(&[ndims]) })
    }

    fn read<'call, T: Argument>(&mut self, argument: &str, array: In<T>) -> Result<&'call [T]> {
        let values = array.slice(argument, self.ndims)?;
        T::list(&mut self.contents).extend_from_slice(values);
        Ok(values)
    }

    fn sizes<T: Argument + Integer>(&mut self, argument: &str, array: In<T>) -> Result<Vec<usize>> {
        sizes(argument, self.read(argument, array)?)
    }
}

fn order_of(order: c_int) -> Result<Order> {
    match order {
        MPI_ORDER_C => Ok(Order::C),
        MPI_ORDER_FORTRAN => Ok(Order::Fortran),
        _ => Err(Error::new(
            MPI_ERR_ARG,
            format_args!("order is {order}; use MPI_ORDER_C or MPI_ORDER_FORTRAN"),
        )),
    }
}

fn rank_in_grid(rank: c_int, size: c_int, grid: &[usize]) -> Result<usize> {
    let processes = grid.iter().fold(1, |product: usize, &length| product.saturating_mul(length));
    let why = format_args!(
        "size is {size}, but array_of_psizes makes a grid of {processes}; they must agree"
    );
    require(usize::try_from(size) == Ok(processes), MPI_ERR_ARG, why)?;
    let why = format_args!("rank is {rank}; it must be 0 or more, and less than size, {size}");
    require((0..size).contains(&rank), MPI_ERR_RANK, why)?;
    Ok(rank as usize)
}

fn distribution_of(index: usize, distrib: c_int, darg: c_int) -> Result<Distribution> {
    // The standard ABI gives the default an ordinary value, so blocks of that length cannot be asked for.
    let block = || match rules::is_default_block(darg) {
        true => Ok(None),
        false => darg.size(&format!("array_of_dargs[{index}]"), MPI_ERR_ARG).map(Some),
    };
    match distrib {
        MPI_DISTRIBUTE_NONE => Ok(Distribution::None),
        MPI_DISTRIBUTE_BLOCK => block().map(Distribution::Block),
        MPI_DISTRIBUTE_CYCLIC => block().map(Distribution::Cyclic),
        _ => {
            let fix = "use MPI_DISTRIBUTE_BLOCK, MPI_DISTRIBUTE_CYCLIC or MPI_DISTRIBUTE_NONE";
            Err(Error::new(
                MPI_ERR_ARG,
                format_args!("array_of_distribs[{index}] is {distrib}; {fix}"),
            ))
        }
    }
}
