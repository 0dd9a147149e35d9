//! Operations whose requests were freed. The program cannot wait for them, so the call that ends their
//! communicator, file, session or world does.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::collections::{BTreeSet, HashMap};
use std::ptr;
use std::rc::Rc;

use glass_btl::Peer;
use glass_pml::Progress;

use super::Activity;
use crate::base::error::{ErrorOwner, Result};
use crate::objects::communicator::Communicator;
use crate::objects::rank::Rank;
use crate::objects::session::Session;

/// A set of communicators that ends together.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Scope {
    /// The one with this context.
    Communicator(u64),
    /// Those that come from this session. Its address only tells it from the others.
    Session(*const Session),
    /// Those that come from `MPI_Init`.
    World,
}

impl Communicator {
    /// The two scopes that it is in.
    pub fn scopes(&self) -> [Scope; 2] {
        let session = self.session.as_ref().map(|session| Scope::Session(Rc::as_ptr(session)));
        [Scope::Communicator(self.context), session.unwrap_or(Scope::World)]
    }
}

impl Rank {
    /// Waits for the buffered sends and the freed requests of `scope`.
    pub fn finish_transfers(&self, scope: Scope) -> Result {
        self.buffered_sends.finish(&self.progress, scope)?;
        self.freed_requests.wait_for(&self.progress, |freed| freed.is_in(scope))
    }
}

struct Freed {
    activity: Activity,
    owner: Option<Rc<dyn ErrorOwner>>,
}

impl Freed {
    fn comm(&self) -> Option<&Communicator> {
        (self.owner.as_deref()? as &dyn Any).downcast_ref()
    }

    fn is_in(&self, scope: Scope) -> bool {
        self.comm().is_some_and(|comm| comm.scopes().contains(&scope))
    }

    fn world_receive(&self) -> Option<glass_pml::Request> {
        let Activity::Receive(request) = self.activity else { return None };
        self.is_in(Scope::World).then_some(request)
    }
}

#[derive(Default)]
pub struct FreedRequests {
    unfinished: RefCell<Vec<Freed>>,
    /// Sweeping only when the list has doubled keeps the cost of each one constant.
    next_sweep: Cell<usize>,
}

impl FreedRequests {
    pub(super) fn add(
        &self,
        activity: Activity,
        owner: Option<Rc<dyn ErrorOwner>>,
        progress: &Progress,
    ) -> Result {
        self.unfinished.borrow_mut().push(Freed { activity, owner });
        if self.unfinished.borrow().len() < self.next_sweep.get() {
            return Ok(());
        }
        progress.step()?;
        let swept = self.wait_for(progress, |freed| freed.activity.is_complete(progress.pml()));
        self.next_sweep.set(2 * self.unfinished.borrow().len());
        swept
    }

    /// Waits for those on a file or another such object.
    pub fn finish_those_of(&self, progress: &Progress, object: &dyn ErrorOwner) -> Result {
        let is_object = |owner: &dyn ErrorOwner| ptr::addr_eq(owner, object);
        self.wait_for(progress, |freed| freed.owner.as_deref().is_some_and(is_object))
    }

    /// Waits for all of the world's but its receives, which may have no message.
    pub fn finish_world_sends(&self, progress: &Progress) -> Result {
        self.wait_for(progress, |it| it.is_in(Scope::World) && it.world_receive().is_none())
    }

    /// Waits for all that are left but the world's receives.
    pub fn finish_the_rest(&self, progress: &Progress) -> Result {
        self.wait_for(progress, |freed| freed.world_receive().is_none())
    }

    /// The processes whose messages could still match one of the world's receives.
    pub fn possible_senders(&self, progress: &Progress) -> BTreeSet<Peer> {
        let (unfinished, mut senders) = (self.unfinished.borrow(), BTreeSet::new());
        let mut open =
            unfinished.iter().filter(|it| !it.activity.is_complete(progress.pml())).peekable();
        let posted = open.peek().and_then(|_| progress.pml().backlog()).unwrap_or_default().posted;
        let sources: HashMap<_, _> =
            posted.iter().map(|it| (it.request, it.pattern.source)).collect();
        for (request, comm) in open.filter_map(|it| it.world_receive().zip(it.comm())) {
            match sources.get(&request) {
                Some(&Some(source)) => senders.extend(comm.partners().peer(source)),
                _ => senders.extend(comm.partners().peers()),
            }
        }
        senders
    }

    /// Once all their messages have come: waits for the world's receives that have matched, and
    /// cancels the others.
    pub fn finish_world_receives(&self, progress: &Progress) -> Result {
        let has_some = || self.unfinished.borrow().iter().any(|it| it.world_receive().is_some());
        while has_some() && progress.step()? {}
        self.wait_for(progress, |it| {
            it.world_receive().map(|it| progress.pml().cancel(it)).is_some()
        })
    }

    fn wait_for(&self, progress: &Progress, is_chosen: impl Fn(&Freed) -> bool) -> Result {
        let (chosen, others): (Vec<_>, _) = self.unfinished.take().into_iter().partition(is_chosen);
        self.unfinished.replace(others);
        // A failure has no request to be reported through, so the standard makes it fatal.
        chosen.into_iter().try_for_each(|freed| {
            let result = freed.activity.wait(progress)?.result;
            result.map_err(|error| error.into_fatal("a freed request failed"))
        })
    }
}
