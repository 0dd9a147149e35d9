//! Making sure that a peer's last message has arrived, for a receive whose request was freed.
//!
//! `MPI_Finalize` must complete such a receive if its message was sent, and programs also leave some that
//! nothing will match. A barrier cannot tell the two apart, since the message may still be on the
//! network. So the rank asks each possible sender, which replies once it is in `MPI_Finalize` too. One
//! sender's messages are matched in order, so all of its others have come before that reply.

use std::future::poll_fn;
use std::pin::pin;
use std::rc::Rc;
use std::task::Poll;

use glass_btl::Peer;
use glass_pml::{Buffer, Envelope, Mode, Pattern, Progress};

use crate::base::error::Result;
use crate::objects::communicator::context;
use crate::objects::request::Activity;

const QUESTION: i32 = 0;
const REPLY: i32 = 1;

fn envelope(source: Peer, tag: i32) -> Envelope {
    Envelope { context: context::derive([context::FINALIZING]), source: source.0, tag }
}

/// Returns once every message that these peers send before their `MPI_Finalize` has arrived. Those of
/// other jobs may be gone, and are not asked.
pub fn await_last_messages(progress: &Progress, peers: impl IntoIterator<Item = Peer>) -> Result {
    let (pml, modex, nothing) = (progress.pml(), &progress.runtime().modex, Buffer::empty());
    let mut requests = Vec::new();
    for peer in peers.into_iter().filter(|peer| peer.index() < modex.size()) {
        requests.push(pml.irecv(envelope(peer, REPLY).into(), &nothing));
        requests.push(pml.isend(peer, envelope(modex.me(), QUESTION), &nothing, Mode::Standard));
    }
    Ok(requests.into_iter().try_for_each(|request| progress.wait(request).map(drop))?)
}

/// From now on, every wait replies to the peers that ask.
pub fn start_replying(progress: &Rc<Progress>) {
    // The task belongs to `progress`, and so must not keep it alive.
    let weak = Rc::downgrade(progress);
    progress.spawn(poll_fn(move |context| {
        let Some(progress) = weak.upgrade() else { return Poll::Ready(()) };
        while pin!(progress.until_shared(|| reply_to_one(&progress))).poll(context).is_ready() {}
        Poll::Pending
    }));
}

/// Had anyone asked?
fn reply_to_one(progress: &Progress) -> bool {
    let (pml, me, nothing) = (progress.pml(), progress.runtime().modex.me(), Buffer::empty());
    let from_anyone = Pattern { source: None, ..envelope(me, QUESTION).into() };
    let Some((question, status)) = pml.mprobe(from_anyone) else { return false };
    Activity::Receive(pml.imrecv(question, &nothing)).detach(pml);
    let reply = pml.isend(Peer(status.source), envelope(me, REPLY), &nothing, Mode::Standard);
    Activity::Send(reply).detach(pml);
    true
}
