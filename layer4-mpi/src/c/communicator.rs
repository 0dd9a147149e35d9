//! Asking about a communicator.

use crate::c::prelude::*;
use crate::objects::communicator::directory;

/// This process's rank in the communicator.
#[mpi_call]
pub unsafe extern "C" fn MPI_Comm_rank(comm: MPI_Comm, rank: Out<c_int>) -> Outcome {
    let call = enter_anytime(&entry);
    let (ours, _) = directory::rank_and_size(comm).or_raise(&call)?;
    rank.set("rank", ours).inspect_err(|_| call.raise_errors_on_comm(comm)).or_raise(&call)?;
    Ok(())
}

/// How many processes the communicator has; for an intercommunicator, on this side.
#[mpi_call]
pub unsafe extern "C" fn MPI_Comm_size(comm: MPI_Comm, size: Out<c_int>) -> Outcome {
    let call = enter_anytime(&entry);
    let (_, ranks) = directory::rank_and_size(comm).or_raise(&call)?;
    size.set("size", ranks).inspect_err(|_| call.raise_errors_on_comm(comm)).or_raise(&call)?;
    Ok(())
}

/// The communicator's group; for an intercommunicator, this side's.
#[mpi_call]
pub unsafe extern "C" fn MPI_Comm_group(comm: MPI_Comm, group: Out<MPI_Group>) -> Outcome {
    let call = enter(&entry)?;
    let comm = call.comm(comm).or_raise(&call)?;
    let group = group.cell("group").or_raise(&call)?;
    group.set(call.new_group_in(comm.session.clone(), comm.group.clone()).or_raise(&call)?);
    Ok(())
}

/// Are two communicators the same one, or do they have the same processes?
#[mpi_call]
pub unsafe extern "C" fn MPI_Comm_compare(
    comm1: MPI_Comm,
    comm2: MPI_Comm,
    result: Out<c_int>,
) -> Outcome {
    let call = enter(&entry)?;
    let one = call.comm(comm1).or_raise(&call)?;
    let other = call.comm(comm2).or_raise(&call)?;
    result
        .set("result", if comm1 == comm2 { MPI_IDENT } else { one.compare(&other) })
        .or_raise(&call)?;
    Ok(())
}

/// Is it an intercommunicator?
#[mpi_call]
pub unsafe extern "C" fn MPI_Comm_test_inter(comm: MPI_Comm, flag: Out<c_int>) -> Outcome {
    let call = enter(&entry)?;
    let comm = call.comm(comm).or_raise(&call)?;
    flag.set("flag", comm.remote_group.is_some().into()).or_raise(&call)?;
    Ok(())
}

/// Names a communicator on this process, for error messages and tools.
#[mpi_call]
pub unsafe extern "C" fn MPI_Comm_set_name(comm: MPI_Comm, comm_name: In<c_char>) -> Outcome {
    let call = enter(&entry)?;
    let comm = call.comm(comm).or_raise(&call)?;
    comm.name.set_from("comm_name", comm_name).or_raise(&call)?;
    directory::publish(&comm);
    Ok(())
}

/// Gives a communicator's name, which is empty if it has not been named.
#[mpi_call]
pub unsafe extern "C" fn MPI_Comm_get_name(
    comm: MPI_Comm,
    comm_name: Out<c_char>,
    resultlen: Out<c_int>,
) -> Outcome {
    let call = enter(&entry)?;
    let name = match comm {
        MPI_COMM_NULL => "MPI_COMM_NULL".into(),
        _ => call.comm(comm).or_raise(&call)?.name.bytes(),
    };
    let resultlen = resultlen.cell("resultlen").or_raise(&call)?;
    resultlen.set(comm_name.set_text("comm_name", name, MPI_MAX_OBJECT_NAME).or_raise(&call)?);
    Ok(())
}

/// Changes the communicator's hints. Those that `info` does not name stay as they are.
#[mpi_call]
pub unsafe extern "C" fn MPI_Comm_set_info(comm: MPI_Comm, info: MPI_Info) -> Outcome {
    let call = enter(&entry)?;
    let comm = call.comm(comm).or_raise(&call)?;
    let info = call.info(info).or_raise(&call)?;
    comm.set_hints(&info);
    Ok(())
}

/// The hints in use, as a new info object.
#[mpi_call]
pub unsafe extern "C" fn MPI_Comm_get_info(comm: MPI_Comm, info_used: Out<MPI_Info>) -> Outcome {
    let call = enter(&entry)?;
    let comm = call.comm(comm).or_raise(&call)?;
    let hints = comm.hints();
    let info_used = info_used.cell("info_used").or_raise(&call)?;
    info_used.set(call.new_info(hints).or_raise(&call)?);
    Ok(())
}
