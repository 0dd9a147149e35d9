//! Waiting for the launcher. Like every wait, it keeps messages moving and lets other threads in.

use std::ops::Range;

use glass_btl::Peer;
use glass_coll::Framework;
use glass_pml::{Buffer, Envelope, Mode, Progress};
use glass_runtime::{LauncherReply, LauncherRequest};

use crate::base::error::Result;
use crate::objects::communicator::context;

/// The outer result is the transports', and the inner one is the launcher's, with its reason.
pub fn ask(
    progress: &Progress,
    mut request: LauncherRequest,
) -> Result<Result<LauncherReply, String>> {
    wait(progress, || progress.runtime().modex.poll_request(&mut request).transpose())
}

/// A rank that began with a session has not waited for the job. This waits until `peers` have started
/// MPI too, and checks its settings against the first one's.
pub fn await_start_of(
    progress: &Progress,
    coll: &Framework,
    peers: impl Iterator<Item = Peer>,
) -> Result {
    let modex = &progress.runtime().modex;
    if !modex.started_alone() {
        return Ok(());
    }
    let mut ranks =
        Vec::from_iter(peers.filter(|&it| it != modex.me() && it.index() < modex.size()));
    ranks.sort_unstable();
    for run in ranks.chunk_by(|one, next| one.0 + 1 == next.0) {
        let run = Range { start: run[0].0, end: run[0].0 + run.len() as u32 };
        wait_for_yes(progress, || modex.have_started(run.clone()))?;
    }
    if ranks.len() + 1 == modex.size() {
        modex.compare_bindings();
    }
    let Some(&first) = ranks.first() else { return Ok(()) };
    glass_pml::check_agreement(progress.runtime(), first)?;
    Ok(coll.check_settings_against(first)?)
}

/// Returns once every process of the job has started MPI, or has exited.
pub fn finish_first_barrier(progress: &Progress) -> Result {
    let modex = &progress.runtime().modex;
    if modex.started_alone() { wait_for_yes(progress, || modex.barrier_is_over()) } else { Ok(()) }
}

/// Returns once every process of the job is leaving. One may come hours after another, so where the
/// launcher would give up, the ranks first wait for each other in a dissemination barrier.
pub fn last_barrier(progress: &Progress) -> Result {
    let (pml, modex, nothing) = (progress.pml(), &progress.runtime().modex, Buffer::empty());
    let (me, size) = (modex.me().index(), modex.size());
    let rounds = if modex.barrier_may_time_out() { size.next_power_of_two().ilog2() } else { 0 };
    for round in 0..rounds {
        let context = context::derive([context::LAST_BARRIER]);
        let envelope = Envelope { context, source: 0, tag: round as i32 };
        let to = Peer(((me + (1 << round)) % size) as u32);
        let sending = pml.isend(to, envelope, &nothing, Mode::Standard);
        progress.wait(pml.irecv(envelope.into(), &nothing))?;
        progress.wait(sending)?;
    }
    Ok(progress.launcher_barrier()?)
}

fn wait_for_yes(progress: &Progress, ask: impl Fn() -> glass_btl::Result<bool>) -> Result {
    Ok(wait(progress, || ask().map(|yes| yes.then_some(())).transpose())??)
}

fn wait<T>(progress: &Progress, mut poll: impl FnMut() -> Option<T>) -> Result<T> {
    let (runtime, mut answer) = (progress.runtime().clone(), None);
    let has_answer = || {
        answer = answer.take().or_else(&mut poll);
        answer.is_some()
    };
    let arm = move |sleep: &mut _| runtime.modex.arm_launcher(sleep);
    progress.block_on(progress.until_outside(has_answer, arm))?;
    Ok(answer.expect("the wait ends only with an answer"))
}
