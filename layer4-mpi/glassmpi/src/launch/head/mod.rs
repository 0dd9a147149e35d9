//! The head: one poll loop that serves the whole job, from the first rank's start to the last output.

mod diagnosis;
mod ending;
mod fault;
mod findings;
mod hangs;
mod job_tree;
mod lines;
mod nodes;
mod output;
mod pmi;
mod remote;
mod routing;
mod symptom;
mod unwatched;

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::hash::{BuildHasher, RandomState};
use std::io;
use std::os::fd::AsFd;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{self, ExitStatus};
use std::rc::Rc;
use std::time::{Duration, Instant};

use anyhow::Result;
use glass_report::diagnosis::amount;
use glass_runtime::mca::Params;

use self::diagnosis::Diagnosis;
pub use self::diagnosis::component as diagnosis_component;
use self::ending::Stage;
use self::fault::{Fault, Weight};
use self::job_tree::JobTree;
pub use self::job_tree::ParentLauncher;
pub use self::lines::Label;
use self::nodes::Nodes;
use self::output::Output;
use self::pmi::{Effect, World};
pub use self::remote::components;
pub use self::routing::Routing;
use super::inquiry::Inquiries;
use super::message::{Order, Rank, Report, Stream};
use super::node::Graces;
use super::plan::{Options, Plan, SpawnSpec};
use super::replay::Log;
use crate::observer::Observer;
use crate::os::{self, PollSet, Signals, StreamReader};

pub struct Job<'a> {
    plan: &'a Plan,
    options: &'a Options,
    signals: Signals,
    nodes: Nodes<'a>,
    world: World,
    pub job_tree: JobTree,
    diagnosis: Diagnosis,
    inquiries: Inquiries,
    /// The fault that ends the job, once its ranks have said where they are.
    after_survey: Option<Fault>,
    output: Output,
    /// For `--record`, `--replay` and `--explore`.
    pub log: Log,
    timeout: Option<Duration>,
    observer: Observer,
    /// Our standard input, while a rank on another host asks for it.
    input: StreamReader,
    ended: BTreeSet<Rank>,
    /// How these end says nothing new.
    aborters: BTreeSet<Rank>,
    /// The ranks that are known to have loaded each other MPI library.
    other_mpis: BTreeMap<String, BTreeSet<Rank>>,
    is_checked: bool,
    graces: Graces,
    /// The launcher has had `SIGTERM`, so the ranks get time to save their work.
    is_terminated: bool,
    started: Instant,
    stage: Stage,
    fault: Option<Fault>,
}

impl<'a> Job<'a> {
    pub fn start(
        plan: &'a Plan,
        options: &'a Options,
        params: &Params,
        signals: Signals,
    ) -> Result<Job<'a>> {
        // Ranks tell jobs apart by this name, so it must differ even between containers.
        let name = format!("glass-{:016x}", RandomState::new().hash_one(process::id()));
        let programs = plan.ranks.iter().map(|place| place.program);
        let program = plan.programs.first().and_then(|it| Path::new(&it.command[0]).file_name());
        let program = program.unwrap_or_default().to_string_lossy();
        let is_checked = diagnosis::is_checked(params);
        Ok(Job {
            plan,
            options,
            signals,
            inquiries: Inquiries::open(
                &name,
                format!("{program} on {}", amount(plan.ranks.len(), "rank")),
            ),
            after_survey: None,
            world: World::new(name, programs, plan.universe_size),
            job_tree: JobTree::new(SpawnSpec::inherited_from(options, plan)),
            output: Output::new(options, plan)?,
            diagnosis: Diagnosis::new(plan.ranks.len(), params)?,
            observer: Observer::new(&options.observer, &program, plan.ranks.len())?,
            log: Log::default(),
            timeout: options.timeout,
            input: StreamReader::default(),
            ended: BTreeSet::new(),
            aborters: BTreeSet::new(),
            other_mpis: BTreeMap::new(),
            is_checked,
            graces: Graces::read(params)?,
            is_terminated: false,
            started: Instant::now(),
            stage: Stage::Running,
            fault: None,
            nodes: Nodes::start(plan, options, params)?,
        })
    }

    /// Makes this a spawned job.
    pub fn set_parent(&mut self, parent: Rc<ParentLauncher>, spec: &SpawnSpec) {
        self.job_tree.set_parent(parent, spec.ancestors);
        self.world.preload(&spec.store);
    }

    /// Sends all output to `file`, where nobody sees it. So the job must end within `timeout`.
    pub fn hide(&mut self, file: File, timeout: Duration) -> Result<()> {
        (self.output, self.timeout) =
            (Output::onto([file.as_fd(); 2], self.options.label)?, Some(timeout));
        Ok(())
    }

    /// Returns the job's exit code.
    pub fn supervise(self) -> Result<u8> {
        Ok(self.supervise_and_keep_log()?.0)
    }

    pub fn supervise_and_keep_log(mut self) -> Result<(u8, Log)> {
        while !self.is_over() {
            let mut watch = self.flush_and_watch();
            watch.wait()?;
            self.take_signals(&watch);
            let (reports, losses) = self.nodes.step(&watch);
            for report in reports {
                self.take_report(report)?;
            }
            self.narrate();
            losses.into_iter().for_each(|loss| self.fail(Fault::lost_host(loss)));
            self.step_job_tree(&watch);
            self.forward_input(&watch);
            self.diagnose();
            self.step_survey(&watch);
            self.advance();
        }
        for report in self.nodes.finish() {
            self.take_report(report)?;
        }
        let ending = self.fault.as_ref().and_then(|fault| fault.message.as_deref());
        let (last_lines, is_traced) = self.observer.finish(ending, crate::book::nearest_pages);
        self.show(&last_lines);
        if !is_traced {
            self.fault.get_or_insert(Fault {
                message: None,
                exit_code: 1,
                weight: Weight::Ordinary,
            });
        }
        self.complete_the_fault();
        self.conclude_check();
        self.report_unwatched_ranks();
        self.job_tree.conclude(&mut self.fault);
        let mut log = std::mem::take(&mut self.log);
        log.is_interrupted =
            !log.is_stuck && self.fault.as_ref().is_some_and(|it| it.weight == Weight::Outside);
        Ok((self.write_final_output()?, log))
    }

    fn flush_and_watch(&mut self) -> PollSet {
        let mut watch = PollSet::default();
        if let Err(cause) = self.output.flush_and_watch(&mut watch) {
            self.fail(Fault::cannot_write(&cause));
        }
        self.nodes.hold_output(self.output.is_congested());
        self.nodes.flush_and_watch(&mut watch);
        self.job_tree.watch(&mut watch);
        self.inquiries.watch(&mut watch);
        watch.read(&self.signals);
        watch.until(self.observer.next_due());
        // The connection's heartbeat brings us back here to look again.
        if self.input.is_open() && !os::is_in_background(io::stdin()) {
            self.input.watch(&mut watch);
        }
        watch.until(self.diagnosis.next_round());
        watch.until(match self.stage {
            _ if self.after_survey.is_some() => None,
            Stage::Running => self.timeout.map(|timeout| self.started + timeout),
            Stage::Settling(time) => Some(time),
            Stage::Ending(limit) => limit,
        });
        watch
    }

    /// `-q` leaves out a message that says no more than the exit code.
    fn unless_quiet(&self, fault: Fault) -> Fault {
        Fault { message: fault.message.filter(|_| !self.options.is_quiet), ..fault }
    }

    fn take_report(&mut self, report: Report) -> Result<()> {
        if let Some((rank, message)) = self.log.hear(&report) {
            self.nodes.order(rank, Order::Channel { rank, message });
        }
        match report {
            Report::Journal { rank, part } => self.observer.read(rank, part),
            Report::Output { rank, stream, bytes } => {
                self.narrate();
                self.output.push((Some(rank), stream), &bytes)
            }
            Report::Pmi { rank, bytes } => {
                for effect in self.world.receive(rank, &bytes) {
                    self.take_effect(effect);
                }
            }
            Report::Channel { rank, message } => self.diagnosis.hear(rank, &message),
            Report::Ended { rank, status } => {
                self.ended.insert(rank);
                self.diagnosis.survey.rank_has_ended(rank);
                self.world.rank_has_ended(rank).into_iter().for_each(|it| self.take_effect(it));
                self.observer.rank_has_ended(rank);
                self.output.rank_has_ended(rank);
                let (status, phase) = (ExitStatus::from_raw(status), self.world.phase(rank));
                if let Some(fault) = self.fault_of_exit(rank, status, phase)
                    && !self.aborters.contains(&rank)
                {
                    let has_chosen = status.code().is_some_and(|code| code != 0);
                    self.fail(if has_chosen { self.unless_quiet(fault) } else { fault });
                }
            }
            Report::CannotStart { rank, why, exit_code } => {
                self.fail(Fault::cannot_start(&self.who(rank), &why, exit_code));
            }
            Report::OtherMpi { rank, found } => self.take_other_mpi(rank, found),
            Report::Thread { rank, state, was_signalled } => {
                self.diagnosis.survey.thread_is(rank, state, was_signalled);
            }
            Report::WantsInput => {
                self.input =
                    StreamReader::new(File::from(io::stdin().as_fd().try_clone_to_owned()?));
            }
            Report::Notice(message) => self.output.say(&message),
        }
        Ok(())
    }

    fn narrate(&mut self) {
        let lines = self.observer.flush();
        self.show(&lines);
    }

    fn show(&mut self, lines: &str) {
        if !lines.is_empty() {
            self.output.push((None, Stream::Stderr), lines.as_bytes());
        }
    }

    fn take_effect(&mut self, effect: Effect) {
        match effect {
            Effect::Reply(rank, reply) => {
                if reply.starts_with("cmd=barrier_out") {
                    self.job_tree.job_has_started();
                }
                self.nodes.order(rank, Order::Pmi { rank, reply });
            }
            Effect::JobTree(rank, line) => self.job_tree.serve_rank(rank, &line),
            Effect::Abort(rank, code) => {
                self.aborters.insert(rank);
                self.diagnosis.has_aborted(rank);
                self.fail(self.unless_quiet(Fault::aborted(&self.who(rank), code)));
            }
            Effect::Violation(rank, why) => self.fail(Fault::broke_protocol(&self.who(rank), &why)),
        }
    }

    fn step_job_tree(&mut self, watch: &PollSet) {
        self.job_tree.step(watch);
        for (rank, reply) in std::mem::take(&mut self.job_tree.replies) {
            self.nodes.order(rank, Order::Pmi { rank, reply });
        }
        std::mem::take(&mut self.job_tree.faults).into_iter().for_each(|fault| self.fail(fault));
    }

    /// One piece for each request, so that input of any size needs little memory.
    fn forward_input(&mut self, watch: &PollSet) {
        let Some(reader) = self.options.reader.filter(|_| self.input.is_open()) else { return };
        let piece = self.input.read_if_ready(watch);
        if piece.is_some() || !self.input.is_open() {
            self.nodes.order(reader, Order::Input(piece.unwrap_or_default()));
            self.input = StreamReader::default();
        }
    }

    fn who(&self, rank: Rank) -> String {
        let site = &self.plan.sites[self.plan.ranks[rank as usize].site];
        format!("rank {rank} on host {}", site.name)
    }
}
