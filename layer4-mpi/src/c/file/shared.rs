//! Reading and writing at the file pointer that all ranks share.

use crate::c::prelude::*;

/// Reads at the shared file pointer, and moves it on.
#[mpi_call]
pub unsafe extern "C" fn MPI_File_read_shared(
    fh: MPI_File,
    buf: Out<c_void>,
    count: Count,
    datatype: MPI_Datatype,
    status: Out<MPI_Status>,
) -> Outcome {
    let call = enter(&entry)?;
    let read = call.read(fh, buf, count, datatype).or_raise(&call)?;
    read.shared().run(status).or_raise(&call)
}

/// Starts `MPI_File_read_shared`.
#[mpi_call]
pub unsafe extern "C" fn MPI_File_iread_shared(
    fh: MPI_File,
    buf: Out<c_void>,
    count: Count,
    datatype: MPI_Datatype,
    request: Out<MPI_Request>,
) -> Outcome {
    let call = enter(&entry)?;
    let read = call.read(fh, buf, count, datatype).or_raise(&call)?;
    read.shared().start(request).or_raise(&call)
}

/// `MPI_File_read_shared` by all of the file's ranks together, in rank order.
#[mpi_call]
pub unsafe extern "C" fn MPI_File_read_ordered(
    fh: MPI_File,
    buf: Out<c_void>,
    count: Count,
    datatype: MPI_Datatype,
    status: Out<MPI_Status>,
) -> Outcome {
    let call = enter(&entry)?;
    let read = call.read(fh, buf, count, datatype).or_raise(&call)?;
    read.shared().together().run(status).or_raise(&call)
}

/// The first half of `MPI_File_read_ordered`.
#[mpi_call]
pub unsafe extern "C" fn MPI_File_read_ordered_begin(
    fh: MPI_File,
    buf: Out<c_void>,
    count: Count,
    datatype: MPI_Datatype,
) -> Outcome {
    let call = enter(&entry)?;
    let read = call.read(fh, buf, count, datatype).or_raise(&call)?;
    read.shared().together().begin().or_raise(&call)
}

/// Ends `MPI_File_read_ordered_begin`.
#[mpi_call]
pub unsafe extern "C" fn MPI_File_read_ordered_end(
    fh: MPI_File,
    _buf: Out<c_void>,
    status: Out<MPI_Status>,
) -> Outcome {
    let call = enter(&entry)?;
    call.end_split(fh, "MPI_File_read_ordered", status).or_raise(&call)
}

/// Writes at the shared file pointer, and moves it on.
#[mpi_call]
pub unsafe extern "C" fn MPI_File_write_shared(
    fh: MPI_File,
    buf: In<c_void>,
    count: Count,
    datatype: MPI_Datatype,
    status: Out<MPI_Status>,
) -> Outcome {
    let call = enter(&entry)?;
    let write = call.write(fh, buf, count, datatype).or_raise(&call)?;
    write.shared().run(status).or_raise(&call)
}

/// Starts `MPI_File_write_shared`.
#[mpi_call]
pub unsafe extern "C" fn MPI_File_iwrite_shared(
    fh: MPI_File,
    buf: In<c_void>,
    count: Count,
    datatype: MPI_Datatype,
    request: Out<MPI_Request>,
) -> Outcome {
    let call = enter(&entry)?;
    let write = call.write(fh, buf, count, datatype).or_raise(&call)?;
    write.shared().start(request).or_raise(&call)
}

/// `MPI_File_write_shared` by all of the file's ranks together, in rank order.
#[mpi_call]
pub unsafe extern "C" fn MPI_File_write_ordered(
    fh: MPI_File,
    buf: In<c_void>,
    count: Count,
    datatype: MPI_Datatype,
    status: Out<MPI_Status>,
) -> Outcome {
    let call = enter(&entry)?;
    let write = call.write(fh, buf, count, datatype).or_raise(&call)?;
    write.shared().together().run(status).or_raise(&call)
}

/// The first half of `MPI_File_write_ordered`.
#[mpi_call]
pub unsafe extern "C" fn MPI_File_write_ordered_begin(
    fh: MPI_File,
    buf: In<c_void>,
    count: Count,
    datatype: MPI_Datatype,
) -> Outcome {
    let call = enter(&entry)?;
    let write = call.write(fh, buf, count, datatype).or_raise(&call)?;
    write.shared().together().begin().or_raise(&call)
}

/// Ends `MPI_File_write_ordered_begin`.
#[mpi_call]
pub unsafe extern "C" fn MPI_File_write_ordered_end(
    fh: MPI_File,
    _buf: In<c_void>,
    status: Out<MPI_Status>,
) -> Outcome {
    let call = enter(&entry)?;
    call.end_split(fh, "MPI_File_write_ordered", status).or_raise(&call)
}

/// Moves the shared file pointer. Every rank of the file calls it.
#[mpi_call]
pub unsafe extern "C" fn MPI_File_seek_shared(
    fh: MPI_File,
    offset: MPI_Offset,
    whence: c_int,
) -> Outcome {
    let call = enter(&entry)?;
    let file = call.file(fh).or_raise(&call)?;
    file.seek_shared(offset, whence).or_raise(&call)?;
    Ok(())
}

/// Where the shared file pointer is, in etypes of the view.
#[mpi_call]
pub unsafe extern "C" fn MPI_File_get_position_shared(
    fh: MPI_File,
    offset: Out<MPI_Offset>,
) -> Outcome {
    let call = enter(&entry)?;
    let file = call.file(fh).or_raise(&call)?;
    let position = file.shared_position().or_raise(&call)?;
    offset.set("offset", position).or_raise(&call)?;
    Ok(())
}
