//! Getting events to a tool's callbacks.
//!
//! An event happens in the middle of a layer's work, where no user code may run. So it is copied
//! into a queue, which is emptied as the MPI call returns. No lock of the rank's is held then, and
//! callbacks run one at a time: that is `MPI_T_CB_REQUIRE_NONE`, which every callback satisfies.
#![allow(unsafe_code)]

use std::cell::Cell;
use std::collections::BTreeMap;
use std::sync::Once;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::{mem, ptr};

use glass_btl::Event;

use super::events::{EVENT_TYPES, Instance, translate};
use super::{Outcome, Tool, ToolCall, ToolError, lock};
use crate::abi::*;
use crate::base::lock::is_progress_thread;
use crate::base::mutex::Mutex;
use crate::base::pointer::FIRST_PAGE;
use crate::objects::world::{self, World};
use crate::services::observe::{self, Entry, Moment};

/// Past this many in one call, events are counted as dropped.
const MOST_QUEUED: usize = 1 << 16;
const SAFETY: MPI_T_cb_safety = MPI_T_CB_REQUIRE_NONE;

/// The address that a tool wants its callback to be given.
#[derive(Clone, Copy)]
pub struct UserData(usize);

/// What an `MPI_T_event_registration` names.
#[derive(Default)]
pub struct Registration {
    kind: usize,
    /// By the safety that each promises. The least demanding of them is the one that is called.
    pub callbacks: BTreeMap<MPI_T_cb_safety, (MPI_T_event_cb_function, UserData)>,
    pub on_dropped: Option<MPI_T_event_dropped_cb_function>,
    dropped: MPI_Count,
}

#[derive(Default)]
pub struct Queue {
    /// For each type of event, the registrations that have a callback.
    subscribers: [Vec<MPI_T_event_registration>; EVENT_TYPES.len()],
    events: Vec<Instance>,
    free_callbacks: Vec<(MPI_T_event_registration, MPI_T_event_free_cb_function, UserData)>,
    /// The event that callbacks are being shown. Its handle comes from the count of those shown.
    showing: Option<Instance>,
    shown: usize,
}

/// Held by the one thread that runs callbacks.
static DELIVERING: Mutex<()> = Mutex::new(());
/// The progress thread has left something in the queue, for the program's next call to deliver.
static PROGRESS_HAS_QUEUED: AtomicBool = AtomicBool::new(false);

thread_local! {
    /// How many MPI calls and deliveries this thread is inside.
    static DEPTH: Cell<u32> = const { Cell::new(0) };
    /// This thread has left something in the queue.
    static HAS_QUEUED: Cell<bool> = const { Cell::new(false) };
}

/// Has every later call deliver its events. Call it with no lock held.
pub fn start() {
    static STARTED: Once = Once::new();
    STARTED.call_once(|| observe::listen(on_call));
}

fn on_call(_: &Entry, moment: Moment) {
    if moment == Moment::Begin {
        return DEPTH.set(DEPTH.get() + 1);
    }
    if DEPTH.get() <= 1 && (HAS_QUEUED.take() || takes_over_from_progress()) {
        // What a callback's own MPI calls cause then waits for the next delivery.
        DEPTH.set(1);
        deliver();
    }
    DEPTH.set(DEPTH.get().saturating_sub(1));
}

/// A few calls may come from any thread, but a tool expects its callbacks where the others are made.
fn takes_over_from_progress() -> bool {
    let may_deliver = || match world::get() {
        World::Running { thread_level: ..=MPI_THREAD_FUNNELED, main_thread } => {
            main_thread == glass_os::this_thread()
        }
        _ => true,
    };
    PROGRESS_HAS_QUEUED.load(Relaxed) && may_deliver() && PROGRESS_HAS_QUEUED.swap(false, Relaxed)
}

fn deliver() {
    let _alone = DELIVERING.lock();
    for event in with_tool(|tool| mem::take(&mut tool.queue.events)) {
        show(event);
    }
    for handle in with_tool(|tool| tool.queue.subscribers.concat()) {
        let take_count = |it: &mut Registration| {
            let (handler, data) = (it.on_dropped?, it.callback()?.1);
            (it.dropped > 0).then(|| (handler, mem::take(&mut it.dropped), data))
        };
        if let Some((handler, count, data)) = with_registration(handle, take_count) {
            // SAFETY: the tool registered this function, and has not freed the registration.
            unsafe { handler(count, handle, 0, SAFETY, data.pointer()) };
        }
    }
    while let Some((handle, on_free, data)) = with_tool(|tool| tool.queue.free_callbacks.pop()) {
        // SAFETY: the tool gave `MPI_T_event_handle_free` this function to be called once.
        unsafe { on_free(handle, SAFETY, data.pointer()) };
    }
}

fn show(event: Instance) {
    let (instance, subscribers) = with_tool(|Tool { queue, .. }| {
        let subscribers = queue.subscribers[event.kind].clone();
        (queue.showing, queue.shown) = (Some(event), queue.shown + 1);
        (MPI_T_event_instance(FIRST_PAGE + queue.shown), subscribers)
    });
    for handle in subscribers {
        // An earlier callback may have freed this registration.
        if let Some((callback, data)) = with_registration(handle, |it| it.callback()) {
            // SAFETY: the tool registered this function, and has not freed the registration.
            unsafe { callback(instance, handle, SAFETY, data.pointer()) };
        }
    }
    with_tool(|tool| tool.queue.showing = None);
}

fn with_tool<T>(visit: impl FnOnce(&mut Tool) -> T) -> T {
    visit(&mut lock().expect("only a tool starts deliveries"))
}

fn with_registration<T>(
    handle: MPI_T_event_registration,
    visit: impl FnOnce(&mut Registration) -> Option<T>,
) -> Option<T> {
    with_tool(|tool| tool.registrations.with("", handle, visit).ok().flatten())
}

impl UserData {
    pub fn new(pointer: *mut c_void) -> UserData {
        UserData(pointer.expose_provenance())
    }

    fn pointer(self) -> *mut c_void {
        ptr::with_exposed_provenance_mut(self.0)
    }
}

impl Registration {
    fn callback(&self) -> Option<(MPI_T_event_cb_function, UserData)> {
        self.callbacks.values().next().copied()
    }
}

impl Tool {
    pub(super) fn enqueue(&mut self, event: &Event) {
        let Tool { queue, registrations, .. } = self;
        translate(event, |kind, values| {
            if queue.subscribers[kind].is_empty() {
                return;
            }
            match is_progress_thread() {
                true => PROGRESS_HAS_QUEUED.store(true, Relaxed),
                false => HAS_QUEUED.set(true),
            }
            if queue.events.len() < MOST_QUEUED {
                return queue.events.push(Instance::new(kind, values));
            }
            for &handle in &queue.subscribers[kind] {
                _ = registrations.with("", handle, |it| it.dropped += 1);
            }
        });
    }

    /// Call it after any change to the registrations or their callbacks.
    pub fn list_subscribers(&mut self) {
        self.queue.subscribers = Default::default();
        for handle in self.registrations.handles() {
            let kind = self.registrations.with("", handle, |it| it.callback().and(Some(it.kind)));
            if let Ok(Some(kind)) = kind {
                self.queue.subscribers[kind].push(handle);
            }
        }
    }

    /// An instance is good only during its callbacks.
    pub fn instance(&self, handle: MPI_T_event_instance) -> Outcome<&Instance> {
        let showing = self.queue.showing.as_ref();
        let instance = showing.filter(|_| handle.0 == FIRST_PAGE + self.queue.shown);
        instance.ok_or(ToolError::new(MPI_T_ERR_INVALID_HANDLE))
    }
}

impl ToolCall<'_> {
    pub fn register(&mut self, kind: usize) -> Outcome<MPI_T_event_registration> {
        self.start_listening();
        Ok(self.registrations.insert(Registration { kind, ..Registration::default() })?)
    }

    /// `on_free` is called once no other callback of this registration can be running.
    pub fn unregister(
        &mut self,
        handle: MPI_T_event_registration,
        on_free: Option<MPI_T_event_free_cb_function>,
        data: UserData,
    ) -> Outcome {
        self.registrations.remove("", handle)?;
        self.list_subscribers();
        self.queue.free_callbacks.extend(on_free.map(|on_free| (handle, on_free, data)));
        HAS_QUEUED.set(true);
        Ok(())
    }
}
