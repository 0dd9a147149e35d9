//! A table of C functions, seen as a [`Btl`].

use std::ptr;
use std::rc::Rc;

use glass_runtime::loadable::abi::{Bytes, OK, State};
use glass_runtime::loadable::{Host, Loaded, lend_sleep};

use super::abi::{self, BtlTable};
use crate::limits::MAX_PAYLOAD;
use crate::{
    Btl, Fragment, Inbox, Limits, MAX_HEADER, Payload, Peer, Result, Runtime, Sent, Sleep,
};

/// Invariant, on which each call through the table rests: `state` came from its `open`, and has not
/// been closed.
struct LoadedBtl {
    host: Rc<Host>,
    table: &'static BtlTable,
    state: State,
    limits: Limits,
    address: Vec<u8>,
    /// Where a scattered payload is gathered.
    gathered: Vec<u8>,
}

/// Opens a component as one rank's BTL.
pub fn open_btl(loaded: &Loaded, runtime: &Rc<Runtime>) -> Result<Box<dyn Btl>> {
    let (table, host) = (loaded.table::<BtlTable>()?, Host::new(loaded, runtime)?);
    let (mut state, mut raw, mut address) = (ptr::null_mut(), Default::default(), Bytes::of(&[]));
    // SAFETY: the host lives until after `close`.
    let code = unsafe { (table.open)(host.as_ptr(), &mut state, &mut raw, &mut address) };
    host.check("open", code)?;
    let abi::Limits { eager_limit, max_send_size, exclusivity, latency, bandwidth, .. } = raw;
    let limits = Limits {
        name: loaded.info().name,
        exclusivity,
        eager_limit,
        max_send_size,
        latency,
        bandwidth,
        shared_memory: raw.shared_memory,
    };
    // SAFETY: the header has the address still be good when `open` returns.
    let address = unsafe { address.as_slice() }.to_vec();
    let btl = LoadedBtl { host, table, state, limits, address, gathered: Vec::new() };
    let mistake = if max_send_size == 0 || bandwidth == 0 {
        "its limits must have a max_send_size and a bandwidth above 0"
    } else if limits.max_payload() > MAX_PAYLOAD {
        "its limits must not let a payload exceed 16 MiB"
    } else if limits.shared_memory && table.wake.is_none() {
        "its limits say shared_memory, so its table needs `wake`"
    } else {
        return Ok(Box::new(btl));
    };
    Err(btl.host.error(mistake))
}

impl Btl for LoadedBtl {
    fn limits(&self) -> Limits {
        self.limits
    }

    fn address(&self) -> Vec<u8> {
        self.address.clone()
    }

    fn reach(&mut self, peer: Peer, address: &[u8]) -> bool {
        if !self.host.is_of_this_job(peer) {
            return false;
        }
        // SAFETY: the invariant.
        let reaches = unsafe { (self.table.reach)(self.state, peer.0, Bytes::of(address)) };
        // A no would hide the failure behind "unreachable". After a yes, the next call reports it.
        reaches || self.host.has_failed()
    }

    fn send(&mut self, to: Peer, Fragment { tag, header, payload }: Fragment) -> Result<Sent> {
        self.host.check("reach", OK)?;
        let payload = match payload {
            Payload::Bytes(bytes) => bytes,
            Payload::Scattered(len, gather) => {
                self.gathered.resize(len, 0);
                gather(&mut self.gathered);
                &self.gathered
            }
        };
        let (header, payload) = (Bytes::of(header), Bytes::of(payload));
        // SAFETY: the invariant; the bytes outlive the call.
        let code = unsafe { (self.table.send)(self.state, to.0, tag, header, payload) };
        match self.host.check("send", code)? {
            abi::SENT => Ok(Sent::Done),
            abi::FULL => Ok(Sent::Full),
            abi::BUFFERED if self.table.is_flushed.is_some() => Ok(Sent::Buffered),
            other => Err(self.host.error(&format!(
                "`send` returned {other}; return GLASS_SENT, GLASS_FULL or, if the table has \
                 `is_flushed`, GLASS_BUFFERED"
            ))),
        }
    }

    fn progress(&mut self, inbox: &mut dyn Inbox) -> Result<bool> {
        let mut checked = CheckedInbox { host: &self.host, inbox };
        let library_data = ptr::from_mut(&mut checked).cast();
        let raw = abi::Inbox { deliver, destination, deliver_in_place, is_satisfied, library_data };
        // SAFETY: the invariant; the inbox outlives the call.
        let code = unsafe { (self.table.progress)(self.state, &raw) };
        Ok(self.host.check("progress", code)? > 0)
    }

    fn arm(&mut self, sleep: &mut Sleep) -> Result<()> {
        // SAFETY: the invariant.
        let code = lend_sleep(sleep, |raw| unsafe { (self.table.arm)(self.state, raw) });
        self.host.check("arm", code).map(drop)
    }

    fn disarm(&mut self) {
        if let Some(disarm) = self.table.disarm {
            // SAFETY: the invariant.
            unsafe { disarm(self.state) }
        }
    }

    fn is_flushed(&self, peer: Peer) -> bool {
        let is_flushed = self.table.is_flushed.filter(|_| self.host.is_of_this_job(peer));
        // SAFETY: the invariant.
        is_flushed.is_none_or(|is_flushed| unsafe { is_flushed(self.state, peer.0) })
    }

    fn get(&mut self, from: Peer, address: u64, into: &mut [u8]) -> bool {
        let (start, len) = (into.as_mut_ptr(), into.len());
        // SAFETY: the invariant; the slice is writable for its length.
        self.table.get.is_some_and(|get| unsafe { get(self.state, from.0, address, start, len) })
    }

    fn wake(&mut self, peer: Peer) -> Result<()> {
        // SAFETY: the invariant.
        let code = self.table.wake.map_or(OK, |wake| unsafe { wake(self.state, peer.0) });
        self.host.check("wake", code).map(drop)
    }
}

impl Drop for LoadedBtl {
    fn drop(&mut self) {
        // SAFETY: the invariant; this is the last call.
        unsafe { (self.table.close)(self.state) }
    }
}

/// The way into the real inbox. It keeps out what no rank can have sent.
struct CheckedInbox<'a> {
    host: &'a Host,
    inbox: &'a mut dyn Inbox,
}

/// # Safety
/// `raw` must be the inbox of a `progress` that has not returned, and the header readable. The C
/// header asks both of whoever calls the functions below.
unsafe fn admit<'a>(
    raw: &abi::Inbox,
    from: u32,
    header: Bytes,
) -> Option<(&'a mut dyn Inbox, &'a [u8])> {
    // SAFETY: the caller's promise.
    let checked = unsafe { &mut *raw.library_data.cast::<CheckedInbox>() };
    if !checked.host.is_of_this_job(Peer(from)) || header.len > MAX_HEADER {
        checked.host.complain(&format!(
            "it delivered a fragment that nobody sent: from rank {from}, with a header of {} bytes",
            header.len
        ));
        return None;
    }
    // SAFETY: the caller's promise.
    Some((checked.inbox, unsafe { header.as_slice() }))
}

unsafe extern "C" fn deliver(raw: &abi::Inbox, from: u32, tag: u8, header: Bytes, payload: Bytes) {
    // SAFETY: see `admit`; the payload is as good as the header.
    unsafe {
        if let Some((inbox, header)) = admit(raw, from, header) {
            inbox.deliver(Peer(from), tag, header, payload.as_slice());
        }
    }
}

unsafe extern "C" fn destination(
    raw: &abi::Inbox,
    from: u32,
    tag: u8,
    header: Bytes,
    len: usize,
) -> *mut u8 {
    // SAFETY: see `admit`.
    unsafe { admit(raw, from, header) }
        .and_then(|(inbox, header)| inbox.destination(Peer(from), tag, header, len))
        .map_or(ptr::null_mut(), <[u8]>::as_mut_ptr)
}

unsafe extern "C" fn deliver_in_place(
    raw: &abi::Inbox,
    from: u32,
    tag: u8,
    header: Bytes,
    len: usize,
) {
    // SAFETY: see `admit`.
    if let Some((inbox, header)) = unsafe { admit(raw, from, header) } {
        inbox.deliver_in_place(Peer(from), tag, header, len);
    }
}

unsafe extern "C" fn is_satisfied(raw: &abi::Inbox) -> bool {
    // SAFETY: see `admit`.
    unsafe { &*raw.library_data.cast::<CheckedInbox>() }.inbox.is_satisfied()
}
