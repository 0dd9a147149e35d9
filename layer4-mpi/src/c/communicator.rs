//! Asking about a communicator.

use crate::c::prelude::*;
use crate::objects::call::enter_locked;

/// This process's rank in the communicator.
#[mpi_call]
pub unsafe extern "C" fn MPI_Comm_rank(comm: MPI_Comm, rank: Out<c_int>) -> Outcome {
    let call = enter_locked("MPI_Comm_rank")?;
    rank.set("rank", call.comm(comm)?.rank as c_int)?;
    Ok(())
}

/// How many processes the communicator has; for an intercommunicator, on this side.
#[mpi_call]
pub unsafe extern "C" fn MPI_Comm_size(comm: MPI_Comm, size: Out<c_int>) -> Outcome {
    let call = enter_locked("MPI_Comm_size")?;
    size.set("size", call.comm(comm)?.group.size() as c_int)?;
    Ok(())
}

/// The communicator's group; for an intercommunicator, this side's.
#[mpi_call]
pub unsafe extern "C" fn MPI_Comm_group(comm: MPI_Comm, group: Out<MPI_Group>) -> Outcome {
    let call = enter("MPI_Comm_group")?;
    let comm = call.comm(comm)?;
    group.cell("group")?.set(call.new_group_in(comm.session.clone(), comm.group.clone())?);
    Ok(())
}

/// Are two communicators the same one, or do they have the same processes?
#[mpi_call]
pub unsafe extern "C" fn MPI_Comm_compare(
    comm1: MPI_Comm,
    comm2: MPI_Comm,
    result: Out<c_int>,
) -> Outcome {
    let call = enter("MPI_Comm_compare")?;
    let (one, other) = (call.comm(comm1)?, call.comm(comm2)?);
    result.set("result", if comm1 == comm2 { MPI_IDENT } else { one.compare(&other) })?;
    Ok(())
}

/// Is it an intercommunicator?
#[mpi_call]
pub unsafe extern "C" fn MPI_Comm_test_inter(comm: MPI_Comm, flag: Out<c_int>) -> Outcome {
    let call = enter("MPI_Comm_test_inter")?;
    flag.set("flag", call.comm(comm)?.remote_group.is_some().into())?;
    Ok(())
}

/// Names a communicator on this process, for error messages and tools.
#[mpi_call]
pub unsafe extern "C" fn MPI_Comm_set_name(comm: MPI_Comm, comm_name: In<c_char>) -> Outcome {
    let call = enter("MPI_Comm_set_name")?;
    call.comm(comm)?.name.set_from("comm_name", comm_name)?;
    Ok(())
}

/// Gives a communicator's name, which is empty if it has not been named.
#[mpi_call]
pub unsafe extern "C" fn MPI_Comm_get_name(
    comm: MPI_Comm,
    comm_name: Out<c_char>,
    resultlen: Out<c_int>,
) -> Outcome {
    let call = enter("MPI_Comm_get_name")?;
    let name = match comm {
        MPI_COMM_NULL => "MPI_COMM_NULL".into(),
        _ => call.comm(comm)?.name.bytes(),
    };
    resultlen.cell("resultlen")?.set(comm_name.set_text("comm_name", name, MPI_MAX_OBJECT_NAME)?);
    Ok(())
}

/// Changes the communicator's hints. Those that `info` does not name stay as they are.
#[mpi_call]
pub unsafe extern "C" fn MPI_Comm_set_info(comm: MPI_Comm, info: MPI_Info) -> Outcome {
    let call = enter("MPI_Comm_set_info")?;
    call.comm(comm)?.set_hints(&call.info(info)?);
    Ok(())
}

/// The hints in use, as a new info object.
#[mpi_call]
pub unsafe extern "C" fn MPI_Comm_get_info(comm: MPI_Comm, info_used: Out<MPI_Info>) -> Outcome {
    let call = enter("MPI_Comm_get_info")?;
    let hints = call.comm(comm)?.hints();
    info_used.cell("info_used")?.set(call.new_info(hints)?);
    Ok(())
}
