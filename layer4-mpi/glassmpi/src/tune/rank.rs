//! A rank of the measuring job. It loads the library, since that is the code that programs will run.
#![allow(unsafe_code)]

use std::ffi::{CStr, CString, c_char};
use std::mem::ManuallyDrop;

use anyhow::{Result, bail};
use libloading::Library;

use crate::files;
use crate::tree::{SONAME, Tree};

type Tune = unsafe extern "C" fn(plan: *const c_char) -> *const c_char;

pub fn run_as_rank(plan: &str) -> Result<()> {
    let (plan, scratch) = (CString::new(plan)?, files::scratch()?);
    let file = Tree::for_compiling(scratch.path())?.lib().join(SONAME);
    // SAFETY: it is our own library. It is never unloaded, since it may have threads and handlers.
    let library = ManuallyDrop::new(unsafe { Library::new(file) }?);
    drop(scratch);
    // SAFETY: this is the signature in the library's `services/tune`, and the plan is a C string.
    let failure = unsafe { library.get::<Tune>(b"glass_tune")?(plan.as_ptr()) };
    if !failure.is_null() {
        // SAFETY: it is a C string that is never freed.
        bail!("{}", unsafe { CStr::from_ptr(failure) }.to_string_lossy());
    }
    Ok(())
}
