//! Which call site is this? A site is an MPI function and the whole stack that led to it.
//!
//! Unwinding a stack takes microseconds. So we unwind each one once, and note where in memory its
//! return addresses lie. If a later call has its entry at the same place, and those words are still
//! the same, it has the same stack. That takes one load for each frame.
#![allow(unsafe_code)]

use std::cell::RefCell;
use std::ptr;

use super::profile::Role;
use super::recorder::Recorder;
use super::{Entry, site, stack};
use crate::base::mutex::Mutex;

const WORD: usize = size_of::<usize>();
/// Callers further out than this are taken to be the same.
const MOST_FRAMES: usize = 48;
/// A thread that has met so many stacks forgets them, and starts again.
const MOST_STACKS: usize = 4096;
/// The sizes of two hash tables. `HashMap` would double a call's cost. MPI has fewer functions than this.
const FUNCTIONS: usize = 1024;
const BUCKETS: usize = 1024;
/// The outermost frames are the C library's, and the same for every call of a thread.
const START_UP_FRAMES: usize = 2;

#[derive(Clone, Copy)]
pub struct Site {
    /// From 1, in the order of first use.
    pub number: u32,
    pub role: Role,
}

/// The stacks that one thread has met.
struct Known {
    /// A function, or 0, and how far above its entry its return address lies.
    offsets: [(usize, usize); FUNCTIONS],
    stacks: [Vec<Candidate>; BUCKETS],
    count: usize,
}

struct Candidate {
    key: Key,
    /// The place and the value of each return address, from the innermost.
    returns: Box<[(usize, usize)]>,
    site: Site,
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct Key {
    function: usize,
    /// The entry's address.
    place: usize,
    python_lines: usize,
}

thread_local! {
    static KNOWN: RefCell<Option<Box<Known>>> = const { RefCell::new(None) };
}

/// The site of the call that this thread is beginning.
#[inline(always)]
pub(super) fn site_of(entry: &Entry, recorder: &Mutex<Recorder>) -> Site {
    let key = Key {
        function: entry.signature.as_ptr().addr(),
        place: ptr::from_ref(entry).addr(),
        python_lines: if stack::in_python() { stack::python_key() } else { 0 },
    };
    // SAFETY: the variable lasts until this thread is past its last call, or `try_with` fails.
    let known = unsafe { KNOWN.try_with(ptr::from_ref).ok().map(|known| &*known) };
    let found = known.and_then(|known| known.try_borrow().ok()?.as_ref()?.find(key));
    found.unwrap_or_else(|| learn(entry, key, recorder))
}

#[cold]
#[inline(never)]
fn learn(entry: &Entry, key: Key, recorder: &Mutex<Recorder>) -> Site {
    let (site, has_callers) = recorder.lock().site_here(entry);
    let returns = returns_above(key.place, if has_callers { MOST_FRAMES } else { 1 });
    // A thread's variables are gone by the time that `atexit` handlers make their calls.
    _ = KNOWN.try_with(|known| {
        let (mut known, &(first, caller)) = (known.try_borrow_mut().ok()?, returns.first()?);
        known.take_if(|known| known.count == MOST_STACKS);
        let known = known.get_or_insert_with(Known::new);
        known.count += 1;
        known.offsets[known.place_of(key.function)] = (key.function, first - key.place);
        known.stacks[bucket(key, caller)].push(Candidate { key, returns: returns.into(), site });
        Some(())
    });
    site
}

impl Known {
    fn new() -> Box<Known> {
        let (offsets, stacks) = ([(0, 0); FUNCTIONS], [const { Vec::new() }; BUCKETS]);
        Box::new(Known { offsets, stacks, count: 0 })
    }

    #[inline(always)]
    fn find(&self, key: Key) -> Option<Site> {
        // SAFETY: that is in the entry point's frame, or just above it.
        let caller = unsafe { word_at(key.place + self.offsets[self.place_of(key.function)].1) };
        // SAFETY: each word was on this thread's stack above the same place, and is read only if all
        // the frames below it are as they were then.
        let is_there = |&(place, word): &(usize, usize)| unsafe { word_at(place) } == word;
        let mut candidates = self.stacks[bucket(key, caller)].iter();
        candidates.find(|it| it.key == key && it.returns.iter().all(is_there)).map(|it| it.site)
    }

    /// The function's place in `offsets`, or the free one that it would take.
    #[inline(always)]
    fn place_of(&self, function: usize) -> usize {
        let mut place = function / WORD % FUNCTIONS;
        while self.offsets[place].0 != function && self.offsets[place].0 != 0 {
            place = (place + 1) % FUNCTIONS;
        }
        place
    }
}

#[inline(always)]
fn bucket(key: Key, caller: usize) -> usize {
    let mixed = (key.place ^ caller ^ key.python_lines).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    mixed >> (usize::BITS - BUCKETS.ilog2())
}

/// Where the return addresses of so many `frames` above `place` lie, and what they are. There are
/// none if one of them cannot be found.
fn returns_above(place: usize, frames: usize) -> Vec<(usize, usize)> {
    let (mut returns, mut below, mut left) = (Vec::new(), place, frames);
    site::walk_stack(&mut |site::Frame { return_address, stack_pointer: top, .. }| {
        if top <= place {
            return true;
        }
        if return_address == 0 {
            returns.truncate(returns.len().saturating_sub(START_UP_FRAMES).max(1));
            return false;
        }
        // The stack leaps to another, as from a signal handler's.
        if top.wrapping_sub(below) > 1 << 24 {
            return false;
        }
        // On x86-64 the call pushed it. Elsewhere the function saved it, somewhere in its frame.
        let first = if cfg!(target_arch = "x86_64") { top - WORD } else { below };
        // SAFETY: these words are in a frame of this thread's.
        let words = (first..top).step_by(WORD).map(|place| (place, unsafe { word_at(place) }));
        let known = returns.len();
        returns.extend(words.filter(|&(_, word)| without_signature(word) == return_address));
        if returns.len() == known {
            returns.clear();
            return false;
        }
        (below, left) = (top, left - usize::from(!stack::is_ours(return_address)));
        left > 0
    });
    returns
}

/// An AArch64 function may sign its return address, in the unused top bits, before it saves it.
fn without_signature(address: usize) -> usize {
    #[cfg(target_arch = "aarch64")]
    // SAFETY: `xpaclri` changes only that register. A processor that signs nothing skips it.
    let address = unsafe {
        let plain;
        std::arch::asm!("xpaclri", inout("lr") address => plain, options(pure, nomem, nostack));
        plain
    };
    address
}

/// # Safety
/// The address is that of a word on this thread's stack.
#[inline]
unsafe fn word_at(address: usize) -> usize {
    // SAFETY: the caller promises it.
    unsafe { ptr::with_exposed_provenance::<usize>(address).read_volatile() }
}
