//! Jobs that meet while they run.
//!
//! There is one way to meet. One leader listens at a port, the other calls it, and over that socket
//! they [`join`](Communicator::join) their groups as `MPI_Intercomm_create` does. Spawning is a
//! request to the launcher, which gives the children a port to call in their `MPI_Init`.

mod last_barrier;
mod socket;
mod spawn;

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;
use std::time::Duration;

use glass_btl::Port;

pub use self::socket::LeaderSocket;
pub use self::spawn::program;
use crate::abi::*;
use crate::base::error::{Error, Result};
use crate::objects::communicator::Communicator;
use crate::objects::info::Info;
use crate::objects::rank::Rank;

/// A rank's connections with other jobs.
#[derive(Default)]
pub struct Connections {
    ports: RefCell<HashMap<String, Rc<Port>>>,
    parent: Cell<Option<MPI_Comm>>,
    /// How many [last barriers](last_barrier) are under way.
    last_barriers: Rc<Cell<usize>>,
}

impl Connections {
    pub fn has_open_port(&self) -> bool {
        !self.ports.borrow().is_empty()
    }
}

impl Rank {
    /// `MPI_Open_port`.
    pub fn open_port(&self) -> Result<String> {
        let port = self.new_port()?;
        self.services().connections.ports.borrow_mut().insert(port.name(), port.clone());
        Ok(port.name())
    }

    /// `MPI_Close_port`.
    pub fn close_port(&self, name: &str) -> Result {
        self.services()
            .connections
            .ports
            .borrow_mut()
            .remove(name)
            .map(drop)
            .ok_or_else(no_such_port)
    }

    /// The root's part of `MPI_Comm_accept`. It waits for as long as it takes, unless `info` says.
    pub fn accept(&self, name: &str, info: &Info) -> Result<LeaderSocket<'_>> {
        let port = self
            .services()
            .connections
            .ports
            .borrow()
            .get(name)
            .cloned()
            .ok_or_else(no_such_port)?;
        LeaderSocket::answer(&self.progress, &port, timeout(info)?)
    }

    /// The root's part of `MPI_Comm_connect`.
    pub fn connect(&self, name: &str, info: &Info) -> Result<LeaderSocket<'_>> {
        let limit = timeout(info)?.unwrap_or(Port::default_timeout(self.progress.runtime())?);
        LeaderSocket::call(&self.progress, name, limit)
    }

    /// In a spawned job, the last step of `MPI_Init`.
    pub fn meet_parents(&self, world: &Communicator) -> Result {
        let Some(port) = self.progress.runtime().modex.parent_port() else { return Ok(()) };
        let parents = world.join(self, 0, || self.connect(&port, &Info::default()))?;
        parents.name.set("MPI_COMM_PARENT");
        self.services().connections.parent.set(Some(self.new_comm(parents)?));
        Ok(())
    }

    /// `MPI_Comm_get_parent`. Once it has been freed, there is none.
    pub fn parent(&self) -> MPI_Comm {
        let parent = self.services().connections.parent.get();
        parent.filter(|&comm| self.communicators.get("", comm).is_ok()).unwrap_or(MPI_COMM_NULL)
    }

    fn new_port(&self) -> Result<Rc<Port>> {
        let port = Port::open(self.progress.runtime());
        port.map(Rc::new).map_err(|failure| Error::new(MPI_ERR_PORT, failure))
    }
}

/// The hint `timeout`, in seconds.
fn timeout(info: &Info) -> Result<Option<Duration>> {
    let parse = |text: &str| {
        let seconds =
            text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
        let why = format_args!("the hint timeout is {text:?}; use a number of seconds");
        seconds.ok_or_else(|| Error::new(MPI_ERR_INFO_VALUE, why))
    };
    info.text("timeout").map(parse).transpose()
}

/// It does not quote the name, which may hold a secret.
fn no_such_port() -> Error {
    Error::new(MPI_ERR_PORT, "port_name is no open port of this process; use MPI_Open_port's name")
}
