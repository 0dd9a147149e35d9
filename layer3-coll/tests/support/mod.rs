//! Ranks in one thread, and frameworks with any settings.
#![allow(dead_code, reason = "each test program uses its own part")]

use std::cell::Cell;
use std::rc::Rc;

use glass_btl::mca::Params;
use glass_btl::{Result, Runtime, Seat};
use glass_coll::{
    Call, Choice, Collectives, Communicator, Failure, Framework, Members, Root, Style,
};
use glass_pml::testing::Job;
use glass_pml::{Buffer, Pattern};

pub fn params(settings: &[(&str, &str)]) -> Params {
    settings.iter().fold(Params::default(), |params, (name, value)| params.with(name, value))
}

pub fn lone_runtime(settings: &[(&str, &str)]) -> Result<Rc<Runtime>> {
    Runtime::new(params(settings), Seat::job_of(1).remove(0).into_modex())
}

/// A framework holds only settings, so ranks can share one, and one job can try many.
pub fn framework(settings: &[(&str, &str)]) -> Rc<Framework> {
    let settings = [&[("coll", "self,inter,tuned,basic,libnbc")], settings].concat();
    Framework::open(&lone_runtime(&settings).unwrap()).unwrap()
}

/// Each rank's side of a new communicator of the whole job.
pub fn communicator(job: &Job, framework: &Rc<Framework>) -> Vec<Rc<Collectives>> {
    let context = new_context();
    let worlds = job.ranks().iter().map(|progress| Communicator::world(framework, progress));
    worlds.map(|world| Collectives::new(Communicator { context, ..world })).collect()
}

pub fn new_context() -> u64 {
    thread_local!(static LAST: Cell<u64> = const { Cell::new(0) });
    LAST.replace(LAST.get() + 2)
}

/// Makes one nonblocking call on every rank, and checks that no message is left over.
pub fn run(job: &Job, sides: &[Rc<Collectives>], calls: &[Call]) -> Vec<Result<(), Failure>> {
    let plan = |rank: usize| sides[rank].plan(calls[rank].clone(), Style::Nonblocking).unwrap();
    let outcomes = job.run(|rank, _| plan(rank).start());
    let anything =
        Pattern { context: sides[0].communicator().context | 1, source: None, tag: None };
    assert!(job.ranks().iter().all(|rank| rank.pml().probe(anything).is_none()), "a stray message");
    outcomes
}

/// Who takes `call`, and how.
pub fn decision(side: &Collectives, call: &Call, style: Style) -> (String, Choice) {
    let (component, choice) = side.offers(call, style).next().expect("someone takes the call");
    (component.into(), choice)
}

/// Rank 0's side of a communicator that is only asked for decisions, and so needs no other ranks.
pub fn imagined(framework: &Rc<Framework>, ranks: usize) -> Rc<Collectives> {
    let job = Job::new(1, &Params::default());
    let members = Members::World(ranks);
    Collectives::new(Communicator { members, ..Communicator::world(framework, &job.ranks()[0]) })
}

pub fn bcast(bytes: usize) -> Call {
    Call::Bcast { data: Buffer::scratch(bytes), root: Root::Rank(0) }
}
