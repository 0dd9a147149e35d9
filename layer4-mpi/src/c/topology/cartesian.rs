//! Cartesian topologies.

use std::cell::Cell;

use super::fill;
use crate::c::constructors::cleared;
use crate::c::group::or_undefined;
use crate::c::prelude::*;
use crate::objects::topology::{Grid, Topology, fill_dims};

/// Replaces the zeros in `dims` with sizes that are as even as can be, and multiply to `nnodes`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Dims_create(nnodes: c_int, ndims: c_int, dims: Out<c_int>) -> Outcome {
    let call = enter(&entry)?;
    let len = ndims.size("ndims", MPI_ERR_DIMS).or_raise(&call)?;
    let cells = dims.cells("dims", len).or_raise(&call)?;
    let mut sizes = Vec::from_iter(cells.iter().map(Cell::get));
    fill_dims(nnodes, &mut sizes).or_raise(&call)?;
    fill("dims", dims, ndims, sizes.into_iter()).or_raise(&call)?;
    Ok(())
}

/// Makes a communicator whose ranks form a grid. Those left over get `MPI_COMM_NULL`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Cart_create(
    comm_old: MPI_Comm,
    ndims: c_int,
    dims: In<c_int>,
    periods: In<c_int>,
    _reorder: c_int,
    comm_cart: Out<MPI_Comm>,
) -> Outcome {
    let call = enter(&entry)?;
    let comm = call.comm(comm_old).or_raise(&call)?;
    let comm_cart = cleared(comm_cart).or_raise(&call)?;
    let grid = grid_of(ndims, dims, periods).or_raise(&call)?;
    let made = comm.arrange(grid.size(), Topology::Cartesian(grid)).or_raise(&call)?;
    let handle = call.new_comm(made).or_raise(&call)?;
    comm_cart.set(handle);
    Ok(())
}

/// The rank that `MPI_Cart_create` would give this process, or `MPI_UNDEFINED`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Cart_map(
    comm: MPI_Comm,
    ndims: c_int,
    dims: In<c_int>,
    periods: In<c_int>,
    newrank: Out<c_int>,
) -> Outcome {
    let call = enter(&entry)?;
    let comm = call.comm(comm).or_raise(&call)?;
    let grid = grid_of(ndims, dims, periods).or_raise(&call)?;
    let place = comm.place_among(grid.size()).or_raise(&call)?;
    newrank.set("newrank", or_undefined(place)).or_raise(&call)?;
    Ok(())
}

/// Cuts a grid into slices that keep only some of its dimensions.
#[mpi_call]
pub unsafe extern "C" fn MPI_Cart_sub(
    comm: MPI_Comm,
    remain_dims: In<c_int>,
    newcomm: Out<MPI_Comm>,
) -> Outcome {
    let call = enter(&entry)?;
    let comm = call.comm(comm).or_raise(&call)?;
    let newcomm = cleared(newcomm).or_raise(&call)?;
    let grid = comm.grid().or_raise(&call)?;
    let is_kept = remain_dims.slice("remain_dims", grid.dimensions.len()).or_raise(&call)?;
    let made = comm.slice_grid(is_kept).or_raise(&call)?;
    newcomm.set(call.new_comm(made).or_raise(&call)?);
    Ok(())
}

/// How many dimensions the grid has.
#[mpi_call]
pub unsafe extern "C" fn MPI_Cartdim_get(comm: MPI_Comm, ndims: Out<c_int>) -> Outcome {
    let call = enter(&entry)?;
    let comm = call.comm(comm).or_raise(&call)?;
    let grid = comm.grid().or_raise(&call)?;
    ndims.set("ndims", grid.dimensions.len() as c_int).or_raise(&call)?;
    Ok(())
}

/// The grid's shape, and this process's coordinates.
#[mpi_call]
pub unsafe extern "C" fn MPI_Cart_get(
    comm: MPI_Comm,
    maxdims: c_int,
    dims: Out<c_int>,
    periods: Out<c_int>,
    coords: Out<c_int>,
) -> Outcome {
    let call = enter(&entry)?;
    let comm = call.comm(comm).or_raise(&call)?;
    let grid = comm.grid().or_raise(&call)?;
    fill_coordinates(grid, comm.rank as c_int, maxdims, coords).or_raise(&call)?;
    fill("dims", dims, maxdims, grid.dimensions.iter().map(|one| one.size)).or_raise(&call)?;
    fill("periods", periods, maxdims, grid.dimensions.iter().map(|one| one.is_periodic.into()))
        .or_raise(&call)?;
    Ok(())
}

/// The rank at some coordinates. They wrap round in a periodic dimension.
#[mpi_call]
pub unsafe extern "C" fn MPI_Cart_rank(
    comm: MPI_Comm,
    coords: In<c_int>,
    rank: Out<c_int>,
) -> Outcome {
    let call = enter(&entry)?;
    let comm = call.comm(comm).or_raise(&call)?;
    let grid = comm.grid().or_raise(&call)?;
    let coords = coords.slice("coords", grid.dimensions.len()).or_raise(&call)?;
    rank.set("rank", grid.rank_at(coords).or_raise(&call)?).or_raise(&call)?;
    Ok(())
}

/// A rank's coordinates.
#[mpi_call]
pub unsafe extern "C" fn MPI_Cart_coords(
    comm: MPI_Comm,
    rank: c_int,
    maxdims: c_int,
    coords: Out<c_int>,
) -> Outcome {
    let call = enter(&entry)?;
    let comm = call.comm(comm).or_raise(&call)?;
    let grid = comm.grid().or_raise(&call)?;
    comm.partner("rank", rank, MPI_ERR_RANK).or_raise(&call)?;
    fill_coordinates(grid, rank, maxdims, coords).or_raise(&call)?;
    Ok(())
}

/// The ranks `disp` steps behind and ahead along one dimension, or `MPI_PROC_NULL` past an edge.
#[mpi_call]
pub unsafe extern "C" fn MPI_Cart_shift(
    comm: MPI_Comm,
    direction: c_int,
    disp: c_int,
    rank_source: Out<c_int>,
    rank_dest: Out<c_int>,
) -> Outcome {
    let call = enter(&entry)?;
    let comm = call.comm(comm).or_raise(&call)?;
    let grid = comm.grid().or_raise(&call)?;
    let ndims = grid.dimensions.len();
    let why = format_args!("direction is {direction}; use one from 0 to below ndims, {ndims}");
    require((direction as usize) < ndims, MPI_ERR_ARG, why).or_raise(&call)?;
    let neighbor = |steps| grid.shift(comm.rank as c_int, direction as usize, steps);
    rank_source.set("rank_source", neighbor(-i64::from(disp))).or_raise(&call)?;
    rank_dest.set("rank_dest", neighbor(disp.into())).or_raise(&call)?;
    Ok(())
}

fn grid_of(ndims: c_int, dims: In<c_int>, periods: In<c_int>) -> Result<Grid> {
    let ndims = ndims.size("ndims", MPI_ERR_DIMS)?;
    Grid::new(dims.slice("dims", ndims)?, periods.slice("periods", ndims)?)
}

fn fill_coordinates(grid: &Grid, rank: c_int, maxdims: c_int, coords: Out<c_int>) -> Result {
    let ndims = grid.dimensions.len() as c_int;
    let why = format_args!("maxdims is {maxdims}; leave room for the grid's {ndims} dimensions");
    require(maxdims >= ndims, MPI_ERR_ARG, why)?;
    fill("coords", coords, maxdims, grid.coordinates(rank).into_iter())
}
