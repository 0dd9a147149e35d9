//! The beginning and end of a call off the fast path: any thread may make it, and tools hear of it.

use std::cell::Cell;
use std::ptr;
use std::sync::OnceLock;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Acquire, Relaxed};

use super::entry::{Current, Entry, ON_THE_FAST_PATH, TOOK_THE_LOCK, leave_fast_path};

/// When a listener is called. The thread does not hold the rank's lock at either time.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Moment {
    Begin,
    End,
}

type Listener = fn(&Entry, Moment);

/// There is room for the recorder, the checker, `--explore` and `MPI_T`. Reading them takes no lock.
static LISTENERS: [OnceLock<Listener>; 4] = [const { OnceLock::new() }; 4];
/// The profiler, if it is the only listener, keeps calls on the fast path, and this hears them end.
pub static FAST_LISTENER: OnceLock<fn(&Entry)> = OnceLock::new();
/// Is there a listener? Then every call goes by `enter_slowly`.
pub static HAS_LISTENERS: AtomicBool = AtomicBool::new(false);

thread_local! {
    /// The entry of this thread's innermost call off the fast path.
    static ON_THIS_THREAD: Cell<*mut ()> = const { Cell::new(ptr::null_mut()) };
}

/// Calls `listener` as each later call begins and ends. It may hear the end of the present one.
pub fn listen(listener: Listener) {
    LISTENERS.iter().find(|place| place.set(listener).is_ok()).expect("each listens only once");
    HAS_LISTENERS.store(true, Relaxed);
}

/// Makes `entry` this thread's current call.
pub fn begin<'a>(entry: &'a Entry) -> Current<'a> {
    let outer = ON_THIS_THREAD.replace(ptr::from_ref(entry).cast_mut().cast());
    announce(entry, Moment::Begin);
    Current { entry, outer, is_fast: false }
}

/// Has [`listen`] been called just once?
#[inline]
pub fn has_one_listener() -> bool {
    LISTENERS[0].get().is_some() && LISTENERS[1].get().is_none()
}

/// [`Current::begin_fast`], unless a call is on the fast path already.
#[inline]
pub fn begin_outermost_fast<'a>(entry: &'a Entry) -> Option<Current<'a>> {
    (!is_fast_path_in_use()).then(|| Current::begin_fast(entry))
}

/// Has the [`FAST_LISTENER`] hear the end of such a call.
#[inline]
pub fn hear_the_end_of(mut current: Current) -> Current {
    current.is_fast = false;
    current
}

#[cold]
pub(super) fn end(entry: &Entry, outer: *mut ()) {
    let is_fast = ON_THE_FAST_PATH.load(Relaxed).addr() == ptr::from_ref(entry).addr();
    if is_fast && let Some(listener) = FAST_LISTENER.get() {
        listener(entry);
        return leave_fast_path(outer);
    }
    announce(entry, Moment::End);
    ON_THIS_THREAD.set(outer);
}

fn announce(entry: &Entry, moment: Moment) {
    LISTENERS.iter().map_while(OnceLock::get).for_each(|listener| listener(entry, moment));
}

/// The two entries that may be this thread's innermost. Either may be null, and the first may be
/// another thread's.
pub fn latest_entries() -> [*mut (); 2] {
    [ON_THE_FAST_PATH.load(Relaxed), ON_THIS_THREAD.get()]
}

/// Is any thread in a call that has no lock?
pub fn is_fast_path_in_use() -> bool {
    !ON_THE_FAST_PATH.load(Acquire).is_null() && !TOOK_THE_LOCK.load(Acquire)
}

impl Entry<'_> {
    /// The MPI function's name.
    pub fn name(&self) -> &'static str {
        self.signature.split(' ').next().unwrap_or_default()
    }
}
