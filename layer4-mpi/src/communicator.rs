//! A group of processes, and a context that keeps their messages apart from all others.

pub mod context;
mod derive;
mod facts;
mod from_group;
mod hints;
mod inter;
mod locality;
mod talk;

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

use glass_btl::Peer;
use glass_coll::{Collectives, Framework};
use glass_pml::Progress;

pub use self::facts::Facts;
pub use self::from_group::Occasion;
pub use self::inter::Line;
pub use self::locality::{RESOURCE_HINT, hardware_info};
pub use self::talk::values_in;
use crate::abi::*;
use crate::attribute::Attributes;
use crate::buffered::Attachment;
use crate::call::Call;
use crate::error::{ErrorOwner, HandlerSlot, Result};
use crate::group::Group;
use crate::info::Info;
use crate::process::Rank;
use crate::session::Session;
use crate::topology::Topology;

// A context's lowest bit is left for its collectives.
const WORLD_CONTEXT: u64 = 0;
const SELF_CONTEXT: u64 = 2;

/// What an `MPI_Comm` names.
pub struct Communicator {
    pub progress: Rc<Progress>,
    /// Goes into the envelope of each message.
    pub context: u64,
    pub group: Group,
    /// An intercommunicator's other side.
    pub remote_group: Option<Group>,
    /// This process's place in `group`.
    pub rank: u32,
    pub handle: Cell<MPI_Comm>,
    pub name: RefCell<String>,
    pub error_handler: HandlerSlot,
    /// For its buffered sends.
    pub buffer: Attachment,
    pub framework: Rc<Framework>,
    /// Filled in by [`Communicator::collectives`].
    pub collectives: OnceCell<Rc<Collectives>>,
    /// How many context ids have been derived from this one.
    children: Cell<u64>,
    pub session: Option<Rc<Session>>,
    pub attributes: Attributes,
    hints: RefCell<Info>,
    pub topology: Option<Rc<Topology>>,
}

impl Communicator {
    /// An intracommunicator with no handle and no name.
    pub fn new(owner: &Rank, context: u64, group: Group, rank: u32) -> Communicator {
        Communicator::blank(&owner.progress, &owner.coll, context, group, rank)
    }

    /// A new communicator that inherits this one's error handler and session, and nothing else.
    fn relative(&self, context: u64, group: Group, rank: u32, remote_group: Option<Group>) -> Self {
        let blank = Communicator::blank(&self.progress, &self.framework, context, group, rank);
        let (error_handler, session) = (self.error_handler.clone(), self.session.clone());
        Communicator { remote_group, error_handler, session, ..blank }
    }

    fn blank(
        progress: &Rc<Progress>,
        framework: &Rc<Framework>,
        context: u64,
        group: Group,
        rank: u32,
    ) -> Communicator {
        Communicator {
            progress: progress.clone(),
            context,
            group,
            remote_group: None,
            rank,
            handle: Cell::new(MPI_COMM_NULL),
            name: RefCell::default(),
            error_handler: HandlerSlot::default(),
            buffer: Attachment::default(),
            framework: framework.clone(),
            collectives: OnceCell::new(),
            children: Cell::new(0),
            session: None,
            attributes: Attributes::default(),
            hints: RefCell::default(),
            topology: None,
        }
    }

    /// The processes that a send's `dest` and a receive's `source` count through.
    #[inline]
    pub fn partners(&self) -> &Group {
        self.remote_group.as_ref().unwrap_or(&self.group)
    }

    /// What an error message calls it.
    pub fn describe(&self) -> String {
        match self.name.borrow().as_str() {
            "" => "the communicator".into(),
            name => name.into(),
        }
    }
}

impl ErrorOwner for Communicator {
    fn error_handler(&self) -> &HandlerSlot {
        &self.error_handler
    }

    fn handle_bits(&self) -> usize {
        self.handle.get().bits()
    }
}

/// Makes `MPI_COMM_WORLD` and `MPI_COMM_SELF`.
pub fn predefine(rank: &Rank) -> Result {
    let modex = &rank.progress.runtime().modex;
    let everyone = Group::Range { first: Peer(0), size: modex.size() as u32 };
    let only_me = Group::Range { first: modex.me(), size: 1 };
    for (handle, name, context, group, my_rank) in [
        (MPI_COMM_WORLD, "MPI_COMM_WORLD", WORLD_CONTEXT, everyone, modex.me().0),
        (MPI_COMM_SELF, "MPI_COMM_SELF", SELF_CONTEXT, only_me, 0),
    ] {
        let comm = Communicator::new(rank, context, group, my_rank);
        comm.handle.set(handle);
        comm.name.replace(name.into());
        rank.communicators.predefine(handle, Rc::new(comm));
    }
    Ok(())
}

impl Call {
    /// The argument `comm`. From here on, this call's errors go to its handler.
    #[inline]
    pub fn comm(&self, handle: MPI_Comm) -> Result<Rc<Communicator>> {
        let comm = self.communicators.get("comm", handle)?;
        self.blame(comm.clone());
        Ok(comm)
    }
}
