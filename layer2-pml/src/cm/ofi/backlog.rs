//! The queues, for debuggers and deadlock reports. A rank fetches every unmatched message from the
//! provider before it sleeps, so that of a sleeping rank is complete.

use super::OfiMtl;
use super::packet::WHOLE;
use crate::Request;
use crate::backlog::*;

impl OfiMtl {
    pub(super) fn copy_queues(&self) -> Backlog {
        let posted = self.receives.queue.iter().map(|&(pattern, ticket)| {
            let bytes = self.receives.by_ticket[&ticket].into.len();
            PostedReceive { request: Request(ticket.0), pattern, bytes }
        });
        let unexpected = self.unexpected.iter().map(|(envelope, arrival)| UnexpectedMessage {
            from: arrival.from,
            sequence: arrival.header.sequence,
            envelope: *envelope,
            bytes: arrival.header.len as usize,
            is_eager: arrival.header.kind == WHOLE,
        });
        let unmatched = self.announced.iter().filter(|(_, send)| send.left.is_none());
        let mut offered = Vec::from_iter(unmatched.map(|(&(to, sequence), send)| OfferedSend {
            request: Request(send.ticket.0),
            to,
            sequence,
            bytes: send.data.len(),
        }));
        // A request's serial number is its high half.
        offered.sort_by_key(|send| send.request.0);

        let is_sending = self.links.leaving > 0 || !self.links.busy.is_empty();
        let is_transferring = !self.incoming.is_empty() || offered.len() < self.announced.len();
        let is_at_rest = !(is_sending || is_transferring || self.links.has_recalled);
        let links = self.links.iter().map(|(peer, link)| Link {
            peer,
            sent: link.next_to_send,
            arrived: link.next_to_match,
        });
        let (posted, unexpected) = (posted.collect(), unexpected.collect());
        Backlog {
            posted,
            unexpected,
            offered,
            is_sending,
            links: is_at_rest.then(|| links.collect()),
        }
    }
}
