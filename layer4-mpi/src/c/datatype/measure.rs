//! Sizes, extents and addresses, and how many elements a message held.

use std::cell::Cell;

use crate::c::prelude::*;

/// Stores a count, or `MPI_UNDEFINED` if there is none or it does not fit.
pub(super) fn set_or_undefined<T: Integer>(
    argument: &str,
    place: Out<T>,
    count: Option<usize>,
) -> Result {
    let fits = |count: &i64| T::try_from(*count).is_ok();
    let count = count.and_then(|count| i64::try_from(count).ok()).filter(fits);
    place.set_number(argument, count.unwrap_or(MPI_UNDEFINED.into()))?;
    Ok(())
}

/// Gives the bytes of data in one element, gaps left out.
#[mpi_call]
pub unsafe extern "C" fn MPI_Type_size(datatype: MPI_Datatype, size: Out<Count>) -> Outcome {
    let call = enter(&entry)?;
    let layout = call.layout("datatype", datatype).or_raise(&call)?;
    set_or_undefined("size", size, Some(layout.size())).or_raise(&call)
}

/// The deprecated name of `MPI_Type_size_c`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Type_size_x(datatype: MPI_Datatype, size: Out<MPI_Count>) -> Outcome {
    let call = enter(&entry)?;
    let layout = call.layout("datatype", datatype).or_raise(&call)?;
    set_or_undefined("size", size, Some(layout.size())).or_raise(&call)
}

/// Gives where an element is deemed to begin, and the distance from one element to the next.
#[mpi_call]
pub unsafe extern "C" fn MPI_Type_get_extent(
    datatype: MPI_Datatype,
    lb: Out<ByteCount>,
    extent: Out<ByteCount>,
) -> Outcome {
    let call = enter(&entry)?;
    get_extent(&call, datatype, lb, extent).or_raise(&call)
}

/// The deprecated name of `MPI_Type_get_extent_c`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Type_get_extent_x(
    datatype: MPI_Datatype,
    lb: Out<MPI_Count>,
    extent: Out<MPI_Count>,
) -> Outcome {
    let call = enter(&entry)?;
    get_extent(&call, datatype, lb, extent).or_raise(&call)
}

fn get_extent<T: Integer>(
    call: &Call,
    datatype: MPI_Datatype,
    lb: Out<T>,
    extent: Out<T>,
) -> Result {
    let layout = call.layout("datatype", datatype)?;
    lb.set_number("lb", layout.lower_bound() as i64)?;
    extent.set_number("extent", layout.extent() as i64)?;
    Ok(())
}

/// Gives where an element's data begins, and how far it reaches, whatever its bounds were set to.
#[mpi_call]
pub unsafe extern "C" fn MPI_Type_get_true_extent(
    datatype: MPI_Datatype,
    true_lb: Out<ByteCount>,
    true_extent: Out<ByteCount>,
) -> Outcome {
    let call = enter(&entry)?;
    get_true_extent(&call, datatype, true_lb, true_extent).or_raise(&call)
}

/// The deprecated name of `MPI_Type_get_true_extent_c`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Type_get_true_extent_x(
    datatype: MPI_Datatype,
    true_lb: Out<MPI_Count>,
    true_extent: Out<MPI_Count>,
) -> Outcome {
    let call = enter(&entry)?;
    get_true_extent(&call, datatype, true_lb, true_extent).or_raise(&call)
}

fn get_true_extent<T: Integer>(
    call: &Call,
    datatype: MPI_Datatype,
    lb: Out<T>,
    extent: Out<T>,
) -> Result {
    let layout = call.layout("datatype", datatype)?;
    lb.set_number("true_lb", layout.true_lower_bound() as i64)?;
    extent.set_number("true_extent", layout.true_extent() as i64)?;
    Ok(())
}

/// Gives the address of `location`, as a displacement from `MPI_BOTTOM`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Get_address(location: In<c_void>, address: Out<MPI_Aint>) -> Outcome {
    let call = enter_anytime(&entry);
    address.set("address", location.raw().expose_provenance() as MPI_Aint).or_raise(&call)?;
    Ok(())
}

/// Adds a displacement to an address.
#[mpi_call]
pub unsafe extern "C" fn MPI_Aint_add(base: MPI_Aint, disp: MPI_Aint) -> MPI_Aint {
    base.wrapping_add(disp)
}

/// Gives the displacement of `addr1` from `addr2`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Aint_diff(addr1: MPI_Aint, addr2: MPI_Aint) -> MPI_Aint {
    addr1.wrapping_sub(addr2)
}

/// Gives how many elements of `datatype` were received, or `MPI_UNDEFINED` if not a whole number.
#[mpi_call]
pub unsafe extern "C" fn MPI_Get_count(
    status: In<MPI_Status>,
    datatype: MPI_Datatype,
    count: Out<Count>,
) -> Outcome {
    let call = enter(&entry)?;
    let bytes = bytes_in(status).or_raise(&call)?;
    let size = call.layout("datatype", datatype).or_raise(&call)?.size();
    set_or_undefined("count", count, bytes.is_multiple_of(size).then(|| bytes / size.max(1)))
        .or_raise(&call)
}

/// Gives how many basic elements were received, even if they fill only part of a `datatype`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Get_elements(
    status: In<MPI_Status>,
    datatype: MPI_Datatype,
    count: Out<Count>,
) -> Outcome {
    let call = enter(&entry)?;
    let layout = call.layout("datatype", datatype).or_raise(&call)?;
    let bytes = bytes_in(status).or_raise(&call)?;
    set_or_undefined("count", count, layout.elements_in(bytes)).or_raise(&call)
}

/// The deprecated name of `MPI_Get_elements_c`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Get_elements_x(
    status: In<MPI_Status>,
    datatype: MPI_Datatype,
    count: Out<MPI_Count>,
) -> Outcome {
    let call = enter(&entry)?;
    let layout = call.layout("datatype", datatype).or_raise(&call)?;
    let bytes = bytes_in(status).or_raise(&call)?;
    set_or_undefined("count", count, layout.elements_in(bytes)).or_raise(&call)
}

fn bytes_in(status: In<MPI_Status>) -> Result<usize> {
    let why = format_args!("status is MPI_STATUS_IGNORE; pass the status that the receive filled");
    require(!status.is(MPI_STATUS_IGNORE), MPI_ERR_ARG, why)?;
    Ok(Status::from(status.get("status")?).bytes)
}

/// Makes a status say that `count` basic elements of `datatype` were received.
#[mpi_call]
pub unsafe extern "C" fn MPI_Status_set_elements(
    status: Out<MPI_Status>,
    datatype: MPI_Datatype,
    count: Count,
) -> Outcome {
    let call = enter(&entry)?;
    let status = status.cell("status").or_raise(&call)?;
    set_elements(&call, status, datatype, count.wide()).or_raise(&call)
}

/// The deprecated name of `MPI_Status_set_elements_c`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Status_set_elements_x(
    status: Out<MPI_Status>,
    datatype: MPI_Datatype,
    count: MPI_Count,
) -> Outcome {
    let call = enter(&entry)?;
    let status = status.cell("status").or_raise(&call)?;
    set_elements(&call, status, datatype, count).or_raise(&call)
}

fn set_elements(
    call: &Call,
    status: &Cell<MPI_Status>,
    datatype: MPI_Datatype,
    count: i64,
) -> Result {
    let bytes = call.layout("datatype", datatype)?.bytes_in(count.size("count", MPI_ERR_COUNT)?);
    let why =
        format_args!("count is {count}, but no message of this datatype has so many elements");
    let bytes = bytes.ok_or_else(|| Error::new(MPI_ERR_COUNT, why))?;
    Status { bytes, ..status.get().into() }.store(status);
    Ok(())
}
