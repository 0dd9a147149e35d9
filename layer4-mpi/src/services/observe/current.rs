//! Which MPI call is this thread in?
//!
//! `#[mpi_call]` leaves an [`Entry`] on the stack of each entry point, and a pointer to it here.
//! That is all that a call pays. Whoever wants more, such as the caller's address, works it out.
#![allow(unsafe_code)]

use std::cell::Cell;
use std::ptr;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicPtr};

use parking_lot::RwLock;

use super::site::{self, ReturnSlot};

/// What is the same in every call of one MPI function.
pub struct Function {
    /// The name, then `parameter:kind` for each of an entry's words. It is one string so that the
    /// loader has one pointer to relocate.
    pub(super) signature: &'static str,
    return_slot: ReturnSlot,
}

impl Function {
    pub const fn new(signature: &'static str) -> Function {
        Function { signature, return_slot: ReturnSlot::new() }
    }
}

/// A call in progress, as the program made it.
pub struct Entry<'a> {
    pub function: &'static Function,
    /// The main arguments. [`Entry::arguments`] names them.
    pub words: &'a [usize],
}

/// When a listener is called. It does not hold the rank's lock at either time.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Moment {
    Begin,
    End,
}

type Listener = fn(&Entry, Moment);

static LISTENERS: RwLock<Vec<Listener>> = RwLock::new(Vec::new());
static HAS_LISTENERS: AtomicBool = AtomicBool::new(false);
/// Set once there are listeners or threads.
static TAKES_THE_LONG_WAY: AtomicBool = AtomicBool::new(false);
/// The latest entry that came the short way. A thread-local would cost a function call.
static SHARED: AtomicPtr<()> = AtomicPtr::new(ptr::null_mut());

thread_local! {
    /// This thread's latest entry that came the long way.
    static OWN: Cell<*mut ()> = const { Cell::new(ptr::null_mut()) };
}

impl Entry<'_> {
    /// Makes this the current call. `is_alone` says that, below `MPI_THREAD_MULTIPLE`, no other
    /// thread may be in such a call.
    #[inline(always)]
    pub fn begin(&self, is_alone: bool) -> Current<'_> {
        if !is_alone || TAKES_THE_LONG_WAY.load(Relaxed) {
            return Current { outer: self.begin_the_long_way(), came_the_long_way: Some(self) };
        }
        let outer = SHARED.load(Relaxed);
        SHARED.store(ptr::from_ref(self).cast_mut().cast(), Relaxed);
        Current { outer, came_the_long_way: None }
    }

    #[cold]
    fn begin_the_long_way(&self) -> *mut () {
        // A program's first call always comes this way, since MPI is not running yet.
        super::recorder::start();
        let outer = OWN.replace(ptr::from_ref(self).cast_mut().cast());
        self.announce(Moment::Begin);
        outer
    }

    #[cold]
    fn end_the_long_way(&self, outer: *mut ()) {
        self.announce(Moment::End);
        OWN.set(outer);
    }

    fn announce(&self, moment: Moment) {
        if HAS_LISTENERS.load(Relaxed) {
            LISTENERS.read_recursive().iter().for_each(|listener| listener(self, moment));
        }
    }

    /// Where in the program this call will return to, or 0. [`site::locate`] makes sense of it.
    /// After a function's first few calls it takes nanoseconds.
    pub fn return_address(&self) -> usize {
        // SAFETY: an entry is a local of the one function that `self.function` belongs to.
        unsafe { self.function.return_slot.read(ptr::from_ref(self).expose_provenance()) }
    }
}

/// While it lives, its entry is the current call.
pub struct Current<'a> {
    outer: *mut (),
    came_the_long_way: Option<&'a Entry<'a>>,
}

impl Drop for Current<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        match self.came_the_long_way {
            None => SHARED.store(self.outer, Relaxed),
            Some(entry) => entry.end_the_long_way(self.outer),
        }
    }
}

/// Shows `report` the innermost call that this thread is in, if it is in one. It walks the stack,
/// which takes microseconds. It allocates nothing, so a handler of a fatal signal may use it.
pub fn with_current<T>(report: impl FnOnce(&Entry) -> T) -> Option<T> {
    let entries = [SHARED.load(Relaxed), OWN.get()].into_iter();
    let innermost =
        entries.filter(|it| !it.is_null() && site::is_on_this_stack(it.addr())).min()?;
    // SAFETY: an entry is withdrawn before its frame ends, and this one is in a frame of ours.
    Some(report(unsafe { &*innermost.cast::<Entry>() }))
}

/// Calls `listener` as each later call begins and ends. It may hear the end of the present one.
pub fn listen(listener: Listener) {
    LISTENERS.write().push(listener);
    HAS_LISTENERS.store(true, Relaxed);
    TAKES_THE_LONG_WAY.store(true, Relaxed);
}

/// From now on, several threads may be in any call.
pub fn expect_threads() {
    TAKES_THE_LONG_WAY.store(true, Relaxed);
}
