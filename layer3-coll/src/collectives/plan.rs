//! Nonblocking and persistent calls: decided now, and started later.

use std::cell::Cell;
use std::rc::Rc;

use super::{Collectives, Decision};
use crate::{Call, Failure, Operation, Style, Team};

/// A call whose tag, component and algorithm are fixed. It keeps its communicator alive.
pub struct Plan {
    collectives: Rc<Collectives>,
    call: Call,
    style: Style,
    tag: i32,
    decision: Decision,
}

impl Collectives {
    /// Prepares a nonblocking or persistent call. Nothing moves until [`Plan::start`].
    pub fn plan(self: &Rc<Self>, call: Call, style: Style) -> Result<Rc<Plan>, Failure> {
        let tag = self.next_tag(call.operation(), style);
        let decision = self.decide(&Team::new(&self.communicator, tag, style), &call)?;
        Ok(Rc::new(Plan { collectives: self.clone(), call, style, tag, decision }))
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
    /// One run of the call, for [`Progress::spawn`](glass_pml::Progress::spawn). Let it finish
    /// before starting the same plan again.
    // ANCHOR: start
    pub async fn start(self: Rc<Self>) -> Result<(), Failure> {
        let team = Team::new(&self.collectives.communicator, self.tag, self.style);
        self.collectives.start(&team, &self.call, &self.decision).await;
        team.outcome()
    }
    // ANCHOR_END: start
}
