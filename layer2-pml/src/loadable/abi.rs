//! This layer's part of `glass_component.h`, which documents it.
#![allow(missing_docs, reason = "the header describes each field")]

use std::ffi::{c_int, c_void};

use glass_runtime::loadable::abi::{Bytes, Host, Sleep, State, Table};

use crate::{Buffer, Mode};

#[repr(C)]
#[derive(Clone, Copy)]
pub struct Envelope {
    pub context: u64,
    pub source: u32,
    pub tag: i32,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct Pattern {
    pub envelope: Envelope,
    pub any_source: bool,
    pub any_tag: bool,
}

#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct Status {
    pub source: u32,
    pub tag: i32,
    pub len: usize,
    pub cancelled: bool,
}

#[repr(C)]
pub struct Completions {
    pub complete: unsafe extern "C" fn(&Completions, u64, Status),
    pub library_data: *mut c_void,
}

#[repr(C)]
pub struct MtlTable {
    pub open: unsafe extern "C" fn(*const Host, &mut State) -> c_int,
    pub close: unsafe extern "C" fn(State),
    pub isend: unsafe extern "C" fn(State, u64, u32, Envelope, Bytes, bool) -> c_int,
    pub irecv: unsafe extern "C" fn(State, u64, Pattern, *mut u8, usize) -> c_int,
    pub probe: unsafe extern "C" fn(State, Pattern, &mut Status, Option<&mut u64>) -> c_int,
    pub imrecv: unsafe extern "C" fn(State, u64, u64, *mut u8, usize) -> c_int,
    pub cancel: unsafe extern "C" fn(State, u64) -> c_int,
    pub progress: unsafe extern "C" fn(State, &Completions) -> c_int,
    pub arm: unsafe extern "C" fn(State, &Sleep) -> c_int,
    pub disarm: Option<unsafe extern "C" fn(State)>,
}

// SAFETY: these are its first fields.
unsafe impl Table for MtlTable {
    const FRAMEWORK: &str = "mtl";
    const REQUIRED: &[&str] =
        &["open", "close", "isend", "irecv", "probe", "imrecv", "cancel", "progress", "arm"];
}

#[repr(C)]
pub struct Pml {
    pub isend: unsafe extern "C" fn(*const Pml, u32, Envelope, Bytes, bool) -> u64,
    pub irecv: unsafe extern "C" fn(*const Pml, Pattern, *mut u8, usize) -> u64,
    pub test: unsafe extern "C" fn(*const Pml, u64, Option<&mut Status>) -> bool,
    pub cancel: unsafe extern "C" fn(*const Pml, u64),
    pub probe: unsafe extern "C" fn(*const Pml, Pattern, &mut Status, Option<&mut u64>) -> bool,
    pub imrecv: unsafe extern "C" fn(*const Pml, u64, *mut u8, usize) -> u64,
    pub shares_memory_with: unsafe extern "C" fn(*const Pml, u32) -> bool,
    pub wake: unsafe extern "C" fn(*const Pml, u32),
}

impl From<crate::Envelope> for Envelope {
    fn from(crate::Envelope { context, source, tag }: crate::Envelope) -> Envelope {
        Envelope { context, source, tag }
    }
}

impl From<Envelope> for crate::Envelope {
    fn from(Envelope { context, source, tag }: Envelope) -> crate::Envelope {
        crate::Envelope { context, source, tag }
    }
}

impl From<crate::Pattern> for Pattern {
    fn from(crate::Pattern { context, source, tag }: crate::Pattern) -> Pattern {
        let envelope = Envelope { context, source: source.unwrap_or(0), tag: tag.unwrap_or(0) };
        Pattern { envelope, any_source: source.is_none(), any_tag: tag.is_none() }
    }
}

impl From<Pattern> for crate::Pattern {
    fn from(Pattern { envelope, any_source, any_tag }: Pattern) -> crate::Pattern {
        let (source, tag) =
            ((!any_source).then_some(envelope.source), (!any_tag).then_some(envelope.tag));
        crate::Pattern { context: envelope.context, source, tag }
    }
}

impl From<crate::Status> for Status {
    fn from(crate::Status { source, tag, bytes_sent, cancelled, .. }: crate::Status) -> Status {
        Status { source, tag, len: bytes_sent, cancelled }
    }
}

impl Status {
    /// The status of a receive into `room` bytes.
    pub(super) fn within(self, room: usize) -> crate::Status {
        let Status { source, tag, len, cancelled } = self;
        let bytes_sent = if cancelled { 0 } else { len };
        crate::Status { source, tag, bytes_sent, bytes_received: bytes_sent.min(room), cancelled }
    }

    /// Stores what a probe found. Did it find anything?
    pub(super) fn found(&mut self, status: Option<crate::Status>) -> bool {
        status.map(|status| *self = status.into()).is_some()
    }
}

/// The last two arguments of `isend`.
///
/// # Safety
/// The bytes must be readable for as long as the buffer is used.
pub(super) unsafe fn outgoing(data: Bytes, synchronous: bool) -> (Buffer, Mode) {
    let mode = if synchronous { Mode::Synchronous } else { Mode::Standard };
    // SAFETY: the caller's promise; a send only reads.
    (unsafe { Buffer::from_raw_bytes(data.start.cast_mut(), data.len) }, mode)
}
