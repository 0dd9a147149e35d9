//! `sm` at work for one communicator.

use std::cell::{Cell, OnceCell};
use std::rc::Rc;

use super::segment::Segment;
use super::{Sm, round};
use crate::{Call, Choice, Communicator, Module, Operation, Style, Team, Work};

pub struct SmModule {
    pub component: Rc<Sm>,
    pub ranks: usize,
    /// How many more calls go to other components before the segment is set up.
    pub calls_to_skip: Cell<usize>,
    pub segment: OnceCell<Segment>,
    /// Set when the ranks have agreed to do without `sm`, and says why.
    pub stood_down: OnceCell<&'static str>,
}

impl Module for SmModule {
    fn serves(&self, operation: Operation) -> bool {
        self.takes(operation)
    }

    fn set_up<'a>(&'a self, team: &'a Team, call: &'a Call) -> Option<Work<'a>> {
        self.is_set_up_due(call).then(|| Box::pin(self.set_up_for(team, call)) as Work)
    }

    fn choose(&self, _: &Communicator, call: &Call, style: Style) -> Option<Choice> {
        self.decide(call, style).ok()
    }

    fn why_not(&self, call: &Call, style: Style) -> Option<String> {
        self.decide(call, style).err().map(|refusal| self.explain(refusal, call))
    }

    fn is_settled(&self) -> bool {
        self.segment.get().is_some() || self.stood_down.get().is_some()
    }

    // ANCHOR: start
    fn start<'a>(&'a self, team: &'a Team, call: &'a Call, choice: &'a Choice) -> Work<'a> {
        let segment = self.segment.get().expect("it chose, so it has a segment");
        match call {
            Call::Barrier => Box::pin(round::barrier(team, segment)),
            _ => super::decision::start_with_data(team, segment, call, choice),
        }
    }
    // ANCHOR_END: start
}
