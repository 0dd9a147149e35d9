//! What an `MPI_Message` names: a message that a probe has set aside, so no other thread can take it.

use std::cell::Cell;
use std::rc::Rc;

use glass_pml::{Buffer, Pattern};

use crate::abi::*;
use crate::base::error::Result;
use crate::objects::call::Call;
use crate::objects::communicator::Communicator;
use crate::objects::p2p::probed;
use crate::objects::request::Activity;
use crate::objects::status::Status;

#[derive(Clone)]
pub struct Message {
    message: glass_pml::Message,
    comm: Rc<Communicator>,
}

impl Call<'_> {
    /// Sets aside the message that a receive with this pattern would get now, if there is one.
    pub fn set_aside(
        &self,
        comm: &Rc<Communicator>,
        pattern: Option<Pattern>,
    ) -> Option<Result<(MPI_Message, Status)>> {
        let Some(pattern) = pattern else {
            return Some(Ok((MPI_MESSAGE_NO_PROC, Status::FROM_NOBODY)));
        };
        let (message, found) = self.progress.pml().mprobe(pattern)?;
        let handle = self.messages.insert(Message { message, comm: comm.clone() });
        Some(handle.map(|handle| (handle, probed(found))))
    }

    /// The argument `message`; none for `MPI_MESSAGE_NO_PROC`. From here on, this call's errors go
    /// to the handler of its communicator.
    pub fn message(&self, handle: MPI_Message) -> Result<Option<Message>> {
        if handle == MPI_MESSAGE_NO_PROC {
            return Ok(None);
        }
        let message = self.messages.get("message", handle)?;
        self.raise_errors_on(message.comm.clone());
        Ok(Some(message))
    }

    /// `MPI_Imrecv`. It uses up the handle.
    pub fn receive_message(
        &self,
        handle: &Cell<MPI_Message>,
        message: Option<Message>,
        into: &Buffer,
    ) -> Result<MPI_Request> {
        let handle = handle.replace(MPI_MESSAGE_NULL);
        let Some(Message { message, comm }) = message else {
            return self.new_unowned_request(Activity::ReceiveFromNobody);
        };
        self.messages.remove("message", handle)?;
        self.new_request(comm, Activity::Receive(self.progress.pml().imrecv(message, into)))
    }
}
