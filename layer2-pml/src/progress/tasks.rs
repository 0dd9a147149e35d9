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

type BoxedFuture = Pin<Box<dyn Future<Output = ()>>>;

struct Task {
    /// Absent while it is being polled, because a user's operator may call back into MPI.
    future: Option<BoxedFuture>,
    waker: Waker,
    woken_while_polled: bool,
}

#[derive(Default)]
struct Woken {
    /// Saves taking the lock when the list is empty.
    any: AtomicBool,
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
    woken: Arc<Woken>,
}

impl Tasks {
    pub fn spawn(&self, future: BoxedFuture) {
        let mut table = self.table.borrow_mut();
        let key = table.vacant_key();
        let waker = Waker::from(Arc::new(TaskWaker { key, woken: self.woken.clone() }));
        table.insert(Task { future: Some(future), waker, woken_while_polled: false });
        drop(table);
        self.poll(key);
    }

    #[inline]
    pub fn any_woken(&self) -> bool {
        self.woken.any.load(Relaxed)
    }

    /// Polls the tasks that have been woken. Were there any?
    #[inline]
    pub fn run_woken(&self) -> bool {
        let any = self.any_woken();
        if any {
            self.poll_woken();
        }
        any
    }

    #[inline(never)]
    fn poll_woken(&self) {
        self.woken.any.store(false, Relaxed);
        let keys = std::mem::take(&mut *self.woken.keys.lock());
        keys.into_iter().for_each(|key| self.poll(key));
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
