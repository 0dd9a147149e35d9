//! Intercommunicators, which join two groups.

use crate::c::constructors::{cleared, occasion_named};
use crate::c::errors::own_handler;
use crate::c::prelude::*;
use crate::objects::communicator::Occasion;

/// Joins two disjoint communicators, whose leaders can reach each other in `peer_comm`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Intercomm_create(
    local_comm: MPI_Comm,
    local_leader: c_int,
    peer_comm: MPI_Comm,
    remote_leader: c_int,
    tag: c_int,
    newintercomm: Out<MPI_Comm>,
) -> Outcome {
    let call = enter("MPI_Intercomm_create")?;
    let (local, newintercomm) = (call.comm(local_comm)?, cleared(newintercomm)?);
    local.require_intra()?;
    local.partner("local_leader", local_leader, MPI_ERR_RANK)?;
    let joined = local.join(&call, local_leader as u32, || {
        let peers = call.communicators.get("peer_comm", peer_comm)?;
        let other_leader = peers.partner("remote_leader", remote_leader, MPI_ERR_RANK)?;
        local.bridge_to(other_leader, Occasion::tagged(&peers, tag)?)
    })?;
    newintercomm.set(call.new_comm(joined)?);
    Ok(())
}

/// Joins two disjoint groups, with no communicator to start from.
#[mpi_call]
pub unsafe extern "C" fn MPI_Intercomm_create_from_groups(
    local_group: MPI_Group,
    local_leader: c_int,
    remote_group: MPI_Group,
    remote_leader: c_int,
    stringtag: In<c_char>,
    info: MPI_Info,
    errhandler: MPI_Errhandler,
    newintercomm: Out<MPI_Comm>,
) -> Outcome {
    let call = enter("MPI_Intercomm_create_from_groups")?;
    let (handler, newintercomm) =
        (own_handler::<MPI_Comm, _>(&call, errhandler)?, cleared(newintercomm)?);
    let (occasion, info) = (occasion_named(stringtag)?, call.info(info)?);
    let session = call.session_of(local_group);
    let local_group = call.groups.get("local_group", local_group)?;
    let Some(local) =
        call.meeting_of(local_group, occasion).filter(|_| remote_group != MPI_GROUP_EMPTY)
    else {
        return Ok(());
    };
    local.group.member("local_leader", local_leader)?;
    let joined = local.join(&call, local_leader as u32, || {
        let remote_group = call.groups.get("remote_group", remote_group)?;
        local.bridge_to(remote_group.member("remote_leader", remote_leader)?, occasion)
    })?;
    newintercomm.set(call.new_comm(joined.belonging_to(session, handler).with_hints(&info))?);
    Ok(())
}

/// Makes one intracommunicator of both sides. The side that passes `high` comes last.
#[mpi_call]
pub unsafe extern "C" fn MPI_Intercomm_merge(
    intercomm: MPI_Comm,
    high: c_int,
    newintracomm: Out<MPI_Comm>,
) -> Outcome {
    let call = enter("MPI_Intercomm_merge")?;
    let (comm, newintracomm) = (call.comm(intercomm)?, cleared(newintracomm)?);
    newintracomm.set(call.new_comm(comm.merge(high != 0)?)?);
    Ok(())
}

/// How many processes the other side has.
#[mpi_call]
pub unsafe extern "C" fn MPI_Comm_remote_size(comm: MPI_Comm, size: Out<c_int>) -> Outcome {
    let call = enter("MPI_Comm_remote_size")?;
    size.set("size", call.comm(comm)?.remote()?.size() as c_int)?;
    Ok(())
}

/// The other side's group.
#[mpi_call]
pub unsafe extern "C" fn MPI_Comm_remote_group(comm: MPI_Comm, group: Out<MPI_Group>) -> Outcome {
    let call = enter("MPI_Comm_remote_group")?;
    let comm = call.comm(comm)?;
    group.cell("group")?.set(call.new_group_in(comm.session.clone(), comm.remote()?.clone())?);
    Ok(())
}
