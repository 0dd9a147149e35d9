//! The least that a `coll` component can be.

use std::rc::Rc;

use glass_btl::mca::Param;
use glass_coll::{Algorithm, Call, Choice, Communicator, Component, Module, Offer};
use glass_coll::{Operation, Style, Team, Work};

/// The component `yours`: it outranks all that are built in, and runs one algorithm.
pub struct OneAlgorithm {
    /// The operation that it serves.
    pub operation: Operation,
    /// What an explanation calls the algorithm.
    pub name: &'static str,
    /// Which calls of the operation it takes.
    pub takes: fn(&Call) -> bool,
    /// Starts the algorithm.
    pub start: for<'a> fn(&'a Team, &'a Call) -> Work<'a>,
}

impl Component for OneAlgorithm {
    fn name(&self) -> &str {
        "yours"
    }

    fn priority(&self) -> i64 {
        90
    }

    fn query(self: Rc<Self>, communicator: &Communicator) -> Offer {
        if communicator.remote.is_some() {
            Err("it serves one group only".into())
        } else {
            Ok(self)
        }
    }

    fn params(&self) -> Vec<Param> {
        Vec::new()
    }
}

impl Module for OneAlgorithm {
    fn serves(&self, operation: Operation) -> bool {
        operation == self.operation
    }

    fn choose(&self, _: &Communicator, call: &Call, _: Style) -> Option<Choice> {
        (self.takes)(call).then(|| Algorithm::Own(self.name).because("you wrote it"))
    }

    fn start<'a>(&'a self, team: &'a Team, call: &'a Call, _: &'a Choice) -> Work<'a> {
        (self.start)(team, call)
    }
}
