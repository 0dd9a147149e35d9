//! An [`Mtl`], seen as a table of C functions.

use std::ffi::c_int;

use glass_btl::{Peer, Result};
use glass_runtime::loadable::abi::{Bytes, Component, FAILED, Host, OK, Sleep, State};
use glass_runtime::loadable::{Guest, Open, describe};
use glass_runtime::mca::Param;

use super::abi::{self, MtlTable};
use crate::{Buffer, Mtl, Status, Ticket};

/// Makes a `cdylib` a loadable MTL, as [`glass_btl::export_btl!`] does a BTL.
///
/// ```
/// # use glass_pml::SoftMtl as MyMtl;
/// glass_pml::export_mtl!("mine", &[], MyMtl::open);
/// ```
#[macro_export]
macro_rules! export_mtl {
    ($name:expr, $params:expr, $open:expr $(,)?) => {
        ::glass_btl::loadable::export_description!($crate::loadable::describe_mtl(
            $name,
            $params,
            |runtime| { ($open)(runtime).map(|mtl| ::std::boxed::Box::new(mtl) as _) }
        ));
    };
}

/// What [`export_mtl!`] exports.
pub fn describe_mtl(name: &str, params: &[Param], open: Open<Box<dyn Mtl>>) -> Component {
    describe(name, params, &TABLE, open)
}

static TABLE: MtlTable = MtlTable {
    open,
    close,
    isend,
    irecv,
    probe,
    imrecv,
    cancel,
    progress,
    arm,
    disarm: Some(disarm),
};

type Exported = (Guest, Box<dyn Mtl>);

/// Runs the author's `method`.
///
/// # Safety
/// `state` must come from `open` and not be closed or in use. The host sees to that for each function
/// of the table, and that a request's memory is good until its ticket completes.
unsafe fn run(
    state: State,
    method: &str,
    call: impl FnOnce(&mut dyn Mtl) -> Result<c_int>,
) -> c_int {
    // SAFETY: the caller's promise.
    let (guest, mtl) = unsafe { &mut *state.cast::<Exported>() };
    guest.code(method, || call(&mut **mtl))
}

fn ok((): ()) -> c_int {
    OK
}

unsafe extern "C" fn open(host: *const Host, state: &mut State) -> c_int {
    // SAFETY: the host outlives the MTL.
    let guest = unsafe { Guest::new(host) };
    // SAFETY: this table is described only by `describe_mtl`, with this type.
    let Some(mtl) = (unsafe { guest.open::<Box<dyn Mtl>>() }) else { return FAILED };
    *state = Box::<Exported>::into_raw(Box::new((guest, mtl))).cast();
    OK
}

unsafe extern "C" fn close(state: State) {
    // SAFETY: see `run`; `open` made the box.
    let (guest, mtl) = *unsafe { Box::from_raw(state.cast::<Exported>()) };
    guest.shield("drop", || drop(mtl));
}

unsafe extern "C" fn isend(
    state: State,
    ticket: u64,
    to: u32,
    envelope: abi::Envelope,
    data: Bytes,
    synchronous: bool,
) -> c_int {
    // SAFETY: see `run`.
    unsafe {
        let ((data, mode), envelope) = (abi::outgoing(data, synchronous), envelope.into());
        run(state, "isend", |mtl| {
            mtl.isend(Ticket(ticket), Peer(to), envelope, &data, mode).map(ok)
        })
    }
}

unsafe extern "C" fn irecv(
    state: State,
    ticket: u64,
    pattern: abi::Pattern,
    start: *mut u8,
    room: usize,
) -> c_int {
    // SAFETY: see `run`.
    unsafe {
        let into = Buffer::from_raw_bytes(start, room);
        run(state, "irecv", |mtl| mtl.irecv(Ticket(ticket), pattern.into(), &into).map(ok))
    }
}

unsafe extern "C" fn probe(
    state: State,
    pattern: abi::Pattern,
    status: &mut abi::Status,
    claim: Option<&mut u64>,
) -> c_int {
    let method = if claim.is_some() { "mprobe" } else { "probe" };
    let look = |mtl: &mut dyn Mtl| match claim {
        None => mtl.probe(pattern.into()),
        Some(claim) => Ok(mtl.mprobe(pattern.into())?.inspect(|it| *claim = it.0).map(|it| it.1)),
    };
    // SAFETY: see `run`.
    unsafe { run(state, method, |mtl| Ok(status.found(look(mtl)?).into())) }
}

unsafe extern "C" fn imrecv(
    state: State,
    ticket: u64,
    claim: u64,
    start: *mut u8,
    room: usize,
) -> c_int {
    // SAFETY: see `run`.
    unsafe {
        let into = Buffer::from_raw_bytes(start, room);
        run(state, "imrecv", |mtl| mtl.imrecv(Ticket(ticket), claim, &into).map(ok))
    }
}

unsafe extern "C" fn cancel(state: State, ticket: u64) -> c_int {
    // SAFETY: see `run`.
    unsafe { run(state, "cancel", |mtl| mtl.cancel(Ticket(ticket)).map(ok)) }
}

unsafe extern "C" fn progress(state: State, raw: &abi::Completions) -> c_int {
    // SAFETY: the function is given the table that it came in.
    let mut complete =
        |it: Ticket, status: Status| unsafe { (raw.complete)(raw, it.0, status.into()) };
    // SAFETY: see `run`.
    unsafe { run(state, "progress", |mtl| mtl.progress(&mut complete).map(c_int::from)) }
}

unsafe extern "C" fn arm(state: State, sleep: &Sleep) -> c_int {
    // SAFETY: see `run`.
    let (guest, mtl) = unsafe { &mut *state.cast::<Exported>() };
    guest.arm(sleep, |sleep| mtl.arm(sleep))
}

unsafe extern "C" fn disarm(state: State) {
    // SAFETY: see `run`.
    let (guest, mtl) = unsafe { &mut *state.cast::<Exported>() };
    guest.shield("disarm", || mtl.disarm());
}
