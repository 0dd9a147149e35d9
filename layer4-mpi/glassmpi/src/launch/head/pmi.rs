//! The server side of PMI-1: a key-value store and a barrier, spoken in lines of `key=value` words.
//!
//! It touches no socket. Bytes go in and [`Effect`]s come out.

use std::collections::HashMap;

use super::family::{MAX_SPAWN_LINE, is_for_family};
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
    Family(Rank, Vec<u8>),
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
}

struct Client {
    program: usize,
    phase: Phase,
    in_barrier: bool,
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
            is_spawning: false,
            unread: Vec::new(),
        };
        let clients = programs.map(client).collect();
        World { name, universe_size, clients, store: HashMap::new(), waiting: 0 }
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
        self.waiting > 0 && !self.clients[rank as usize].in_barrier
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
                match is_for_family(&line, is_spawning) {
                    true => Ok(vec![Effect::Family(rank, line)]),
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
            "barrier_in" => return self.enter_barrier(rank),
            "get" => match self.store.get(request.field("key")?) {
                Some(value) => format!("get_result rc=0 value={value}"),
                None => "get_result rc=-1 msg=key_not_found".into(),
            },
            "finalize" => {
                client.phase = Phase::Finalized;
                "finalize_ack rc=0".into()
            }
            // ANCHOR_END: serve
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

    // ANCHOR: barrier
    fn enter_barrier(&mut self, rank: Rank) -> Result<Vec<Effect>, String> {
        if std::mem::replace(&mut self.clients[rank as usize].in_barrier, true) {
            return Err("it entered one barrier twice".into());
        }
        self.waiting += 1;
        if self.waiting < self.clients.len() {
            return Ok(Vec::new());
        }
        self.waiting = 0;
        let release = |(rank, client): (Rank, &mut Client)| {
            client.in_barrier = false;
            Effect::Reply(rank, "cmd=barrier_out rc=0\n".into())
        };
        Ok((0..).zip(&mut self.clients).map(release).collect())
    }
    // ANCHOR_END: barrier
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
