//! Nonblocking and persistent calls: decided now, and started later.

use std::cell::Cell;
use std::rc::Rc;

use glass_btl::Peer;

use super::{Collectives, Decision};
use crate::mismatch::{Awaited, Claim, Run, Witness};
use crate::{Call, Failure, Operation, Style, Team};

/// A call whose tag, component and algorithm are fixed. It keeps its communicator alive.
pub struct Plan {
    collectives: Rc<Collectives>,
    call: Call,
    style: Style,
    tag: i32,
    decision: Decision,
    claim: Claim,
    awaited: Awaited,
}

impl Collectives {
    /// Prepares a nonblocking or persistent call. Nothing moves until [`Plan::start`].
    pub fn plan(self: &Rc<Self>, call: Call, style: Style) -> Result<Rc<Plan>, Failure> {
        let tag = self.next_tag(call.operation(), style);
        let decision = self.decide(&Team::new(&self.communicator, tag, style), &call)?;
        let (claim, awaited) = (self.ledger().record(&call, style), Awaited::default());
        let collectives = self.clone();
        let plan = Rc::new(Plan { collectives, call, style, tag, decision, claim, awaited });
        self.communicator.framework.journal.add(Rc::<Plan>::downgrade(&plan));
        Ok(plan)
    }

    /// Blocking calls follow one another, so the operation's number will do. Others overlap, and
    /// each needs its own. Every rank makes the calls in the same order, so all count alike.
    // ANCHOR: tags
    fn next_tag(&self, operation: Operation, style: Style) -> i32 {
        const RANGE: u32 = crate::TAGS_PER_ALGORITHM as u32 / 3;
        let count = |calls: &Cell<u32>| calls.replace((calls.get() + 1) % RANGE);
        let tag = match style {
            Style::Blocking => operation as u32,
            Style::Nonblocking => RANGE + count(&self.nonblocking_calls),
            Style::Persistent => 2 * RANGE + count(&self.persistent_calls),
        };
        tag as i32
    }
    // ANCHOR_END: tags
}

impl Plan {
    /// Will it run an operator of the program's?
    pub fn has_user_operator(&self) -> bool {
        self.call.operands().is_some_and(|operands| operands.op.is_user_defined())
    }

    /// One run of the call, for [`Progress::spawn`](glass_pml::Progress::spawn). Let it finish
    /// before starting the same plan again.
    // ANCHOR: start
    pub async fn start(self: Rc<Self>) -> Result<(), Failure> {
        let team = Team::new(&self.collectives.communicator, self.tag, self.style);
        let team = team.noting(Some(&self.awaited));
        self.collectives.start(&team, &self.call, &self.decision).await;
        team.outcome()
    }
    // ANCHOR_END: start
}

impl Witness for Plan {
    fn waiting(&self) -> Option<(Claim, Peer)> {
        Some((self.claim, self.awaited.peer()?))
    }

    fn recall(&self, visit: &mut dyn FnMut(Run)) {
        visit(Run::of(self.claim));
    }
}
