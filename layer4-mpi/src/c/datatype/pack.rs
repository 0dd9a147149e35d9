//! Packing into a buffer of the program's own, natively or in external32.

use glass_pml::Buffer;

use super::measure::set_or_undefined;
use crate::c::prelude::*;
use crate::objects::datatype::packing::{self, advance, check_datarep, external32_len};

/// The arguments `inbuf`, `incount`, `datatype`, `outbuf` and `outsize`: the data, and the room.
fn to_pack(
    call: &Call,
    (inbuf, incount, datatype): (In<c_void>, i64, MPI_Datatype),
    (outbuf, outsize): (Out<c_void>, i64),
) -> Result<(Buffer, Buffer)> {
    let data = call.named_buffer(&["inbuf", "incount", "datatype"], inbuf, incount, datatype)?;
    Ok((data, call.named_buffer(&["outbuf", "outsize", ""], outbuf.into(), outsize, MPI_BYTE)?))
}

/// The arguments `inbuf`, `insize`, `outbuf`, `outcount` and `datatype`: the bytes, and the room.
fn to_unpack(
    call: &Call,
    (inbuf, insize): (In<c_void>, i64),
    (outbuf, outcount, datatype): (Out<c_void>, i64, MPI_Datatype),
) -> Result<(Buffer, Buffer)> {
    let packed = call.named_buffer(&["inbuf", "insize", ""], inbuf, insize, MPI_BYTE)?;
    let names = &["outbuf", "outcount", "datatype"];
    Ok((packed, call.named_buffer(names, outbuf.into(), outcount, datatype)?))
}

/// Appends elements to `outbuf` at `position`, and moves `position` past them.
#[mpi_call]
pub unsafe extern "C" fn MPI_Pack(
    inbuf: In<c_void>,
    incount: Count,
    datatype: MPI_Datatype,
    outbuf: Out<c_void>,
    outsize: Count,
    position: Out<Count>,
    comm: MPI_Comm,
) -> Outcome {
    let call = enter(&entry)?;
    call.comm(comm).or_raise(&call)?;
    let (data, room) = to_pack(&call, (inbuf, incount.wide(), datatype), (outbuf, outsize.wide()))
        .or_raise(&call)?;
    advance(&room, position, data.len()).or_raise(&call)?.copy_from(&data);
    Ok(())
}

/// Takes elements from `inbuf` at `position`, and moves `position` past them.
#[mpi_call]
pub unsafe extern "C" fn MPI_Unpack(
    inbuf: In<c_void>,
    insize: Count,
    position: Out<Count>,
    outbuf: Out<c_void>,
    outcount: Count,
    datatype: MPI_Datatype,
    comm: MPI_Comm,
) -> Outcome {
    let call = enter(&entry)?;
    call.comm(comm).or_raise(&call)?;
    let (packed, room) =
        to_unpack(&call, (inbuf, insize.wide()), (outbuf, outcount.wide(), datatype))
            .or_raise(&call)?;
    room.copy_from(&advance(&packed, position, room.len()).or_raise(&call)?);
    Ok(())
}

/// Gives the most bytes that `MPI_Pack` needs for `incount` elements.
#[mpi_call]
pub unsafe extern "C" fn MPI_Pack_size(
    incount: Count,
    datatype: MPI_Datatype,
    comm: MPI_Comm,
    size: Out<Count>,
) -> Outcome {
    let call = enter(&entry)?;
    call.comm(comm).or_raise(&call)?;
    let count = incount.size("incount", MPI_ERR_COUNT).or_raise(&call)?;
    let layout = call.layout("datatype", datatype).or_raise(&call)?;
    set_or_undefined("size", size, layout.packed_size(count)).or_raise(&call)
}

/// `MPI_Pack` into the portable representation "external32".
#[mpi_call]
pub unsafe extern "C" fn MPI_Pack_external(
    datarep: In<c_char>,
    inbuf: In<c_void>,
    incount: Count,
    datatype: MPI_Datatype,
    outbuf: Out<c_void>,
    outsize: ByteCount,
    position: Out<ByteCount>,
) -> Outcome {
    let call = enter(&entry)?;
    check_datarep(datarep).or_raise(&call)?;
    let (data, room) = to_pack(&call, (inbuf, incount.wide(), datatype), (outbuf, outsize.wide()))
        .or_raise(&call)?;
    let layout = call.layout("datatype", datatype).or_raise(&call)?;
    let external = advance(&room, position, external32_len(&data, &layout)).or_raise(&call)?;
    packing::to_external32(&layout, &data, &external).or_raise(&call)?;
    Ok(())
}

/// `MPI_Unpack` from the portable representation "external32".
#[mpi_call]
pub unsafe extern "C" fn MPI_Unpack_external(
    datarep: In<c_char>,
    inbuf: In<c_void>,
    insize: ByteCount,
    position: Out<ByteCount>,
    outbuf: Out<c_void>,
    outcount: Count,
    datatype: MPI_Datatype,
) -> Outcome {
    let call = enter(&entry)?;
    check_datarep(datarep).or_raise(&call)?;
    let (packed, room) =
        to_unpack(&call, (inbuf, insize.wide()), (outbuf, outcount.wide(), datatype))
            .or_raise(&call)?;
    let layout = call.layout("datatype", datatype).or_raise(&call)?;
    let external = advance(&packed, position, external32_len(&room, &layout)).or_raise(&call)?;
    packing::from_external32(&layout, &external, &room).or_raise(&call)?;
    Ok(())
}

/// Gives the bytes that `MPI_Pack_external` needs for `incount` elements.
#[mpi_call]
pub unsafe extern "C" fn MPI_Pack_external_size(
    datarep: In<c_char>,
    incount: Count,
    datatype: MPI_Datatype,
    size: Out<ByteCount>,
) -> Outcome {
    let call = enter(&entry)?;
    check_datarep(datarep).or_raise(&call)?;
    let count = incount.size("incount", MPI_ERR_COUNT).or_raise(&call)?;
    let layout = call.layout("datatype", datatype).or_raise(&call)?;
    set_or_undefined("size", size, count.checked_mul(layout.external32_size())).or_raise(&call)
}
