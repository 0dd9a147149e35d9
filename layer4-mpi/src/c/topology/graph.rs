//! Graph topologies, which every rank knows in full.

use super::fill;
use crate::c::constructors::cleared;
use crate::c::group::or_undefined;
use crate::c::prelude::*;
use crate::objects::communicator::Communicator;
use crate::objects::topology::{Graph, Topology};

/// Makes a communicator whose ranks are a graph's nodes. Those left over get `MPI_COMM_NULL`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Graph_create(
    comm_old: MPI_Comm,
    nnodes: c_int,
    indx: In<c_int>,
    edges: In<c_int>,
    _reorder: c_int,
    comm_graph: Out<MPI_Comm>,
) -> Outcome {
    let call = enter(&entry)?;
    let comm = call.comm(comm_old).or_raise(&call)?;
    let comm_graph = cleared(comm_graph).or_raise(&call)?;
    let graph = graph_of(&comm, nnodes, indx, edges).or_raise(&call)?;
    let made = comm.arrange(graph.index.len(), Topology::Graph(graph)).or_raise(&call)?;
    let handle = call.new_comm(made).or_raise(&call)?;
    comm_graph.set(handle);
    Ok(())
}

/// The rank that `MPI_Graph_create` would give this process, or `MPI_UNDEFINED`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Graph_map(
    comm: MPI_Comm,
    nnodes: c_int,
    indx: In<c_int>,
    edges: In<c_int>,
    newrank: Out<c_int>,
) -> Outcome {
    let call = enter(&entry)?;
    let comm = call.comm(comm).or_raise(&call)?;
    let graph = graph_of(&comm, nnodes, indx, edges).or_raise(&call)?;
    let place = comm.place_among(graph.index.len()).or_raise(&call)?;
    newrank.set("newrank", or_undefined(place)).or_raise(&call)?;
    Ok(())
}

/// How many nodes and edges the graph has.
#[mpi_call]
pub unsafe extern "C" fn MPI_Graphdims_get(
    comm: MPI_Comm,
    nnodes: Out<c_int>,
    nedges: Out<c_int>,
) -> Outcome {
    let call = enter(&entry)?;
    let comm = call.comm(comm).or_raise(&call)?;
    let graph = comm.graph().or_raise(&call)?;
    nnodes.set("nnodes", graph.index.len() as c_int).or_raise(&call)?;
    let graph = comm.graph().or_raise(&call)?;
    nedges.set("nedges", graph.edges.len() as c_int).or_raise(&call)?;
    Ok(())
}

/// The arrays that the graph was made from.
#[mpi_call]
pub unsafe extern "C" fn MPI_Graph_get(
    comm: MPI_Comm,
    maxindex: c_int,
    maxedges: c_int,
    indx: Out<c_int>,
    edges: Out<c_int>,
) -> Outcome {
    let call = enter(&entry)?;
    let comm = call.comm(comm).or_raise(&call)?;
    let graph = comm.graph().or_raise(&call)?;
    fill("indx", indx, maxindex, graph.index.iter().copied()).or_raise(&call)?;
    let graph = comm.graph().or_raise(&call)?;
    fill("edges", edges, maxedges, graph.edges.iter().copied()).or_raise(&call)?;
    Ok(())
}

/// How many neighbours a rank has.
#[mpi_call]
pub unsafe extern "C" fn MPI_Graph_neighbors_count(
    comm: MPI_Comm,
    rank: c_int,
    nneighbors: Out<c_int>,
) -> Outcome {
    let call = enter(&entry)?;
    let comm = call.comm(comm).or_raise(&call)?;
    let found = neighbors_of(&comm, rank).or_raise(&call)?;
    nneighbors.set("nneighbors", found.len() as c_int).or_raise(&call)?;
    Ok(())
}

/// A rank's neighbours.
#[mpi_call]
pub unsafe extern "C" fn MPI_Graph_neighbors(
    comm: MPI_Comm,
    rank: c_int,
    maxneighbors: c_int,
    neighbors: Out<c_int>,
) -> Outcome {
    let call = enter(&entry)?;
    let comm = call.comm(comm).or_raise(&call)?;
    let found = neighbors_of(&comm, rank).or_raise(&call)?;
    fill("neighbors", neighbors, maxneighbors, found.iter().copied()).or_raise(&call)?;
    Ok(())
}

fn graph_of(
    comm: &Communicator,
    nnodes: c_int,
    indx: In<c_int>,
    edges: In<c_int>,
) -> Result<Graph> {
    let nodes = nnodes.size("nnodes", MPI_ERR_ARG)?;
    comm.place_among(nodes)?;
    let index = indx.slice("indx", nodes)?;
    Graph::new(index, edges.slice("edges", Graph::count_edges(index)?)?)
}

fn neighbors_of(comm: &Communicator, rank: c_int) -> Result<&[c_int]> {
    let graph = comm.graph()?;
    comm.partner("rank", rank, MPI_ERR_RANK).map(|_| graph.neighbors(rank as usize))
}
