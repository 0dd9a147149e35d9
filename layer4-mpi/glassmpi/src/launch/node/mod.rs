//! The ranks of one host: their processes and their streams. It obeys orders and makes reports,
//! and decides nothing.

mod abi;
mod binding;
mod channel;
mod ending;
mod glimpse;
mod journals;
mod libraries;
mod program;
mod proxy;
mod renewal;
mod slots;
mod start;

use std::collections::{BTreeMap, VecDeque};
use std::fs::File;
use std::io::{ErrorKind, PipeWriter, Write};
use std::mem;
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::time::Instant;

use glass_os::DescriptorServer;
use nix::sys::signal::{self, Signal};
use nix::unistd::Pid;

pub use self::binding::Binding;
use self::channel::Channel;
use self::ending::Ending;
pub use self::ending::{GRACE, Graces, component};
use self::journals::Journals;
use self::libraries::{Libraries, Lookout};
pub use self::proxy::proxy;
pub use self::slots::Slots;
use super::message::{Order, Rank, Report, Stream};
use crate::os::{self, PollSet, StreamReader};

#[derive(Default)]
pub struct Node {
    /// Standard input then arrives in orders. At the head, a rank simply inherits it.
    is_remote: bool,
    ranks: BTreeMap<Rank, Process>,
    journals: Journals,
    input: Option<Input>,
    holds_output: bool,
    /// There is one once ranks have been started.
    server: Option<DescriptorServer>,
    ending: Option<Ending>,
    reports: Vec<Report>,
}

struct Process {
    /// `None` once it has ended, since the id may then go to another process.
    pid: Option<Pid>,
    pmi: StreamReader,
    channel: Channel,
    output: [(Stream, StreamReader); 2],
    lifeline: PipeWriter,
    /// Present while it runs, if the head wants to know which MPI it loads.
    lookout: Option<Lookout>,
}

/// The pipe to the rank that reads standard input, and what has yet to go down it.
struct Input {
    pipe: File,
    unwritten: VecDeque<u8>,
}

impl Node {
    pub fn obey(&mut self, order: Order) {
        match order {
            Order::Start(launch) => self.start(&launch),
            Order::Pmi { rank, reply } => self.reply(rank, &reply),
            Order::Channel { rank, message } => {
                self.ranks.get(&rank).into_iter().for_each(|it| it.channel.send(&message));
            }
            Order::Input(bytes) if bytes.is_empty() => self.input = None,
            Order::Input(bytes) => self.input.iter_mut().for_each(|it| it.unwritten.extend(&bytes)),
            Order::HoldOutput(holds) => self.holds_output = holds,
            Order::Signal(number) => self.signal(Signal::try_from(number).ok()),
            Order::Glimpse { rank, thread, is_ending } => {
                let (state, was_signalled) = glimpse::ask(&thread, is_ending);
                self.reports.push(Report::Thread { rank, state, was_signalled });
            }
            Order::End(grace) => self.end(grace),
        }
    }

    fn reply(&mut self, rank: Rank, reply: &str) {
        let Some(process) = self.ranks.get_mut(&rank) else { return };
        // A client awaits each reply, so the socket fills up only if it is no client.
        let written = process.pmi.file().map(|mut socket| socket.write_all(reply.as_bytes()));
        if written.is_some_and(|it| it.is_err_and(|cause| cause.kind() == ErrorKind::WouldBlock)) {
            process.pmi = StreamReader::default();
        }
    }

    fn signal(&self, signal: Option<Signal>) {
        for pid in self.ranks.values().filter_map(|process| process.pid) {
            // One that changed its user cannot be signalled, and nothing more can be done.
            let _ = signal::kill(pid, signal);
        }
    }

    pub fn watch(&self, watch: &mut PollSet) {
        for process in self.ranks.values() {
            process.pmi.watch(watch);
            process.channel.watch(watch);
            watch.until(process.lookout.as_ref().and_then(|lookout| lookout.next_look));
            if !self.holds_output {
                process.output.iter().for_each(|(_, intake)| intake.watch(watch));
            }
        }
        if let Some(input) = self.input.as_ref().filter(|input| !input.unwritten.is_empty()) {
            watch.write(&input.pipe);
        }
        watch.until(self.journals.next_look.filter(|_| !self.holds_output));
        self.server.iter().for_each(|server| watch.read(server));
        watch.until(self.ending.as_ref().and_then(Ending::next_look));
        watch.until((!self.reports.is_empty()).then(Instant::now));
    }

    pub fn step(&mut self, watch: &PollSet) {
        self.ending.iter_mut().for_each(|ending| ending.step(&mut self.reports));
        for (&rank, process) in &mut self.ranks {
            let known = self.reports.len();
            process.collect(rank, &mut self.reports, |intake| intake.read_if_ready(watch));
            if let Some((lookout, pid)) = process.lookout.as_mut().zip(process.pid) {
                lookout.step(pid, &mut self.reports, known);
            }
            process.channel.step(rank, watch, &mut self.reports);
        }
        self.renew_descriptors(watch);
        if !self.holds_output {
            self.journals.step(&mut self.reports);
        }
        if let Some(input) = self.input.as_mut().filter(|input| watch.is_ready(&input.pipe)) {
            match input.pipe.write(input.unwritten.make_contiguous()) {
                Ok(count) => {
                    input.unwritten.drain(..count);
                    self.reports.extend(input.unwritten.is_empty().then_some(Report::WantsInput));
                }
                Err(cause) if cause.kind() == ErrorKind::WouldBlock => {}
                Err(_) => self.input = None,
            }
        }
    }

    /// Takes note of a child's end, if it was a rank.
    pub fn child_has_ended(&mut self, pid: Pid, status: ExitStatus) {
        if let Some((&rank, process)) = self.ranks.iter_mut().find(|(_, it)| it.pid == Some(pid)) {
            process.pid = None;
            process.drain(rank, &mut self.reports);
            process.lookout.take().into_iter().for_each(|it| it.finish(&mut self.reports));
            self.journals.finish(Some(rank), &mut self.reports);
            self.reports.push(Report::Ended { rank, status: status.into_raw() });
        }
    }

    pub fn take_reports(&mut self) -> Vec<Report> {
        mem::take(&mut self.reports)
    }

    /// Told to end, and either ended or out of time. A rank's children may still be printing.
    pub fn is_done(&self) -> bool {
        let is_over = |process: &Process| {
            process.pid.is_none() && process.output.iter().all(|(_, intake)| !intake.is_open())
        };
        self.ending.as_ref().is_some_and(|ending| {
            ending.is_out_of_time || (!ending.has_savers() && self.ranks.values().all(is_over))
        })
    }

    /// Kills every process that is left, and reports the last of their output.
    pub fn finish(&mut self) -> Vec<Report> {
        os::end_descendants(&[]);
        for (rank, mut process) in mem::take(&mut self.ranks) {
            process.drain(rank, &mut self.reports);
        }
        self.journals.finish(None, &mut self.reports);
        self.take_reports()
    }
}

impl Process {
    /// Output comes first, so that a rank's last words come before its `abort`.
    fn collect(
        &mut self,
        rank: Rank,
        reports: &mut Vec<Report>,
        read: impl Fn(&mut StreamReader) -> Option<Vec<u8>>,
    ) {
        for (stream, intake) in &mut self.output {
            reports.extend(read(intake).map(|bytes| Report::Output {
                rank,
                stream: *stream,
                bytes,
            }));
        }
        reports.extend(read(&mut self.pmi).map(|bytes| Report::Pmi { rank, bytes }));
    }

    fn drain(&mut self, rank: Rank, reports: &mut Vec<Report>) {
        self.collect(rank, reports, |intake| Some(intake.drain()).filter(|it| !it.is_empty()));
        self.channel.drain(rank, reports);
    }
}
