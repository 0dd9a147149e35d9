//! Messages over the standard input and output of an ssh command.
//!
//! Each side sends a greeting line, and then frames: a 32-bit length, a message in postcard's
//! format, and a newline, without which Slurm would hold the frame back. An empty frame is a
//! heartbeat.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, ErrorKind, Write};
use std::os::fd::OwnedFd;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::message::PROTOCOL_VERSION;
use crate::os::{self, PollSet, StreamReader};

const GREETING: &str = "glassmpi launch protocol ";
/// Well over the largest message, which holds a command line and an environment.
const MAX_FRAME: usize = 16 << 20;
const HEARTBEAT: Duration = Duration::from_millis(500);

pub struct Connection {
    intake: StreamReader,
    decoder: Decoder,
    outlet: File,
    unsent: VecDeque<u8>,
    last_sent: Instant,
    last_heard: Instant,
    /// How long the other side may be silent.
    timeout: Option<Duration>,
}

impl Connection {
    pub fn new(from: OwnedFd, to: OwnedFd, timeout: Option<Duration>) -> io::Result<Connection> {
        Ok(Connection {
            intake: StreamReader::new(os::nonblocking(from)?),
            decoder: Decoder::default(),
            outlet: os::nonblocking(to)?,
            unsent: greeting().into_bytes().into(),
            last_sent: Instant::now(),
            last_heard: Instant::now(),
            timeout,
        })
    }

    pub fn set_timeout(&mut self, timeout: Option<Duration>) {
        self.timeout = timeout;
    }

    pub fn send(&mut self, message: &impl Serialize) {
        self.queue(&postcard::to_stdvec(message).expect("messages are plain data"));
    }

    fn queue(&mut self, body: &[u8]) {
        self.unsent.extend(frame(body));
        self.last_sent = Instant::now();
    }

    pub fn backlog(&self) -> usize {
        self.unsent.len()
    }

    pub fn is_open(&self) -> bool {
        self.intake.is_open()
    }

    pub fn has_been_greeted(&self) -> bool {
        self.decoder.greeted
    }

    /// Writes what it can, and says what to wait for.
    pub fn flush_and_watch(&mut self, watch: &mut PollSet) {
        if self.last_sent.elapsed() >= HEARTBEAT {
            self.queue(&[]);
        }
        while !self.unsent.is_empty() {
            match self.outlet.write(self.unsent.as_slices().0) {
                Ok(count) => drop(self.unsent.drain(..count)),
                Err(cause) if cause.kind() == ErrorKind::WouldBlock => {
                    watch.write(&self.outlet);
                    break;
                }
                // The other side is gone, and reading will tell of it after its last words.
                Err(_) => self.unsent.clear(),
            }
        }
        self.intake.watch(watch);
        watch.until(Some(self.last_sent + HEARTBEAT));
    }

    pub fn receive<M: DeserializeOwned>(&mut self, watch: &PollSet) -> Result<Vec<M>> {
        let Some(bytes) = self.intake.read_if_ready(watch) else {
            let silence = self.last_heard.elapsed();
            ensure!(
                self.timeout.is_none_or(|timeout| silence < timeout),
                "it has been silent for {} seconds (the parameter plm_base_timeout sets the limit)",
                silence.as_secs()
            );
            return Ok(Vec::new());
        };
        self.last_heard = Instant::now();
        self.decoder.feed(&bytes)
    }
}

fn greeting() -> String {
    format!("{GREETING}{PROTOCOL_VERSION}\n")
}

fn frame(body: &[u8]) -> Vec<u8> {
    [&(body.len() as u32).to_le_bytes(), body, b"\n"].concat()
}

#[derive(Default)]
struct Decoder {
    unread: Vec<u8>,
    greeted: bool,
}

impl Decoder {
    fn feed<M: DeserializeOwned>(&mut self, bytes: &[u8]) -> Result<Vec<M>> {
        self.unread.extend(bytes);
        let mut rest = &self.unread[..];
        // A login shell may print anything before the proxy starts.
        while !self.greeted {
            ensure!(rest.len() < 1 << 20, "it prints a great deal, but not the proxy's greeting");
            let Some(end) = rest.iter().position(|&byte| byte == b'\n') else { break };
            if let Some((_, version)) = String::from_utf8_lossy(&rest[..end]).split_once(GREETING) {
                ensure!(
                    version == PROTOCOL_VERSION.to_string(),
                    "its launch protocol is {version:?} and ours is {PROTOCOL_VERSION}; install \
                     one version of Glass MPI on every host"
                );
                self.greeted = true;
            }
            rest = &rest[end + 1..];
        }
        let mut messages = Vec::new();
        while let Some((length, after)) = rest.split_first_chunk().filter(|_| self.greeted) {
            let length = u32::from_le_bytes(*length) as usize;
            ensure!(length <= MAX_FRAME, "it sent something that is not a message");
            let Some((body, after)) = after.split_at_checked(length + 1) else { break };
            if length > 0 {
                messages.push(postcard::from_bytes(body).context("it sent a damaged message")?);
            }
            rest = after;
        }
        self.unread.drain(..self.unread.len() - rest.len());
        Ok(messages)
    }
}

#[cfg(test)]
mod tests {
    use pretty_assertions::assert_eq;

    use super::*;
    use crate::launch::message::Report;

    fn conversation() -> (Vec<Report>, Vec<u8>) {
        let reports: Vec<_> =
            (0..20).map(|rank| Report::Pmi { rank, bytes: vec![b'\n'; rank as usize] }).collect();
        let mut bytes = format!("Welcome!\nno newline{}", greeting()).into_bytes();
        for report in &reports {
            bytes.extend([frame(&postcard::to_stdvec(report).unwrap()), frame(&[])].concat());
        }
        (reports, bytes)
    }

    #[test]
    fn messages_survive_a_chatty_shell_and_any_cutting() {
        let (reports, bytes) = conversation();
        for size in 1..40 {
            let mut decoder = Decoder::default();
            let decoded: Vec<Report> =
                bytes.chunks(size).flat_map(|chunk| decoder.feed(chunk).unwrap()).collect();
            assert_eq!(decoded, reports);
        }
    }

    #[test]
    fn damage_is_refused_or_yields_no_extra_message() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut refusals = 0;
        for _ in 0..2000 {
            let (reports, mut bytes) = conversation();
            *random.choice(bytes.iter_mut()).unwrap() = random.u8(..);
            match Decoder::default().feed::<Report>(&bytes) {
                Ok(decoded) => assert!(decoded.len() <= reports.len() + 1),
                Err(_) => refusals += 1,
            }
        }
        assert!(refusals > 0);
    }

    #[test]
    fn another_version_is_refused_by_name() {
        let error = Decoder::default().feed::<Report>(b"glassmpi launch protocol 0\n").unwrap_err();
        assert!(error.to_string().starts_with("its launch protocol is \"0\""), "{error}");
    }
}
