//! Making and freeing communicators.

use std::cell::Cell;

use crate::base::table::is_predefined;
use crate::c::errors::own_handler;
use crate::c::prelude::*;
use crate::objects::communicator::{CallId, RESOURCE_HINT, hardware_info};
use crate::objects::info;
use crate::objects::request::Activity;

/// Makes a communicator with the same processes, topology and error handler, and with the
/// attributes that ask to be copied.
#[mpi_call]
pub unsafe extern "C" fn MPI_Comm_dup(comm: MPI_Comm, newcomm: Out<MPI_Comm>) -> Outcome {
    let call = enter(&entry)?;
    duplicate(&call, comm, MPI_INFO_NULL, newcomm).or_raise(&call)?;
    Ok(())
}

/// `MPI_Comm_dup`, with hints for the new communicator.
#[mpi_call]
pub unsafe extern "C" fn MPI_Comm_dup_with_info(
    comm: MPI_Comm,
    info: MPI_Info,
    newcomm: Out<MPI_Comm>,
) -> Outcome {
    let call = enter(&entry)?;
    duplicate(&call, comm, info, newcomm).or_raise(&call)?;
    Ok(())
}

/// The nonblocking `MPI_Comm_dup`. That sends no message, so the request is already complete.
#[mpi_call]
pub unsafe extern "C" fn MPI_Comm_idup(
    comm: MPI_Comm,
    newcomm: Out<MPI_Comm>,
    request: Out<MPI_Request>,
) -> Outcome {
    let call = enter(&entry)?;
    start_duplicate(&call, comm, MPI_INFO_NULL, newcomm, request).or_raise(&call)?;
    Ok(())
}

/// `MPI_Comm_idup`, with hints for the new communicator.
#[mpi_call]
pub unsafe extern "C" fn MPI_Comm_idup_with_info(
    comm: MPI_Comm,
    info: MPI_Info,
    newcomm: Out<MPI_Comm>,
    request: Out<MPI_Request>,
) -> Outcome {
    let call = enter(&entry)?;
    start_duplicate(&call, comm, info, newcomm, request).or_raise(&call)?;
    Ok(())
}

/// Makes a communicator for each `color`, whose ranks are in the order of `key`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Comm_split(
    comm: MPI_Comm,
    color: c_int,
    key: c_int,
    newcomm: Out<MPI_Comm>,
) -> Outcome {
    let call = enter(&entry)?;
    let comm = call.comm(comm).or_raise(&call)?;
    let newcomm = cleared(newcomm).or_raise(&call)?;
    let why = format_args!("color is {color}; use one from 0 up, or MPI_UNDEFINED");
    require(color >= 0 || color == MPI_UNDEFINED, MPI_ERR_ARG, why).or_raise(&call)?;
    let made = comm.split(color.try_into().ok(), key).or_raise(&call)?;
    let handle = call.new_comm(made).or_raise(&call)?;
    newcomm.set(handle);
    Ok(())
}

/// Makes a communicator for each host, or for each instance of the resource that `info` names.
#[mpi_call]
pub unsafe extern "C" fn MPI_Comm_split_type(
    comm: MPI_Comm,
    split_type: c_int,
    key: c_int,
    info: MPI_Info,
    newcomm: Out<MPI_Comm>,
) -> Outcome {
    let call = enter(&entry)?;
    let comm = call.comm(comm).or_raise(&call)?;
    let newcomm = cleared(newcomm).or_raise(&call)?;
    let hints = call.info(info).or_raise(&call)?;
    let (part, chosen) = comm.split_by_type(split_type, key, &hints).or_raise(&call)?;
    if let Some(resource) = chosen
        && !is_predefined(info)
    {
        info::change(info, |info| info.set(RESOURCE_HINT, resource)).or_raise(&call)?;
    }
    newcomm.set(call.new_comm(part.map(|part| part.with_hints(&hints))).or_raise(&call)?);
    Ok(())
}

/// The resources that `MPI_Comm_split_type` knows, and whether this process is confined to one.
#[mpi_call]
pub unsafe extern "C" fn MPI_Get_hw_resource_info(hw_info: Out<MPI_Info>) -> Outcome {
    let call = enter_anytime(&entry);
    let hw_info = hw_info.cell("hw_info").or_raise(&call)?;
    hw_info.set(call.new_info(hardware_info()).or_raise(&call)?);
    Ok(())
}

/// Makes a communicator for a subset of `comm`'s group. Every rank of `comm` calls it.
#[mpi_call]
pub unsafe extern "C" fn MPI_Comm_create(
    comm: MPI_Comm,
    group: MPI_Group,
    newcomm: Out<MPI_Comm>,
) -> Outcome {
    let call = enter(&entry)?;
    let comm = call.comm(comm).or_raise(&call)?;
    let newcomm = cleared(newcomm).or_raise(&call)?;
    let group = call.groups.get("group", group).or_raise(&call)?;
    let made = comm.create(group).or_raise(&call)?;
    let handle = call.new_comm(made).or_raise(&call)?;
    newcomm.set(handle);
    Ok(())
}

/// `MPI_Comm_create`, but only the members of `group` call it.
#[mpi_call]
pub unsafe extern "C" fn MPI_Comm_create_group(
    comm: MPI_Comm,
    group: MPI_Group,
    tag: c_int,
    newcomm: Out<MPI_Comm>,
) -> Outcome {
    let call = enter(&entry)?;
    let comm = call.comm(comm).or_raise(&call)?;
    let newcomm = cleared(newcomm).or_raise(&call)?;
    let group = call.groups.get("group", group).or_raise(&call)?;
    comm.require_intra().or_raise(&call)?;
    comm.require_members(&group).or_raise(&call)?;
    let call_id = CallId::tagged(&comm, tag).or_raise(&call)?;
    let made = call.comm_from_group(group, call_id).or_raise(&call)?;
    let made = made.map(|made| made.belonging_to(comm.session.clone(), comm.error_handler.get()));
    newcomm.set(call.new_comm(made).or_raise(&call)?);
    Ok(())
}

/// Makes a communicator for a group, with none to start from. All its members call it.
#[mpi_call]
pub unsafe extern "C" fn MPI_Comm_create_from_group(
    group: MPI_Group,
    stringtag: In<c_char>,
    info: MPI_Info,
    errhandler: MPI_Errhandler,
    newcomm: Out<MPI_Comm>,
) -> Outcome {
    let call = enter(&entry)?;
    let (handler, newcomm) = (
        own_handler::<MPI_Comm, _>(&call, errhandler).or_raise(&call)?,
        cleared(newcomm).or_raise(&call)?,
    );
    let session = call.session_of(group);
    let group = call.groups.get("group", group).or_raise(&call)?;
    let info = call.info(info).or_raise(&call)?;
    if let Some(made) =
        call.comm_from_group(group, occasion_named(stringtag).or_raise(&call)?).or_raise(&call)?
    {
        newcomm.set(
            call.new_comm(made.belonging_to(session, handler).with_hints(&info)).or_raise(&call)?,
        );
    }
    Ok(())
}

/// Frees a communicator. Operations that have started on it still finish.
#[mpi_call]
pub unsafe extern "C" fn MPI_Comm_free(comm: Out<MPI_Comm>) -> Outcome {
    let call = enter(&entry)?;
    let handle = comm.cell("comm").or_raise(&call)?;
    let object = call.comm(handle.get()).or_raise(&call)?;
    call.free_comm(&object, |comm| call.start_last_barrier(comm)).or_raise(&call)?;
    handle.set(MPI_COMM_NULL);
    Ok(())
}

fn duplicate(call: &Call, comm: MPI_Comm, info: MPI_Info, newcomm: Out<MPI_Comm>) -> Result {
    let (comm, newcomm, info) = (call.comm(comm)?, cleared(newcomm)?, call.info(info)?);
    let copy = call.duplicate(&comm)?;
    copy.set_hints(&info);
    newcomm.set(copy.handle.get());
    Ok(())
}

fn start_duplicate(
    call: &Call,
    comm: MPI_Comm,
    info: MPI_Info,
    newcomm: Out<MPI_Comm>,
    request: Out<MPI_Request>,
) -> Result {
    let (owner, request) = (call.comm(comm)?, request.cell("request")?);
    duplicate(call, comm, info, newcomm)?;
    request.set(call.new_request(owner, Activity::Done)?);
    Ok(())
}

pub(super) fn occasion_named(stringtag: In<c_char>) -> Result<CallId> {
    stringtag.bounded("stringtag", MPI_MAX_STRINGTAG_LEN as usize, MPI_ERR_ARG).map(CallId::named)
}

/// The place for a constructor's result. If the call fails, it holds `MPI_COMM_NULL`.
pub(super) fn cleared<'call>(newcomm: Out<MPI_Comm>) -> Result<&'call Cell<MPI_Comm>> {
    newcomm.cell("the new communicator's address").inspect(|cell| cell.set(MPI_COMM_NULL))
}
