//! A [`Btl`], seen as a table of C functions.

use std::ffi::c_int;
use std::slice;

use glass_runtime::loadable::abi::{self as base, Bytes, FAILED, OK, State};
use glass_runtime::loadable::{Guest, Open, describe};
use glass_runtime::mca::Param;

use super::abi::{self, BtlTable};
use crate::{Btl, Fragment, Inbox, Limits, Payload, Peer, Sent};

/// Makes a `cdylib` a loadable BTL. Give it the component's name, its parameters, and the function
/// that opens it for a rank. If that fails with [`Error::System`](crate::Error::System), the rank
/// carries on with its other BTLs. A panic ends the job, with a message that names the method.
///
/// ```
/// # use glass_btl::SelfBtl as MyBtl;
/// glass_btl::export_btl!("mine", &[], MyBtl::open);
/// ```
#[macro_export]
macro_rules! export_btl {
    ($name:expr, $params:expr, $open:expr $(,)?) => {
        $crate::loadable::export_description!($crate::loadable::describe_btl(
            $name,
            $params,
            |runtime| { ($open)(runtime).map(|btl| ::std::boxed::Box::new(btl) as _) }
        ));
    };
}

/// What [`export_btl!`] exports.
pub fn describe_btl(name: &str, params: &[Param], open: Open<Box<dyn Btl>>) -> base::Component {
    describe(name, params, &TABLE, open)
}

static TABLE: BtlTable = BtlTable {
    open,
    close,
    reach,
    send,
    progress,
    arm,
    disarm: Some(disarm),
    is_flushed: Some(is_flushed),
    get: Some(get),
    wake: Some(wake),
};

struct Exported {
    guest: Guest,
    btl: Box<dyn Btl>,
    address: Vec<u8>,
}

/// # Safety
/// `state` must come from `open` and not be closed or in use. The host sees to that for each function
/// of the table, and that the other arguments are good during the call.
unsafe fn exported<'a>(state: State) -> (Guest, &'a mut dyn Btl) {
    // SAFETY: the caller's promise.
    let Exported { guest, btl, .. } = unsafe { &mut *state.cast() };
    (*guest, &mut **btl)
}

unsafe extern "C" fn open(
    host: *const base::Host,
    state: &mut State,
    raw: &mut abi::Limits,
    published: &mut Bytes,
) -> c_int {
    // SAFETY: the host outlives the BTL.
    let guest = unsafe { Guest::new(host) };
    // SAFETY: this table is described only by `describe_btl`, with this type.
    let Some(btl) = (unsafe { guest.open::<Box<dyn Btl>>() }) else { return FAILED };
    let Some(limits) = guest.guard("limits", || Ok(btl.limits())) else { return FAILED };
    let Some(address) = guest.guard("address", || Ok(btl.address())) else { return FAILED };
    let Limits { eager_limit, max_send_size, exclusivity, latency, bandwidth, .. } = limits;
    let shared_memory = limits.shared_memory;
    *raw =
        abi::Limits { eager_limit, max_send_size, exclusivity, latency, bandwidth, shared_memory };
    let exported = Box::new(Exported { guest, btl, address });
    *published = Bytes::of(&exported.address);
    *state = Box::into_raw(exported).cast();
    OK
}

unsafe extern "C" fn close(state: State) {
    // SAFETY: see `exported`; `open` made the box.
    let exported = unsafe { Box::from_raw(state.cast::<Exported>()) };
    exported.guest.shield("drop", || drop(exported));
}

unsafe extern "C" fn reach(state: State, peer: u32, address: Bytes) -> bool {
    // SAFETY: see `exported`.
    let ((guest, btl), address) = unsafe { (exported(state), address.as_slice()) };
    guest.shield("reach", || btl.reach(Peer(peer), address))
}

unsafe extern "C" fn send(state: State, to: u32, tag: u8, header: Bytes, payload: Bytes) -> c_int {
    // SAFETY: see `exported`.
    let ((guest, btl), header, payload) =
        unsafe { (exported(state), header.as_slice(), Payload::Bytes(payload.as_slice())) };
    guest.code("send", || {
        Ok(match btl.send(Peer(to), Fragment { tag, header, payload })? {
            Sent::Done => abi::SENT,
            Sent::Buffered => abi::BUFFERED,
            Sent::Full => abi::FULL,
        })
    })
}

unsafe extern "C" fn progress(state: State, inbox: &abi::Inbox) -> c_int {
    // SAFETY: see `exported`.
    let (guest, btl) = unsafe { exported(state) };
    guest.code("progress", || btl.progress(&mut HostInbox(inbox)).map(c_int::from))
}

unsafe extern "C" fn arm(state: State, sleep: &base::Sleep) -> c_int {
    // SAFETY: see `exported`.
    let (guest, btl) = unsafe { exported(state) };
    guest.arm(sleep, |sleep| btl.arm(sleep))
}

unsafe extern "C" fn disarm(state: State) {
    // SAFETY: see `exported`.
    let (guest, btl) = unsafe { exported(state) };
    guest.shield("disarm", || btl.disarm());
}

unsafe extern "C" fn is_flushed(state: State, peer: u32) -> bool {
    // SAFETY: see `exported`.
    let (guest, btl) = unsafe { exported(state) };
    guest.shield("is_flushed", || btl.is_flushed(Peer(peer)))
}

unsafe extern "C" fn get(state: State, from: u32, address: u64, into: *mut u8, len: usize) -> bool {
    // SAFETY: see `exported`; the host took `into` and `len` from a slice.
    let ((guest, btl), into) = unsafe { (exported(state), slice::from_raw_parts_mut(into, len)) };
    guest.shield("get", || btl.get(Peer(from), address, into))
}

unsafe extern "C" fn wake(state: State, peer: u32) -> c_int {
    // SAFETY: see `exported`.
    let (guest, btl) = unsafe { exported(state) };
    guest.code("wake", || btl.wake(Peer(peer)).map(|()| OK))
}

/// The inbox of a `progress` that is under way.
struct HostInbox<'a>(&'a abi::Inbox);

impl Inbox for HostInbox<'_> {
    fn deliver(&mut self, from: Peer, tag: u8, header: &[u8], payload: &[u8]) {
        // SAFETY: the inbox is good, and the slices outlive the call.
        unsafe { (self.0.deliver)(self.0, from.0, tag, Bytes::of(header), Bytes::of(payload)) }
    }

    fn destination(&mut self, from: Peer, tag: u8, header: &[u8], len: usize) -> Option<&mut [u8]> {
        // SAFETY: as above. The place has `len` bytes, good until the next call on the inbox, which
        // the borrow of `self` keeps from coming sooner.
        unsafe {
            let start = (self.0.destination)(self.0, from.0, tag, Bytes::of(header), len);
            (!start.is_null()).then(|| slice::from_raw_parts_mut(start, len))
        }
    }

    fn deliver_in_place(&mut self, from: Peer, tag: u8, header: &[u8], len: usize) {
        // SAFETY: as in `deliver`.
        unsafe { (self.0.deliver_in_place)(self.0, from.0, tag, Bytes::of(header), len) }
    }

    fn is_satisfied(&self) -> bool {
        // SAFETY: the inbox is good.
        unsafe { (self.0.is_satisfied)(self.0) }
    }
}
