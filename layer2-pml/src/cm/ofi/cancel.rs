//! `MPI_Cancel`. A receive is asked back from the provider, and a notice from its receiver.

use glass_btl::{Error, Peer, Result};

use super::arrive::Arrival;
use super::packet::{Header, RECALL, RECALLED};
use super::{OfiMtl, Ticket};
use crate::Status;

/// Tells an unexpected message from all others.
fn id(from: Peer, sequence: u32) -> u128 {
    u128::from(from.0) << 32 | u128::from(sequence)
}

impl OfiMtl {
    pub(super) fn withdraw(&mut self, ticket: Ticket) -> Result<()> {
        if let Some(receive) = self.receives.by_ticket.get_mut(&ticket) {
            let was_asked_back = std::mem::replace(&mut receive.is_cancelled, true);
            match receive.operation {
                Some(key) if !was_asked_back => self.endpoint.cancel(key),
                None if self.receives.waiting.contains(&ticket.0) => self.receive_is_free(ticket),
                // The provider has matched it, and we have yet to check that.
                _ => {}
            }
            return self.poll().map(drop);
        }
        let mut unmatched = self.announced.iter().filter(|(_, send)| send.left.is_none());
        let Some((&(to, sequence), _)) = unmatched.find(|(_, send)| send.ticket == ticket) else {
            return Ok(());
        };
        self.links.has_recalled = true;
        self.send_control(to, Header::new(RECALL, sequence), &[])?;
        // No other rank has a say in a message to oneself, so its fate can be known on return.
        while to == self.runtime.modex.me()
            && self.announced.get(&(to, sequence)).is_some_and(|send| send.left.is_none())
        {
            self.step()?;
        }
        Ok(())
    }

    /// The provider has given an operation back unmatched.
    pub(super) fn receive_came_back(&mut self, receive: Option<Ticket>) {
        self.operation_ended(receive);
        receive.inspect(|&ticket| self.receive_is_free(ticket));
    }

    /// This receive has neither an operation nor a message. It ends if it was cancelled, and
    /// otherwise waits to be posted again.
    pub(super) fn receive_is_free(&mut self, ticket: Ticket) {
        let Some(receive) = self.receives.by_ticket.get_mut(&ticket) else { return };
        receive.is_in_place = false;
        if !receive.is_cancelled {
            return self.receives.make_wait(ticket);
        }
        self.receives.queue.withdraw_by_id(ticket.0.into(), |posted| posted.0.into());
        self.receives.remove(ticket);
        self.complete_cancelled(ticket);
    }

    /// Gives back the notices that are wanted back and still unmatched. A recall waits until its
    /// notice has had its turn.
    pub(super) fn answer_recalls(&mut self) -> Result<()> {
        for (from, sequence) in std::mem::take(&mut self.recalls) {
            let id_of = |arrival: &Arrival| id(arrival.from, arrival.header.sequence);
            if sequence.wrapping_sub(self.links.to(from).next_to_match).cast_signed() >= 0 {
                self.recalls.push((from, sequence));
            } else if self.unexpected.withdraw_by_id(id(from, sequence), id_of).is_some() {
                self.send_control(from, Header::new(RECALLED, sequence), &[])?;
            }
        }
        Ok(())
    }

    pub(super) fn recalled(&mut self, by: Peer, sequence: u32) -> Result<()> {
        let why = "it gave back a message that was not announced";
        let send =
            self.announced.remove(&(by, sequence)).ok_or(Error::Protocol { peer: by, why })?;
        self.complete_cancelled(send.ticket);
        Ok(())
    }

    fn complete_cancelled(&mut self, ticket: Ticket) {
        self.completed.push((ticket, Status { cancelled: true, ..Status::default() }));
    }
}
