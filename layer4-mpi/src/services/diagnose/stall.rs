//! A rank's half of the proof of a deadlock.
//!
//! It reports twice: when nothing has moved for a while, and again if the launcher asks and a fresh
//! look still finds nothing. A rank that has any doubt reports nothing, and then there is no verdict.

use std::cell::Cell;
use std::fs;
use std::rc::{Rc, Weak};
use std::time::{Duration, Instant};

use glass_btl::Sleep;
use glass_pml::{Backlog, Stall, Traffic};
use glass_report::diagnosis::{Question, Statement, TOPIC};
use glass_runtime::loadable;

use super::{needs, tell};
use crate::abi::MPI_COMM_WORLD;
use crate::base::error::flush_standard_output;
use crate::objects::rank::Rank;
use crate::services::observe::channel;

/// Shorter waits are not reported. It has no bearing on whether a verdict is right.
const QUIET_FOR: Duration = Duration::from_millis(500);

struct StallReporter {
    rank: Weak<Rank>,
    stalls: Cell<u64>,
    /// What the launcher was told about the latest.
    told: Cell<Option<(Instant, Traffic)>>,
    /// It was read before the look that has just ended.
    question: Cell<Option<Question>>,
}

pub fn watch(rank: &Rc<Rank>) {
    let (stalls, told, question) = Default::default();
    let reporter = StallReporter { rank: Rc::downgrade(rank), stalls, told, question };
    rank.progress.watch_stalls(move |stall, sleep| reporter.before_sleep(stall, sleep));
}

impl StallReporter {
    fn before_sleep(&self, stall: Stall, sleep: &mut Sleep) {
        if let Some(left) = QUIET_FOR.checked_sub(stall.since.elapsed()) {
            return sleep.at_most(left);
        }
        let Some(rank) = self.rank.upgrade() else { return };
        let (asked_earlier, asked_now) = (self.question.take(), latest_question());
        let Some((traffic, backlog)) = evidence(&rank, stall) else {
            self.told.set(None);
            // A thread may end, or a debugger let go.
            return sleep.at_most(2 * QUIET_FOR);
        };
        channel::descriptor().inspect(|&socket| sleep.until_readable(socket));

        let now = Some((stall.since, traffic));
        if self.told.replace(now) != now {
            self.stalls.set(self.stalls.get() + 1);
            let Traffic { sent, received } = traffic;
            tell(&Statement::Stalled { stall: self.stalls.get(), sent, received });
        } else if asked_now.is_some() {
            // A peer's store to shared memory may have come between our look and the question.
            self.question.set(asked_now);
            sleep.cancel();
        } else if let Some(question) = asked_earlier.filter(|it| it.stall == self.stalls.get()) {
            flush_standard_output();
            tell(&Statement::StillStalled { question, wait: needs::wait(&rank, stall, &backlog) });
        }
    }
}

fn latest_question() -> Option<Question> {
    let question = |message: Vec<u8>| postcard::from_bytes(message.strip_prefix(&[TOPIC])?).ok();
    std::iter::from_fn(channel::receive).filter_map(question).last()
}

/// `None` unless only another rank of this job could end the stall.
// ANCHOR: evidence
fn evidence(rank: &Rank, stall: Stall) -> Option<(Traffic, Backlog)> {
    let (pml, runtime) = (rank.progress.pml(), rank.progress.runtime());
    // A session can ask for MPI_THREAD_MULTIPLE from any thread, at any time.
    let threads_may_call =
        stall.is_shared_by_threads || rank.communicators.peek(MPI_COMM_WORLD).is_none();
    let is_in_doubt = stall.may_end_alone
        || (threads_may_call && own_status("Threads:")? > 1 + u64::from(has_main_thread_exited()))
        || own_status("TracerPid:")? != 0
        || runtime.modex.knows_other_jobs()
        || rank.services().connections.has_open_port()
        || !runtime.params.text(&loadable::PATH).trim().is_empty();
    if is_in_doubt {
        return None;
    }
    Some((pml.traffic()?, pml.backlog().filter(|backlog| !backlog.is_sending)?))
}
// ANCHOR_END: evidence

/// It still counts among the threads then, as a zombie.
fn has_main_thread_exited() -> bool {
    let is_zombie = |status: Vec<u8>| String::from_utf8_lossy(&status).contains("\nState:\tZ");
    fs::read("/proc/self/status").is_ok_and(is_zombie)
}

/// A number from this thread's status. Its tracer stands for all threads'.
fn own_status(label: &str) -> Option<u64> {
    let status = fs::read("/proc/thread-self/status").ok()?;
    let status = String::from_utf8_lossy(&status);
    status.lines().find_map(|line| line.strip_prefix(label))?.trim().parse().ok()
}
