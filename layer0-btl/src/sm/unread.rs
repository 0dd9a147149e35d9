//! What a sender can do for payloads that have not been read yet.
//!
//! A reader gets a cache line twice as fast from the cache that all cores share as from the sender's
//! own. So a sender with time to spare moves them there, from the end, to meet the reader half way.

use std::collections::VecDeque;

use glass_os as os;

use super::ring::Written;

/// Shorter payloads have been read before much of them could be moved.
const LONG: usize = 16 << 10;
/// The reader is seldom further behind than so many payloads.
const REMEMBERED: usize = 4;

/// The latest long payloads that this rank has written, oldest first, less what has been moved.
pub(super) struct Unread {
    payloads: VecDeque<(*const u8, usize)>,
    is_in_use: bool,
}

impl Unread {
    /// On a crowded host the reader may share this core, and then they are best left where they are.
    pub fn new(is_crowded: bool) -> Unread {
        Unread { payloads: VecDeque::new(), is_in_use: !is_crowded && os::can_demote() }
    }

    /// A shuttle shows that the peer answers, so there is a moment to spare. A stream has none.
    #[inline]
    pub fn add(&mut self, Written { start, len, is_in_shuttle }: Written) {
        if self.is_in_use && is_in_shuttle {
            os::demote(start, len);
        }
        if self.is_in_use && len >= LONG {
            if self.payloads.len() == REMEMBERED {
                self.payloads.pop_front();
            }
            self.payloads.push_back((start, len));
        }
    }

    /// A long payload that arrives may be in one of their shuttles, which is worth keeping at hand.
    #[inline]
    pub fn forget_if_answered(&mut self, arrived_len: usize) {
        if arrived_len >= LONG {
            self.payloads.clear();
        }
    }

    /// Moves a little. The oldest payload is left alone, since the reader is there already.
    #[inline]
    pub fn help_the_reader(&mut self) {
        if self.payloads.len() > 1 {
            self.demote_some();
        }
    }

    #[inline(never)]
    fn demote_some(&mut self) {
        let Some((start, len)) = self.payloads.pop_back() else { return };
        let rest = os::demote(start, len);
        self.payloads.extend((rest > 0).then_some((start, rest)));
    }
}

#[test]
fn the_work_ends_at_the_oldest_payload_that_is_remembered() {
    let memory = vec![0u8; 10 * LONG];
    let mut unread = Unread { payloads: VecDeque::new(), is_in_use: true };
    for payload in memory.chunks(LONG).chain([&memory[..LONG - 1]]) {
        unread.add(Written { start: payload.as_ptr(), len: payload.len(), is_in_shuttle: true });
    }
    (0..memory.len() / 1024).for_each(|_| unread.help_the_reader());
    assert_eq!(unread.payloads, [(memory[(10 - REMEMBERED) * LONG..].as_ptr(), LONG)]);
}
