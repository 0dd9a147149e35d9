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
    let call = enter("MPI_File_open")?;
    call.blame_null_file();
    let comm = call.comm(comm)?;
    comm.require_intra()?;
    let arguments = fh
        .set("fh", MPI_FILE_NULL)
        .and_then(|()| Ok((path_of(filename)?, Mode::checked(amode)?, call.info(info)?)));
    fh.set("fh", call.open_file(&comm, arguments)?)?;
    Ok(())
}

/// Writes a file through to its disk, and closes it. Every rank of the file calls it.
#[mpi_call]
pub unsafe extern "C" fn MPI_File_close(fh: Out<MPI_File>) -> Outcome {
    let call = enter("MPI_File_close")?;
    let fh = fh.cell("fh").inspect_err(|_| call.blame_null_file())?;
    call.close_file(&*call.file(fh.get())?, fh)?;
    Ok(())
}

/// Deletes a file.
#[mpi_call]
pub unsafe extern "C" fn MPI_File_delete(filename: In<c_char>, info: MPI_Info) -> Outcome {
    let call = enter("MPI_File_delete")?;
    call.blame_null_file();
    call.info(info)?;
    file::delete(path_of(filename)?)?;
    Ok(())
}

/// Cuts or extends a file to `size` bytes. Every rank of the file calls it.
#[mpi_call]
pub unsafe extern "C" fn MPI_File_set_size(fh: MPI_File, size: MPI_Offset) -> Outcome {
    let call = enter("MPI_File_set_size")?;
    call.file(fh)?.set_size(size)?;
    Ok(())
}

/// Reserves disk space for a file's first `size` bytes. Every rank of the file calls it.
#[mpi_call]
pub unsafe extern "C" fn MPI_File_preallocate(fh: MPI_File, size: MPI_Offset) -> Outcome {
    let call = enter("MPI_File_preallocate")?;
    call.file(fh)?.preallocate(size)?;
    Ok(())
}

/// A file's size in bytes.
#[mpi_call]
pub unsafe extern "C" fn MPI_File_get_size(fh: MPI_File, size: Out<MPI_Offset>) -> Outcome {
    let call = enter("MPI_File_get_size")?;
    size.set("size", call.file(fh)?.size()?)?;
    Ok(())
}

/// The group that opened a file. Free it with `MPI_Group_free`.
#[mpi_call]
pub unsafe extern "C" fn MPI_File_get_group(fh: MPI_File, group: Out<MPI_Group>) -> Outcome {
    let call = enter("MPI_File_get_group")?;
    let file = call.file(fh)?;
    let (session, members) = (file.comm().session.clone(), file.comm().group.clone());
    group.cell("group")?.set(call.new_group_in(session, members)?);
    Ok(())
}

/// The mode that a file was opened with.
#[mpi_call]
pub unsafe extern "C" fn MPI_File_get_amode(fh: MPI_File, amode: Out<c_int>) -> Outcome {
    let call = enter("MPI_File_get_amode")?;
    amode.set("amode", call.file(fh)?.mode.0)?;
    Ok(())
}

/// Changes a file's hints. Every rank of the file calls it.
#[mpi_call]
pub unsafe extern "C" fn MPI_File_set_info(fh: MPI_File, info: MPI_Info) -> Outcome {
    let call = enter("MPI_File_set_info")?;
    call.file(fh)?.set_info(call.info(info))?;
    Ok(())
}

/// The hints that a file follows. Free them with `MPI_Info_free`.
#[mpi_call]
pub unsafe extern "C" fn MPI_File_get_info(fh: MPI_File, info_used: Out<MPI_Info>) -> Outcome {
    let call = enter("MPI_File_get_info")?;
    let info = call.file(fh)?.info();
    info_used.cell("info_used")?.set(call.new_info(info)?);
    Ok(())
}

/// Says whether each access must seem to happen all at once. Every rank of the file calls it.
#[mpi_call]
pub unsafe extern "C" fn MPI_File_set_atomicity(fh: MPI_File, flag: c_int) -> Outcome {
    let call = enter("MPI_File_set_atomicity")?;
    call.file(fh)?.set_atomicity(flag != 0)?;
    Ok(())
}

/// Is the file in atomic mode?
#[mpi_call]
pub unsafe extern "C" fn MPI_File_get_atomicity(fh: MPI_File, flag: Out<c_int>) -> Outcome {
    let call = enter("MPI_File_get_atomicity")?;
    flag.set("flag", call.file(fh)?.is_atomic.get().into())?;
    Ok(())
}

/// Writes a file through to its disk. Every rank of the file calls it.
#[mpi_call]
pub unsafe extern "C" fn MPI_File_sync(fh: MPI_File) -> Outcome {
    let call = enter("MPI_File_sync")?;
    call.file(fh)?.sync()?;
    Ok(())
}
