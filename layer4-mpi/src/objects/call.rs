//! The one way into the library, and the one way back out to the user's code.
//!
//! Everything that the library owns is single-threaded. It is safe to keep in a global because one
//! thread at a time is inside: by the program's promise below `MPI_THREAD_MULTIPLE`, and by the
//! lock at that level.
#![allow(unsafe_code)]

use std::cell::{Cell, OnceCell};
use std::ops::Deref;
use std::ptr::{self, NonNull};
use std::rc::Rc;
use std::sync::LazyLock;
use std::sync::atomic::AtomicPtr;
use std::sync::atomic::Ordering::{Acquire, Release};

use glass_pml::{RankGuard, RankLock};

use crate::abi::c_int;
use crate::base::error::{self, Code, Error, ErrorOwner, Outcome};
use crate::objects::process::{Process, Rank};

struct OneThreadAtATime(Process);
// SAFETY: it is reached only through a `Call`, and one thread at a time has one: see above.
unsafe impl Sync for OneThreadAtATime {}
// SAFETY: as for `Sync`.
unsafe impl Send for OneThreadAtATime {}

static PROCESS: LazyLock<OneThreadAtATime> = LazyLock::new(|| {
    error::end_the_job_on_panic();
    OneThreadAtATime(Process::default())
});
static LOCK: RankLock = RankLock::new();
/// The rank, while calls may go straight in. Null sends them to [`enter_locked`].
static SHORTCUT: AtomicPtr<Rank> = AtomicPtr::new(ptr::null_mut());

thread_local! {
    static HOLDS_LOCK: Cell<bool> = const { Cell::new(false) };
}

/// An MPI call in progress. It gives access to the [`Rank`], and when it ends it hands any error
/// that the entry point is returning to the right error handler.
pub struct Call<State = Rc<Rank>> {
    name: &'static str,
    /// Whose error handler hears of a failure. With none, it is `MPI_COMM_SELF`'s.
    owner: OnceCell<Rc<dyn ErrorOwner>>,
    state: State,
    /// Last, so that the other fields are dropped while it is held.
    _turn: Option<Turn>,
}

/// Starts a call that needs MPI to be running. Make it an entry point's first statement.
// ANCHOR: enter
#[inline]
pub fn enter(name: &'static str) -> Outcome<Call> {
    let (state, turn) = match NonNull::new(SHORTCUT.load(Acquire)) {
        // SAFETY: the pointer came from the `Rc` that `Process` keeps for as long as the shortcut is open.
        Some(rank) => unsafe {
            Rc::increment_strong_count(rank.as_ptr());
            (Rc::from_raw(rank.as_ptr()), None)
        },
        None => wait_for_turn(name)?,
    };
    Ok(Call { name, owner: OnceCell::new(), state, _turn: turn })
}
// ANCHOR_END: enter

/// The way in when threads must take turns, or MPI is not running. `MPI_Comm_rank` and
/// `MPI_Comm_size` always come this way: programs call them from OpenMP threads, whatever they promised.
pub fn enter_locked(name: &'static str) -> Outcome<Call> {
    let (state, turn) = wait_for_turn(name)?;
    Ok(Call { name, owner: OnceCell::new(), state, _turn: turn })
}

#[cold]
fn wait_for_turn(name: &'static str) -> Outcome<(Rc<Rank>, Option<Turn>)> {
    let mut call = enter_anytime(name);
    let rank = call.running_rank().map_err(Code::from)?;
    Ok((rank, call._turn.take()))
}

/// Starts a call that is also legal before `MPI_Init`, after `MPI_Finalize` and from any thread.
/// It gives access to the [`Process`], and always takes the lock.
pub fn enter_anytime(name: &'static str) -> Call<&'static Process> {
    let turn = Turn::take();
    Call { name, owner: OnceCell::new(), state: &PROCESS.0, _turn: Some(turn) }
}

impl<State> Call<State> {
    /// The MPI function's name.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// What exists whether or not MPI is running.
    pub fn process(&self) -> &Process {
        &PROCESS.0
    }

    /// Sends this call's error, if it has one, to `owner`'s handler. The first owner named counts.
    #[inline]
    pub fn blame(&self, owner: Rc<dyn ErrorOwner>) {
        _ = self.owner.set(owner);
    }

    /// Out of line, like the end of a [`Turn`], so that the end of a call is small enough to inline.
    #[cold]
    #[inline(never)]
    fn raise(&mut self) {
        error::raise(&PROCESS.0, self.name, self.owner.take());
    }

    /// `MPI_Comm_call_errhandler` and its like, which succeed if the handler returns.
    pub fn call_errhandler(&self, owner: &dyn ErrorOwner, code: c_int) {
        Error::from_code(code).handle(self.process(), self.name, Some(owner), code);
    }
}

impl<State: Deref> Deref for Call<State> {
    type Target = State::Target;

    #[inline]
    fn deref(&self) -> &State::Target {
        &self.state
    }
}

impl<State> Drop for Call<State> {
    #[inline]
    fn drop(&mut self) {
        if error::any_is_being_returned() {
            self.raise();
        }
    }
}

struct Turn {
    guard: Option<RankGuard<'static>>,
}

impl Turn {
    fn take() -> Turn {
        let guard = LOCK.enter();
        HOLDS_LOCK.set(true);
        Turn { guard: Some(guard) }
    }
}

impl Drop for Turn {
    #[cold]
    #[inline(never)]
    fn drop(&mut self) {
        HOLDS_LOCK.set(false);
        self.guard = None;
    }
}

/// Runs the user's code, which may call MPI again. Hold no `RefCell` borrow across it.
pub fn call_user<T>(callback: impl FnOnce() -> T) -> T {
    let _ours = error::SetAside::new();
    if !HOLDS_LOCK.replace(false) {
        return callback();
    }
    // SAFETY: this thread holds the lock, and the user's code comes back in only through `enter`.
    let answer = unsafe { LOCK.released(callback) };
    HOLDS_LOCK.set(true);
    answer
}

/// The rank, for a debugger or a crash report, which cannot wait for the lock.
///
/// # Safety
/// No other thread uses the rank for as long as the result lives.
pub(crate) unsafe fn rank_without_entering() -> Option<Rc<Rank>> {
    PROCESS.0.rank()
}

/// Lets later calls go straight in to `rank`, which the caller keeps until it closes the shortcut.
pub(crate) fn open_shortcut(rank: &Rc<Rank>) {
    SHORTCUT.store(Rc::as_ptr(rank).cast_mut(), Release);
}

/// Sends later calls the slow way.
pub(crate) fn close_shortcut() {
    SHORTCUT.store(ptr::null_mut(), Release);
}

/// Makes later calls take turns. Call it from a call that began with [`enter_anytime`].
pub(crate) fn share_between_threads(rank: &Rank) {
    assert!(HOLDS_LOCK.get());
    crate::services::observe::expect_threads();
    close_shortcut();
    // SAFETY: this call holds the lock, and with the shortcut closed every later one takes it.
    unsafe { rank.progress.share_between_threads(&LOCK) };
}
