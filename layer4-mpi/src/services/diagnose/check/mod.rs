//! `mpiexec --check`: finding what a program gets away with.
//!
//! A [`Strict`] PML, wrapped round the real one, sees each message, and a listener sees each call.
//! A rank reports the mistakes that it can find alone. The launcher finds those between two ranks.

mod collective;
mod memory;
mod strict;
mod transfers;

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::rc::{Rc, Weak};

use glass_pml::{Primitive, Progress};
use glass_report::diagnosis::{CHECK, Elements, Place, Statement, amount};

use self::strict::Strict;
use self::transfers::Transfers;
use super::{place_of, tell};
use crate::abi::*;
use crate::base::error::Result;
use crate::base::table::is_predefined;
use crate::objects::process::Process;
use crate::objects::rank::Rank;
use crate::objects::request::Activity;
use crate::services::observe::{self, Entry, Kind, Moment, channel};

/// A type with more changes of kind than this is not compared.
const MOST_RUNS: usize = 256;
/// Nor is one of several kinds with more basic elements than this.
const MOST_ELEMENTS: usize = 1 << 16;

#[derive(Default)]
pub struct Checker {
    rank: OnceCell<Weak<Rank>>,
    transfers: Transfers,
    /// Where each live request was made.
    requests: RefCell<HashMap<MPI_Request, Place>>,
}

/// Under `--check`, puts the strict PML in place. Nothing may have used `progress` yet.
pub fn wrap(progress: Rc<Progress>) -> Result<(Rc<Progress>, Option<Rc<Checker>>)> {
    if !progress.runtime().params.flag(&CHECK)? || channel::descriptor().is_none() {
        return Ok((progress, None));
    }
    let checker = Rc::new(Checker::default());
    let listener = checker.clone();
    progress.runtime().events.listen(move |event| listener.transfers.on_event(event));
    let progress = Rc::into_inner(progress).expect("nothing else has the new PML yet");
    let progress = progress.wrap_pml(|real| Box::new(Strict { real, checker: checker.clone() }));
    Ok((Rc::new(progress), Some(checker)))
}

impl Checker {
    pub(super) fn start(&self, rank: &Rc<Rank>) {
        self.rank.get_or_init(|| Rc::downgrade(rank));
        observe::listen(on_call);
    }

    /// As the rank leaves its job, reports the requests and objects that the program has not freed.
    pub fn report_leaks(&self, rank: &Rank) {
        let mut inactive = 0;
        for handle in rank.requests.handles() {
            if rank.snapshot_of(handle).is_none_or(|it| it.activity.is_none()) {
                inactive += 1;
                continue;
            }
            let what = "a request was never completed. Call MPI_Wait on it before MPI_Finalize";
            mistake(what, Vec::from_iter(self.requests.borrow_mut().remove(&handle)));
        }
        let is_derived =
            |&handle: &_| rank.datatypes.peek(handle).is_some_and(|it| !it.is_predefined());
        let counts = [
            ("communicator", made(rank.communicators.handles()) - made(vec![rank.parent()])),
            ("datatype", rank.datatypes.handles().into_iter().filter(is_derived).count()),
            ("file", made(rank.services().files.open.handles())),
            ("group", made(rank.groups.handles())),
            ("operator", made(rank.ops.handles())),
            ("persistent request", inactive),
            ("window", made(rank.services().windows.handles())),
        ];
        let counts = counts.into_iter().filter(|&(_, count)| count > 0);
        let name = |(noun, count)| amount(count, noun);
        tell(&Statement::Leaving { unfreed: Vec::from_iter(counts.map(name)).join(", ") });
    }

    fn note_request(&self, rank: &Rank, entry: &Entry, handle: MPI_Request) {
        let mut requests = self.requests.borrow_mut();
        // Sweeping only when the map would grow keeps the cost of a request constant.
        if requests.len() == requests.capacity() {
            requests.retain(|&handle, _| rank.snapshot_of(handle).is_some());
            let live = requests.len();
            requests.reserve(live);
        }
        requests.entry(handle).or_insert_with(|| place_of(entry, rank));
    }

    /// The program may learn in other ways that a freed request is over, and reuse its buffer.
    fn note_freeing(&self, rank: &Rank, handle: MPI_Request) {
        match rank.snapshot_of(handle).and_then(|it| it.activity) {
            Some(Activity::Send(request) | Activity::Receive(request)) => {
                self.transfers.forget(request)
            }
            Some(Activity::Other(_)) => self.transfers.forget_all(),
            _ => {}
        }
    }
}

fn made(handles: Vec<impl Handle>) -> usize {
    handles.into_iter().filter(|&handle| !is_predefined(handle)).count()
}

fn on_call(entry: &Entry, moment: Moment) {
    let mut arguments = entry.arguments();
    let request = arguments.find(|it| (it.0, it.1) == ("request", Kind::Requests)).map(|it| it.2);
    let collective = collective::name_of(entry).filter(|_| moment == Moment::Begin);
    // Some other calls come from threads that may not touch the rank.
    if request.is_none() && collective.is_none() {
        return;
    }
    let process = Process::lock();
    let Some(rank) = process.rank() else { return };
    let Some(checker) = &rank.services().checker else { return };
    collective.and_then(|name| collective::check(&rank, entry, name));
    let is_about_an_old_one =
        ["MPI_Wait", "MPI_Test", "MPI_Start", "MPI_Cancel"].contains(&entry.name());
    match (entry.name(), moment) {
        ("MPI_Request_free", Moment::Begin) => {
            request.and_then(memory::request_at).inspect(|&it| checker.note_freeing(&rank, it));
        }
        (_, Moment::End) if !is_about_an_old_one => {
            request
                .and_then(memory::request_at)
                .inspect(|&it| checker.note_request(&rank, entry, it));
        }
        _ => {}
    }
}

fn mistake(what: &str, places: Vec<Place>) {
    tell(&Statement::Mistake { what: what.into(), places });
}

/// The type signature of one element. Bytes, and packed data, match anything.
fn elements_of(layout: &glass_pml::Datatype) -> Elements {
    let is_small = layout.elements_in(layout.size()).is_some_and(|count| count <= MOST_ELEMENTS);
    if layout.primitive().is_none_or(|kind| kind.pair().is_some()) && !is_small {
        return Elements::new();
    }
    let mut runs = Elements::new();
    let mut add = |kind: Primitive, count: usize| {
        let kind = match kind {
            Primitive::Long => Primitive::I64,
            Primitive::UnsignedLong => Primitive::U64,
            _ => kind,
        };
        match (runs.last_mut(), (count * kind.size()) as u64) {
            (Some((last, bytes)), more) if *last == kind as u8 => *bytes += more,
            (_, bytes) => runs.push((kind as u8, bytes)),
        }
    };
    layout.for_each_primitive(|kind, count| match kind.pair() {
        Some((value, index)) => {
            (0..count).for_each(|_| [value, index].into_iter().for_each(|it| add(it, 1)))
        }
        None => add(kind, count),
    });
    let is_unknown =
        runs.len() > MOST_RUNS || runs.iter().any(|run| run.0 == Primitive::Byte as u8);
    if is_unknown { Elements::new() } else { runs }
}
