//! Handles as integers, for languages that have no pointers.

use crate::base::table::{Table, to_int};
use crate::c::prelude::*;
use crate::objects::process::{Process, Rank};

/// While MPI is not running there are only predefined handles, and those equal their integers.
fn in_rank<H: Handle, T>(process: &Process, number: c_int, table: fn(&Rank) -> &Table<H, T>) -> H {
    process
        .rank()
        .map_or(H::from_bits(number as usize), |rank| table(&rank).handle_from_int(number))
}

/// The handle as an `int`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Comm_toint(comm: MPI_Comm) -> c_int {
    to_int(comm)
}

/// The inverse of `MPI_Comm_toint`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Comm_fromint(comm: c_int) -> MPI_Comm {
    in_rank(enter_anytime("MPI_Comm_fromint").process(), comm, |rank| &rank.communicators)
}

/// The handle as an `int`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Type_toint(datatype: MPI_Datatype) -> c_int {
    to_int(datatype)
}

/// The inverse of `MPI_Type_toint`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Type_fromint(datatype: c_int) -> MPI_Datatype {
    in_rank(enter_anytime("MPI_Type_fromint").process(), datatype, |rank| &rank.datatypes)
}

/// The handle as an `int`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Op_toint(op: MPI_Op) -> c_int {
    to_int(op)
}

/// The inverse of `MPI_Op_toint`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Op_fromint(op: c_int) -> MPI_Op {
    in_rank(enter_anytime("MPI_Op_fromint").process(), op, |rank| &rank.ops)
}

/// The handle as an `int`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Request_toint(request: MPI_Request) -> c_int {
    to_int(request)
}

/// The inverse of `MPI_Request_toint`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Request_fromint(request: c_int) -> MPI_Request {
    in_rank(enter_anytime("MPI_Request_fromint").process(), request, |rank| &rank.requests)
}

/// The handle as an `int`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Message_toint(message: MPI_Message) -> c_int {
    to_int(message)
}

/// The inverse of `MPI_Message_toint`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Message_fromint(message: c_int) -> MPI_Message {
    in_rank(enter_anytime("MPI_Message_fromint").process(), message, |rank| &rank.messages)
}

/// The handle as an `int`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Errhandler_toint(errhandler: MPI_Errhandler) -> c_int {
    to_int(errhandler)
}

/// The inverse of `MPI_Errhandler_toint`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Errhandler_fromint(errhandler: c_int) -> MPI_Errhandler {
    enter_anytime("MPI_Errhandler_fromint").error_handlers.handle_from_int(errhandler)
}

/// The handle as an `int`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Group_toint(group: MPI_Group) -> c_int {
    to_int(group)
}

/// The inverse of `MPI_Group_toint`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Group_fromint(group: c_int) -> MPI_Group {
    in_rank(enter_anytime("MPI_Group_fromint").process(), group, |rank| &rank.groups)
}

/// The handle as an `int`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Info_toint(info: MPI_Info) -> c_int {
    to_int(info)
}

/// The inverse of `MPI_Info_toint`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Info_fromint(info: c_int) -> MPI_Info {
    enter_anytime("MPI_Info_fromint").infos.lock().handle_from_int(info)
}

/// The handle as an `int`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Session_toint(session: MPI_Session) -> c_int {
    to_int(session)
}

/// The inverse of `MPI_Session_toint`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Session_fromint(session: c_int) -> MPI_Session {
    enter_anytime("MPI_Session_fromint").sessions.handle_from_int(session)
}

/// The handle as an `int`.
#[mpi_call]
pub unsafe extern "C" fn MPI_File_toint(file: MPI_File) -> c_int {
    to_int(file)
}

/// The inverse of `MPI_File_toint`.
#[mpi_call]
pub unsafe extern "C" fn MPI_File_fromint(file: c_int) -> MPI_File {
    in_rank(enter_anytime("MPI_File_fromint").process(), file, |rank| &rank.files.open)
}

/// The handle as an `int`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Win_toint(win: MPI_Win) -> c_int {
    to_int(win)
}

/// The inverse of `MPI_Win_toint`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Win_fromint(win: c_int) -> MPI_Win {
    in_rank(enter_anytime("MPI_Win_fromint").process(), win, |rank| &rank.windows)
}
