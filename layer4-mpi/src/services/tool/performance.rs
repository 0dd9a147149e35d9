//! Performance variables: sums over the event stream, and the lengths of the PML's queues.

use glass_btl::Event;
use glass_pml::Backlog;

use super::{Outcome, Tool, ToolCall, ToolError};
use crate::abi::*;

/// One thing that can be measured. Its name begins with its framework's.
pub struct Variable {
    pub name: &'static str,
    pub class: c_int,
    pub help: &'static str,
    pub measure: Measure,
}

#[derive(Clone, Copy)]
pub enum Measure {
    /// What an event adds.
    Sum(fn(&Event) -> usize),
    /// A figure for the whole rank.
    Level(fn(&Backlog) -> usize),
    /// For one communicator, an array by source rank. This gives each entry's context and source.
    BySource(fn(&Backlog) -> Vec<(u64, u32)>),
}

const fn counter(name: &'static str, adds: fn(&Event) -> usize, help: &'static str) -> Variable {
    Variable { name, class: MPI_T_PVAR_CLASS_COUNTER, help, measure: Measure::Sum(adds) }
}

const fn bytes(name: &'static str, adds: fn(&Event) -> usize, help: &'static str) -> Variable {
    Variable { class: MPI_T_PVAR_CLASS_AGGREGATE, ..counter(name, adds, help) }
}

const fn level(name: &'static str, measure: Measure, help: &'static str) -> Variable {
    Variable { name, class: MPI_T_PVAR_CLASS_LEVEL, help, measure }
}

pub static VARIABLES: [Variable; 15] = [
    level(
        "pml_posted_receives",
        Measure::Level(|queues| queues.posted.len()),
        "Receives that wait for a message.",
    ),
    level(
        "pml_unexpected_messages",
        Measure::Level(|queues| queues.unexpected.len()),
        "Messages that wait for a receive.",
    ),
    level(
        "pml_unexpected_bytes",
        Measure::Level(|it| it.unexpected.iter().filter(|it| it.is_eager).map(|it| it.bytes).sum()),
        "Bytes of eager data that wait for a receive.",
    ),
    level(
        "pml_ob1_posted_recvq_length",
        Measure::BySource(|queues| {
            let patterns = queues.posted.iter().map(|receive| receive.pattern);
            patterns.filter_map(|it| Some((it.context, it.source?))).collect()
        }),
        "A communicator's posted receives, by the source that they name.",
    ),
    level(
        "pml_ob1_unexpected_msgq_length",
        Measure::BySource(|queues| {
            queues.unexpected.iter().map(|it| (it.envelope.context, it.envelope.source)).collect()
        }),
        "A communicator's unexpected messages, by source.",
    ),
    counter(
        "pml_messages_sent",
        |event| matches!(event, Event::Send { .. }).into(),
        "Messages started, those of collectives included.",
    ),
    bytes(
        "pml_bytes_sent",
        |event| if let Event::Send { bytes, .. } = event { *bytes } else { 0 },
        "Bytes in the messages started.",
    ),
    counter(
        "pml_messages_matched",
        |event| matches!(event, Event::Matched { .. }).into(),
        "Messages that met a receive.",
    ),
    bytes(
        "pml_bytes_matched",
        |event| if let Event::Matched { bytes, .. } = event { *bytes } else { 0 },
        "Bytes in the messages that met a receive.",
    ),
    counter(
        "pml_early_arrivals",
        |event| matches!(event, Event::Unexpected { .. }).into(),
        "Messages that came before their receives.",
    ),
    counter(
        "pml_sleeps",
        |event| matches!(event, Event::Sleep).into(),
        "Times that the rank slept in the kernel, for want of work.",
    ),
    counter(
        "btl_fragments_sent",
        |event| matches!(event, Event::FragmentSent { .. }).into(),
        "Fragments given to the transports.",
    ),
    bytes(
        "btl_bytes_sent",
        |event| if let Event::FragmentSent { bytes, .. } = event { *bytes } else { 0 },
        "Bytes of payload in those fragments.",
    ),
    counter(
        "btl_system_calls",
        |event| matches!(event, Event::SystemCall { .. }).into(),
        "System calls that moved bytes or woke a peer.",
    ),
    counter(
        "coll_operations",
        |event| matches!(event, Event::Collective { .. }).into(),
        "Collective operations started, the library's own included.",
    ),
];

/// Each sum, since the first tool began to listen.
#[derive(Default)]
pub struct Totals([u64; VARIABLES.len()]);

impl Totals {
    pub(super) fn add(&mut self, event: &Event) {
        for (total, variable) in self.0.iter_mut().zip(&VARIABLES) {
            if let Measure::Sum(adds) = variable.measure {
                *total = total.wrapping_add(adds(event) as u64);
            }
        }
    }
}

/// What an `MPI_T_pvar_handle` names. Each counts for itself, so tools do not disturb each other.
#[derive(Clone, Copy)]
pub struct Counter {
    session: MPI_T_pvar_session,
    variable: usize,
    /// How many elements its value has.
    pub count: usize,
    context: u64,
    /// What it had counted when it was last started, stopped or written.
    value: u64,
    /// While it runs, the total at that time.
    since: Option<u64>,
}

/// What a tool can do to a sum.
#[derive(Clone, Copy)]
pub enum Change {
    Start,
    Stop,
    Write(u64),
}

impl Variable {
    /// Sums can be started, stopped and written. Levels can only be read.
    pub fn is_sum(&self) -> bool {
        matches!(self.measure, Measure::Sum(_))
    }

    pub fn binds_to_communicator(&self) -> bool {
        matches!(self.measure, Measure::BySource(_))
    }
}

impl Counter {
    fn sum(&self, totals: &Totals) -> u64 {
        let counted = self.since.map_or(0, |since| totals.0[self.variable].wrapping_sub(since));
        self.value.wrapping_add(counted)
    }

    fn change(&mut self, change: Change, totals: &Totals) {
        let now = totals.0[self.variable];
        (self.value, self.since) = match change {
            Change::Start => (self.sum(totals), Some(now)),
            Change::Stop => (self.sum(totals), None),
            Change::Write(value) => (value, self.since.and(Some(now))),
        };
    }
}

impl Tool {
    pub fn counter(
        &self,
        session: MPI_T_pvar_session,
        handle: MPI_T_pvar_handle,
    ) -> Outcome<Counter> {
        self.sessions.get("", session)?;
        let counter = self.counters.get("", handle)?;
        ToolError::unless(counter.session == session, MPI_T_ERR_INVALID_HANDLE)?;
        Ok(counter)
    }

    pub fn counters_of(&self, session: MPI_T_pvar_session) -> Outcome<Vec<MPI_T_pvar_handle>> {
        self.sessions.get("", session)?;
        let handles = self.counters.handles().into_iter();
        Ok(handles.filter(|&handle| self.counter(session, handle).is_ok()).collect())
    }

    /// With `MPI_T_PVAR_ALL_HANDLES`, it changes each of the session's sums and leaves its levels.
    pub fn change(
        &self,
        session: MPI_T_pvar_session,
        handle: MPI_T_pvar_handle,
        change: Change,
    ) -> Outcome {
        let is_all = handle == MPI_T_PVAR_ALL_HANDLES;
        for handle in if is_all { self.counters_of(session)? } else { vec![handle] } {
            match (VARIABLES[self.counter(session, handle)?.variable].is_sum(), change) {
                (true, _) => {
                    self.counters.with("", handle, |it| it.change(change, &self.totals))?
                }
                (false, _) if is_all => {}
                (false, Change::Write(_)) => return Err(ToolError::new(MPI_T_ERR_PVAR_NO_WRITE)),
                (false, _) => return Err(ToolError::new(MPI_T_ERR_PVAR_NO_STARTSTOP)),
            }
        }
        Ok(())
    }
}

impl ToolCall<'_> {
    /// A sum starts stopped, at 0. `comm` is for a variable that binds to one.
    pub fn new_counter(
        &mut self,
        session: MPI_T_pvar_session,
        variable: usize,
        comm: Option<MPI_Comm>,
    ) -> Outcome<Counter> {
        self.sessions.get("", session)?;
        let mut counter =
            Counter { session, variable, count: 1, context: 0, value: 0, since: None };
        if let Some(comm) = comm {
            let comm = self.process.running_rank()?.communicators.get("", comm)?;
            (counter.count, counter.context) = (comm.partners().size() as usize, comm.context);
        }
        if VARIABLES[variable].is_sum() {
            self.start_listening();
        }
        Ok(counter)
    }

    pub fn read_counter(&self, counter: &Counter) -> Outcome<Vec<u64>> {
        Ok(match VARIABLES[counter.variable].measure {
            Measure::Sum(_) => vec![counter.sum(&self.totals)],
            Measure::Level(measure) => vec![measure(&self.backlog()?) as u64],
            Measure::BySource(entries) => {
                let mut lengths = vec![0; counter.count];
                let entries = entries(&self.backlog()?).into_iter();
                for (_, source) in entries.filter(|entry| entry.0 == counter.context) {
                    lengths.get_mut(source as usize).into_iter().for_each(|length| *length += 1);
                }
                lengths
            }
        })
    }

    /// With no rank, nothing waits. An MTL need not show its queues.
    fn backlog(&self) -> Outcome<Backlog> {
        let backlog =
            self.rank().map_or(Some(Backlog::default()), |it| it.progress.pml().backlog());
        backlog.ok_or(ToolError::new(MPI_T_ERR_NOT_SUPPORTED))
    }
}
