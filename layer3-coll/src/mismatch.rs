//! Finding out that the ranks of a call have chosen different algorithms, and so will wait for ever.
//!
//! A message of the wrong algorithm shows it at once. Where none arrives, a rank that has waited for
//! long asks its peer what that one was given: `ledger.rs` notes each call, `journal.rs` keeps
//! the notes, and `inquiry.rs` asks.

mod inquiry;
mod journal;
mod ledger;

use std::collections::HashMap;

use glass_btl::{Peer, is_collective_context};
use glass_pml::Backlog;

pub use self::inquiry::{Inquiry, Mismatch};
pub(crate) use self::journal::{Journal, Witness};
pub(crate) use self::ledger::{Awaited, Claim, Ledger, Run};
use crate::TAGS_PER_ALGORITHM;

/// A peer that has sent a message of one algorithm where this rank waits for one of another.
///
/// A peer's messages arrive in order. So it is in the same call with that other algorithm, or has
/// left the call without sending what this rank waits for. No correct program does either.
pub fn find_other_algorithm(backlog: &Backlog) -> Option<Peer> {
    let call_of = |context: u64, source: u32, tag: i32| {
        (is_collective_context(context) && tag >= 0).then_some((
            context,
            source,
            tag % TAGS_PER_ALGORITHM,
        ))
    };
    let awaited: HashMap<_, i32> = HashMap::from_iter(backlog.posted.iter().filter_map(|it| {
        let (source, tag) = it.pattern.source.zip(it.pattern.tag)?;
        Some((call_of(it.pattern.context, source, tag)?, tag))
    }));
    backlog.unexpected.iter().find_map(|message| {
        let envelope = message.envelope;
        let tag = awaited.get(&call_of(envelope.context, envelope.source, envelope.tag)?)?;
        (*tag != envelope.tag).then_some(message.from)
    })
}
