//! Reading and writing at an offset that the call gives. No file pointer moves.

use crate::c::prelude::*;

/// Reads at an offset, counted in etypes of the view.
#[mpi_call]
pub unsafe extern "C" fn MPI_File_read_at(
    fh: MPI_File,
    offset: MPI_Offset,
    buf: Out<c_void>,
    count: Count,
    datatype: MPI_Datatype,
    status: Out<MPI_Status>,
) -> Outcome {
    let call = enter(&entry)?;
    let read = call.read(fh, buf, count, datatype).or_raise(&call)?;
    read.at(offset).run(status).or_raise(&call)
}

/// Starts `MPI_File_read_at`.
#[mpi_call]
pub unsafe extern "C" fn MPI_File_iread_at(
    fh: MPI_File,
    offset: MPI_Offset,
    buf: Out<c_void>,
    count: Count,
    datatype: MPI_Datatype,
    request: Out<MPI_Request>,
) -> Outcome {
    let call = enter(&entry)?;
    let read = call.read(fh, buf, count, datatype).or_raise(&call)?;
    read.at(offset).start(request).or_raise(&call)
}

/// `MPI_File_read_at` by all of the file's ranks together.
#[mpi_call]
pub unsafe extern "C" fn MPI_File_read_at_all(
    fh: MPI_File,
    offset: MPI_Offset,
    buf: Out<c_void>,
    count: Count,
    datatype: MPI_Datatype,
    status: Out<MPI_Status>,
) -> Outcome {
    let call = enter(&entry)?;
    let read = call.read(fh, buf, count, datatype).or_raise(&call)?;
    read.at(offset).together().run(status).or_raise(&call)
}

/// Starts `MPI_File_read_at_all`.
#[mpi_call]
pub unsafe extern "C" fn MPI_File_iread_at_all(
    fh: MPI_File,
    offset: MPI_Offset,
    buf: Out<c_void>,
    count: Count,
    datatype: MPI_Datatype,
    request: Out<MPI_Request>,
) -> Outcome {
    let call = enter(&entry)?;
    let read = call.read(fh, buf, count, datatype).or_raise(&call)?;
    read.at(offset).together().start(request).or_raise(&call)
}

/// The first half of `MPI_File_read_at_all`.
#[mpi_call]
pub unsafe extern "C" fn MPI_File_read_at_all_begin(
    fh: MPI_File,
    offset: MPI_Offset,
    buf: Out<c_void>,
    count: Count,
    datatype: MPI_Datatype,
) -> Outcome {
    let call = enter(&entry)?;
    let read = call.read(fh, buf, count, datatype).or_raise(&call)?;
    read.at(offset).together().begin().or_raise(&call)
}

/// Ends `MPI_File_read_at_all_begin`.
#[mpi_call]
pub unsafe extern "C" fn MPI_File_read_at_all_end(
    fh: MPI_File,
    _buf: Out<c_void>,
    status: Out<MPI_Status>,
) -> Outcome {
    let call = enter(&entry)?;
    call.end_split(fh, "MPI_File_read_at_all", status).or_raise(&call)
}

/// Writes at an offset, counted in etypes of the view.
#[mpi_call]
pub unsafe extern "C" fn MPI_File_write_at(
    fh: MPI_File,
    offset: MPI_Offset,
    buf: In<c_void>,
    count: Count,
    datatype: MPI_Datatype,
    status: Out<MPI_Status>,
) -> Outcome {
    let call = enter(&entry)?;
    let write = call.write(fh, buf, count, datatype).or_raise(&call)?;
    write.at(offset).run(status).or_raise(&call)
}

/// Starts `MPI_File_write_at`.
#[mpi_call]
pub unsafe extern "C" fn MPI_File_iwrite_at(
    fh: MPI_File,
    offset: MPI_Offset,
    buf: In<c_void>,
    count: Count,
    datatype: MPI_Datatype,
    request: Out<MPI_Request>,
) -> Outcome {
    let call = enter(&entry)?;
    let write = call.write(fh, buf, count, datatype).or_raise(&call)?;
    write.at(offset).start(request).or_raise(&call)
}

/// `MPI_File_write_at` by all of the file's ranks together.
#[mpi_call]
pub unsafe extern "C" fn MPI_File_write_at_all(
    fh: MPI_File,
    offset: MPI_Offset,
    buf: In<c_void>,
    count: Count,
    datatype: MPI_Datatype,
    status: Out<MPI_Status>,
) -> Outcome {
    let call = enter(&entry)?;
    let write = call.write(fh, buf, count, datatype).or_raise(&call)?;
    write.at(offset).together().run(status).or_raise(&call)
}

/// Starts `MPI_File_write_at_all`.
#[mpi_call]
pub unsafe extern "C" fn MPI_File_iwrite_at_all(
    fh: MPI_File,
    offset: MPI_Offset,
    buf: In<c_void>,
    count: Count,
    datatype: MPI_Datatype,
    request: Out<MPI_Request>,
) -> Outcome {
    let call = enter(&entry)?;
    let write = call.write(fh, buf, count, datatype).or_raise(&call)?;
    write.at(offset).together().start(request).or_raise(&call)
}

/// The first half of `MPI_File_write_at_all`.
#[mpi_call]
pub unsafe extern "C" fn MPI_File_write_at_all_begin(
    fh: MPI_File,
    offset: MPI_Offset,
    buf: In<c_void>,
    count: Count,
    datatype: MPI_Datatype,
) -> Outcome {
    let call = enter(&entry)?;
    let write = call.write(fh, buf, count, datatype).or_raise(&call)?;
    write.at(offset).together().begin().or_raise(&call)
}

/// Ends `MPI_File_write_at_all_begin`.
#[mpi_call]
pub unsafe extern "C" fn MPI_File_write_at_all_end(
    fh: MPI_File,
    _buf: In<c_void>,
    status: Out<MPI_Status>,
) -> Outcome {
    let call = enter(&entry)?;
    call.end_split(fh, "MPI_File_write_at_all", status).or_raise(&call)
}
