//! Opening, closing and deleting files, and their sizes, hints and modes.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use crate::c::prelude::*;
use crate::services::file::{self, Mode};

/// With these, other libraries are told the kind of file system. Here all kinds are treated alike.
const PREFIXES: [&str; 4] = ["ufs:", "nfs:", "lustre:", "gpfs:"];

fn path_of<'call>(filename: In<c_char>) -> Result<&'call Path> {
    let name = filename.c_str("filename")?.to_bytes();
    let bare = PREFIXES.iter().find_map(|prefix| name.strip_prefix(prefix.as_bytes()));
    require(!name.is_empty(), MPI_ERR_BAD_FILE, format_args!("filename is empty; name a file"))?;
    Ok(Path::new(OsStr::from_bytes(bare.unwrap_or(name))))
}

/// Opens a file. Every rank of `comm` calls it. Errors go to `MPI_FILE_NULL`'s handler, which
/// returns them unless the program has set another.
#[mpi_call]
pub unsafe extern "C" fn MPI_File_open(
    comm: MPI_Comm,
    filename: In<c_char>,
    amode: c_int,
    info: MPI_Info,
    fh: Out<MPI_File>,
) -> Outcome {
    let call = enter(&entry)?;
    call.raise_errors_on_null_file();
    let comm = call.comm(comm).or_raise(&call)?;
    comm.require_intra().or_raise(&call)?;
    let arguments = fh
        .set("fh", MPI_FILE_NULL)
        .and_then(|()| Ok((path_of(filename)?, Mode::checked(amode)?, call.info(info)?)));
    let handle = call.open_file(&comm, arguments).or_raise(&call)?;
    fh.set("fh", handle).or_raise(&call)?;
    Ok(())
}

/// Writes a file through to its disk, and closes it. Every rank of the file calls it.
#[mpi_call]
pub unsafe extern "C" fn MPI_File_close(fh: Out<MPI_File>) -> Outcome {
    let call = enter(&entry)?;
    let fh = fh.cell("fh").inspect_err(|_| call.raise_errors_on_null_file()).or_raise(&call)?;
    let file = call.file(fh.get()).or_raise(&call)?;
    call.freed_requests.finish_those_of(&call.progress, &*file).or_raise(&call)?;
    call.close_file(&file, fh).or_raise(&call)?;
    Ok(())
}

/// Deletes a file.
#[mpi_call]
pub unsafe extern "C" fn MPI_File_delete(filename: In<c_char>, info: MPI_Info) -> Outcome {
    let call = enter(&entry)?;
    call.raise_errors_on_null_file();
    call.info(info).or_raise(&call)?;
    let path = path_of(filename).or_raise(&call)?;
    file::delete(path).or_raise(&call)?;
    Ok(())
}

/// Cuts or extends a file to `size` bytes. Every rank of the file calls it.
#[mpi_call]
pub unsafe extern "C" fn MPI_File_set_size(fh: MPI_File, size: MPI_Offset) -> Outcome {
    let call = enter(&entry)?;
    let file = call.file(fh).or_raise(&call)?;
    file.set_size(size).or_raise(&call)?;
    Ok(())
}

/// Reserves disk space for a file's first `size` bytes. Every rank of the file calls it.
#[mpi_call]
pub unsafe extern "C" fn MPI_File_preallocate(fh: MPI_File, size: MPI_Offset) -> Outcome {
    let call = enter(&entry)?;
    let file = call.file(fh).or_raise(&call)?;
    file.preallocate(size).or_raise(&call)?;
    Ok(())
}

/// A file's size in bytes.
#[mpi_call]
pub unsafe extern "C" fn MPI_File_get_size(fh: MPI_File, size: Out<MPI_Offset>) -> Outcome {
    let call = enter(&entry)?;
    let file = call.file(fh).or_raise(&call)?;
    let bytes = file.size().or_raise(&call)?;
    size.set("size", bytes).or_raise(&call)?;
    Ok(())
}

/// The group that opened a file. Free it with `MPI_Group_free`.
#[mpi_call]
pub unsafe extern "C" fn MPI_File_get_group(fh: MPI_File, group: Out<MPI_Group>) -> Outcome {
    let call = enter(&entry)?;
    let file = call.file(fh).or_raise(&call)?;
    let (session, members) = (file.comm().session.clone(), file.comm().group.clone());
    let group = group.cell("group").or_raise(&call)?;
    group.set(call.new_group_in(session, members).or_raise(&call)?);
    Ok(())
}

/// The mode that a file was opened with.
#[mpi_call]
pub unsafe extern "C" fn MPI_File_get_amode(fh: MPI_File, amode: Out<c_int>) -> Outcome {
    let call = enter(&entry)?;
    let file = call.file(fh).or_raise(&call)?;
    amode.set("amode", file.mode.0).or_raise(&call)?;
    Ok(())
}

/// Changes a file's hints. Every rank of the file calls it.
#[mpi_call]
pub unsafe extern "C" fn MPI_File_set_info(fh: MPI_File, info: MPI_Info) -> Outcome {
    let call = enter(&entry)?;
    let file = call.file(fh).or_raise(&call)?;
    file.set_info(call.info(info)).or_raise(&call)?;
    Ok(())
}

/// The hints that a file follows. Free them with `MPI_Info_free`.
#[mpi_call]
pub unsafe extern "C" fn MPI_File_get_info(fh: MPI_File, info_used: Out<MPI_Info>) -> Outcome {
    let call = enter(&entry)?;
    let file = call.file(fh).or_raise(&call)?;
    let info = file.info();
    let info_used = info_used.cell("info_used").or_raise(&call)?;
    info_used.set(call.new_info(info).or_raise(&call)?);
    Ok(())
}

/// Says whether each access must seem to happen all at once. Every rank of the file calls it.
#[mpi_call]
pub unsafe extern "C" fn MPI_File_set_atomicity(fh: MPI_File, flag: c_int) -> Outcome {
    let call = enter(&entry)?;
    let file = call.file(fh).or_raise(&call)?;
    file.set_atomicity(flag != 0).or_raise(&call)?;
    Ok(())
}

/// Is the file in atomic mode?
#[mpi_call]
pub unsafe extern "C" fn MPI_File_get_atomicity(fh: MPI_File, flag: Out<c_int>) -> Outcome {
    let call = enter(&entry)?;
    let file = call.file(fh).or_raise(&call)?;
    flag.set("flag", file.is_atomic.get().into()).or_raise(&call)?;
    Ok(())
}

/// Writes a file through to its disk. Every rank of the file calls it.
#[mpi_call]
pub unsafe extern "C" fn MPI_File_sync(fh: MPI_File) -> Outcome {
    let call = enter(&entry)?;
    let file = call.file(fh).or_raise(&call)?;
    file.sync().or_raise(&call)?;
    Ok(())
}
