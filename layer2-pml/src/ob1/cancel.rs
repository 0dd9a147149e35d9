//! `MPI_Cancel`. A receive is withdrawn on the spot; an offered send must be asked back.

use glass_btl::Peer;

use super::header::{CANCEL, CANCELLED};
use super::inbox::Violation;
use super::outbox::Outgoing;
use super::receive::Body;
use super::{Engine, Stage};
use crate::{Request, Status};

impl Engine {
    pub(super) fn cancel(&mut self, request: Request) {
        match self.requests.active(request).map(|transfer| transfer.stage) {
            Some(Stage::Posted) => {
                self.posted.withdraw(|&posted| posted == request);
                self.complete_cancelled(request);
            }
            Some(Stage::Offered { to, sequence, .. }) => {
                self.queue(to, Outgoing::new(CANCEL, sequence))
            }
            // It has matched, or its data has gone, so it completes as usual.
            _ => {}
        }
    }

    /// Gives back the recalled messages that are still unmatched.
    #[cold]
    pub(super) fn return_recalled(&mut self) {
        for (from, sequence) in std::mem::take(&mut self.recalled) {
            let overtook_its_message =
                sequence.wrapping_sub(self.links.to(from).next_to_match) as i32 >= 0;
            if overtook_its_message {
                self.recalled.push((from, sequence));
            } else if let Some((_, arrival)) = self
                .unexpected
                .withdraw(|arrival| (arrival.from, arrival.sequence) == (from, sequence))
                && let Body::Offered(offer) = arrival.body
            {
                self.queue(from, Outgoing::new(CANCELLED, offer.send));
            }
        }
    }

    pub(super) fn cancelled(&mut self, from: Peer, send: u64) -> Result<(), Violation> {
        match self.requests.active(Request(send)).map(|transfer| transfer.stage) {
            Some(Stage::Offered { to, .. }) if to == from => self.complete_cancelled(Request(send)),
            _ => return Err("it gave back a message that was not offered"),
        }
        Ok(())
    }

    fn complete_cancelled(&mut self, request: Request) {
        self.requests.complete(request, Status { cancelled: true, ..Status::default() });
    }
}
