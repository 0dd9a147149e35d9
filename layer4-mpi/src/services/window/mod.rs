//! One-sided communication. A window is the memory that a group of ranks expose to each other.
//!
//! | File | Question |
//! |---|---|
//! | `create.rs`, `layout.rs`, `memory.rs` | Where is each rank's part, and can the others map it? |
//! | `reserve.rs` | When does a shared window get its pages? |
//! | `access.rs`, `shortcut.rs` | Is this put, get or accumulate allowed, and which way does it go? |
//! | `action.rs` | What does it do to memory? |
//! | `epoch.rs`, `passive.rs`, `request.rs` | When may it begin, and when is it over? |
//! | `segment.rs`, `polling.rs` | How do ranks that share memory take turns? |
//! | `footprint.rs`, `batch.rs`, `owner.rs` | How is an access written as orders, and obeyed? |
//! | `nearby/` | How does a rank on the same host reach memory that it cannot map? |
//! | `origin/`, `wire.rs`, `server.rs` | How does any other rank ask the owner? |
//! | `hints.rs` | What has the program promised? |
//! | `checked.rs`, `shadow.rs` | What does `mpiexec --check` get to see? |

mod access;
mod action;
mod batch;
mod checked;
mod create;
mod epoch;
mod footprint;
mod hints;
mod layout;
mod memory;
mod nearby;
mod origin;
mod owner;
mod passive;
mod polling;
mod request;
mod reserve;
mod segment;
mod server;
mod shadow;
mod shortcut;
mod wire;

use std::cell::Cell;
use std::ptr;
use std::rc::Rc;

use glass_runtime::tuning::WIN_KEEP_QUEUES;

pub use self::access::Target;
pub use self::action::{Access, Update, is_comparable};
pub use self::create::Flavor;
use self::epoch::Epochs;
pub use self::epoch::{Awaited, Permit};
pub use self::hints::{Hints, alignment};
use self::memory::{Allocation, Exposed};
use self::nearby::Nearby;
pub use self::nearby::{CallTime, Spare};
use self::origin::Origin;
pub use self::origin::Until;
use self::polling::Polling;
use self::segment::SharedSegment;
use self::server::Server;
pub use self::shadow::Shadow;
use crate::abi::*;
use crate::base::error::{Error, ErrorOwner, HandlerSlot, Result, require};
use crate::objects::attribute::{Attributes, Language, Value};
use crate::objects::communicator::Communicator;
use crate::objects::name::Name;
use crate::objects::rank::Rank;
use crate::services::diagnose::check::WindowCheck;

/// What an `MPI_Win` names.
pub struct Window {
    handle: Cell<MPI_Win>,
    /// A duplicate, so that the window's messages meet no others.
    pub comm: Rc<Communicator>,
    /// By rank.
    parts: Box<[Part]>,
    exposed: Rc<Exposed>,
    /// There if the ranks share memory: the whole window, or else the queues of `nearby`.
    segment: Option<Rc<SharedSegment>>,
    nearby: Option<Rc<Nearby>>,
    /// There unless shared memory can do everything.
    messages: Option<Messages>,
    takes_shortcuts: bool,
    epochs: Epochs,
    polling: Polling,
    facts: PredefinedAttributes,
    pub hints: Hints,
    pub name: Name,
    error_handler: HandlerSlot,
    pub attributes: Attributes,
    /// Only under `mpiexec --check`.
    pub check: Option<Box<WindowCheck>>,
    _allocation: Option<Allocation>,
}

/// What this rank knows about one rank's part of the window.
struct Part {
    /// Its address in this process, if loads and stores reach it.
    base: Option<*mut u8>,
    size: usize,
    disp_unit: usize,
    permit: Cell<Permit>,
}

/// Every rank both asks and answers.
struct Messages {
    origin: Rc<Origin>,
    server: Rc<Server>,
}

/// The predefined attributes. The program is given pointers to the numbers, and may keep them.
struct PredefinedAttributes {
    base: Value,
    size: MPI_Aint,
    disp_unit: c_int,
    flavor: c_int,
    model: c_int,
}

impl Window {
    /// The start of this rank's part.
    pub fn base(&self) -> Value {
        self.facts.base
    }

    /// `MPI_Win_get_attr`.
    pub fn attribute(
        &self,
        rank: &Rank,
        keyval: c_int,
        language: Language,
    ) -> Result<Option<Value>> {
        let pointer_to = |number: &c_int| ptr::from_ref(number).cast_mut().cast();
        Ok(Some(match keyval {
            MPI_WIN_BASE => self.facts.base,
            MPI_WIN_SIZE => ptr::from_ref(&self.facts.size).cast_mut().cast(),
            MPI_WIN_DISP_UNIT => pointer_to(&self.facts.disp_unit),
            MPI_WIN_CREATE_FLAVOR => pointer_to(&self.facts.flavor),
            MPI_WIN_MODEL => pointer_to(&self.facts.model),
            _ => return Ok(self.attributes.get(&*rank.keyvals.get::<MPI_Win>(keyval)?, language)),
        }))
    }

    /// `MPI_Win_shared_query`: the address, size and unit of a part. One out of reach has no bytes.
    pub fn shared_part(&self, rank: c_int) -> Result<(Value, usize, usize)> {
        let why = format_args!("win is dynamic, so it has no parts; use MPI_Win_allocate_shared");
        require(!self.is_dynamic(), MPI_ERR_RMA_FLAVOR, why)?;
        let has_bytes = |part: &&Part| part.size > 0;
        let part = match self.member("rank", rank)? {
            Some(rank) => &self.parts[rank],
            None => self.parts.iter().find(has_bytes).unwrap_or(&self.parts[0]),
        };
        let (base, size) = part.base.map_or((ptr::null_mut(), 0), |base| (base, part.size));
        Ok((base.cast(), size, part.disp_unit))
    }

    /// `MPI_Win_attach`.
    pub fn attach(&self, base: Value, size: usize) -> Result {
        self.require_dynamic()?;
        self.publish(|| self.exposed.attach(base.expose_provenance(), size))?;
        self.share_with_origins(base, size);
        Ok(())
    }

    /// `MPI_Win_detach`.
    pub fn detach(&self, base: Value) -> Result {
        self.require_dynamic()?;
        self.publish(|| self.exposed.detach(base.addr()))
    }

    fn publish(&self, change: impl FnOnce() -> Result) -> Result {
        match &self.nearby {
            Some(nearby) => nearby.publish(change),
            None => change(),
        }
    }

    /// Valgrind cannot see what the kernel writes here for another process.
    fn share_with_origins(&self, base: Value, size: usize) {
        if self.nearby.is_some() {
            glass_os::mark_as_set(base.cast(), size);
        }
    }

    #[inline]
    fn is_dynamic(&self) -> bool {
        self.facts.flavor == MPI_WIN_FLAVOR_DYNAMIC
    }

    fn require_dynamic(&self) -> Result {
        let why = format_args!("win has fixed memory; make it with MPI_Win_create_dynamic");
        require(self.is_dynamic(), MPI_ERR_RMA_FLAVOR, why)
    }

    /// Checks an argument that is a rank of the window's group. `None` is `MPI_PROC_NULL`.
    #[inline]
    fn member(&self, argument: &str, rank: c_int) -> Result<Option<usize>> {
        match rank {
            _ if (rank as usize) < self.parts.len() => Ok(Some(rank as usize)),
            MPI_PROC_NULL => Ok(None),
            _ => Err(self.bad_rank(argument, rank)),
        }
    }

    #[cold]
    fn bad_rank(&self, argument: &str, rank: c_int) -> Error {
        let last = self.parts.len() - 1;
        let why = format_args!("{argument} is {rank}; the window's ranks go from 0 to {last}");
        Error::new(MPI_ERR_RANK, why)
    }
}

impl ErrorOwner for Window {
    fn error_handler(&self) -> &HandlerSlot {
        &self.error_handler
    }

    fn handle_bits(&self) -> usize {
        self.handle.get().bits()
    }
}

impl Rank {
    /// `MPI_Win_free`. No rank may reuse its memory while another still has the window.
    pub fn free_window(&self, window: &Window) -> Result {
        window.require_no_open_epoch()?;
        window.attributes.delete_all(window.handle.get())?;
        window.check.iter().for_each(|check| check.closing(window, self));
        window.fence(MPI_MODE_NOSUCCEED)?;
        window.messages.iter().for_each(|messages| messages.server.stop());
        if let Some(nearby) = &window.nearby {
            nearby.close()?;
            if self.progress.runtime().params.flag(&WIN_KEEP_QUEUES)? {
                self.services().spare_queues.replace(Some(Spare::of(nearby)));
            }
        }
        self.services().windows.remove("win", window.handle.get()).map(drop)
    }
}
