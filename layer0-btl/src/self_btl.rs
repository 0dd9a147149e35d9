//! The `self` BTL carries a rank's messages to itself. It is the smallest complete BTL.

use std::collections::VecDeque;
use std::rc::Rc;

use glass_runtime::mca::Param;

use crate::component::Component;
use crate::limits::eager_limit_param;
use crate::{Btl, Fragment, Inbox, Limits, Parcel, Peer, Result, Runtime, Sent, Sleep};

const EAGER_LIMIT: Param = eager_limit_param("btl_self_eager_limit", "32k");
pub(crate) const COMPONENT: Component = Component {
    name: "self",
    params: &[EAGER_LIMIT],
    open: |runtime| Ok(vec![Box::new(SelfBtl::open(runtime)?)]),
};

/// Keeps a large message from being copied whole.
const QUEUE_LENGTH: usize = 8;

/// A queue from a rank to itself.
pub struct SelfBtl {
    me: Peer,
    eager_limit: usize,
    queue: VecDeque<Parcel>,
}

impl SelfBtl {
    /// An empty queue.
    pub fn open(runtime: &Rc<Runtime>) -> Result<SelfBtl> {
        let eager_limit = runtime.params.size(&EAGER_LIMIT)?;
        Ok(SelfBtl { me: runtime.modex.me(), eager_limit, queue: VecDeque::new() })
    }
}

impl Btl for SelfBtl {
    fn limits(&self) -> Limits {
        Limits {
            name: "self",
            exclusivity: 65536,
            eager_limit: self.eager_limit,
            max_send_size: 16 << 10,
            latency: 0,
            bandwidth: 100_000,
            shared_memory: false,
        }
    }

    fn address(&self) -> Vec<u8> {
        Vec::new()
    }

    // ANCHOR: btl
    fn reach(&mut self, peer: Peer, _address: &[u8]) -> bool {
        peer == self.me
    }

    fn send(&mut self, _to: Peer, fragment: Fragment) -> Result<Sent> {
        if self.queue.len() == QUEUE_LENGTH {
            return Ok(Sent::Full);
        }
        self.queue.push_back(Parcel::new(self.me, fragment));
        Ok(Sent::Done)
    }

    fn progress(&mut self, inbox: &mut dyn Inbox) -> Result<bool> {
        let moved = !self.queue.is_empty();
        while let Some(parcel) = self.queue.pop_front() {
            parcel.deliver_to(inbox);
        }
        Ok(moved)
    }

    fn arm(&mut self, sleep: &mut Sleep) -> Result<()> {
        if !self.queue.is_empty() {
            sleep.cancel();
        }
        Ok(())
    }
    // ANCHOR_END: btl
}
