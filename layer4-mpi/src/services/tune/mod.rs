//! The ranks' side of `glassmpi tune`. They [`measure`] each algorithm, in a [`harness`].
#![allow(unsafe_code)]

mod harness;
mod measure;

use std::ffi::{CStr, CString, c_char};
use std::ptr;

use glass_report::tune::Plan;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// For `glassmpi tune` only, in place of a whole MPI program. It returns null, or why it failed.
///
/// # Safety
/// `plan` is a C string.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glass_tune(plan: *const c_char) -> *const c_char {
    // SAFETY: the caller promised it.
    let plan = Plan::from_word(unsafe { CStr::from_ptr(plan) }.to_bytes());
    let plan =
        plan.ok_or("this host has another release of Glass MPI; install the same on all".into());
    match plan.and_then(|plan| measure::run(&plan)) {
        Ok(()) => ptr::null(),
        Err(why) => CString::new(why.to_string()).unwrap_or_default().into_raw(),
    }
}
