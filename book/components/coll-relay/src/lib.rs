//! A `coll` component in Rust: a long broadcast is passed from each rank to the next.

use std::rc::Rc;

use glass_btl::mca::{Kind, Param};
use glass_btl::{Result, Runtime};
use glass_coll::{Algorithm, Call, Choice, Communicator, Component, Module, Offer};
use glass_coll::{Operation, Style, Team, Work};

glass_coll::export_coll!("relay", PARAMS, Relay::open);

const PARAMS: &[Param] = &[PRIORITY, MIN_BYTES];
const PRIORITY: Param = Param {
    name: "coll_relay_priority",
    default: "50",
    kind: Kind::Int(-1, 100),
    level: 6,
    help: "The component with the highest priority is offered each call first.",
};
const MIN_BYTES: Param = Param {
    name: "coll_relay_min_bytes",
    default: "1k",
    kind: Kind::Int(0, i64::MAX),
    level: 5,
    help: "A shorter broadcast is left to the next component.",
};

struct Relay {
    priority: i64,
    min_bytes: usize,
}

impl Relay {
    fn open(runtime: &Rc<Runtime>) -> Result<Relay> {
        let params = &runtime.params;
        Ok(Relay { priority: params.int(&PRIORITY)?, min_bytes: params.size(&MIN_BYTES)? })
    }
}

impl Component for Relay {
    fn name(&self) -> &str {
        "relay"
    }

    fn priority(&self) -> i64 {
        self.priority
    }

    fn params(&self) -> Vec<Param> {
        PARAMS.into()
    }

    fn query(self: Rc<Self>, communicator: &Communicator) -> Offer {
        match communicator.remote {
            None => Ok(self),
            Some(_) => Err("this is an intercommunicator".into()),
        }
    }
}

// ANCHOR: module
impl Module for Relay {
    fn serves(&self, operation: Operation) -> bool {
        operation == Operation::Bcast
    }

    fn choose(&self, communicator: &Communicator, call: &Call, _: Style) -> Option<Choice> {
        let choice = Algorithm::Own("relay").because("it has at least coll_relay_min_bytes");
        (call.bytes(communicator.size()) >= self.min_bytes).then_some(choice)
    }

    fn start<'a>(&'a self, team: &'a Team, call: &'a Call, _: &'a Choice) -> Work<'a> {
        let Call::Bcast { data, root } = call else { unreachable!("it serves nothing else") };
        Box::pin(async move {
            if team.rank() != root.rank() {
                team.recv(team.behind(1), data).await;
            }
            if team.ahead(1) != root.rank() {
                team.send(team.ahead(1), data).await;
            }
        })
    }
}
// ANCHOR_END: module
