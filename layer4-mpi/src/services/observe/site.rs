//! Where in the program a call came from. The launcher turns the answer into a file and a line.
#![allow(unsafe_code)]

use std::ffi::{CStr, c_int, c_void};
use std::ops::Range;
use std::sync::OnceLock;
use std::{env, slice};

use arrayvec::ArrayString;
use glass_report::check::FRAME_POINTER;
use glass_report::stack::THIN_LIBRARIES;

/// A path, in a form that a signal handler can make.
pub type FileName = ArrayString<1024>;

/// The program's file, and the folder that it was in at its first MPI call.
static PROGRAM: OnceLock<[String; 2]> = OnceLock::new();

// The unwinder of the Itanium C++ ABI, which Rust's standard library has already linked.
unsafe extern "C" {
    fn _Unwind_Backtrace(
        visit: extern "C" fn(*mut c_void, *mut c_void) -> c_int,
        state: *mut c_void,
    ) -> c_int;
    fn _Unwind_GetIPInfo(context: *mut c_void, was_interrupted: *mut c_int) -> usize;
    fn _Unwind_GetCFA(context: *mut c_void) -> usize;
    fn _Unwind_GetGR(context: *mut c_void, register: c_int) -> usize;
}

/// A function that is waiting for another to return.
#[derive(Clone, Copy)]
pub struct Frame {
    pub return_address: usize,
    /// It called nothing: a signal came before the instruction at that address.
    pub was_interrupted: bool,
    pub stack_pointer: usize,
    /// The register that a function may use as one.
    pub frame_pointer: usize,
}

/// Shows `visit` this thread's frames, from the innermost, for as long as it returns true.
pub fn walk_stack(mut visit: &mut dyn FnMut(Frame) -> bool) {
    extern "C" fn step(context: *mut c_void, state: *mut c_void) -> c_int {
        // SAFETY: the context is the unwinder's own, and the state is `visit`.
        let goes_on = unsafe {
            let mut flag = 0;
            let return_address = _Unwind_GetIPInfo(context, &mut flag);
            (*state.cast::<&mut dyn FnMut(Frame) -> bool>())(Frame {
                return_address,
                was_interrupted: flag != 0,
                stack_pointer: _Unwind_GetCFA(context),
                frame_pointer: _Unwind_GetGR(context, FRAME_POINTER.into()),
            })
        };
        c_int::from(!goes_on)
    }
    // SAFETY: `visit` outlives the walk.
    unsafe { _Unwind_Backtrace(step, (&raw mut visit).cast()) };
}

/// The caller of the function that has a local variable at this address.
fn caller_of(local: usize) -> Option<Frame> {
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

pub(super) fn remember_program() {
    PROGRAM.get_or_init(|| {
        [glass_os::program_file(), env::current_dir()]
            .map(|path| path.unwrap_or_default().to_string_lossy().into())
    });
}

/// The program or library that holds an address of code, and the address as that file counts it.
/// For the line of a call, pass its return address less one.
pub fn locate_into(address: usize, file: &mut FileName) -> Option<u64> {
    let ([program, folder], mut within) = (PROGRAM.get()?, None);
    with_file_of(address, &mut |name, shift, _| {
        let parts = match name.to_str().unwrap_or("?") {
            "" => [program, "", ""],
            name if name.starts_with('/') => [name, "", ""],
            name => [folder, "/", name],
        };
        parts.into_iter().for_each(|part| _ = file.try_push_str(part));
        within = Some(address.wrapping_sub(shift) as u64);
    });
    within
}

/// The code of each thin library that is loaded.
pub(super) fn thin_libraries() -> Vec<Range<usize>> {
    let mut extents = Vec::new();
    each_segment(&mut |name, _, flags, segment| {
        let name = name.to_str().unwrap_or_default().rsplit('/').next().unwrap_or_default();
        let is_thin = THIN_LIBRARIES.iter().any(|start| name.starts_with(start));
        extents.extend((is_thin && flags & libc::PF_X != 0).then_some(segment));
        true
    });
    extents
}

/// The addresses of all the code that was loaded together with this.
pub(super) fn extent_of(address: usize) -> Range<usize> {
    let mut extent = 0..0;
    with_file_of(address, &mut |_, _, segment| extent = segment);
    extent
}

/// `found` gets the file's name, how far the loader has shifted it, and the segment with the address.
fn with_file_of(address: usize, found: &mut dyn FnMut(&CStr, usize, Range<usize>)) {
    each_segment(&mut |name, shift, _, segment| {
        segment.contains(&address).then(|| found(name, shift, segment)).is_none()
    });
}

/// Gets a loaded file's name and shift, and a segment's flags and addresses. Returns whether to go on.
type Visit<'a> = &'a mut dyn FnMut(&CStr, usize, u32, Range<usize>) -> bool;

fn each_segment(mut visit: Visit) {
    unsafe extern "C" fn look(
        file: *mut libc::dl_phdr_info,
        _: usize,
        state: *mut c_void,
    ) -> c_int {
        // SAFETY: the loader describes a loaded file, and the state is `visit`.
        let (file, visit) = unsafe { (&*file, &mut *state.cast::<Visit>()) };
        // SAFETY: as above.
        let (segments, name) = unsafe {
            (
                slice::from_raw_parts(file.dlpi_phdr, file.dlpi_phnum.into()),
                CStr::from_ptr(file.dlpi_name),
            )
        };
        let shift = file.dlpi_addr as usize;
        let goes_on = segments.iter().filter(|it| it.p_type == libc::PT_LOAD).all(|segment| {
            let start = shift.wrapping_add(segment.p_vaddr as usize);
            visit(name, shift, segment.p_flags, start..start + segment.p_memsz as usize)
        });
        c_int::from(!goes_on)
    }
    // SAFETY: `visit` outlives the call.
    unsafe { libc::dl_iterate_phdr(Some(look), (&raw mut visit).cast()) };
}
