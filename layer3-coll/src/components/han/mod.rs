//! `han`: within each host, across the hosts, and within each host again.
//!
//! It moves no data itself. Each step is a collective on a smaller communicator, which selects its
//! own components: usually `sm` within a host, and `tuned` among the hosts' leaders.

mod layout;
mod steps;

use std::cell::{Cell, OnceCell};
use std::rc::Rc;

use glass_btl::Result;
use glass_runtime::mca::{Param, Params};

use self::layout::Layout;
use crate::{Algorithm, Call, Choice, Communicator, Component, Module, Offer};
use crate::{Operation, Style, Team, Work};

pub(super) const PRIORITY: Param = super::priority("coll_han_priority", "35");

const ONE_HOST: &str = "all ranks are on one host";

pub(super) struct Han {
    priority: i64,
}

impl Han {
    pub fn open(params: &Params) -> Result<Han> {
        params.int(&PRIORITY).map(|priority| Han { priority })
    }
}

impl Component for Han {
    fn name(&self) -> &str {
        "han"
    }

    fn priority(&self) -> i64 {
        self.priority
    }

    fn params(&self) -> Vec<Param> {
        vec![PRIORITY]
    }

    /// It declines now if it can tell without asking, and otherwise finds out at the first call.
    fn query(self: Rc<Self>, communicator: &Communicator) -> Offer {
        super::within_one_group(communicator)?;
        let modex = &communicator.progress.runtime().modex;
        let is_of_this_job =
            || communicator.members.peers().all(|peer| peer.index() < modex.size());
        if modex.is_one_host() && is_of_this_job() {
            return Err(ONE_HOST.into());
        }
        if communicator.size() < 3 {
            return Err("two levels take at least three ranks".into());
        }
        Ok(Rc::new(HanModule { layout: OnceCell::new(), is_set_up: Cell::new(false) }))
    }
}

struct HanModule {
    /// `None` means that there is only one level.
    layout: OnceCell<Option<Layout>>,
    /// Has a blocking call run [`Layout::discover`]? Unlike `layout`, that is the same on all ranks.
    is_set_up: Cell<bool>,
}

impl HanModule {
    fn layout(&self) -> Option<&Layout> {
        self.layout.get()?.as_ref()
    }

    async fn discover(&self, team: &Team<'_>) {
        let layout = Layout::discover(team).await;
        self.layout.get_or_init(|| unless_declined(layout, team.communicator()));
        self.is_set_up.set(true);
    }

    fn look_up(&self, communicator: &Communicator) -> Option<&Layout> {
        let look_up = || unless_declined(Layout::look_up(communicator), communicator);
        self.layout.get_or_init(look_up).as_ref()
    }
}

fn unless_declined(layout: Result<Layout, &'static str>, whole: &Communicator) -> Option<Layout> {
    layout.inspect_err(|why| whole.report_standing_down("han", why)).ok()
}

impl Module for HanModule {
    fn serves(&self, operation: Operation) -> bool {
        use Operation::*;
        matches!(operation, Barrier | Bcast | Reduce | Allreduce | Allgather)
    }

    fn set_up<'a>(&'a self, team: &'a Team, _: &'a Call) -> Option<Work<'a>> {
        (!self.is_set_up.get()).then(|| Box::pin(self.discover(team)) as Work)
    }

    fn is_settled(&self) -> bool {
        self.is_set_up.get()
    }

    // ANCHOR: choose
    fn choose(&self, communicator: &Communicator, call: &Call, style: Style) -> Option<Choice> {
        let layout = match style {
            Style::Blocking => self.layout()?,
            // These must get the blocking call's bits, and so combine in its order.
            _ if !call.operands()?.op.is_exact() => self.look_up(communicator)?,
            _ => return None,
        };
        let choice =
            Algorithm::Own("two_level").because("there are several hosts, and ranks share them");
        (layout.keeps_rank_order || call.is_commutative()).then_some(choice)
    }
    // ANCHOR_END: choose

    fn start<'a>(&'a self, team: &'a Team, call: &'a Call, _: &'a Choice) -> Work<'a> {
        let layout = self.layout().expect("it chose, so it has a layout");
        match call {
            Call::Barrier => Box::pin(steps::barrier(team, layout)),
            Call::Bcast { data, root } => Box::pin(steps::bcast(team, layout, data, root.rank())),
            Call::Reduce { operands, root } => {
                Box::pin(steps::reduce(team, layout, operands, root.rank()))
            }
            Call::Allreduce(operands) => Box::pin(steps::allreduce(team, layout, operands)),
            Call::Allgather { send, recv } => {
                Box::pin(steps::allgather(team, layout, send.as_ref(), recv))
            }
            _ => unreachable!("han serves no other operation"),
        }
    }
}
