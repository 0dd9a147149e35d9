//! The transfers that wait at one rank for their other halves.

use std::collections::BTreeMap;

use glass_pml::Envelope;

/// Whether it is a send, and its envelope's three parts.
type Kind = (bool, u64, u32, i32);

/// A rank's receives, and sends to it, that have no partner yet.
#[derive(Default)]
pub(super) struct Unmatched {
    /// Older than all `others`. In most algorithms it is the only one, which saves the search.
    oldest: Option<(Kind, usize)>,
    others: BTreeMap<(Kind, u64), usize>,
}

impl Unmatched {
    /// Takes out the oldest partner for `transfer`, or else keeps it. `serial` grows with each call.
    pub fn pair(
        &mut self,
        transfer: usize,
        is_send: bool,
        envelope: Envelope,
        serial: u64,
    ) -> Option<usize> {
        let Envelope { context, source, tag } = envelope;
        let (own, wanted) = ((is_send, context, source, tag), (!is_send, context, source, tag));
        match self.oldest {
            Some((kind, partner)) if kind == wanted => {
                self.oldest = None;
                return Some(partner);
            }
            None if self.others.is_empty() => {
                self.oldest = Some((own, transfer));
                return None;
            }
            _ => {}
        }
        if let Some((&key, _)) = self.others.range((wanted, 0)..(wanted, serial)).next() {
            return self.others.remove(&key);
        }
        self.others.insert((own, serial), transfer);
        None
    }
}
