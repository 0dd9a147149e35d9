//! Handles as integers, for languages that have no pointers.

use crate::base::table::to_int;
use crate::c::prelude::*;
use crate::objects::communicator::directory;
use crate::objects::info;
use crate::objects::process::Process;
use crate::objects::rank::Rank;

/// While MPI is not running there are only predefined handles, and those equal their integers.
fn in_rank<H: Handle>(number: c_int, find: fn(&Rank, c_int) -> H) -> H {
    Process::lock().rank().map_or(H::from_bits(number as usize), |rank| find(&rank, number))
}

/// The handle as an `int`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Comm_toint(comm: MPI_Comm) -> c_int {
    to_int(comm)
}

/// The inverse of `MPI_Comm_toint`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Comm_fromint(comm: c_int) -> MPI_Comm {
    directory::handle_from_int(comm)
}

/// The handle as an `int`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Type_toint(datatype: MPI_Datatype) -> c_int {
    to_int(datatype)
}

/// The inverse of `MPI_Type_toint`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Type_fromint(datatype: c_int) -> MPI_Datatype {
    in_rank(datatype, |rank, number| rank.datatypes.handle_from_int(number))
}

/// The handle as an `int`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Op_toint(op: MPI_Op) -> c_int {
    to_int(op)
}

/// The inverse of `MPI_Op_toint`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Op_fromint(op: c_int) -> MPI_Op {
    in_rank(op, |rank, number| rank.ops.handle_from_int(number))
}

/// The handle as an `int`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Request_toint(request: MPI_Request) -> c_int {
    to_int(request)
}

/// The inverse of `MPI_Request_toint`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Request_fromint(request: c_int) -> MPI_Request {
    in_rank(request, |rank, number| rank.requests.handle_from_int(number))
}

/// The handle as an `int`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Message_toint(message: MPI_Message) -> c_int {
    to_int(message)
}

/// The inverse of `MPI_Message_toint`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Message_fromint(message: c_int) -> MPI_Message {
    in_rank(message, |rank, number| rank.messages.handle_from_int(number))
}

/// The handle as an `int`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Errhandler_toint(errhandler: MPI_Errhandler) -> c_int {
    to_int(errhandler)
}

/// The inverse of `MPI_Errhandler_toint`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Errhandler_fromint(errhandler: c_int) -> MPI_Errhandler {
    ERROR_HANDLERS.handle_from_int(errhandler)
}

/// The handle as an `int`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Group_toint(group: MPI_Group) -> c_int {
    to_int(group)
}

/// The inverse of `MPI_Group_toint`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Group_fromint(group: c_int) -> MPI_Group {
    in_rank(group, |rank, number| rank.groups.handle_from_int(number))
}

/// The handle as an `int`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Info_toint(info: MPI_Info) -> c_int {
    to_int(info)
}

/// The inverse of `MPI_Info_toint`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Info_fromint(info: c_int) -> MPI_Info {
    info::handle_from_int(info)
}

/// The handle as an `int`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Session_toint(session: MPI_Session) -> c_int {
    to_int(session)
}

/// The inverse of `MPI_Session_toint`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Session_fromint(session: c_int) -> MPI_Session {
    Process::lock().sessions.handle_from_int(session)
}

/// The handle as an `int`.
#[mpi_call]
pub unsafe extern "C" fn MPI_File_toint(file: MPI_File) -> c_int {
    to_int(file)
}

/// The inverse of `MPI_File_toint`.
#[mpi_call]
pub unsafe extern "C" fn MPI_File_fromint(file: c_int) -> MPI_File {
    in_rank(file, |rank, number| rank.services().files.open.handle_from_int(number))
}

/// The handle as an `int`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Win_toint(win: MPI_Win) -> c_int {
    to_int(win)
}

/// The inverse of `MPI_Win_toint`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Win_fromint(win: c_int) -> MPI_Win {
    in_rank(win, |rank, number| rank.services().windows.handle_from_int(number))
}
