//! From the arguments of a collective call to a [`glass_coll::Call`], and the three ways to run one.
//!
//! `MPI_Bcast`, `MPI_Ibcast` and `MPI_Bcast_init` all check their arguments in
//! [`Collective::bcast`]. They differ only in whether they then [`run`](Collective::run),
//! [`start`](Collective::start) or [`prepare`](Collective::prepare) the result.
//!
//! An argument is looked at only on the ranks where the standard says that it is significant.

mod all_to_all;
mod blocks;
mod internal;
mod neighbors;
mod reductions;
mod rooted;

use std::rc::Rc;

use glass_coll::{Collectives, Failure, Members, Plan, Style};

pub use self::blocks::{Block, Blocks};
pub use self::reductions::Operands;
use crate::abi::*;
use crate::base::error::{Error, Result};
use crate::base::pointer::Out;
use crate::objects::call::Call;
use crate::objects::communicator::Communicator;
use crate::objects::group::Group;
use crate::objects::request::Activity;

/// A call whose arguments have been checked.
type Checked = glass_coll::Call;

/// A collective call that is being made on a communicator.
pub struct Collective<'call> {
    call: &'call Call<'call>,
    comm: Rc<Communicator>,
}

impl Call<'_> {
    /// The argument `comm` of a collective call.
    #[inline]
    pub fn collective(&self, comm: MPI_Comm) -> Result<Collective<'_>> {
        Ok(Collective { call: self, comm: self.comm(comm)? })
    }
}

impl Collective<'_> {
    /// The blocking form.
    #[inline]
    pub fn run(&self, checked: Checked) -> Result {
        self.comm.collective_calls.update(|calls| calls + 1);
        if let Some(inspector) = self.call.inspector.get() {
            inspector.collective(self.call, &self.comm, &checked);
        }
        Ok(self.comm.collectives().run(&checked)?)
    }

    /// The nonblocking form.
    pub fn start(&self, checked: Checked, request: Out<MPI_Request>) -> Result {
        let request = request.cell("request")?;
        let activity = match self.call.inspector.get() {
            None => spawn(&self.comm, self.comm.collectives().plan(checked, Style::Nonblocking)?),
            Some(it) => it.plan(self.call, &self.comm, checked, Style::Nonblocking)?.start()?,
        };
        request.set(self.call.new_request(self.comm.clone(), activity)?);
        Ok(())
    }

    /// The persistent form. No hint in `info` changes what it does.
    pub fn prepare(&self, checked: Checked, info: MPI_Info, request: Out<MPI_Request>) -> Result {
        self.call.info(info)?;
        let request = request.cell("request")?;
        let comm = self.comm.clone();
        let start = match self.call.inspector.get() {
            None => {
                let plan = comm.collectives().plan(checked, Style::Persistent)?;
                Rc::new(move || Ok(spawn(&comm, plan.clone())))
            }
            Some(inspector) => inspector.plan(self.call, &comm, checked, Style::Persistent)?,
        };
        request.set(self.call.new_persistent_request(self.comm.clone(), start)?);
        Ok(())
    }

    fn is_inter(&self) -> bool {
        self.comm.remote_group.is_some()
    }

    /// How many ranks this one has a block for.
    fn partners(&self) -> usize {
        self.comm.partners().size() as usize
    }

    fn rank(&self) -> usize {
        self.comm.rank as usize
    }
}

fn spawn(comm: &Communicator, plan: Rc<Plan>) -> Activity {
    let has_callbacks = plan.has_user_operator();
    let run = async move { plan.start().await.map_err(Error::from) };
    match has_callbacks {
        true => Activity::spawn_with_callbacks(&comm.progress, run),
        false => Activity::spawn(&comm.progress, run),
    }
}

impl Communicator {
    /// Layer 3's side of this communicator, made when it is first needed.
    #[inline]
    pub fn collectives(&self) -> &Rc<Collectives> {
        self.collectives.get_or_init(|| {
            Collectives::new(glass_coll::Communicator {
                framework: self.framework.clone(),
                progress: self.progress.clone(),
                context: self.context,
                rank: self.rank as usize,
                members: members(&self.group),
                remote: self.remote_group.as_ref().map(members),
            })
        })
    }
}

fn members(group: &Group) -> Members {
    match group {
        Group::Range { first, size } if first.0 == 0 => Members::World(*size as usize),
        Group::List(peers) => Members::Listed(peers.clone()),
        _ => (0..group.size()).filter_map(|rank| group.peer(rank)).collect(),
    }
}

impl From<Failure> for Error {
    #[cold]
    fn from(failure: Failure) -> Error {
        match failure {
            Failure::Fatal(error) => error.into(),
            Failure::Truncated { .. } => Error::new(MPI_ERR_TRUNCATE, failure),
            Failure::NoMemory { .. } | Failure::NoMemoryElsewhere { .. } => {
                Error::new(MPI_ERR_NO_MEM, failure)
            }
            _ => Error::new(MPI_ERR_OTHER, failure),
        }
    }
}
