//! Giving back the call that made a datatype. These large-count forms have more arguments than
//! the `int` forms, so both are written out.

use std::cell::Cell;

use crate::c::prelude::*;
use crate::objects::datatype::Contents;

/// Says which constructor made a datatype, and how many arguments of each kind it had.
#[mpi_call]
pub unsafe extern "C" fn MPI_Type_get_envelope(
    datatype: MPI_Datatype,
    num_integers: Out<c_int>,
    num_addresses: Out<c_int>,
    num_datatypes: Out<c_int>,
    combiner: Out<c_int>,
) -> Outcome {
    let call = enter(&entry)?;
    let contents = &call.datatypes.get("datatype", datatype).or_raise(&call)?.contents;
    refuse_large_counts(contents).or_raise(&call)?;
    envelope(contents, [num_integers, num_addresses, num_datatypes], combiner).or_raise(&call)
}

/// `MPI_Type_get_envelope`, also for a type that a large-count constructor made.
#[mpi_call]
pub unsafe extern "C" fn MPI_Type_get_envelope_c(
    datatype: MPI_Datatype,
    num_integers: Out<MPI_Count>,
    num_addresses: Out<MPI_Count>,
    num_large_counts: Out<MPI_Count>,
    num_datatypes: Out<MPI_Count>,
    combiner: Out<c_int>,
) -> Outcome {
    let call = enter(&entry)?;
    let contents = &call.datatypes.get("datatype", datatype).or_raise(&call)?.contents;
    num_large_counts
        .set("num_large_counts", contents.large_counts.len() as MPI_Count)
        .or_raise(&call)?;
    envelope(contents, [num_integers, num_addresses, num_datatypes], combiner).or_raise(&call)
}

/// Gives the arguments that a datatype was made from. Free each derived type that it returns.
#[mpi_call]
pub unsafe extern "C" fn MPI_Type_get_contents(
    datatype: MPI_Datatype,
    max_integers: c_int,
    max_addresses: c_int,
    max_datatypes: c_int,
    array_of_integers: Out<c_int>,
    array_of_addresses: Out<MPI_Aint>,
    array_of_datatypes: Out<MPI_Datatype>,
) -> Outcome {
    let call = enter(&entry)?;
    let contents = &call.datatypes.get("datatype", datatype).or_raise(&call)?.contents;
    refuse_large_counts(contents).or_raise(&call)?;
    fill("integers", max_integers, array_of_integers, &contents.integers).or_raise(&call)?;
    fill("addresses", max_addresses, array_of_addresses, &contents.addresses).or_raise(&call)?;
    hand_out(&call, contents, max_datatypes, array_of_datatypes).or_raise(&call)
}

/// `MPI_Type_get_contents`, also for a type that a large-count constructor made.
#[mpi_call]
pub unsafe extern "C" fn MPI_Type_get_contents_c(
    datatype: MPI_Datatype,
    max_integers: MPI_Count,
    max_addresses: MPI_Count,
    max_large_counts: MPI_Count,
    max_datatypes: MPI_Count,
    array_of_integers: Out<c_int>,
    array_of_addresses: Out<MPI_Aint>,
    array_of_large_counts: Out<MPI_Count>,
    array_of_datatypes: Out<MPI_Datatype>,
) -> Outcome {
    let call = enter(&entry)?;
    let contents = &call.datatypes.get("datatype", datatype).or_raise(&call)?.contents;
    fill("large_counts", max_large_counts, array_of_large_counts, &contents.large_counts)
        .or_raise(&call)?;
    fill("integers", max_integers, array_of_integers, &contents.integers).or_raise(&call)?;
    fill("addresses", max_addresses, array_of_addresses, &contents.addresses).or_raise(&call)?;
    hand_out(&call, contents, max_datatypes, array_of_datatypes).or_raise(&call)
}

fn refuse_large_counts(contents: &Contents) -> Result {
    let why = format_args!("datatype was made by a large-count call; use this call's _c form");
    require(contents.large_counts.is_empty(), MPI_ERR_TYPE, why)
}

fn envelope(
    contents: &Contents,
    [integers, addresses, datatypes]: [Out<impl Integer>; 3],
    combiner: Out<c_int>,
) -> Result {
    integers.set_number("num_integers", contents.integers.len() as i64)?;
    addresses.set_number("num_addresses", contents.addresses.len() as i64)?;
    datatypes.set_number("num_datatypes", contents.datatypes.len() as i64)?;
    combiner.set("combiner", contents.combiner)?;
    Ok(())
}

/// The first `len` elements of `array_of_<kind>`, if `max_<kind>` says that it has so many.
fn room<'call, T>(
    kind: &str,
    max: impl Integer,
    array: Out<T>,
    len: usize,
) -> Result<&'call [Cell<T>]> {
    let why =
        format_args!("max_{kind} is {max}, but the datatype has {len}; ask MPI_Type_get_envelope");
    require(max.wide() >= len as i64, MPI_ERR_ARG, why)?;
    array.cells(&format!("array_of_{kind}"), len)
}

fn fill<T: Copy>(kind: &str, max: impl Integer, array: Out<T>, values: &[T]) -> Result {
    let cells = room(kind, max, array, values.len())?;
    cells.iter().zip(values).for_each(|(cell, &value)| cell.set(value));
    Ok(())
}

fn hand_out(
    call: &Call,
    contents: &Contents,
    max: impl Integer,
    array: Out<MPI_Datatype>,
) -> Result {
    let why =
        format_args!("datatype is a named type, which has no contents; check the combiner first");
    require(contents.combiner != MPI_COMBINER_NAMED, MPI_ERR_TYPE, why)?;
    let cells = room("datatypes", max, array, contents.datatypes.len())?;
    for (cell, (handle, kept)) in cells.iter().zip(&contents.datatypes) {
        cell.set(call.hand_out_datatype(*handle, kept)?);
    }
    Ok(())
}
