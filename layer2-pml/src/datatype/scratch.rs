//! The memory behind [`Buffer::scratch`](crate::Buffer::scratch).
//!
//! A collective wants megabytes for a few microseconds. Fresh memory would be zeroed and faulted
//! in page by page on every call, so large blocks are kept for the next one. Like `malloc`'s own
//! cache this belongs to the thread, and holds no state of any rank.

use std::any::Any;
use std::cell::{Cell, Ref, RefCell};
use std::mem;

use zerocopy::FromZeros;

/// Zeroing a smaller block costs less than looking for a spare one.
const SMALLEST_KEPT: usize = 1 << 10;
const MOST_BLOCKS_KEPT: usize = 16;
const MOST_BYTES_KEPT: usize = 128 << 20;

/// Aligned for every predefined type.
type Word = u128;

thread_local! {
    /// Oldest first. Every byte is initialized, so it is sound to hand one out as it is.
    static SPARE: RefCell<Vec<Vec<Word>>> = const { RefCell::new(Vec::new()) };
}

/// A block of initialized memory, reached only through its pointer.
pub(crate) struct Scratch {
    start: *mut u8,
    words: Vec<Word>,
    /// Whatever keeps the bytes alive, if they are not `words`.
    _owner: Option<Box<dyn Any>>,
    /// Borrowed while a transport reads the block through a slice.
    readers: RefCell<()>,
    /// Set while a transport fills it through a slice.
    has_writer: Cell<bool>,
}

const IS_LENT: &str = "the buffer is lent to a transport";

impl Scratch {
    /// `None` if there is not so much memory.
    pub(crate) fn new(len: usize) -> Option<Scratch> {
        let spare = if len < SMALLEST_KEPT { None } else { take_spare(len) };
        let allocate = || Word::new_vec_zeroed(len.div_ceil(size_of::<Word>())).ok();
        let mut words = spare.or_else(allocate).or_else(|| {
            // The spare blocks may be what fills the memory.
            let _ = SPARE.try_with(RefCell::take);
            allocate()
        })?;
        let (_owner, readers, has_writer) = Default::default();
        Some(Scratch { start: words.as_mut_ptr().cast(), words, _owner, readers, has_writer })
    }

    pub(crate) fn owned_by(owner: Box<dyn Any>, start: *mut u8) -> Scratch {
        let (words, readers, has_writer) = Default::default();
        Scratch { start, words, _owner: Some(owner), readers, has_writer }
    }

    pub(crate) fn start(&self) -> *mut u8 {
        self.start
    }

    #[inline]
    pub(crate) fn check_readable(&self) {
        assert!(!self.has_writer.get(), "{IS_LENT}");
    }

    #[inline]
    pub(crate) fn check_writable(&self) {
        assert!(!self.has_writer.get() && self.readers.try_borrow_mut().is_ok(), "{IS_LENT}");
    }

    /// Keeps writers away for as long as the result lives.
    #[inline]
    pub(crate) fn read(&self) -> Ref<'_, ()> {
        self.check_readable();
        self.readers.borrow()
    }

    pub(crate) fn start_writing(&self) {
        self.check_writable();
        self.has_writer.set(true);
    }

    pub(crate) fn stop_writing(&self) {
        self.has_writer.set(false);
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        if (SMALLEST_KEPT..=MOST_BYTES_KEPT).contains(&bytes(&self.words)) {
            keep_spare(mem::take(&mut self.words));
        }
    }
}

impl std::fmt::Debug for Scratch {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "Scratch({} bytes)", bytes(&self.words))
    }
}

fn bytes(block: &[Word]) -> usize {
    size_of_val(block)
}

/// Takes the newest block that fits without wasting more than half: it may still be in cache.
fn take_spare(len: usize) -> Option<Vec<Word>> {
    let fits = |block: &Vec<Word>| len <= bytes(block) && bytes(block) / 2 <= len;
    let taken = SPARE.try_with(|spare| {
        let mut spare = spare.borrow_mut();
        let index = spare.iter().rposition(fits)?;
        Some(spare.remove(index))
    });
    taken.ok()?
}

fn keep_spare(block: Vec<Word>) {
    // A thread that is exiting has no cache any more, and the block is simply freed.
    let _ = SPARE.try_with(|spare| {
        let mut spare = spare.borrow_mut();
        spare.push(block);
        while spare.len() > MOST_BLOCKS_KEPT
            || spare.iter().map(|block| bytes(block)).sum::<usize>() > MOST_BYTES_KEPT
        {
            spare.remove(0);
        }
    });
}
