//! Info objects. Every call here is legal at any time.

use std::env;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;

use crate::c::prelude::*;
use crate::objects::info::Info;
use crate::objects::process::Process;

/// Makes an info object with no keys.
#[mpi_call]
pub unsafe extern "C" fn MPI_Info_create(info: Out<MPI_Info>) -> Outcome {
    let call = enter_anytime("MPI_Info_create");
    info.cell("info")?.set(call.new_info(Info::default())?);
    Ok(())
}

/// Makes an info object like `MPI_INFO_ENV`. With no `argv`, it has the process's own arguments.
#[mpi_call]
pub unsafe extern "C" fn MPI_Info_create_env(
    argc: c_int,
    argv: Out<*mut c_char>,
    info: Out<MPI_Info>,
) -> Outcome {
    let call = enter_anytime("MPI_Info_create_env");
    let copy = |word: &In<c_char>| Ok(OsStr::from_bytes(word.c_str("argv")?.to_bytes()).into());
    let command_line = if argv.raw().is_null() {
        env::args_os().collect()
    } else {
        let words = In::from(argv.cast()).slice("argv", argc.size("argc", MPI_ERR_ARG)?)?;
        words.iter().map(copy).collect::<Result<Vec<OsString>>>()?
    };
    info.cell("info")?.set(call.new_info(call.environment(command_line))?);
    Ok(())
}

/// Makes a copy of an info object, with its keys in the same order.
#[mpi_call]
pub unsafe extern "C" fn MPI_Info_dup(info: MPI_Info, newinfo: Out<MPI_Info>) -> Outcome {
    let call = enter_anytime("MPI_Info_dup");
    let copy = call.read_info(info, Info::clone)?;
    newinfo.cell("newinfo")?.set(call.new_info(copy)?);
    Ok(())
}

/// Frees an info object.
#[mpi_call]
pub unsafe extern "C" fn MPI_Info_free(info: Out<MPI_Info>) -> Outcome {
    let call = enter_anytime("MPI_Info_free");
    let info = info.cell("info")?;
    change(&call, info.get(), |_| ())?;
    call.infos.lock().remove("info", info.replace(MPI_INFO_NULL))?;
    Ok(())
}

/// Gives a key its value.
#[mpi_call]
pub unsafe extern "C" fn MPI_Info_set(
    info: MPI_Info,
    key: In<c_char>,
    value: In<c_char>,
) -> Outcome {
    let call = enter_anytime("MPI_Info_set");
    let key = checked_key(key)?;
    let value = value.bounded("value", MPI_MAX_INFO_VAL as usize, MPI_ERR_INFO_VALUE)?;
    change(&call, info, |info| info.set(key, value))?;
    Ok(())
}

/// Removes a key.
#[mpi_call]
pub unsafe extern "C" fn MPI_Info_delete(info: MPI_Info, key: In<c_char>) -> Outcome {
    let call = enter_anytime("MPI_Info_delete");
    let key = checked_key(key)?;
    let was_there = change(&call, info, |info| info.delete(key))?;
    let key = key.escape_ascii();
    require(was_there, MPI_ERR_INFO_NOKEY, format_args!("info has no key \"{key}\" to delete"))?;
    Ok(())
}

/// Copies as much of a key's value as fits in `buflen` bytes, and says how many it all needs.
#[mpi_call]
pub unsafe extern "C" fn MPI_Info_get_string(
    info: MPI_Info,
    key: In<c_char>,
    buflen: Out<c_int>,
    value: Out<c_char>,
    flag: Out<c_int>,
) -> Outcome {
    let call = enter_anytime("MPI_Info_get_string");
    let buflen = buflen.cell("buflen")?;
    buflen.get().size("buflen", MPI_ERR_ARG)?;
    if let Some(found) = look_up(&call, info, key, flag)? {
        value.set_text("value", &found, buflen.get())?;
        buflen.set(found.len() as c_int + 1);
    }
    Ok(())
}

/// Copies up to `valuelen` bytes of a key's value. Deprecated: use `MPI_Info_get_string`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Info_get(
    info: MPI_Info,
    key: In<c_char>,
    valuelen: c_int,
    value: Out<c_char>,
    flag: Out<c_int>,
) -> Outcome {
    let call = enter_anytime("MPI_Info_get");
    valuelen.size("valuelen", MPI_ERR_ARG)?;
    if let Some(found) = look_up(&call, info, key, flag)? {
        value.set_text("value", found, valuelen.saturating_add(1))?;
    }
    Ok(())
}

/// The length of a key's value. Deprecated: use `MPI_Info_get_string`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Info_get_valuelen(
    info: MPI_Info,
    key: In<c_char>,
    valuelen: Out<c_int>,
    flag: Out<c_int>,
) -> Outcome {
    let call = enter_anytime("MPI_Info_get_valuelen");
    if let Some(found) = look_up(&call, info, key, flag)? {
        valuelen.set("valuelen", found.len() as c_int)?;
    }
    Ok(())
}

/// How many keys there are.
#[mpi_call]
pub unsafe extern "C" fn MPI_Info_get_nkeys(info: MPI_Info, nkeys: Out<c_int>) -> Outcome {
    let call = enter_anytime("MPI_Info_get_nkeys");
    nkeys.set("nkeys", call.read_info(info, |info| info.entries().len())? as c_int)?;
    Ok(())
}

/// The key at place `n`, counting from 0.
#[mpi_call]
pub unsafe extern "C" fn MPI_Info_get_nthkey(
    info: MPI_Info,
    n: c_int,
    key: Out<c_char>,
) -> Outcome {
    let call = enter_anytime("MPI_Info_get_nthkey");
    let copy = |info: &Info| {
        let (entries, keys) = (info.entries(), info.entries().len());
        let why = format_args!("n is {n}; use one below the number of keys, {keys}");
        require((n as usize) < keys, MPI_ERR_ARG, why)?;
        key.set_text("key", &entries[n as usize].0, MPI_MAX_INFO_KEY)
    };
    call.read_info(info, copy)??;
    Ok(())
}

fn change<R>(process: &Process, info: MPI_Info, edit: impl FnOnce(&mut Info) -> R) -> Result<R> {
    let why =
        format_args!("info is MPI_INFO_ENV, which is read-only; use a copy from MPI_Info_dup");
    require(info != MPI_INFO_ENV, MPI_ERR_INFO, why)?;
    process.infos.lock().with("info", info, edit)
}

fn look_up(
    process: &Process,
    info: MPI_Info,
    key: In<c_char>,
    flag: Out<c_int>,
) -> Result<Option<Vec<u8>>> {
    let key = checked_key(key)?;
    let value = process.read_info(info, |info| info.get(key).map(Vec::from))?;
    flag.set("flag", value.is_some().into())?;
    Ok(value)
}

/// A key and its terminator must fit in the buffer of `MPI_Info_get_nthkey`.
fn checked_key<'call>(key: In<c_char>) -> Result<&'call [u8]> {
    let key = key.bounded("key", MPI_MAX_INFO_KEY as usize - 1, MPI_ERR_INFO_KEY)?;
    require(!key.is_empty(), MPI_ERR_INFO_KEY, format_args!("key is empty; give it a name"))?;
    Ok(key)
}
