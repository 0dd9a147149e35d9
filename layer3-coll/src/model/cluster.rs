//! The pretend job, and the loop that runs one call on all its ranks.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::task::{Context, Poll, Waker};
use std::time::Duration;

use glass_btl::{Event, Result, Runtime, Seat};
use glass_os::Instant;
use glass_pml::{Buffer, Primitive, Progress};
use glass_runtime::mca::Params;

use super::network::Network;
use super::port::{Fabric, Port};
use super::question::within;
use super::{Cut, Question, Refusal, Step, Tally, calls};
use crate::{Call, Choice, Collectives, Communicator, Failure, Framework};
use crate::{Operation, Reduction, Style};

/// A run may overstay its deadline for so much [work](Network::work), so that a busy machine gives
/// the same answers. It covers `2 lg p` rounds on 4,096 ranks.
const ASSURED_WORK: u64 = 300_000;
/// But for no longer than this: copies within a rank take real time, and are not counted as work.
const GRACE: Duration = Duration::from_secs(3);
const POLLS_PER_CLOCK_READING: u32 = 16;
const MOST_OPEN_TRANSFERS: usize = 1 << 21;

pub(super) struct Cluster<'a> {
    question: &'a Question,
    fabric: Rc<Fabric>,
    ranks: Vec<Rc<Progress>>,
}

/// A runtime that holds only settings, for a framework that many ranks share.
pub(super) fn lone_runtime(params: Params) -> Result<Rc<Runtime>> {
    Runtime::new(params, Seat::job_of(1).remove(0).into_modex())
}

impl Cluster<'_> {
    pub fn new<'a>(question: &'a Question, params: &Params) -> Result<Cluster<'a>> {
        let fabric = Rc::new(Fabric {
            network: RefCell::new(Network::new(question)),
            unbacked: Buffer::unbacked(usize::MAX),
            carries_data: Cell::new(false),
            is_one_host: question.hosts == 1,
        });
        let start = |(rank, seat): (usize, Seat)| {
            let runtime = Runtime::new(params.clone(), seat.into_modex())?;
            runtime.modex.publish()?;
            Progress::new(runtime, Box::new(Port { rank, fabric: fabric.clone() }))
        };
        let ranks = Seat::job_of(question.ranks).into_iter().enumerate().map(start);
        let ranks = ranks.collect::<Result<_>>()?;
        Ok(Cluster { question, fabric, ranks })
    }

    /// Each rank's side of `MPI_COMM_WORLD`, under these settings.
    pub fn communicator(&self, params: &Params) -> Result<Vec<Rc<Collectives>>> {
        let params = match self.question.has_two_levels() {
            true => params.clone(),
            // `han` would decline, but only after each rank had made a list of all ranks.
            false => params.clone().with("coll_han_priority", -1),
        };
        let framework = Framework::open(&lone_runtime(params)?)?;
        let side = |progress| Collectives::new(Communicator::world(&framework, progress));
        Ok(self.ranks.iter().map(side).collect())
    }

    /// The call in question, as `rank` makes it.
    pub fn call(&self, rank: usize) -> Call {
        self.call_of(self.question.operation, self.question.bytes, rank)
    }

    fn call_of(&self, operation: Operation, bytes: usize, rank: usize) -> Call {
        let fabric = self.fabric.clone();
        let charge = move |bytes| fabric.network.borrow_mut().combine(rank, bytes);
        let sum = |element: Primitive| Reduction::modelled(element.size(), Rc::new(charge));
        let buffer = |len| self.fabric.unbacked.slice(0..len);
        calls::call(operation, (rank, self.ranks.len()), bytes, buffer, sum)
    }

    /// `han` and the parts that it makes learn the hosts in their first calls. These empty calls
    /// keep that out of the tally.
    pub fn warm_up(&self, sides: &[Rc<Collectives>]) -> Result<(), Refusal> {
        let is_forced = |call: Call| {
            let first = sides[0].offers(&call, Style::Blocking).next();
            first.is_some_and(|(_, choice)| choice.rule.answers_an_order())
        };
        let operation = self.question.operation;
        let is_hans =
            |(name, served): &(&str, Vec<_>)| *name == "han" && served.contains(&operation);
        if !sides[0].components().iter().any(is_hans) {
            return Ok(());
        }
        self.fabric.carries_data.set(true);
        for operation in [Operation::Barrier, operation] {
            if !is_forced(self.call_of(operation, 0, 0)) {
                self.drive(sides, |rank| self.call_of(operation, 0, rank), None)?;
            }
        }
        self.fabric.carries_data.set(false);
        Ok(())
    }

    /// Collects the collectives that rank 0 starts from now on.
    pub fn listen_for_steps(&self) -> Rc<RefCell<Vec<Step>>> {
        let (steps, ranks) = (Rc::new(RefCell::new(Vec::new())), Cell::new(0));
        let heard = steps.clone();
        self.ranks[0].runtime().events.listen(move |event| match *event {
            Event::Team { size, .. } => ranks.set(size),
            Event::Collective { operation, algorithm, .. } => {
                let (operation, algorithm) = (operation.into(), algorithm.into());
                heard.borrow_mut().push(Step { operation, ranks: ranks.get(), algorithm });
            }
            _ => {}
        });
        steps
    }

    /// Runs the call in question, for which `sides` make this `choice`.
    pub fn run(
        &self,
        sides: &[Rc<Collectives>],
        choice: &Choice,
        deadline: Instant,
    ) -> Result<Tally, Refusal> {
        if choice.rule.answers_an_order() && choice.segment > 0 {
            // A rank may start all its segments at once, and cannot be stopped while it does.
            within("segments", self.question.bytes / choice.segment, 0, MOST_OPEN_TRANSFERS)?;
        }
        Ok(self.drive(sides, |rank| self.call(rank), Some(deadline))?)
    }

    fn drive(
        &self,
        sides: &[Rc<Collectives>],
        call_of: impl Fn(usize) -> Call,
        deadline: Option<Instant>,
    ) -> Result<Tally, Failure> {
        let network = &self.fabric.network;
        network.replace(Network::new(self.question));
        let calls = Vec::from_iter((0..sides.len()).map(call_of));
        let running = sides.iter().zip(&calls).map(|(side, call)| side.run_async(call));
        let mut running = Vec::from_iter(running.map(|future| Some(Box::pin(future))));
        let mut limit =
            deadline.map(|deadline| Limit { deadline: deadline.max(Instant::now()), polls: 0 });
        let mut woken = Some(Vec::from_iter(0..sides.len()));
        while let Some(ranks) = woken {
            for rank in ranks {
                let Some(future) = &mut running[rank] else { continue };
                let mut context = Context::from_waker(Waker::noop());
                if let Poll::Ready(outcome) = future.as_mut().poll(&mut context) {
                    outcome?;
                    running[rank] = None;
                }
                let network = network.borrow();
                if let cut @ Some(_) = limit.as_mut().and_then(|limit| limit.reached_by(&network)) {
                    return Ok(Tally { cut, ..network.tally.clone() });
                }
            }
            woken = network.borrow_mut().advance();
        }
        match running.iter().position(Option::is_some) {
            None => Ok(network.borrow().tally.clone()),
            Some(rank) => Err(Failure::Component(format!("deadlock: rank {rank} waits for ever"))),
        }
    }
}

struct Limit {
    deadline: Instant,
    polls: u32,
}

impl Limit {
    /// Asked after each poll of a rank.
    fn reached_by(&mut self, network: &Network) -> Option<Cut> {
        if network.open_transfers() > MOST_OPEN_TRANSFERS {
            return Some(Cut::Memory);
        }
        self.polls = (self.polls + 1) % POLLS_PER_CLOCK_READING;
        let grace = if network.work < ASSURED_WORK { GRACE } else { Duration::ZERO };
        (self.polls == 0 && Instant::now() >= self.deadline + grace).then_some(Cut::Time)
    }
}
