//! Handles as integers, for languages that have no pointers.

use crate::c::prelude::*;
use crate::process::{Process, Rank};
use crate::table::{Table, to_int};

/// While MPI is not running there are only predefined handles, and those equal their integers.
pub(super) fn in_rank<H: Handle, T>(
    process: &Process,
    number: c_int,
    table: fn(&Rank) -> &Table<H, T>,
) -> H {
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
    enter_anytime("MPI_Errhandler_fromint").error_handlers.0.handle_from_int(errhandler)
}
