//! A head start: in shared memory, a rendezvous may send its first piece without waiting for leave.
//!
//! The receiver copies that piece while its answer travels. If no receive was waiting, it drops the
//! piece, and its answer asks for everything. So unexpected messages still take no room. A sender
//! gambles only while its last offer to that peer found a receive waiting.

use glass_bml::Bml;
use glass_btl::{Fragment, Peer, Result, Sent};
use zerocopy::IntoBytes;

use super::header::{Data, HEAD_START};
use super::inbox::Violation;
use super::{Engine, Stage, Transfer};
use crate::Request;

/// What one rank remembers about head starts to and from one peer.
#[derive(Default)]
pub(super) struct HeadStarts {
    /// Would the peer have kept one for our last message?
    pub are_welcome: bool,
    /// The sequence number and the receive for which we have promised to keep one.
    promised: Option<(u32, Request)>,
    /// The furthest sequence number whose head start came before its offer had been matched.
    overtook: Option<u32>,
}

impl Engine {
    /// At the sender, right behind the offer.
    pub(super) fn send_head_start(&mut self, bml: &mut Bml, request: Request) -> Result<()> {
        let Some(Transfer { buffer, stage: Stage::Offered { to, sequence, sent } }) =
            self.requests.active(request)
        else {
            return Ok(());
        };
        let stripe = bml.endpoint(*to)?.next_stripe(0..buffer.len());
        if stripe.len < buffer.len() && bml.shares_memory_with(*to) {
            let header = sequence.as_bytes();
            let outcome = buffer.lend(0..stripe.len, |payload| {
                bml.send_stripe(*to, stripe, Fragment { tag: HEAD_START, header, payload })
            })?;
            *sent = if outcome == Sent::Full { 0 } else { stripe.len };
        }
        Ok(())
    }

    /// At the receiver, when an offer has matched on arrival. Will we keep its head start, if any comes?
    pub(super) fn promise_head_start(&mut self, from: Peer, sequence: u32, to: Request) -> bool {
        let HeadStarts { promised, overtook, .. } = &mut self.peers.get(from).head_starts;
        overtook.take_if(|furthest| is_after(sequence, *furthest));
        promised.take_if(|(_, receive)| self.requests.active(*receive).is_none());
        let can_keep = overtook.is_none() && promised.is_none();
        if can_keep {
            *promised = Some((sequence, to));
        }
        can_keep
    }

    pub(super) fn head_start_arrived(
        &mut self,
        from: Peer,
        sequence: u32,
        payload: &[u8],
    ) -> Result<(), Violation> {
        let state = self.peers.get(from);
        let HeadStarts { promised, overtook, .. } = &mut state.head_starts;
        if let Some((_, receive)) = promised.take_if(|(promise, _)| *promise == sequence) {
            let data = Data { receive: receive.0, offset: 0 };
            return self.data_arrived(from, data, payload.len(), Some(payload));
        }
        let is_early = !is_after(state.next_to_match, sequence);
        if is_early && overtook.is_none_or(|furthest| is_after(sequence, furthest)) {
            *overtook = Some(sequence);
        }
        Ok(())
    }
}

/// Sequence numbers wrap round.
fn is_after(sequence: u32, other: u32) -> bool {
    sequence.wrapping_sub(other) as i32 > 0
}
