//! Futures that outlive the call that started them, such as nonblocking collectives.
//!
//! This is the whole "async runtime": a table of futures and a list of those worth polling.

use std::cell::RefCell;
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::task::{Context, Wake, Waker};

use parking_lot::Mutex;
use slab::Slab;

use super::Progress;

type BoxedFuture = Pin<Box<dyn Future<Output = ()>>>;

struct Task {
    /// Absent while it is being polled, because a user's operator may call back into MPI.
    future: Option<BoxedFuture>,
    waker: Waker,
    woken_while_polled: bool,
}

#[derive(Default)]
pub(super) struct Woken {
    /// Saves taking the lock when the list is empty.
    pub any: AtomicBool,
    keys: Mutex<Vec<usize>>,
}

struct TaskWaker {
    key: usize,
    woken: Arc<Woken>,
}

impl Wake for TaskWaker {
    fn wake(self: Arc<Self>) {
        self.woken.keys.lock().push(self.key);
        self.woken.any.store(true, Relaxed);
    }
}

#[derive(Default)]
pub(super) struct Tasks {
    table: RefCell<Slab<Task>>,
    pub woken: Arc<Woken>,
}

impl Progress {
    /// Starts a future now. If it does not finish at once, later waits and tests drive it.
    pub fn spawn(&self, future: impl Future<Output = ()> + 'static) {
        self.tasks.spawn(Box::pin(future));
    }

    /// Polls the tasks that have been woken, and then those that watch shared memory. Did the first
    /// kind run? Looking at memory that has not changed is not movement.
    #[inline(never)]
    pub(super) fn poll_tasks(&self) -> bool {
        let ran = self.tasks.run_woken();
        if !self.watchers.borrow().is_empty() {
            self.watchers.take().into_iter().for_each(Waker::wake);
            self.tasks.run_woken();
        }
        ran
    }
}

impl Tasks {
    fn spawn(&self, future: BoxedFuture) {
        let mut table = self.table.borrow_mut();
        let key = table.vacant_key();
        let waker = Waker::from(Arc::new(TaskWaker { key, woken: self.woken.clone() }));
        table.insert(Task { future: Some(future), waker, woken_while_polled: false });
        drop(table);
        self.poll(key);
    }

    /// Polls the tasks that have been woken. Were there any?
    fn run_woken(&self) -> bool {
        let any = self.woken.any.load(Relaxed);
        if any {
            self.woken.any.store(false, Relaxed);
            let keys = std::mem::take(&mut *self.woken.keys.lock());
            keys.into_iter().for_each(|key| self.poll(key));
        }
        any
    }

    fn poll(&self, key: usize) {
        let taken = self.table.borrow_mut().get_mut(key).and_then(|task| {
            task.woken_while_polled = task.future.is_none();
            Some((task.future.take()?, task.waker.clone()))
        });
        let Some((mut future, waker)) = taken else { return };
        let is_done = future.as_mut().poll(&mut Context::from_waker(&waker)).is_ready();
        let mut table = self.table.borrow_mut();
        if is_done {
            table.remove(key);
            return;
        }
        table[key].future = Some(future);
        if table[key].woken_while_polled {
            waker.wake();
        }
    }
}
