//! This layer's part of `glass_component.h`, which documents it.
#![allow(missing_docs, reason = "the header describes each field")]

use std::ffi::{c_int, c_void};

use glass_runtime::loadable::abi::{Bytes, Host, Sleep, State, Table};

pub(super) const SENT: c_int = 0;
pub(super) const BUFFERED: c_int = 1;
pub(super) const FULL: c_int = 2;

#[repr(C)]
#[derive(Default)]
pub struct Limits {
    pub eager_limit: usize,
    pub max_send_size: usize,
    pub exclusivity: u32,
    pub latency: u32,
    pub bandwidth: u32,
    pub shared_memory: bool,
}

#[repr(C)]
pub struct Inbox {
    pub deliver: unsafe extern "C" fn(&Inbox, u32, u8, Bytes, Bytes),
    pub destination: unsafe extern "C" fn(&Inbox, u32, u8, Bytes, usize) -> *mut u8,
    pub deliver_in_place: unsafe extern "C" fn(&Inbox, u32, u8, Bytes, usize),
    pub is_satisfied: unsafe extern "C" fn(&Inbox) -> bool,
    pub library_data: *mut c_void,
}

#[repr(C)]
pub struct BtlTable {
    pub open: unsafe extern "C" fn(*const Host, &mut State, &mut Limits, &mut Bytes) -> c_int,
    pub close: unsafe extern "C" fn(State),
    pub reach: unsafe extern "C" fn(State, u32, Bytes) -> bool,
    pub send: unsafe extern "C" fn(State, u32, u8, Bytes, Bytes) -> c_int,
    pub progress: unsafe extern "C" fn(State, &Inbox) -> c_int,
    pub arm: unsafe extern "C" fn(State, &Sleep) -> c_int,
    pub disarm: Option<unsafe extern "C" fn(State)>,
    pub is_flushed: Option<unsafe extern "C" fn(State, u32) -> bool>,
    pub get: Option<unsafe extern "C" fn(State, u32, u64, *mut u8, usize) -> bool>,
    pub wake: Option<unsafe extern "C" fn(State, u32) -> c_int>,
}

// SAFETY: these are its first fields.
unsafe impl Table for BtlTable {
    const FRAMEWORK: &str = "btl";
    const REQUIRED: &[&str] = &["open", "close", "reach", "send", "progress", "arm"];
}
