//! The client side of PMI-1, the line protocol that our `mpiexec`, Hydra and Slurm all serve.
//!
//! The launcher leaves a connected socket open in each rank and names it in `PMI_FD`. A request is
//! one line of `key=value` words, and so is its reply.

use std::env;
use std::io::{BufRead, BufReader, ErrorKind, Read};
use std::os::fd::{AsRawFd, RawFd};

use socket2::Socket;

use super::Keeper;
use crate::{Error, Result, Sleep, os};

/// Slurm reads 1,024 bytes for a whole line, so a card travels in parts of this many hex digits.
const PART: usize = 512;
/// Ends every part but the last.
const MORE: char = '+';
/// A card of half a megabyte.
const MOST_PARTS: usize = 2048;
const MAX_REPLY: u64 = 1 << 16;

pub(super) struct Pmi {
    pub rank: u32,
    pub size: usize,
    /// The name of the job's key-value space.
    pub job: String,
    socket: BufReader<Socket>,
    in_barrier: bool,
}

impl Pmi {
    /// Greets the launcher, if there is one.
    // ANCHOR: greet
    pub fn from_environment() -> Result<Option<Pmi>> {
        if env::var_os("PMI_FD").is_none() {
            return refuse_foreign_launcher().map(|()| None);
        }
        let (rank, size) = (variable("PMI_RANK")?, variable("PMI_SIZE")?);
        let socket = os::inherit_socket(variable("PMI_FD")? as RawFd).map_err(not_inherited)?;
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
    pub fn over(socket: Socket, job: String) -> Pmi {
        Pmi { rank: 0, size: 1, job, socket: BufReader::new(socket), in_barrier: false }
    }

    fn tell(&mut self, request: &str) -> Result<()> {
        let line = format!("{request}\n");
        let mut rest = line.as_bytes();
        while !rest.is_empty() {
            match self.socket.get_ref().send_with_flags(rest, libc::MSG_NOSIGNAL) {
                Ok(sent) => rest = &rest[sent..],
                Err(cause) if cause.kind() == ErrorKind::Interrupted => {}
                Err(cause) => return Err(gone(cause)),
            }
        }
        Ok(())
    }

    /// Reads one line, and returns it unless it is the end of a barrier, which comes unasked.
    fn listen(&mut self) -> Result<Option<String>> {
        let mut line = String::new();
        self.socket.by_ref().take(MAX_REPLY).read_line(&mut line).map_err(gone)?;
        if !line.ends_with('\n') {
            return Err(gone(ErrorKind::UnexpectedEof.into()));
        }
        if field(&line, "cmd")? == "barrier_out" {
            self.in_barrier = false;
            return Ok(None);
        }
        Ok(Some(line))
    }

    /// The reply to a request, even if it is a refusal.
    pub fn exchange(&mut self, request: &str) -> Result<String> {
        self.tell(request)?;
        loop {
            if let Some(reply) = self.listen()? {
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

impl Keeper for Pmi {
    fn put(&mut self, card: &[u8]) -> Result<()> {
        let mut parts = card.chunks(PART / 2).map(hex::encode).enumerate().peekable();
        while let Some((number, mut part)) = parts.next() {
            part.extend(parts.peek().map(|_| MORE));
            let (job, rank) = (&self.job, self.rank);
            self.ask(&format!("cmd=put kvsname={job} key=glass-{rank}-{number} value={part}"))?;
        }
        Ok(())
    }

    fn get(&mut self, rank: u32) -> Result<Vec<u8>> {
        let mut digits = String::new();
        let damaged = |why: &str| Error::Launcher(format!("rank {rank}'s card is damaged: {why}"));
        for number in 0..MOST_PARTS {
            let job = &self.job;
            let reply = self.ask(&format!("cmd=get kvsname={job} key=glass-{rank}-{number}"))?;
            let part = field(&reply, "value")?;
            digits += part.trim_end_matches(MORE);
            if !part.ends_with(MORE) {
                return hex::decode(digits).map_err(|why| damaged(&why.to_string()));
            }
        }
        Err(damaged("it has no end"))
    }

    fn enter_barrier(&mut self) -> Result<()> {
        self.in_barrier = true;
        self.tell("cmd=barrier_in")
    }

    fn barrier_is_over(&mut self) -> Result<bool> {
        let socket = self.socket.get_ref().as_raw_fd();
        if self.in_barrier && (!self.socket.buffer().is_empty() || Sleep::is_readable(socket)) {
            self.listen()?;
        }
        Ok(!self.in_barrier)
    }

    fn descriptor(&self) -> Option<RawFd> {
        Some(self.socket.get_ref().as_raw_fd())
    }

    fn launcher(&mut self) -> Option<&mut Pmi> {
        Some(self)
    }

    fn finalize(&mut self) -> Result<()> {
        self.ask("cmd=finalize").map(drop)
    }

    fn abort(&mut self, exit_code: i32) {
        // If the launcher is gone, the job is ending anyway.
        let _ = self.tell(&format!("cmd=abort exitcode={exit_code}"));
    }
}

pub(super) fn field<'a>(line: &'a str, key: &str) -> Result<&'a str> {
    line.split_whitespace().find_map(|word| word.strip_prefix(key)?.strip_prefix('=')).ok_or_else(
        || Error::Launcher(format!("the launcher's reply has no {key}: {:?}", line.trim_end())),
    )
}

fn variable(name: &str) -> Result<u32> {
    env::var(name).ok().and_then(|value| value.parse().ok()).ok_or_else(|| {
        Error::Launcher(format!("the launcher left no number in {name}; {HOW_TO_START}"))
    })
}

fn gone(cause: std::io::Error) -> Error {
    Error::Launcher(format!("the launcher stopped answering: {cause}"))
}

fn not_inherited(cause: std::io::Error) -> Error {
    Error::Launcher(format!(
        "PMI_FD does not name a launcher's socket ({cause}). A script between mpiexec and this \
         program must leave that descriptor open; to run as a job of one, unset PMI_FD"
    ))
}

const HOW_TO_START: &str =
    "start it with Glass MPI's `mpiexec -n N PROGRAM`, or under Slurm with `srun -K --mpi=pmi2`";

/// Carrying on under one of these would make several jobs that each believe they are rank 0.
fn refuse_foreign_launcher() -> Result<()> {
    let is_set = |name| env::var_os(name).is_some();
    let launcher = if is_set("OMPI_COMM_WORLD_SIZE") {
        "Open MPI's mpirun"
    } else if variable("SLURM_STEP_NUM_TASKS").is_ok_and(|tasks| tasks > 1) {
        "srun without --mpi=pmi2"
    } else if is_set("PMIX_RANK") {
        "a PMIx launcher"
    } else if is_set("PMI_PORT") {
        "a launcher that serves PMI on a port"
    } else {
        return Ok(());
    };
    Err(Error::Launcher(format!(
        "this program was started by {launcher}, which Glass MPI cannot talk to; {HOW_TO_START}"
    )))
}

#[cfg(test)]
mod tests {
    use std::io::Write;
    use std::net::Shutdown;
    use std::os::fd::OwnedFd;
    use std::os::unix::net::UnixStream;
    use std::{io, thread};

    use pretty_assertions::assert_eq;

    use super::*;
    use crate::Card;

    /// Asks for a card from a launcher that says `replies` whatever it is asked, and then no more.
    fn get_from(replies: &[u8]) -> Result<Vec<u8>> {
        let (ours, launcher) = UnixStream::pair().unwrap();
        thread::scope(|scope| {
            scope.spawn(|| io::copy(&mut &launcher, &mut io::sink()));
            scope.spawn(|| (&launcher).write_all(replies).and(launcher.shutdown(Shutdown::Write)));
            let mut pmi = Pmi::over(OwnedFd::from(ours).into(), "job".into());
            pmi.enter_barrier().and_then(|()| pmi.get(1))
        })
    }

    #[test]
    fn damaged_replies_give_bytes_or_a_sentence() {
        let replies = b"cmd=barrier_out rc=0\ncmd=get_result rc=0 value=0100000061+\n\
                        cmd=get_result rc=0 value=0100000062\n";
        assert_eq!(
            Card::from_bytes(&get_from(replies).unwrap()).unwrap().get("a"),
            Some(&b"b"[..])
        );
        let mut random = fastrand::Rng::with_seed(1);
        let (mut cards, mut refusals) = (0, 0);
        for _ in 0..1000 {
            let mut replies = replies.to_vec();
            for _ in 0..random.usize(1..3) {
                let byte = *random.choice(b"0f+= \n\0\xff").unwrap();
                *random.choice(replies.iter_mut()).unwrap() = byte;
            }
            match get_from(&replies).map(|bytes| (Card::from_bytes(&bytes), bytes)) {
                Ok((Some(card), bytes)) => {
                    assert!(card.to_bytes().len() <= bytes.len());
                    cards += 1;
                }
                Ok((None, _)) | Err(Error::Launcher(_)) => refusals += 1,
                Err(other) => panic!("{other}"),
            }
        }
        assert!(cards > 20 && refusals > 20, "{cards} cards and {refusals} refusals");
    }

    #[test]
    fn a_line_or_a_card_with_no_end_is_refused() {
        let parts = "cmd=get_result rc=0 value=00+\n".repeat(2 * MOST_PARTS);
        let refusal = get_from(parts.as_bytes()).unwrap_err();
        assert_eq!(refusal.to_string(), "rank 1's card is damaged: it has no end");
        let line = format!("cmd=get_result rc=0 value={}\n", "00".repeat(MAX_REPLY as usize));
        assert!(get_from(line.as_bytes()).is_err());
    }
}
