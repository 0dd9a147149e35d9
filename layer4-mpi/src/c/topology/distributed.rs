//! Distributed graph topologies, of which each rank knows only its own edges.

use std::iter;

use super::fill;
use crate::c::constructors::cleared;
use crate::c::prelude::*;
use crate::objects::communicator::Communicator;
use crate::objects::info::Info;
use crate::objects::topology::{Edge, Neighborhood, Topology};

/// Makes a communicator for a graph, from each rank's own incoming and outgoing edges.
#[mpi_call]
pub unsafe extern "C" fn MPI_Dist_graph_create_adjacent(
    comm_old: MPI_Comm,
    indegree: c_int,
    sources: In<c_int>,
    sourceweights: In<c_int>,
    outdegree: c_int,
    destinations: In<c_int>,
    destweights: In<c_int>,
    info: MPI_Info,
    _reorder: c_int,
    comm_dist_graph: Out<MPI_Comm>,
) -> Outcome {
    let call = enter(&entry)?;
    let comm = call.comm(comm_old).or_raise(&call)?;
    let newcomm = cleared(comm_dist_graph).or_raise(&call)?;
    let indegree = indegree.size("indegree", MPI_ERR_ARG).or_raise(&call)?;
    let outdegree = outdegree.size("outdegree", MPI_ERR_ARG).or_raise(&call)?;
    let sources = edges_to(&comm, "sources", sources, sourceweights, indegree).or_raise(&call)?;
    let neighborhood = Neighborhood {
        sources,
        destinations: edges_to(&comm, "destinations", destinations, destweights, outdegree)
            .or_raise(&call)?,
        is_weighted: !sourceweights.is(MPI_UNWEIGHTED) && !destweights.is(MPI_UNWEIGHTED),
    };
    let info = call.info(info).or_raise(&call)?;
    newcomm.set(make(&call, &comm, neighborhood, &info).or_raise(&call)?);
    Ok(())
}

/// Makes a communicator for a graph, of which any rank may name any edges.
#[mpi_call]
pub unsafe extern "C" fn MPI_Dist_graph_create(
    comm_old: MPI_Comm,
    n: c_int,
    sources: In<c_int>,
    degrees: In<c_int>,
    destinations: In<c_int>,
    weights: In<c_int>,
    info: MPI_Info,
    _reorder: c_int,
    comm_dist_graph: Out<MPI_Comm>,
) -> Outcome {
    let call = enter(&entry)?;
    let comm = call.comm(comm_old).or_raise(&call)?;
    let newcomm = cleared(comm_dist_graph).or_raise(&call)?;
    comm.require_intra().or_raise(&call)?;
    let n = n.size("n", MPI_ERR_ARG).or_raise(&call)?;
    let info = call.info(info).or_raise(&call)?;
    let (mut starts, mut total) = (Vec::new(), 0);
    for (&source, degree) in sources
        .slice("sources", n)
        .or_raise(&call)?
        .iter()
        .zip(degrees.slice("degrees", n).or_raise(&call)?)
    {
        comm.partner("an entry of sources", source, MPI_ERR_RANK).or_raise(&call)?;
        let degree = degree.size("an entry of degrees", MPI_ERR_ARG).or_raise(&call)?;
        starts.push(iter::repeat_n(source, degree));
        total += degree;
    }
    let edges = edges_to(&comm, "destinations", destinations, weights, total).or_raise(&call)?;
    let edges = starts.into_iter().flatten().zip(edges);
    let neighborhood = comm.deliver_edges(edges, !weights.is(MPI_UNWEIGHTED)).or_raise(&call)?;
    newcomm.set(make(&call, &comm, neighborhood, &info).or_raise(&call)?);
    Ok(())
}

/// How many edges come to and leave this process, and whether they have weights.
#[mpi_call]
pub unsafe extern "C" fn MPI_Dist_graph_neighbors_count(
    comm: MPI_Comm,
    indegree: Out<c_int>,
    outdegree: Out<c_int>,
    weighted: Out<c_int>,
) -> Outcome {
    let call = enter(&entry)?;
    let comm = call.comm(comm).or_raise(&call)?;
    let ours = comm.neighborhood().or_raise(&call)?;
    indegree.set("indegree", ours.sources.len() as c_int).or_raise(&call)?;
    outdegree.set("outdegree", ours.destinations.len() as c_int).or_raise(&call)?;
    weighted.set("weighted", ours.is_weighted.into()).or_raise(&call)?;
    Ok(())
}

/// This process's neighbours, and the weights of the edges.
#[mpi_call]
pub unsafe extern "C" fn MPI_Dist_graph_neighbors(
    comm: MPI_Comm,
    maxindegree: c_int,
    sources: Out<c_int>,
    sourceweights: Out<c_int>,
    maxoutdegree: c_int,
    destinations: Out<c_int>,
    destweights: Out<c_int>,
) -> Outcome {
    let call = enter(&entry)?;
    let comm = call.comm(comm).or_raise(&call)?;
    let ours = comm.neighborhood().or_raise(&call)?;
    for (argument, edges, room, ranks, weights) in [
        ("sources", &ours.sources, maxindegree, sources, sourceweights),
        ("destinations", &ours.destinations, maxoutdegree, destinations, destweights),
    ] {
        fill(argument, ranks, room, edges.iter().map(|edge| edge.rank)).or_raise(&call)?;
        if ours.is_weighted && !weights.is(MPI_UNWEIGHTED) {
            fill("the weights", weights, room, edges.iter().map(|edge| edge.weight))
                .or_raise(&call)?;
        }
    }
    Ok(())
}

fn edges_to(
    comm: &Communicator,
    argument: &str,
    ranks: In<c_int>,
    weights: In<c_int>,
    len: usize,
) -> Result<Vec<Edge>> {
    let weighted = if weights.is(MPI_UNWEIGHTED) { 0 } else { len };
    let weights = weights.slice("the weights", weighted)?.iter().chain(iter::repeat(&1));
    let entry = format!("an entry of {argument}");
    let edge = |(&rank, &weight): (&c_int, &c_int)| {
        comm.partner(&entry, rank, MPI_ERR_RANK)?;
        weight.size("a weight", MPI_ERR_ARG).map(|_| Edge { rank, weight })
    };
    ranks.slice(argument, len)?.iter().zip(weights).map(edge).collect()
}

fn make(call: &Call, comm: &Communicator, ours: Neighborhood, info: &Info) -> Result<MPI_Comm> {
    let made = comm.arrange(comm.group.size() as usize, Topology::Distributed(ours))?;
    call.new_comm(made.map(|made| made.with_hints(info)))
}
