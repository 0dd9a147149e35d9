//! The client side of PMI-1, the line protocol that our `mpiexec`, Hydra and Slurm all serve.
//!
//! The launcher leaves a connected socket open in each rank and names it in `PMI_FD`. A request is
//! one line of `key=value` words, and so is its reply. `pmi/store.rs` has the requests for entries.

mod deferred;
mod environment;
mod store;

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, ErrorKind, Read, Write};

use glass_os::LauncherSocket;

use self::environment::{socket_to_launcher, variable};
use crate::{Error, Result};

const MAX_REPLY: u64 = 1 << 16;

pub(super) struct Pmi {
    pub rank: u32,
    pub size: usize,
    /// The name of the job's key-value space.
    pub job: String,
    socket: BufReader<LauncherSocket>,
    in_barrier: bool,
    /// This rank began with a session, and did not wait for the others.
    pub started_alone: bool,
    /// Until it hears that they have all started too.
    pub peers_may_be_absent: bool,
    /// By the name of its reply, each request in `pmi/deferred.rs`, with that reply once it has come.
    deferred: BTreeMap<String, Option<String>>,
}

impl Pmi {
    /// Greets the launcher, unless another process is the rank.
    // ANCHOR: greet
    pub fn from_environment() -> Result<Option<Pmi>> {
        let Some(socket) = socket_to_launcher()? else { return Ok(None) };
        let (rank, size) = (variable("PMI_RANK")?, variable("PMI_SIZE")?);
        let mut pmi = Pmi { rank, size: size as usize, ..Pmi::over(socket, String::new()) };
        pmi.ask("cmd=init pmi_version=1 pmi_subversion=1")?;
        pmi.job = field(&pmi.ask("cmd=get_my_kvsname")?, "kvsname")?.into();
        // ANCHOR_END: greet
        if rank >= size {
            return Err(Error::Launcher(format!("PMI_RANK is {rank}, but PMI_SIZE is {size}")));
        }
        Ok(Some(pmi))
    }

    /// A job of one, whose launcher needs no greeting.
    pub fn over(socket: LauncherSocket, job: String) -> Pmi {
        Pmi {
            rank: 0,
            size: 1,
            job,
            socket: BufReader::new(socket),
            in_barrier: false,
            started_alone: false,
            peers_may_be_absent: false,
            deferred: BTreeMap::new(),
        }
    }

    /// Is the launcher Glass MPI's? Others end the job on a request that they do not know.
    pub fn is_ours(&self) -> bool {
        self.job.starts_with("glass-")
    }

    pub fn stop_writing(&self) {
        self.socket.get_ref().stop_writing();
    }

    fn tell(&mut self, request: &str) -> Result<()> {
        self.socket.get_ref().write_all(format!("{request}\n").as_bytes()).map_err(gone)
    }

    /// Reads one line, and returns it unless it ends a barrier or answers a deferred request.
    fn read_line(&mut self) -> Result<Option<String>> {
        let mut line = String::new();
        self.socket.by_ref().take(MAX_REPLY).read_line(&mut line).map_err(gone)?;
        if !line.ends_with('\n') {
            return Err(gone(ErrorKind::UnexpectedEof.into()));
        }
        if field(&line, "cmd")? == "barrier_out" {
            self.in_barrier = false;
            self.peers_may_be_absent &= field(&line, "absent").is_ok();
            return Ok(None);
        }
        self.keep_if_deferred(line)
    }

    /// The reply to a request, even if it is a refusal.
    fn exchange(&mut self, request: &str) -> Result<String> {
        while !self.is_ours() && self.deferred.values().any(Option::is_none) {
            self.read_line()?;
        }
        self.tell(request)?;
        loop {
            if let Some(reply) = self.read_line()? {
                return Ok(reply);
            }
        }
    }

    pub fn ask(&mut self, request: &str) -> Result<String> {
        let reply = self.exchange(request)?;
        if field(&reply, "rc").is_ok_and(|code| code != "0") {
            // The rest of the request may hold the job's secret.
            let (command, reply) = (field(request, "cmd")?, reply.trim_end());
            return Err(Error::Launcher(format!("the launcher refused {command}: {reply}")));
        }
        Ok(reply)
    }
}

pub(super) fn field<'a>(line: &'a str, key: &str) -> Result<&'a str> {
    line.split_whitespace().find_map(|word| word.strip_prefix(key)?.strip_prefix('=')).ok_or_else(
        || Error::Launcher(format!("the launcher's reply has no {key}: {:?}", line.trim_end())),
    )
}

fn gone(cause: std::io::Error) -> Error {
    Error::Launcher(format!("the launcher stopped answering: {cause}"))
}
