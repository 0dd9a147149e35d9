//! Surviving a fault while reading a stack.
//!
//! A signal can stop a thread where the unwinder has no true description of its frame, as in a
//! numerical library's assembly code. The unwinder then follows a wild pointer.
#![allow(unsafe_code)]

use std::arch::asm;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicI32, AtomicPtr};
use std::{mem, ptr};

use libc::{SIGBUS, SIGSEGV};

use crate::abi::{c_int, c_void};

const FAULTS: [c_int; 2] = [SIGSEGV, SIGBUS];

/// The thread that is in [`guarded`], or 0, and its `sigjmp_buf`.
static THREAD: AtomicI32 = AtomicI32::new(0);
static WAY_OUT: AtomicPtr<c_void> = AtomicPtr::new(ptr::null_mut());

unsafe extern "C" {
    fn __sigsetjmp(buffer: *mut c_void, saves_mask: c_int) -> c_int;
    fn siglongjmp(buffer: *mut c_void, value: c_int) -> !;
}

/// Runs `work`, and abandons it if it faults. It must own nothing that has a destructor.
pub fn guarded(mut work: &mut dyn FnMut()) {
    extern "C" fn run(work: &mut &mut dyn FnMut()) {
        work();
    }
    if THREAD.compare_exchange(0, glass_os::thread_id(), SeqCst, SeqCst).is_err() {
        return work();
    }
    let mut buffer = [0u64; 64];
    WAY_OUT.store(buffer.as_mut_ptr().cast(), SeqCst);
    // SAFETY: all zeros is valid for these structs, and the buffer is larger than a `sigjmp_buf`.
    // `sigsetjmp` returns twice, which Rust cannot express, so one block of assembly holds both
    // returns. It keeps its values in registers that calls preserve, and declares the rest lost.
    unsafe {
        let (mut ours, mut faults, mut mask): (libc::sigaction, _, _) = mem::zeroed();
        let mut theirs: [libc::sigaction; 2] = mem::zeroed();
        ours.sa_sigaction = on_fault as *const () as usize;
        for (signal, theirs) in FAULTS.into_iter().zip(&mut theirs) {
            libc::sigaction(signal, &ours, theirs);
            libc::sigaddset(&mut faults, signal);
        }
        libc::pthread_sigmask(libc::SIG_UNBLOCK, &faults, &mut mask);
        #[cfg(target_arch = "x86_64")]
        asm!(
            "call r12; test eax, eax; jnz 2f; mov rdi, r14; call r13; 2:",
            in("rdi") WAY_OUT.load(SeqCst), in("esi") 0, in("r12") __sigsetjmp as *const (),
            in("r13") run as *const (), in("r14") &raw mut work, clobber_abi("C"),
        );
        #[cfg(target_arch = "aarch64")]
        asm!(
            "blr x20", "cbnz w0, 2f", "mov x0, x22", "blr x21", "2:",
            in("x0") WAY_OUT.load(SeqCst), in("x1") 0, in("x20") __sigsetjmp as *const (),
            in("x21") run as *const (), in("x22") &raw mut work, clobber_abi("C"),
        );
        libc::pthread_sigmask(libc::SIG_SETMASK, &mask, ptr::null_mut());
        for (signal, theirs) in FAULTS.into_iter().zip(&theirs) {
            libc::sigaction(signal, theirs, ptr::null_mut());
        }
    }
    THREAD.store(0, SeqCst);
}

/// Another thread just returns, and so repeats its fault until its own handler is back.
extern "C" fn on_fault(_: c_int) {
    // SAFETY: the thread that set the buffer is still inside `guarded`.
    unsafe {
        if THREAD.load(SeqCst) == glass_os::thread_id() {
            siglongjmp(WAY_OUT.load(SeqCst), 1);
        }
    }
}
