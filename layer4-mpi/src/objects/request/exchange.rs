//! A send and a receive behind one request: `MPI_Isendrecv`.

use std::rc::Rc;

use glass_pml::Progress;

use super::{Activity, Operation};
use crate::base::error::Result;
use crate::objects::status::Completion;

struct Exchange {
    progress: Rc<Progress>,
    send: Activity,
    receive: Activity,
}

impl Activity {
    /// Completes when both have, with the receive's status.
    pub fn exchange(progress: Rc<Progress>, send: Activity, receive: Activity) -> Activity {
        Activity::Other(Rc::new(Exchange { progress, send, receive }))
    }
}

impl Operation for Exchange {
    fn is_complete(&self) -> bool {
        self.send.is_complete(self.progress.pml()) && self.receive.is_complete(self.progress.pml())
    }

    fn completion(&self) -> Completion {
        self.receive.completion(self.progress.pml())
    }

    fn cancel(&self) -> Result {
        self.send.cancel(self.progress.pml())?;
        self.receive.cancel(self.progress.pml())
    }

    fn release(&self) -> Result {
        self.send.detach(self.progress.pml());
        self.receive.detach(self.progress.pml());
        Ok(())
    }
}
