//! Intercommunicators, which join two groups.

use crate::c::constructors::{cleared, occasion_named};
use crate::c::errors::own_handler;
use crate::c::prelude::*;
use crate::objects::communicator::CallId;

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
    let call = enter(&entry)?;
    let local = call.comm(local_comm).or_raise(&call)?;
    let newintercomm = cleared(newintercomm).or_raise(&call)?;
    local.require_intra().or_raise(&call)?;
    local.partner("local_leader", local_leader, MPI_ERR_RANK).or_raise(&call)?;
    let joined = local
        .join(&call, local_leader as u32, || {
            let peers = call.communicators.get("peer_comm", peer_comm)?;
            let other_leader = peers.partner("remote_leader", remote_leader, MPI_ERR_RANK)?;
            local.bridge_to(other_leader, CallId::tagged(&peers, tag)?)
        })
        .or_raise(&call)?;
    newintercomm.set(call.new_comm(joined).or_raise(&call)?);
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
    let call = enter(&entry)?;
    let (handler, newintercomm) = (
        own_handler::<MPI_Comm, _>(&call, errhandler).or_raise(&call)?,
        cleared(newintercomm).or_raise(&call)?,
    );
    let call_id = occasion_named(stringtag).or_raise(&call)?;
    let info = call.info(info).or_raise(&call)?;
    let session = call.session_of(local_group);
    let local_group = call.groups.get("local_group", local_group).or_raise(&call)?;
    let Some(local) = call
        .meeting_of(local_group, call_id)
        .or_raise(&call)?
        .filter(|_| remote_group != MPI_GROUP_EMPTY)
    else {
        return Ok(());
    };
    local.group.member("local_leader", local_leader).or_raise(&call)?;
    let joined = local
        .join(&call, local_leader as u32, || {
            let remote_group = call.groups.get("remote_group", remote_group)?;
            local.bridge_to(remote_group.member("remote_leader", remote_leader)?, call_id)
        })
        .or_raise(&call)?;
    let handle =
        call.new_comm(joined.belonging_to(session, handler).with_hints(&info)).or_raise(&call)?;
    newintercomm.set(handle);
    Ok(())
}

/// Makes one intracommunicator of both sides. The side that passes `high` comes last.
#[mpi_call]
pub unsafe extern "C" fn MPI_Intercomm_merge(
    intercomm: MPI_Comm,
    high: c_int,
    newintracomm: Out<MPI_Comm>,
) -> Outcome {
    let call = enter(&entry)?;
    let comm = call.comm(intercomm).or_raise(&call)?;
    let newintracomm = cleared(newintracomm).or_raise(&call)?;
    let made = comm.merge(high != 0).or_raise(&call)?;
    newintracomm.set(call.new_comm(made).or_raise(&call)?);
    Ok(())
}

/// How many processes the other side has.
#[mpi_call]
pub unsafe extern "C" fn MPI_Comm_remote_size(comm: MPI_Comm, size: Out<c_int>) -> Outcome {
    let call = enter(&entry)?;
    let comm = call.comm(comm).or_raise(&call)?;
    let remote = comm.remote().or_raise(&call)?;
    size.set("size", remote.size() as c_int).or_raise(&call)?;
    Ok(())
}

/// The other side's group.
#[mpi_call]
pub unsafe extern "C" fn MPI_Comm_remote_group(comm: MPI_Comm, group: Out<MPI_Group>) -> Outcome {
    let call = enter(&entry)?;
    let comm = call.comm(comm).or_raise(&call)?;
    let group = group.cell("group").or_raise(&call)?;
    let remote = comm.remote().or_raise(&call)?;
    group.set(call.new_group_in(comm.session.clone(), remote.clone()).or_raise(&call)?);
    Ok(())
}
