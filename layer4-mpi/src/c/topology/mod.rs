//! Virtual topologies: what all kinds have in common.

mod cartesian;
mod distributed;
mod graph;

use crate::c::prelude::*;
use crate::objects::topology::Topology;

/// Which kind of topology the communicator has, or `MPI_UNDEFINED`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Topo_test(comm: MPI_Comm, status: Out<c_int>) -> Outcome {
    let call = enter(&entry)?;
    let kind = match call.comm(comm).or_raise(&call)?.topology.as_deref() {
        Some(Topology::Cartesian(_)) => MPI_CART,
        Some(Topology::Graph(_)) => MPI_GRAPH,
        Some(Topology::Distributed(_)) => MPI_DIST_GRAPH,
        None => MPI_UNDEFINED,
    };
    status.set("status", kind).or_raise(&call)?;
    Ok(())
}

/// Stores as many of `values` as fit in an array of `room`.
fn fill(
    argument: &str,
    array: Out<c_int>,
    room: c_int,
    values: impl ExactSizeIterator<Item = c_int>,
) -> Result {
    let room = room.size(&format!("the length of {argument}"), MPI_ERR_ARG)?;
    array.set_all(argument, values.take(room))
}
