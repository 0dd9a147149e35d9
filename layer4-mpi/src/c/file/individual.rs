//! Reading and writing at this rank's own file pointer.

use crate::c::prelude::*;

/// Reads at this rank's file pointer, and moves it on.
#[mpi_call]
pub unsafe extern "C" fn MPI_File_read(
    fh: MPI_File,
    buf: Out<c_void>,
    count: Count,
    datatype: MPI_Datatype,
    status: Out<MPI_Status>,
) -> Outcome {
    let call = enter(&entry)?;
    let read = call.read(fh, buf, count, datatype).or_raise(&call)?;
    read.run(status).or_raise(&call)
}

/// Starts `MPI_File_read`.
#[mpi_call]
pub unsafe extern "C" fn MPI_File_iread(
    fh: MPI_File,
    buf: Out<c_void>,
    count: Count,
    datatype: MPI_Datatype,
    request: Out<MPI_Request>,
) -> Outcome {
    let call = enter(&entry)?;
    let read = call.read(fh, buf, count, datatype).or_raise(&call)?;
    read.start(request).or_raise(&call)
}

/// `MPI_File_read` by all of the file's ranks together.
#[mpi_call]
pub unsafe extern "C" fn MPI_File_read_all(
    fh: MPI_File,
    buf: Out<c_void>,
    count: Count,
    datatype: MPI_Datatype,
    status: Out<MPI_Status>,
) -> Outcome {
    let call = enter(&entry)?;
    let read = call.read(fh, buf, count, datatype).or_raise(&call)?;
    read.together().run(status).or_raise(&call)
}

/// Starts `MPI_File_read_all`.
#[mpi_call]
pub unsafe extern "C" fn MPI_File_iread_all(
    fh: MPI_File,
    buf: Out<c_void>,
    count: Count,
    datatype: MPI_Datatype,
    request: Out<MPI_Request>,
) -> Outcome {
    let call = enter(&entry)?;
    let read = call.read(fh, buf, count, datatype).or_raise(&call)?;
    read.together().start(request).or_raise(&call)
}

/// The first half of `MPI_File_read_all`.
#[mpi_call]
pub unsafe extern "C" fn MPI_File_read_all_begin(
    fh: MPI_File,
    buf: Out<c_void>,
    count: Count,
    datatype: MPI_Datatype,
) -> Outcome {
    let call = enter(&entry)?;
    let read = call.read(fh, buf, count, datatype).or_raise(&call)?;
    read.together().begin().or_raise(&call)
}

/// Ends `MPI_File_read_all_begin`.
#[mpi_call]
pub unsafe extern "C" fn MPI_File_read_all_end(
    fh: MPI_File,
    _buf: Out<c_void>,
    status: Out<MPI_Status>,
) -> Outcome {
    let call = enter(&entry)?;
    call.end_split(fh, "MPI_File_read_all", status).or_raise(&call)
}

/// Writes at this rank's file pointer, and moves it on.
#[mpi_call]
pub unsafe extern "C" fn MPI_File_write(
    fh: MPI_File,
    buf: In<c_void>,
    count: Count,
    datatype: MPI_Datatype,
    status: Out<MPI_Status>,
) -> Outcome {
    let call = enter(&entry)?;
    let write = call.write(fh, buf, count, datatype).or_raise(&call)?;
    write.run(status).or_raise(&call)
}

/// Starts `MPI_File_write`.
#[mpi_call]
pub unsafe extern "C" fn MPI_File_iwrite(
    fh: MPI_File,
    buf: In<c_void>,
    count: Count,
    datatype: MPI_Datatype,
    request: Out<MPI_Request>,
) -> Outcome {
    let call = enter(&entry)?;
    let write = call.write(fh, buf, count, datatype).or_raise(&call)?;
    write.start(request).or_raise(&call)
}

/// `MPI_File_write` by all of the file's ranks together.
#[mpi_call]
pub unsafe extern "C" fn MPI_File_write_all(
    fh: MPI_File,
    buf: In<c_void>,
    count: Count,
    datatype: MPI_Datatype,
    status: Out<MPI_Status>,
) -> Outcome {
    let call = enter(&entry)?;
    let write = call.write(fh, buf, count, datatype).or_raise(&call)?;
    write.together().run(status).or_raise(&call)
}

/// Starts `MPI_File_write_all`.
#[mpi_call]
pub unsafe extern "C" fn MPI_File_iwrite_all(
    fh: MPI_File,
    buf: In<c_void>,
    count: Count,
    datatype: MPI_Datatype,
    request: Out<MPI_Request>,
) -> Outcome {
    let call = enter(&entry)?;
    let write = call.write(fh, buf, count, datatype).or_raise(&call)?;
    write.together().start(request).or_raise(&call)
}

/// The first half of `MPI_File_write_all`.
#[mpi_call]
pub unsafe extern "C" fn MPI_File_write_all_begin(
    fh: MPI_File,
    buf: In<c_void>,
    count: Count,
    datatype: MPI_Datatype,
) -> Outcome {
    let call = enter(&entry)?;
    let write = call.write(fh, buf, count, datatype).or_raise(&call)?;
    write.together().begin().or_raise(&call)
}

/// Ends `MPI_File_write_all_begin`.
#[mpi_call]
pub unsafe extern "C" fn MPI_File_write_all_end(
    fh: MPI_File,
    _buf: In<c_void>,
    status: Out<MPI_Status>,
) -> Outcome {
    let call = enter(&entry)?;
    call.end_split(fh, "MPI_File_write_all", status).or_raise(&call)
}

/// Moves this rank's file pointer.
#[mpi_call]
pub unsafe extern "C" fn MPI_File_seek(fh: MPI_File, offset: MPI_Offset, whence: c_int) -> Outcome {
    let call = enter(&entry)?;
    let file = call.file(fh).or_raise(&call)?;
    file.seek(offset, whence).or_raise(&call)?;
    Ok(())
}

/// Where this rank's file pointer is, in etypes of the view.
#[mpi_call]
pub unsafe extern "C" fn MPI_File_get_position(fh: MPI_File, offset: Out<MPI_Offset>) -> Outcome {
    let call = enter(&entry)?;
    let file = call.file(fh).or_raise(&call)?;
    let position = file.position().or_raise(&call)?;
    offset.set("offset", position).or_raise(&call)?;
    Ok(())
}
