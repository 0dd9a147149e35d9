//! Connecting `--explain`, `--trace` and `--profile` to a rank, if `mpiexec` has asked for them.

use std::rc::Rc;
use std::sync::OnceLock;
use std::{env, io};

use glass_btl::Runtime;
use glass_pml::Progress;
use glass_report::journal::Tickets;

use super::order::Order;
use super::profile::{Cost, Profiler, Thread};
use super::recorder::Recorder;
use super::watched::Watched;
use super::{Entry, Moment, listen, sites};
use crate::base::entry::Current;
use crate::base::listeners::{self, FAST_LISTENER};
use crate::base::mutex::Mutex;
use crate::objects::fast_path;
use crate::objects::process::Process;
use crate::objects::rank::Rank;

struct Tools {
    /// It names the call sites even if it records no calls.
    recorder: Mutex<Recorder>,
    records_calls: bool,
    profiler: Option<Profiler>,
}

static TOOLS: OnceLock<Tools> = OnceLock::new();

/// At the program's first call.
pub fn start_tools() {
    let Ok(tickets) = env::var(Tickets::VARIABLE) else { return };
    if glass_os::standing() == glass_os::Standing::Outsider {
        return;
    }
    match Tools::open(&tickets) {
        Ok(tools) => {
            TOOLS.get_or_init(|| tools);
            FAST_LISTENER.get_or_init(|| end_on_the_fast_path);
            listen(on_call);
        }
        Err(cause) => {
            eprintln!("glassmpi: this rank cannot be explained, traced or profiled: {cause}")
        }
    }
}

impl Tools {
    fn open(tickets: &str) -> io::Result<Tools> {
        let tickets = Tickets::from_text(tickets).ok_or(io::ErrorKind::InvalidInput)?;
        Ok(Tools {
            records_calls: tickets.narrates || tickets.trace.is_some(),
            profiler: tickets.sheet.clone().map(Profiler::open).transpose()?,
            recorder: Mutex::new(Recorder::open(tickets)?),
        })
    }

    #[inline(always)]
    fn begin(&self, thread: &Thread, entry: &Entry) {
        let site = sites::site_of(entry, &self.recorder);
        if self.records_calls {
            record_begin(self, entry, site);
        }
        if let Some(profiler) = &self.profiler {
            profiler.begin(thread, site);
        }
    }

    #[inline(always)]
    fn end(&self, thread: &Thread, entry: &Entry) {
        let cost = match &self.profiler {
            Some(profiler) => profiler.end(thread, entry),
            None => Cost::default(),
        };
        if self.records_calls {
            record_end(self, cost);
        }
    }
}

/// The fast path, for a call that only these tools listen to. Taking the lock would make each call
/// wait until the previous one's stores had reached the other cores.
#[inline(always)]
pub fn enter_watched<'a>(entry: &'a Entry) -> Option<(Current<'a>, Rc<Rank>)> {
    let tools = TOOLS.get().filter(|_| fast_path::is_open() && listeners::has_one_listener())?;
    let current = listeners::begin_outermost_fast(entry)?;
    let rank = fast_path::rank()?;
    begin_on_the_fast_path(tools, entry);
    Some((listeners::hear_the_end_of(current), rank))
}

#[inline(never)]
fn begin_on_the_fast_path(tools: &Tools, entry: &Entry) {
    let thread = Thread::own();
    thread.take_the_fast_path();
    tools.begin(thread, entry);
}

fn end_on_the_fast_path(entry: &Entry) {
    Thread::leave_the_fast_path();
    if let Some(tools) = TOOLS.get() {
        tools.end(Thread::own(), entry);
    }
}

fn on_call(entry: &Entry, moment: Moment) {
    let Some(tools) = TOOLS.get() else { return };
    match moment {
        Moment::Begin => tools.begin(Thread::own(), entry),
        Moment::End => tools.end(Thread::own(), entry),
    }
}

#[inline(never)]
fn record_begin(tools: &Tools, entry: &Entry, site: sites::Site) {
    // Datatypes' names are in the rank. Other calls may come from a thread that must leave the rank
    // and its lock alone.
    let process = entry.signature.contains(":d").then(Process::lock);
    let rank = process.as_ref().and_then(|process| process.rank());
    tools.recorder.lock().begin(entry, site, rank.as_deref());
}

#[inline(never)]
fn record_end(tools: &Tools, cost: Cost) {
    tools.recorder.lock().end(cost);
}

/// Is the job under `--explain`?
pub fn is_narrated() -> bool {
    TOOLS.get().is_some_and(|tools| tools.recorder.lock().narrates)
}

/// The calling thread is the progress thread, and is about to work outside any call.
pub fn begin_progress_turn() {
    Thread::own().become_the_progress_thread();
    if let Some(Tools { profiler: Some(profiler), .. }) = TOOLS.get() {
        profiler.stand_in(Thread::own());
    }
}

/// Listens to a rank that is about to open its PML. The result is for the PML, once that is open.
pub fn watch(runtime: &Rc<Runtime>) -> impl FnOnce(Rc<Progress>) -> Rc<Progress> + use<> {
    let tools = TOOLS.get();
    let is_ordered = tools.is_some_and(|tools| tools.recorder.lock().traces_layers());
    let order = is_ordered.then(Rc::<Order>::default);
    if let Some(Tools { recorder, .. }) = tools.filter(|tools| tools.records_calls) {
        let order = order.clone();
        runtime.events.listen(move |event| recorder.lock().event(event, order.as_deref()));
    }
    let waits = tools.and_then(|tools| Some(tools.profiler.as_ref()?.watch(runtime)));
    move |progress| {
        let Some(waits) = waits else { return progress };
        waits.sign_fragments_of(progress.pml());
        let progress = Rc::into_inner(progress).expect("nothing else has the new PML yet");
        Rc::new(progress.wrap_pml(|real| Box::new(Watched { real, order })))
    }
}
