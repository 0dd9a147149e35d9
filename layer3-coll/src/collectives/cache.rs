//! The last decision for each operation. A loop makes the same call again and again, and deciding
//! takes about as long as a barrier in shared memory.

use std::cell::RefCell;

use super::Decision;
use crate::{Call, Operation};

/// All that a [settled](crate::Module::is_settled) module's answer may depend on.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Key {
    bytes: usize,
    /// A reduction's element size, and whether its operator is commutative and exact.
    operator: Option<(usize, bool, bool)>,
    is_alltoall_in_place: bool,
}

impl Key {
    #[inline]
    fn of(call: &Call, ranks: usize) -> Key {
        let op = call.operands().map(|operands| &operands.op);
        Key {
            bytes: call.bytes(ranks),
            operator: op.map(|op| (op.element_size(), op.is_commutative(), op.is_exact())),
            is_alltoall_in_place: matches!(call, Call::Alltoall { send: None, .. }),
        }
    }
}

/// Indexed by the operation's number.
#[derive(Default)]
pub(super) struct Cache(RefCell<Vec<Option<(Key, Decision)>>>);

impl Cache {
    #[inline]
    pub fn get(&self, call: &Call, ranks: usize) -> Option<Decision> {
        let entries = self.0.borrow();
        let (key, decision) = entries.get(call.operation() as usize)?.as_ref()?;
        (*key == Key::of(call, ranks)).then_some(*decision)
    }

    pub fn put(&self, call: &Call, ranks: usize, decision: Decision) {
        // A key does not describe a list of counts.
        use Operation::*;
        if !matches!(call.operation(), Allgatherv | Alltoallv | Alltoallw | ReduceScatter) {
            let (mut entries, place) = (self.0.borrow_mut(), call.operation() as usize);
            if entries.len() <= place {
                entries.resize(place + 1, None);
            }
            entries[place] = Some((Key::of(call, ranks), decision));
        }
    }

    pub fn clear(&self) {
        self.0.take();
    }
}
