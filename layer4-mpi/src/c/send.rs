//! The plain, blocking send. Its relatives are in `nonblocking.rs`, `send_modes.rs` and `buffered.rs`.

use glass_pml::Mode;

use crate::c::prelude::*;

/// Sends a message, and returns when `buf` may be used again.
// ANCHOR: send
#[mpi_call]
pub unsafe extern "C" fn MPI_Send(
    buf: In<c_void>,
    count: Count,
    datatype: MPI_Datatype,
    dest: c_int,
    tag: c_int,
    comm: MPI_Comm,
) -> Outcome {
    let call = enter(&entry)?;
    let comm = call.comm(comm).or_raise(&call)?;
    let data = call.buffer(buf, count, datatype).or_raise(&call)?;
    let address = comm.address(dest, tag).or_raise(&call)?;
    comm.send(address, &data, Mode::Standard).or_raise(&call)?;
    Ok(())
}
// ANCHOR_END: send
