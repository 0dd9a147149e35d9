//! Sends and receives that are described once and started many times.

use std::rc::Rc;

use glass_pml::{Buffer, Mode};

use crate::c::prelude::*;
use crate::objects::communicator::Communicator;
use crate::objects::p2p::Address;
use crate::objects::request::Activity;

/// Prepares an `MPI_Isend` for `MPI_Start`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Send_init(
    buf: In<c_void>,
    count: Count,
    datatype: MPI_Datatype,
    dest: c_int,
    tag: c_int,
    comm: MPI_Comm,
    request: Out<MPI_Request>,
) -> Outcome {
    let call = enter(&entry)?;
    let comm = call.comm(comm).or_raise(&call)?;
    let data = call.buffer(buf, count, datatype).or_raise(&call)?;
    let address = comm.address(dest, tag).or_raise(&call)?;
    prepare_send(&call, &comm, address, data, Mode::Standard, request).or_raise(&call)?;
    Ok(())
}

/// Prepares an `MPI_Issend` for `MPI_Start`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Ssend_init(
    buf: In<c_void>,
    count: Count,
    datatype: MPI_Datatype,
    dest: c_int,
    tag: c_int,
    comm: MPI_Comm,
    request: Out<MPI_Request>,
) -> Outcome {
    let call = enter(&entry)?;
    let comm = call.comm(comm).or_raise(&call)?;
    let data = call.buffer(buf, count, datatype).or_raise(&call)?;
    let address = comm.address(dest, tag).or_raise(&call)?;
    prepare_send(&call, &comm, address, data, Mode::Synchronous, request).or_raise(&call)?;
    Ok(())
}

/// Prepares an `MPI_Irsend` for `MPI_Start`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Rsend_init(
    buf: In<c_void>,
    count: Count,
    datatype: MPI_Datatype,
    dest: c_int,
    tag: c_int,
    comm: MPI_Comm,
    request: Out<MPI_Request>,
) -> Outcome {
    let call = enter(&entry)?;
    let comm = call.comm(comm).or_raise(&call)?;
    let data = call.buffer(buf, count, datatype).or_raise(&call)?;
    let address = comm.address(dest, tag).or_raise(&call)?;
    prepare_send(&call, &comm, address, data, Mode::Standard, request).or_raise(&call)?;
    Ok(())
}

/// Prepares an `MPI_Ibsend` for `MPI_Start`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Bsend_init(
    buf: In<c_void>,
    count: Count,
    datatype: MPI_Datatype,
    dest: c_int,
    tag: c_int,
    comm: MPI_Comm,
    request: Out<MPI_Request>,
) -> Outcome {
    let call = enter(&entry)?;
    let comm = call.comm(comm).or_raise(&call)?;
    let data = call.buffer(buf, count, datatype).or_raise(&call)?;
    let address = comm.address(dest, tag).or_raise(&call)?;
    let (owner, sends) = (comm.clone(), call.buffered_sends.clone());
    let start = move || sends.send(&comm, address, &data).map(|()| Activity::Done);
    let request = request.cell("request").or_raise(&call)?;
    request.set(call.new_persistent_request(owner, Rc::new(start)).or_raise(&call)?);
    Ok(())
}

/// Prepares an `MPI_Irecv` for `MPI_Start`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Recv_init(
    buf: Out<c_void>,
    count: Count,
    datatype: MPI_Datatype,
    source: c_int,
    tag: c_int,
    comm: MPI_Comm,
    request: Out<MPI_Request>,
) -> Outcome {
    let call = enter(&entry)?;
    let comm = call.comm(comm).or_raise(&call)?;
    let room = call.buffer(buf, count, datatype).or_raise(&call)?;
    let pattern = comm.pattern(source, tag).or_raise(&call)?;
    let owner = comm.clone();
    let start = move || Ok(comm.start_receive(pattern, &room));
    let request = request.cell("request").or_raise(&call)?;
    request.set(call.new_persistent_request(owner, Rc::new(start)).or_raise(&call)?);
    Ok(())
}

fn prepare_send(
    call: &Call,
    comm: &Rc<Communicator>,
    address: Option<Address>,
    data: Buffer,
    mode: Mode,
    request: Out<MPI_Request>,
) -> Result {
    let sender = comm.clone();
    let start = move || Ok(sender.start_send(address, &data, mode));
    request.cell("request")?.set(call.new_persistent_request(comm.clone(), Rc::new(start))?);
    Ok(())
}
