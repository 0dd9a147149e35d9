//! Where in the program a call came from. The launcher turns the answer into a file and a line.
#![allow(unsafe_code)]

use std::ffi::{CStr, OsStr, c_int, c_void};
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;
use std::slice;

// The unwinder of the Itanium C++ ABI, which Rust's standard library has already linked.
unsafe extern "C" {
    fn _Unwind_Backtrace(
        visit: extern "C" fn(*mut c_void, *mut c_void) -> c_int,
        state: *mut c_void,
    ) -> c_int;
    fn _Unwind_GetIP(context: *mut c_void) -> usize;
    fn _Unwind_GetCFA(context: *mut c_void) -> usize;
}

/// A function that is waiting for another to return.
#[derive(Clone, Copy)]
pub struct Frame {
    pub return_address: usize,
    stack_pointer: usize,
}

/// Shows `visit` this thread's frames, from the innermost, for as long as it returns true.
pub fn walk_stack(mut visit: &mut dyn FnMut(Frame) -> bool) {
    extern "C" fn step(context: *mut c_void, state: *mut c_void) -> c_int {
        // SAFETY: the context is the unwinder's own, and the state is `visit`.
        let goes_on = unsafe {
            let (return_address, stack_pointer) = (_Unwind_GetIP(context), _Unwind_GetCFA(context));
            (*state.cast::<&mut dyn FnMut(Frame) -> bool>())(Frame {
                return_address,
                stack_pointer,
            })
        };
        c_int::from(!goes_on)
    }
    // SAFETY: `visit` outlives the walk.
    unsafe { _Unwind_Backtrace(step, (&raw mut visit).cast()) };
}

/// The caller of the function that has a local variable at this address.
pub(super) fn caller_of(local: usize) -> Option<Frame> {
    let (mut below, mut found) = (usize::MAX, None);
    walk_stack(&mut |frame| {
        // No entry point's frame is this large, but the leap from a signal handler's stack may be.
        let is_one_frame = frame.stack_pointer.wrapping_sub(below) < 1 << 16;
        found = (is_one_frame && (below..frame.stack_pointer).contains(&local)).then_some(frame);
        below = frame.stack_pointer;
        found.is_none()
    });
    found
}

pub(super) fn is_on_this_stack(local: usize) -> bool {
    caller_of(local).is_some()
}

/// The program or library that holds an address of code, and the address as that file counts it.
/// For the line of a call, pass its return address less one.
pub fn locate(address: usize) -> Option<(PathBuf, u64)> {
    type Search = (u64, Option<(PathBuf, u64)>);
    unsafe extern "C" fn look(
        file: *mut libc::dl_phdr_info,
        _: usize,
        state: *mut c_void,
    ) -> c_int {
        // SAFETY: the loader describes a loaded file, and the state is `search`.
        let (file, (address, found)) = unsafe { (&*file, &mut *state.cast::<Search>()) };
        // SAFETY: as above.
        let (segments, name) = unsafe {
            (
                slice::from_raw_parts(file.dlpi_phdr, file.dlpi_phnum.into()),
                CStr::from_ptr(file.dlpi_name),
            )
        };
        let within = address.wrapping_sub(file.dlpi_addr);
        let mut loaded = segments.iter().filter(|segment| segment.p_type == libc::PT_LOAD);
        if loaded.any(|segment| within.wrapping_sub(segment.p_vaddr) < segment.p_memsz) {
            let path = match name.to_bytes() {
                [] => glass_os::program_file(),
                name => std::path::absolute(OsStr::from_bytes(name)),
            };
            *found = path.ok().map(|path| (path, within));
        }
        c_int::from(found.is_some())
    }
    let mut search: Search = (address as u64, None);
    // SAFETY: `search` outlives the call.
    unsafe { libc::dl_iterate_phdr(Some(look), (&raw mut search).cast()) };
    search.1
}
