//! Info objects. Every call here is legal at any time.

use std::env;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;

use crate::c::prelude::*;
use crate::objects::info::{self, Info};

/// Makes an info object with no keys.
#[mpi_call]
pub unsafe extern "C" fn MPI_Info_create(info: Out<MPI_Info>) -> Outcome {
    let call = enter_anytime(&entry);
    let info = info.cell("info").or_raise(&call)?;
    info.set(call.new_info(Info::default()).or_raise(&call)?);
    Ok(())
}

/// Makes an info object like `MPI_INFO_ENV`. With no `argv`, it has the process's own arguments.
#[mpi_call]
pub unsafe extern "C" fn MPI_Info_create_env(
    argc: c_int,
    argv: Out<*mut c_char>,
    info: Out<MPI_Info>,
) -> Outcome {
    let call = enter_anytime(&entry);
    let copy = |word: &In<c_char>| Ok(OsStr::from_bytes(word.c_str("argv")?.to_bytes()).into());
    let command_line = if argv.raw().is_null() {
        env::args_os().collect()
    } else {
        let words = In::from(argv.cast())
            .slice("argv", argc.size("argc", MPI_ERR_ARG).or_raise(&call)?)
            .or_raise(&call)?;
        words.iter().map(copy).collect::<Result<Vec<OsString>>>().or_raise(&call)?
    };
    let place = info.cell("info").or_raise(&call)?;
    place.set(call.new_info(info::environment(command_line)).or_raise(&call)?);
    Ok(())
}

/// Makes a copy of an info object, with its keys in the same order.
#[mpi_call]
pub unsafe extern "C" fn MPI_Info_dup(info: MPI_Info, newinfo: Out<MPI_Info>) -> Outcome {
    let call = enter_anytime(&entry);
    let copy = info::read(info, Info::clone).or_raise(&call)?;
    let newinfo = newinfo.cell("newinfo").or_raise(&call)?;
    newinfo.set(call.new_info(copy).or_raise(&call)?);
    Ok(())
}

/// Frees an info object.
#[mpi_call]
pub unsafe extern "C" fn MPI_Info_free(info: Out<MPI_Info>) -> Outcome {
    let call = enter_anytime(&entry);
    let info = info.cell("info").or_raise(&call)?;
    info::free(info.get()).or_raise(&call)?;
    info.set(MPI_INFO_NULL);
    Ok(())
}

/// Gives a key its value.
#[mpi_call]
pub unsafe extern "C" fn MPI_Info_set(
    info: MPI_Info,
    key: In<c_char>,
    value: In<c_char>,
) -> Outcome {
    let call = enter_anytime(&entry);
    let key = checked_key(key).or_raise(&call)?;
    let value =
        value.bounded("value", MPI_MAX_INFO_VAL as usize, MPI_ERR_INFO_VALUE).or_raise(&call)?;
    info::change(info, |info| info.set(key, value)).or_raise(&call)?;
    Ok(())
}

/// Removes a key.
#[mpi_call]
pub unsafe extern "C" fn MPI_Info_delete(info: MPI_Info, key: In<c_char>) -> Outcome {
    let call = enter_anytime(&entry);
    let key = checked_key(key).or_raise(&call)?;
    let was_there = info::change(info, |info| info.delete(key)).or_raise(&call)?;
    let key = key.escape_ascii();
    require(was_there, MPI_ERR_INFO_NOKEY, format_args!("info has no key \"{key}\" to delete"))
        .or_raise(&call)?;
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
    let call = enter_anytime(&entry);
    let buflen = buflen.cell("buflen").or_raise(&call)?;
    buflen.get().size("buflen", MPI_ERR_ARG).or_raise(&call)?;
    if let Some(found) = look_up(info, key, flag).or_raise(&call)? {
        value.set_text("value", &found, buflen.get()).or_raise(&call)?;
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
    let call = enter_anytime(&entry);
    valuelen.size("valuelen", MPI_ERR_ARG).or_raise(&call)?;
    if let Some(found) = look_up(info, key, flag).or_raise(&call)? {
        value.set_text("value", found, valuelen.saturating_add(1)).or_raise(&call)?;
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
    let call = enter_anytime(&entry);
    if let Some(found) = look_up(info, key, flag).or_raise(&call)? {
        valuelen.set("valuelen", found.len() as c_int).or_raise(&call)?;
    }
    Ok(())
}

/// How many keys there are.
#[mpi_call]
pub unsafe extern "C" fn MPI_Info_get_nkeys(info: MPI_Info, nkeys: Out<c_int>) -> Outcome {
    let call = enter_anytime(&entry);
    nkeys
        .set("nkeys", info::read(info, |info| info.entries().len()).or_raise(&call)? as c_int)
        .or_raise(&call)?;
    Ok(())
}

/// The key at place `n`, counting from 0.
#[mpi_call]
pub unsafe extern "C" fn MPI_Info_get_nthkey(
    info: MPI_Info,
    n: c_int,
    key: Out<c_char>,
) -> Outcome {
    let call = enter_anytime(&entry);
    let copy = |info: &Info| {
        let (entries, keys) = (info.entries(), info.entries().len());
        let why = format_args!("n is {n}; use one below the number of keys, {keys}");
        require((n as usize) < keys, MPI_ERR_ARG, why)?;
        key.set_text("key", &entries[n as usize].0, MPI_MAX_INFO_KEY)
    };
    let copied = info::read(info, copy).or_raise(&call)?;
    copied.or_raise(&call)?;
    Ok(())
}

fn look_up(info: MPI_Info, key: In<c_char>, flag: Out<c_int>) -> Result<Option<Vec<u8>>> {
    let key = checked_key(key)?;
    let value = info::read(info, |info| info.get(key).map(Vec::from))?;
    flag.set("flag", value.is_some().into())?;
    Ok(value)
}

/// A key and its terminator must fit in the buffer of `MPI_Info_get_nthkey`.
fn checked_key<'call>(key: In<c_char>) -> Result<&'call [u8]> {
    let key = key.bounded("key", MPI_MAX_INFO_KEY as usize - 1, MPI_ERR_INFO_KEY)?;
    require(!key.is_empty(), MPI_ERR_INFO_KEY, format_args!("key is empty; give it a name"))?;
    Ok(key)
}
