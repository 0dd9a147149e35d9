//! The `coll` component `yours`: short blocks go straight to the root.

use std::rc::Rc;

use glass_btl::mca::{Kind, Param};
use glass_btl::{Result, Runtime};
use glass_coll::{Algorithm, Call, Choice, Communicator, Component, Module, Offer};
use glass_coll::{Operation, Style, Team, Work, wait_all};
use glass_pml::Buffer;

/// Being listed here makes a parameter known to the library, which then compares it between ranks.
pub const PARAMS: &[Param] = &[MAX_BLOCK];

const MAX_BLOCK: Param = Param {
    name: "coll_yours_max_block",
    default: "1k",
    kind: Kind::Int(0, 1 << 30),
    level: 5,
    help: "A gather with more bytes from each rank is left to the next component.",
};

pub struct Yours {
    max_block: usize,
}

impl Yours {
    pub fn open(runtime: &Rc<Runtime>) -> Result<Yours> {
        // The `?` stops MPI_Init with a message that names the parameter and where it was set.
        Ok(Yours { max_block: runtime.params.size(&MAX_BLOCK)? })
    }
}

impl Component for Yours {
    fn name(&self) -> &str {
        "yours"
    }

    fn priority(&self) -> i64 {
        // Above `sm`, at 45. Below `self`, at 75, which does better with one rank.
        60
    }

    fn query(self: Rc<Self>, communicator: &Communicator) -> Offer {
        if communicator.remote.is_some() {
            return Err("between two groups, roots are named in another way".into());
        }
        // There is nothing to keep for each communicator, so the component is its own module.
        Ok(self)
    }

    fn params(&self) -> Vec<Param> {
        PARAMS.to_vec()
    }
}

impl Module for Yours {
    fn serves(&self, operation: Operation) -> bool {
        operation == Operation::Gather
    }

    fn choose(&self, communicator: &Communicator, call: &Call, _: Style) -> Option<Choice> {
        // Neither buffer will do alone: only the root has a `recv`, and it may have no `send`.
        let block = call.bytes(communicator.size());
        (block <= self.max_block).then(|| Algorithm::Own("direct").because("the blocks are short"))
    }

    fn start<'a>(&'a self, team: &'a Team, call: &'a Call, _: &'a Choice) -> Work<'a> {
        let Call::Gather { send, recv, root } = call else {
            unreachable!("only gathers are served")
        };
        Box::pin(gather(team, send.as_ref(), recv, root.rank()))
    }
}

async fn gather(team: &Team<'_>, send: Option<&Buffer>, recv: &Buffer, root: usize) {
    if team.rank() != root {
        return team.send(root, send.expect("only the root can be in place")).await;
    }
    let len = recv.len() / team.size();
    let block_of = |rank: usize| recv.slice(rank * len..(rank + 1) * len);
    // With MPI_IN_PLACE, the root's block is where it belongs already.
    if let Some(own) = send {
        team.copy(own, &block_of(root));
    }
    // All the receives are posted first, so no block waits behind a slow rank's.
    wait_all(team.others().map(|rank| team.irecv(rank, &block_of(rank)))).await;
}
