//! The server side of PMI-1: a key-value store and a barrier, spoken in lines of `key=value` words.
//!
//! Two additions let a rank that begins with a session go ahead of the others. `barrier_in optional=1`
//! does not wait for a process that has exited without using MPI, and `await ranks=FIRST-LAST` is
//! answered once those ranks have published their entries.
//!
//! It touches no socket. Bytes go in and [`Effect`]s come out.

use std::collections::HashMap;
use std::ops::Range;

use super::job_tree::{MAX_SPAWN_LINE, is_for_job_tree};
use crate::launch::message::Rank;

const MAX_LINE: usize = 4096;
const MAX_NAME: usize = 256;
const MAX_KEY: usize = 64;
const MAX_VALUE: usize = 1024;
const MAX_PUTS_PER_RANK: usize = 4096;

#[derive(Debug, PartialEq, Eq)]
pub enum Effect {
    Reply(Rank, String),
    /// The rank asks for the job to end with this exit code.
    Abort(Rank, i32),
    /// The rank broke the protocol.
    Violation(Rank, String),
    /// A line about spawning or about names, which concern other jobs too.
    JobTree(Rank, Vec<u8>),
}

/// How far a rank has got.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    BeforeInit,
    Running,
    Finalized,
}

/// The ranks of one `MPI_COMM_WORLD`, and what they have published.
pub struct World {
    name: String,
    universe_size: usize,
    clients: Vec<Client>,
    store: HashMap<String, String>,
    waiting: usize,
    /// A rank in the barrier needs every process, even one that has exited.
    barrier_needs_all: bool,
    awaits: Vec<Await>,
}

/// An `await` that has not been answered.
struct Await {
    asker: Rank,
    ranks: String,
    /// Those of them that may not have started yet.
    rest: Range<usize>,
}

struct Client {
    program: usize,
    phase: Phase,
    in_barrier: bool,
    /// How often it has said `init`, and how often it has then got as far as a barrier.
    inits: u32,
    starts: u32,
    /// It has exited, at a time when it was not using MPI.
    is_absent: bool,
    is_spawning: bool,
    unread: Vec<u8>,
}

impl World {
    /// `programs` gives, for each rank, its program's place on the command line.
    pub fn new(name: String, programs: impl Iterator<Item = usize>, universe_size: usize) -> World {
        let client = |program| Client {
            program,
            phase: Phase::BeforeInit,
            in_barrier: false,
            inits: 0,
            starts: 0,
            is_absent: false,
            is_spawning: false,
            unread: Vec::new(),
        };
        let clients = programs.map(client).collect();
        let (store, waiting, barrier_needs_all, awaits) = Default::default();
        World { name, universe_size, clients, store, waiting, barrier_needs_all, awaits }
    }

    /// Stores what a spawned job's parents have left for it.
    pub fn preload(&mut self, pairs: &[(String, String)]) {
        self.store.extend(pairs.iter().cloned());
    }

    pub fn phase(&self, rank: Rank) -> Phase {
        self.clients[rank as usize].phase
    }

    /// Are others in a barrier that `rank` has not entered?
    pub fn waits_for(&self, rank: Rank) -> bool {
        self.barrier_needs_all && !self.clients[rank as usize].in_barrier
    }

    pub fn rank_has_ended(&mut self, rank: Rank) -> Vec<Effect> {
        let client = &mut self.clients[rank as usize];
        client.is_absent = client.phase != Phase::Running;
        self.release()
    }

    pub fn receive(&mut self, rank: Rank, bytes: &[u8]) -> Vec<Effect> {
        let mut effects = Vec::new();
        for piece in bytes.split_inclusive(|&byte| byte == b'\n') {
            let Client { unread, is_spawning, .. } = &mut self.clients[rank as usize];
            let longest = if *is_spawning { MAX_SPAWN_LINE } else { MAX_LINE };
            unread.extend(piece);
            let outcome = if unread.len() > longest {
                unread.clear();
                Err(format!("a request is longer than {longest} bytes"))
            } else if unread.ends_with(b"\n") {
                let line = std::mem::take(unread);
                match is_for_job_tree(&line, is_spawning) {
                    true => Ok(vec![Effect::JobTree(rank, line)]),
                    false => self.serve(rank, &Request(&String::from_utf8_lossy(&line))),
                }
            } else {
                break;
            };
            effects.extend(outcome.unwrap_or_else(|why| vec![Effect::Violation(rank, why)]));
        }
        effects
    }

    fn serve(&mut self, rank: Rank, request: &Request) -> Result<Vec<Effect>, String> {
        let client = &mut self.clients[rank as usize];
        let reply = match request.field("cmd")? {
            "init" => client.init(request)?,
            "abort" => {
                let code = request.field("exitcode").ok().and_then(|code| code.parse().ok());
                return Ok(vec![Effect::Abort(rank, code.unwrap_or(1))]);
            }
            command if client.phase != Phase::Running => {
                return Err(format!("{command:?} came without `init` before it"));
            }
            // ANCHOR: serve
            "get_my_kvsname" => format!("my_kvsname rc=0 kvsname={}", self.name),
            "put" => self.put(request.field("key")?, request.field("value")?),
            "barrier_in" => return self.enter_barrier(rank, request.field("optional").is_ok()),
            "get" => match self.store.get(request.field("key")?) {
                Some(value) => format!("get_result rc=0 value={value}"),
                None => "get_result rc=-1 msg=key_not_found".into(),
            },
            "finalize" => {
                client.phase = Phase::Finalized;
                "finalize_ack rc=0".into()
            }
            // ANCHOR_END: serve
            "await" => return self.await_ranks(rank, request.field("ranks")?),
            "get_maxes" => format!(
                "maxes rc=0 kvsname_max={MAX_NAME} keylen_max={MAX_KEY} vallen_max={MAX_VALUE}"
            ),
            "get_appnum" => format!("appnum rc=0 appnum={}", client.program),
            "get_universe_size" => format!("universe_size rc=0 size={}", self.universe_size),
            command => return Err(format!("{command:?} is not a command that mpiexec knows")),
        };
        Ok(vec![Effect::Reply(rank, format!("cmd={reply}\n"))])
    }

    fn put(&mut self, key: &str, value: &str) -> String {
        if key.len() > MAX_KEY || value.len() > MAX_VALUE {
            return "put_result rc=-1 msg=key_or_value_too_long".into();
        }
        if self.store.len() >= MAX_PUTS_PER_RANK * self.clients.len() {
            return "put_result rc=-1 msg=too_many_keys".into();
        }
        self.store.insert(key.into(), value.into());
        "put_result rc=0".into()
    }

    fn enter_barrier(&mut self, rank: Rank, is_optional: bool) -> Result<Vec<Effect>, String> {
        let client = &mut self.clients[rank as usize];
        if std::mem::replace(&mut client.in_barrier, true) {
            return Err("it entered one barrier twice".into());
        }
        client.starts = client.inits;
        self.waiting += 1;
        self.barrier_needs_all |= !is_optional;
        Ok(self.release())
    }

    fn await_ranks(&mut self, asker: Rank, ranks: &str) -> Result<Vec<Effect>, String> {
        let (first, last) = ranks.split_once('-').unwrap_or_default();
        let ends = first.parse().ok().zip(last.parse::<usize>().ok());
        let (first, last) = ends
            .filter(|&(_, last)| last < self.clients.len())
            .ok_or("it awaits ranks that the job does not have")?;
        if self.awaits.len() >= MAX_PUTS_PER_RANK * self.clients.len() {
            return Err("it awaits too much at once".into());
        }
        self.awaits.push(Await { asker, ranks: ranks.into(), rest: first..last + 1 });
        Ok(self.release())
    }

    /// Answers every rank whose wait is over.
    fn release(&mut self) -> Vec<Effect> {
        let mut replies = Vec::new();
        self.awaits.retain_mut(|wait| {
            let reply = wait.reply(&self.clients).map(|reply| Effect::Reply(wait.asker, reply));
            reply.map(|reply| replies.push(reply)).is_none()
        });
        replies.extend(self.release_barrier());
        replies
    }

    // ANCHOR: barrier
    fn release_barrier(&mut self) -> Vec<Effect> {
        let is_excused = |client: &Client| client.is_absent && !self.barrier_needs_all;
        if !self.clients.iter().all(|client| client.in_barrier || is_excused(client)) {
            return Vec::new();
        }
        let absent = if self.waiting < self.clients.len() { " absent=1" } else { "" };
        (self.waiting, self.barrier_needs_all) = (0, false);
        let release = |(rank, client): (Rank, &mut Client)| {
            let reply = Effect::Reply(rank, format!("cmd=barrier_out rc=0{absent}\n"));
            std::mem::take(&mut client.in_barrier).then_some(reply)
        };
        (0..).zip(&mut self.clients).filter_map(release).collect()
    }
    // ANCHOR_END: barrier
}

impl Await {
    /// `None` while one of the ranks has yet to start. A start of an earlier program does not count.
    fn reply(&mut self, clients: &[Client]) -> Option<String> {
        let (ranks, needed) = (&self.ranks, clients[self.asker as usize].inits);
        let Some(late) = self.rest.clone().find(|&rank| clients[rank].starts < needed) else {
            return Some(format!("cmd=await_result rc=0 ranks={ranks}\n"));
        };
        self.rest.start = late;
        let is_absent = clients[late].is_absent;
        is_absent.then(|| format!("cmd=await_result rc=-1 ranks={ranks} absent={late}\n"))
    }
}

impl Client {
    /// A script may run several MPI programs one after another, on the same socket.
    fn init(&mut self, request: &Request) -> Result<String, String> {
        if self.phase == Phase::Running {
            return Err(
                "a second program called MPI_Init before the first called MPI_Finalize".into()
            );
        }
        if request.field("pmi_version")? != "1" {
            return Ok("response_to_init rc=-1 pmi_version=1 pmi_subversion=1".into());
        }
        self.phase = Phase::Running;
        self.inits += 1;
        Ok("response_to_init rc=0 pmi_version=1 pmi_subversion=1".into())
    }
}

pub(super) struct Request<'a>(pub &'a str);

impl<'a> Request<'a> {
    /// The error does not quote the line, which may hold the job's secret.
    pub fn field(&self, key: &str) -> Result<&'a str, String> {
        let mut words = self.0.split_ascii_whitespace();
        let value = words.find_map(|word| word.strip_prefix(key)?.strip_prefix('='));
        value.ok_or_else(|| format!("a request has no `{key}=`"))
    }
}

#[cfg(test)]
mod tests {
    use pretty_assertions::assert_eq;

    use super::*;

    const INIT: &str = "cmd=init pmi_version=1 pmi_subversion=1\n";

    fn world(size: usize) -> World {
        let mut world = World::new("job".into(), 0..size, 8);
        for rank in 0..size {
            world.receive(rank as Rank, INIT.as_bytes());
        }
        world
    }

    fn reply(rank: Rank, line: &str) -> Effect {
        Effect::Reply(rank, format!("{line}\n"))
    }

    #[test]
    fn every_question_has_its_answer() {
        let mut world = world(2);
        for (request, answer) in [
            ("get_maxes", "maxes rc=0 kvsname_max=256 keylen_max=64 vallen_max=1024"),
            ("get_appnum", "appnum rc=0 appnum=1"),
            ("get_universe_size", "universe_size rc=0 size=8"),
            ("get_my_kvsname", "my_kvsname rc=0 kvsname=job"),
            ("get kvsname=job key=a", "get_result rc=-1 msg=key_not_found"),
            ("put kvsname=job key=a value=b=c", "put_result rc=0"),
            ("get kvsname=job key=a", "get_result rc=0 value=b=c"),
            ("finalize", "finalize_ack rc=0"),
        ] {
            let line = format!("cmd={request}\n");
            let effects = line.bytes().flat_map(|byte| world.receive(1, &[byte]));
            assert_eq!(Vec::from_iter(effects), [reply(1, &format!("cmd={answer}"))]);
        }
    }

    #[test]
    fn a_barrier_lets_nobody_out_until_all_are_in() {
        let mut world = world(3);
        for _ in 0..2 {
            assert_eq!(world.receive(2, b"cmd=barrier_in\n"), []);
            assert_eq!(world.receive(0, b"cmd=barrier_in\n"), []);
            assert_eq!([0, 1, 2].map(|rank| world.waits_for(rank)), [false, true, false]);
            let released = [0, 1, 2].map(|rank| reply(rank, "cmd=barrier_out rc=0"));
            assert_eq!(world.receive(1, b"cmd=barrier_in\n"), released);
        }
    }

    #[test]
    fn an_await_needs_only_its_ranks_and_an_optional_barrier_only_the_living() {
        let mut world = World::new("job".into(), 0..3, 8);
        for rank in [0, 1] {
            world.receive(rank, INIT.as_bytes());
        }
        assert_eq!(world.receive(0, b"cmd=barrier_in optional=1\ncmd=await ranks=1-1\n"), []);
        assert_eq!(world.receive(0, b"cmd=await ranks=0-2\n"), []);
        let started = reply(0, "cmd=await_result rc=0 ranks=1-1");
        assert_eq!(world.receive(1, b"cmd=barrier_in optional=1\n"), [started]);
        assert!(!world.waits_for(2));
        let [first, second] = [0, 1].map(|rank| reply(rank, "cmd=barrier_out rc=0 absent=1"));
        let absent = reply(0, "cmd=await_result rc=-1 ranks=0-2 absent=2");
        assert_eq!(world.rank_has_ended(2), [absent, first, second]);
    }

    #[test]
    fn random_requests_get_whole_lines_back_and_use_bounded_memory() {
        let long = "x".repeat(1500);
        let pieces = [
            INIT,
            "cmd=",
            "put",
            "get",
            "barrier_in",
            "finalize",
            "abort",
            "await ranks=0-",
            " key=",
            " value=",
            " exitcode=",
            "\n",
            "\n",
            " ",
            "=",
            "7",
            "\0",
            "é",
            &long,
        ];
        let mut random = fastrand::Rng::with_seed(1);
        let mut world = world(3);
        let mut replies = 0;
        for _ in 0..20_000 {
            let text: String =
                (0..random.usize(..6)).map(|_| random.choice(pieces).unwrap()).collect();
            let cut = random.usize(text.len().saturating_sub(1)..=text.len());
            for effect in world.receive(random.u32(..3), &text.as_bytes()[..cut]) {
                if let Effect::Reply(_, line) = effect {
                    assert!(line.starts_with("cmd=") && line.find('\n') == Some(line.len() - 1));
                    replies += 1;
                }
            }
            assert!(world.clients.iter().all(|client| client.unread.len() <= MAX_LINE));
            assert_eq!(world.waiting, world.clients.iter().filter(|it| it.in_barrier).count());
        }
        assert!(replies > 0);
    }
}
