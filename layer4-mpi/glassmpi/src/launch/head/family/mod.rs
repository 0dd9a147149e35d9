//! Jobs that spawn jobs.
//!
//! Each spawned job gets a launcher of its own, `glassmpi spawned`, so the rest of the head knows
//! only one job. The launchers form a tree, joined by sockets that carry PMI lines: published names
//! go up to its root, a launcher outlives those below it, and a fault anywhere ends them all.
//!
//! A process that no launcher started runs `glassmpi serve` to get a root. That one has no ranks,
//! only this *guest*.

mod elder;
mod names;
mod request;

use std::collections::{BTreeMap, HashMap};
use std::io::{self, Write};
use std::net::Shutdown;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::rc::Rc;

use anyhow::{Context, Result};
use nix::sys::signal::{self, Signal};
use nix::unistd::Pid;

pub use self::elder::Elder;
use self::names::Names;
use self::request::Draft;
pub use self::request::{MAX_SPAWN_LINE, is_for_family};
use super::fault::{Fault, Weight};
use crate::launch::message::Rank;
use crate::launch::own_command;
use crate::launch::plan::Brief;
use crate::os::{self, Intake, Watch};

#[derive(Default)]
pub struct Family {
    inheritance: Brief,
    elder: Option<Rc<Elder>>,
    names: Names,
    relatives: BTreeMap<usize, Relative>,
    relatives_so_far: usize,
    drafts: HashMap<Asker, Draft>,
    /// The guest, until it has finalized. It would wait for ever for a job that has failed.
    guest: Option<Pid>,
    is_ending: bool,
    /// For the head to pass on.
    pub replies: Vec<(Rank, String)>,
    pub faults: Vec<Fault>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Asker {
    Rank(Rank),
    Relative(usize),
}

/// The guest, or the launcher of a job that was spawned from here.
struct Relative {
    socket: UnixStream,
    intake: Intake,
    unread: Vec<u8>,
    is_spawning: bool,
    state: State,
}

#[derive(Clone, Copy)]
enum State {
    Guest,
    Starting(Asker),
    Running,
    /// With this exit code, and whether that is a reason to end the other jobs.
    Over(u8, Weight),
}

impl Family {
    pub fn new(inheritance: Brief) -> Family {
        let mut family = Family::default();
        family.inheritance = inheritance;
        family
    }

    pub fn obey(&mut self, elder: Rc<Elder>, ancestors: usize) {
        self.inheritance.ancestors += ancestors;
        self.elder = Some(elder);
    }

    /// Serves the process whose socket is our standard input.
    pub fn receive_guest(&mut self, pid: Pid) -> Result<()> {
        self.add_relative(io::stdin().as_fd().try_clone_to_owned()?.into(), State::Guest)?;
        self.guest = Some(pid);
        Ok(())
    }

    /// Every rank has reached `MPI_Init`.
    pub fn job_has_started(&self) {
        self.elder.iter().for_each(|elder| elder.confirm());
    }

    /// Takes a line that [`is_for_family`].
    pub fn serve_rank(&mut self, rank: Rank, line: &[u8]) {
        self.serve(Asker::Rank(rank), line);
    }

    pub fn watch(&self, watch: &mut Watch) {
        self.elder.iter().filter(|_| !self.is_ending).for_each(|elder| watch.read(&elder.socket));
        self.relatives.values().for_each(|relative| relative.intake.watch(watch));
    }

    pub fn step(&mut self, watch: &Watch) {
        if self.elder.as_ref().is_some_and(|elder| watch.is_ready(&elder.socket)) {
            self.abandon();
        }
        for number in Vec::from_iter(self.relatives.keys().copied()) {
            let relative = self.relative(number);
            relative.unread.extend(relative.intake.read_if_ready(watch).unwrap_or_default());
            let whole = relative.unread.iter().rposition(|&byte| byte == b'\n');
            let lines = Vec::from_iter(relative.unread.drain(..whole.map_or(0, |end| end + 1)));
            lines.split_inclusive(|&byte| byte == b'\n').for_each(|line| self.hear(number, line));
            if !self.relative(number).intake.is_open() {
                self.bury(number);
            }
        }
    }

    pub fn is_done(&self) -> bool {
        self.relatives.is_empty()
    }

    /// Has the spawned jobs end.
    pub fn end(&mut self) {
        self.is_ending = true;
        self.relatives.retain(|_, relative| {
            !matches!(relative.state, State::Guest)
                && relative.socket.shutdown(Shutdown::Write).is_ok()
        });
    }

    /// Tells the elder how the job went. The reason for not starting is its caller's to report.
    pub fn conclude(&self, fault: &mut Option<Fault>) {
        let Some(elder) = &self.elder else { return };
        let message = fault.as_ref().and_then(|fault| fault.message.as_deref());
        if elder.refuse(message.unwrap_or("its processes ended without calling MPI_Init")) {
            *fault = None;
        }
        let is_fatal = fault.as_ref().is_some_and(|fault| fault.weight > Weight::AfterFinalize);
        let code = fault.as_ref().map_or(0, |fault| fault.exit_code);
        elder.tell(&format!("cmd=end exitcode={code} fatal={is_fatal}\n"));
    }

    fn serve(&mut self, asker: Asker, line: &[u8]) {
        if line.starts_with(b"cmd=") && !self.drafts.contains_key(&asker) {
            let request = String::from_utf8_lossy(line);
            let reply = match &self.elder {
                Some(elder) => elder.ask(&request),
                None => self.names.serve(&request),
            };
            self.reply(asker, reply);
        } else if self.drafts.entry(asker).or_default().add(line) {
            let draft = self.drafts.remove(&asker).unwrap_or_default();
            let brief = draft.fill_in(self.inheritance.clone());
            if let Err(why) = brief.and_then(|brief| self.start_launcher(&brief, asker)) {
                self.reply(asker, refusal("spawn", &format!("{why:#}")));
            }
        }
    }

    fn start_launcher(&mut self, brief: &Brief, asker: Asker) -> Result<()> {
        anyhow::ensure!(!self.is_ending, "this job is ending");
        let (mut ours, theirs) = UnixStream::pair()?;
        let mut command = own_command("glassmpi");
        // A group of its own keeps Ctrl-C from being reported once for each job.
        let started = command.arg("spawned").process_group(0).stdin(OwnedFd::from(theirs)).spawn();
        drop((started.context("cannot start a launcher for it")?, command));
        writeln!(ours, "{}", serde_json::to_string(brief)?)?;
        self.add_relative(ours, State::Starting(asker))
    }

    fn add_relative(&mut self, socket: UnixStream, state: State) -> Result<()> {
        let intake = Intake::new(os::nonblocking(socket.try_clone()?)?);
        let relative = Relative { socket, intake, unread: Vec::new(), is_spawning: false, state };
        self.relatives_so_far += 1;
        self.relatives.insert(self.relatives_so_far, relative);
        Ok(())
    }

    fn relative(&mut self, number: usize) -> &mut Relative {
        self.relatives.get_mut(&number).expect("only `bury` and `end` remove one")
    }

    fn hear(&mut self, number: usize, line: &[u8]) {
        let relative = self.relative(number);
        if is_for_family(line, &mut relative.is_spawning) {
            return self.serve(Asker::Relative(number), line);
        }
        let line = String::from_utf8_lossy(line);
        match (field(&line, "cmd"), relative.state) {
            ("spawn_result", State::Starting(asker)) => {
                let has_started = field(&line, "rc") == "0";
                relative.state = if has_started {
                    State::Running
                } else {
                    State::Over(0, Weight::AfterFinalize)
                };
                self.reply(asker, line.into());
            }
            ("end", _) => {
                let is_fatal = field(&line, "fatal") == "true";
                let weight = if is_fatal { Weight::Death } else { Weight::AfterFinalize };
                relative.state = State::Over(field(&line, "exitcode").parse().unwrap_or(1), weight);
            }
            ("finalize", State::Guest) => {
                (relative.state, relative.intake) =
                    (State::Over(0, Weight::AfterFinalize), Intake::default());
                self.guest = None;
                self.reply(Asker::Relative(number), "cmd=finalize_ack rc=0\n".into());
            }
            _ => {}
        }
    }

    /// Its socket has closed.
    fn bury(&mut self, number: usize) {
        let (exit_code, weight, what) = match self.relatives.remove(&number).map(|it| it.state) {
            None | Some(State::Over(0, _)) => return,
            Some(State::Guest) => {
                self.guest = None;
                return self.abandon();
            }
            Some(State::Starting(asker)) => {
                return self.reply(asker, refusal("spawn", "its launcher was killed"));
            }
            Some(State::Running) => (1, Weight::Death, "lost its launcher"),
            Some(State::Over(exit_code, weight)) => (exit_code, weight, "failed"),
        };
        let message = format!("a spawned job {what}, so the job that spawned it was ended too");
        let message = (weight == Weight::Death).then_some(message);
        self.faults.push(Fault { message, exit_code, weight });
    }

    /// Whoever wanted this job has gone, and has said why.
    fn abandon(&mut self) {
        self.is_ending = true;
        self.faults.push(Fault { message: None, exit_code: 1, weight: Weight::Ordinary });
    }

    fn reply(&mut self, asker: Asker, reply: String) {
        match asker {
            Asker::Rank(rank) => self.replies.push((rank, reply)),
            // It awaits each reply, so there is room. If it has gone, its socket will say so.
            Asker::Relative(number) => {
                self.relatives.get(&number).map(|it| (&it.socket).write_all(reply.as_bytes()));
            }
        }
    }
}

impl Drop for Family {
    fn drop(&mut self) {
        self.guest.map(|guest| signal::kill(guest, Signal::SIGTERM));
    }
}

fn field<'a>(line: &'a str, key: &str) -> &'a str {
    super::pmi::Request(line).field(key).unwrap_or_default()
}

/// A value is one word, so the reason goes in hex.
fn refusal(verb: &str, why: &str) -> String {
    format!("cmd={verb}_result rc=1 why={}\n", hex::encode(why))
}
