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
    let call = enter("MPI_Graph_create")?;
    let (comm, comm_graph) = (call.comm(comm_old)?, cleared(comm_graph)?);
    let graph = graph_of(&comm, nnodes, indx, edges)?;
    comm_graph.set(call.new_comm(comm.arrange(graph.index.len(), Topology::Graph(graph))?)?);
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
    let call = enter("MPI_Graph_map")?;
    let comm = call.comm(comm)?;
    let place = comm.place_among(graph_of(&comm, nnodes, indx, edges)?.index.len())?;
    newrank.set("newrank", or_undefined(place))?;
    Ok(())
}

/// How many nodes and edges the graph has.
#[mpi_call]
pub unsafe extern "C" fn MPI_Graphdims_get(
    comm: MPI_Comm,
    nnodes: Out<c_int>,
    nedges: Out<c_int>,
) -> Outcome {
    let call = enter("MPI_Graphdims_get")?;
    let comm = call.comm(comm)?;
    nnodes.set("nnodes", comm.graph()?.index.len() as c_int)?;
    nedges.set("nedges", comm.graph()?.edges.len() as c_int)?;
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
    let call = enter("MPI_Graph_get")?;
    let comm = call.comm(comm)?;
    fill("indx", indx, maxindex, comm.graph()?.index.iter().copied())?;
    fill("edges", edges, maxedges, comm.graph()?.edges.iter().copied())?;
    Ok(())
}

/// How many neighbours a rank has.
#[mpi_call]
pub unsafe extern "C" fn MPI_Graph_neighbors_count(
    comm: MPI_Comm,
    rank: c_int,
    nneighbors: Out<c_int>,
) -> Outcome {
    let call = enter("MPI_Graph_neighbors_count")?;
    nneighbors.set("nneighbors", neighbors_of(&*call.comm(comm)?, rank)?.len() as c_int)?;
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
    let call = enter("MPI_Graph_neighbors")?;
    let comm = call.comm(comm)?;
    fill("neighbors", neighbors, maxneighbors, neighbors_of(&comm, rank)?.iter().copied())?;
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
