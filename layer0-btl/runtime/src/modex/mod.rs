//! The module exchange: how a process learns its rank, and its peers' addresses.
//!
//! Each rank writes a [`ModexEntry`], hands it to the launcher and waits at a barrier. After that anyone
//! can fetch anyone's entry, and does so only on first needing that peer.

mod alone;
mod bundle;
mod entry;
mod host;
mod in_process;
mod launcher;
mod mirror;
mod peer;
mod pmi;
mod pmix;
mod services;
mod singleton;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fmt;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::rc::Rc;

use glass_os::Descriptor;

pub use self::entry::ModexEntry;
pub(crate) use self::host::info;
pub use self::in_process::Seat;
pub(crate) use self::mirror::Mirror;
pub use self::peer::{Peer, ProcessName};
pub use self::pmix::PmixAbort;
pub use self::services::{LauncherReply, LauncherRequest, Program};
use crate::{Error, Result, Sleep};

/// Whoever keeps the entries: a launcher, or a table in this process.
trait Store {
    fn put(&mut self, entry: &[u8]) -> Result<()>;
    fn get(&mut self, rank: u32) -> Result<Vec<u8>>;
    fn enter_barrier(&mut self) -> Result<()>;
    fn barrier_is_over(&mut self) -> Result<bool>;
    /// Readable when the barrier may be over.
    fn descriptor(&self) -> Option<Descriptor> {
        None
    }
    fn launcher(&mut self) -> Option<&mut pmi::Pmi> {
        None
    }
    fn pmix(&mut self) -> Option<&mut pmix::Pmix> {
        None
    }
    fn finalize(&mut self) -> Result<()> {
        Ok(())
    }
}

/// This rank's place in the job, and its address book.
pub struct Modex {
    me: Peer,
    size: usize,
    job: u64,
    store: RefCell<Box<dyn Store>>,
    own_entry: RefCell<ModexEntry>,
    entries: RefCell<BTreeMap<Peer, Rc<ModexEntry>>>,
    /// Processes of other jobs, in the order of their peer numbers.
    outsiders: RefCell<Vec<ProcessName>>,
    host: host::Host,
    own_launcher: RefCell<Option<singleton::Launcher>>,
}

impl Modex {
    fn new(rank: u32, size: usize, job: impl Hash, store: Box<dyn Store>) -> Modex {
        Modex {
            me: Peer(rank),
            size,
            job: digest(job),
            store: RefCell::new(store),
            own_entry: RefCell::default(),
            entries: RefCell::default(),
            outsiders: RefCell::default(),
            host: host::Host::default(),
            own_launcher: RefCell::default(),
        }
    }

    /// Joins the job that the launcher made. With no launcher, this process is a job of one.
    pub fn from_launcher() -> Result<Modex> {
        let pmi = match launcher::kind()? {
            launcher::Kind::Pmi => pmi::Pmi::from_environment()?,
            launcher::Kind::Pmix => {
                let pmix = pmix::Pmix::connect()?;
                return Ok(Modex::new(pmix.rank(), pmix.size()?, pmix.job(), Box::new(pmix)));
            }
            launcher::Kind::None => None,
        };
        match pmi {
            Some(pmi) => Ok(Modex::new(pmi.rank, pmi.size, pmi.job.clone(), Box::new(pmi))),
            None => Ok(Seat::job_of(1).remove(0).into_modex()),
        }
    }

    /// This process.
    #[inline]
    pub fn me(&self) -> Peer {
        self.me
    }

    /// How many processes the job has.
    pub fn size(&self) -> usize {
        self.size
    }

    /// Adds a line to this rank's entry. Call it before [`Modex::publish`].
    pub fn put(&self, key: &str, value: &[u8]) {
        self.own_entry.borrow_mut().insert(key, value);
    }

    /// Hands this rank's entry over. Peers can read it after the next barrier.
    pub fn publish(&self) -> Result<()> {
        let entry = self.own_entry.take();
        self.store.borrow_mut().put(&entry.to_bytes())?;
        self.entries.borrow_mut().insert(self.me, Rc::new(entry));
        Ok(())
    }

    /// Blocks until the whole job has called it. It moves no message meanwhile.
    pub fn barrier(&self) -> Result<()> {
        self.enter_barrier()?;
        self.finish_barrier()
    }

    /// Blocks until the barrier that this rank has entered is over.
    pub fn finish_barrier(&self) -> Result<()> {
        while !self.barrier_is_over()? {
            let mut sleep = Sleep::default();
            self.arm(&mut sleep);
            sleep.until_woken();
        }
        Ok(())
    }

    /// The first half of [`Modex::barrier`], for a rank that must keep messages moving.
    pub fn enter_barrier(&self) -> Result<()> {
        self.store.borrow_mut().enter_barrier()
    }

    /// The second half of [`Modex::barrier`]. It never blocks.
    pub fn barrier_is_over(&self) -> Result<bool> {
        self.store.borrow_mut().barrier_is_over()
    }

    /// Has `sleep` end when the barrier may be over.
    pub fn arm(&self, sleep: &mut Sleep) {
        match self.store.borrow().descriptor() {
            Some(descriptor) => sleep.until_readable(descriptor),
            None => sleep.at_most(std::time::Duration::from_micros(200)),
        }
    }

    /// A peer's entry, fetched on first use.
    pub fn entry(&self, peer: Peer) -> Result<Rc<ModexEntry>> {
        if let Some(entry) = self.entries.borrow().get(&peer) {
            return Ok(entry.clone());
        }
        if peer.index() >= self.size {
            let why = "it belongs to another job, and nobody has introduced it".into();
            return Err(Error::Unreachable { peer, why });
        }
        let bytes = self.store.borrow_mut().get(peer.0)?;
        self.keep_entry(peer, &bytes)
    }

    fn keep_entry(&self, peer: Peer, bytes: &[u8]) -> Result<Rc<ModexEntry>> {
        let why = "its modex entry is damaged, or comes from another MPI";
        let entry = Rc::new(ModexEntry::from_bytes(bytes).ok_or(Error::Protocol { peer, why })?);
        host::check_compatible(peer, &entry)?;
        self.entries.borrow_mut().insert(peer, entry.clone());
        Ok(entry)
    }

    /// Has this process ever heard of one in another job?
    pub fn knows_other_jobs(&self) -> bool {
        !self.outsiders.borrow().is_empty()
    }

    /// The name by which everyone knows `peer`.
    pub fn name_of(&self, peer: Peer) -> ProcessName {
        match peer.index().checked_sub(self.size) {
            None => ProcessName { job: self.job, rank: peer.0.into() },
            Some(place) => self.outsiders.borrow()[place],
        }
    }

    /// Our number for the process of this name. A new name gets a new number.
    pub fn peer_named(&self, name: ProcessName) -> Peer {
        if name.job == self.job && name.rank < self.size as u64 {
            return Peer(name.rank as u32);
        }
        let mut outsiders = self.outsiders.borrow_mut();
        let place = outsiders.iter().position(|known| *known == name).unwrap_or_else(|| {
            outsiders.push(name);
            outsiders.len() - 1
        });
        Peer((self.size + place) as u32)
    }

    /// Tells the launcher that this rank ends in good order.
    pub fn finalize(&self) -> Result<()> {
        self.own_launcher.take().into_iter().for_each(singleton::Launcher::finish);
        self.store.borrow_mut().finalize()
    }

    /// The socket on which to send [`Modex::abort_request`]. It lasts as long as the modex.
    pub fn launcher_socket(&self) -> Option<Descriptor> {
        self.store.borrow_mut().launcher()?.descriptor()
    }

    /// What takes the place of that socket under a PMIx launcher.
    pub fn pmix_abort(&self) -> Option<PmixAbort> {
        Some(self.store.borrow_mut().pmix()?.abort())
    }

    /// Does the barrier fail if some ranks come long after others? Slurm's PMIx allows five minutes.
    pub fn barrier_may_time_out(&self) -> bool {
        self.store.borrow_mut().pmix().is_some()
    }

    /// Writes the line that asks a launcher to end the whole job. It needs no modex, because any
    /// thread or signal handler may abort while another thread is using that.
    pub fn abort_request(line: &mut impl fmt::Write, exit_code: i32) -> fmt::Result {
        writeln!(line, "cmd=abort exitcode={exit_code}")
    }
}

/// The same 64 bits in every process that runs this build.
fn digest(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
