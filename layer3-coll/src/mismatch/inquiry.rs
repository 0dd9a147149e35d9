//! Asking the peer that a call has long waited for whether it was given the same count.
//!
//! Ranks that were given the same run the same algorithm, which cannot deadlock. So from a rank that
//! is stuck, the chain of who waits for whom leads to two that differ, and one of them asks the other.
//!
//! A peer answers only if it differs. A correct program thus sends one short message for each long
//! wait, and only to a peer that cannot have left the job, since the asker has not.

use std::collections::BTreeMap;
use std::fmt;
use std::rc::Rc;
use std::time::Duration;

use glass_btl::Peer;
use glass_os::Instant;
use glass_pml::{Buffer, Envelope, Mode, Pattern, Progress, Request};
use glass_runtime::ProcessName;
use zerocopy::{FromBytes, Immutable, IntoBytes};

use super::journal::Journal;
use super::ledger::{CallId, Claim, Shape};
use crate::{Framework, Operation};

const QUESTION: i32 = 0;
const ANSWER: i32 = 1;
/// Many mismatches end the call with an error, which the program may want to handle. This gives
/// such a call time to end, once both ranks are in it.
const GRACE: Duration = Duration::from_secs(1);
/// A program may have thousands of calls waiting for one late rank.
const MOST_QUESTIONS_PER_LOOK: usize = 32;
/// Bounds the questions about calls that this rank has forgotten, or will never make.
const MOST_OPEN_QUESTIONS: usize = 1 << 16;

#[derive(FromBytes, IntoBytes, Immutable)]
#[repr(C)]
struct Message {
    from: ProcessName,
    claim: Claim,
}

/// One rank's questions to its peers, and theirs to it.
pub struct Inquiry {
    journal: Rc<Journal>,
    context: u64,
    patience: Duration,
    /// The calls that were waiting at the last look.
    waits: BTreeMap<CallId, Wait>,
    /// Questions about calls that this rank has not begun yet.
    questions: BTreeMap<(CallId, Peer), Shape>,
    arriving: Vec<(Request, Buffer)>,
}

struct Wait {
    shape: Shape,
    peer: Peer,
    /// Since when it has waited for this peer.
    since: Instant,
    has_asked: bool,
    /// What some peer has instead, and since when that is known.
    mismatch: Option<(Mismatch, Instant)>,
}

/// Two ranks' arguments to one call, which is stuck. `Display` gives the sentence.
#[derive(Clone, Copy)]
pub struct Mismatch {
    /// The communicator's context id.
    pub context: u64,
    ours: Shape,
    peer: Peer,
    theirs: Shape,
}

impl Inquiry {
    /// Its messages use `context`, which nothing else may. It asks after a wait of `patience`.
    pub fn new(framework: &Framework, context: u64, patience: Duration) -> Inquiry {
        let (waits, questions, arriving) = Default::default();
        Inquiry {
            journal: framework.journal.clone(),
            context,
            patience,
            waits,
            questions,
            arriving,
        }
    }

    /// Calls `hook` now and then as collective calls begin, so that even a rank that never waits
    /// can [look](Inquiry::look).
    pub fn watch_calls(framework: &Framework, hook: impl Fn() + 'static) {
        framework.journal.watch(hook);
    }

    /// Asks, answers, and says whether a call is stuck. Call it about twice a second.
    pub fn look(&mut self, progress: &Progress, now: Instant) -> Option<Mismatch> {
        self.update_waits(now);
        self.receive(progress, now);
        self.answer(progress, now);
        let is_due = |wait: &Wait| !wait.has_asked && now - wait.since >= self.patience;
        let due = self.waits.iter_mut().filter(|(_, wait)| is_due(wait));
        for (&call, wait) in due.take(MOST_QUESTIONS_PER_LOOK) {
            wait.has_asked = true;
            send(progress, self.context, wait.peer, QUESTION, Claim { call, shape: wait.shape });
        }
        let mut known = self.waits.values().filter_map(|wait| wait.mismatch);
        known.find(|&(_, since)| now - since >= GRACE).map(|(mismatch, _)| mismatch)
    }

    /// Could another look do something, even if nothing moves until then?
    pub fn has_plans(&self) -> bool {
        self.waits.values().any(|wait| !wait.has_asked || wait.mismatch.is_some())
    }

    /// Has it nothing to do until a call waits for long, or a message comes in its context?
    pub fn is_idle(&self) -> bool {
        self.waits.is_empty() && self.questions.is_empty() && self.arriving.is_empty()
    }

    fn update_waits(&mut self, now: Instant) {
        let mut earlier = std::mem::take(&mut self.waits);
        for (Claim { call, shape }, peer) in self.journal.waiting() {
            let fresh = Wait { shape, peer, since: now, has_asked: false, mismatch: None };
            let wait = match earlier.remove(&call) {
                Some(wait) if wait.peer == peer => wait,
                Some(wait) => Wait { mismatch: wait.mismatch, ..fresh },
                None => fresh,
            };
            self.waits.insert(call, wait);
        }
    }

    fn receive(&mut self, progress: &Progress, now: Instant) {
        let pml = progress.pml();
        for tag in [QUESTION, ANSWER] {
            let pattern = Pattern { context: self.context, source: None, tag: Some(tag) };
            while let Some((message, _)) = pml.mprobe(pattern) {
                let buffer = Buffer::from_bytes(&[0; size_of::<Message>()]);
                self.arriving.push((pml.imrecv(message, &buffer), buffer));
            }
        }
        for (request, buffer) in std::mem::take(&mut self.arriving) {
            let Some(status) = pml.test(request) else {
                self.arriving.push((request, buffer));
                continue;
            };
            let Message { from, claim } =
                Message::read_from_bytes(&buffer.to_vec()).expect("the buffer is a message long");
            let peer = progress.runtime().modex.peer_named(from);
            if status.tag == ANSWER {
                self.note_mismatch(claim, peer, now);
            } else {
                if self.questions.len() == MOST_OPEN_QUESTIONS {
                    self.questions.pop_first();
                }
                self.questions.insert((claim.call, peer), claim.shape);
            }
        }
    }

    fn answer(&mut self, progress: &Progress, now: Instant) {
        if self.questions.is_empty() {
            return;
        }
        let mut known = Vec::new();
        self.journal.recall(&mut |run| {
            let asked = self.questions.range((run.first.call, Peer(0))..(run.end(), Peer(0)));
            known.extend(asked.map(|(&question, _)| (question, run.first.shape)));
        });
        for (question @ (call, peer), ours) in known {
            if let Some(theirs) = self.questions.remove(&question).filter(|&it| it != ours) {
                send(progress, self.context, peer, ANSWER, Claim { call, shape: ours });
                self.note_mismatch(Claim { call, shape: theirs }, peer, now);
            }
        }
    }

    fn note_mismatch(&mut self, Claim { call, shape: theirs }: Claim, peer: Peer, now: Instant) {
        if let Some(wait) = self.waits.get_mut(&call) {
            let mismatch = Mismatch { context: call.context, ours: wait.shape, peer, theirs };
            wait.mismatch.get_or_insert((mismatch, now));
        }
    }
}

fn send(progress: &Progress, context: u64, to: Peer, tag: i32, claim: Claim) {
    let (pml, modex) = (progress.pml(), &progress.runtime().modex);
    let data = Buffer::from_bytes(Message { from: modex.name_of(modex.me()), claim }.as_bytes());
    let request = pml.isend(to, Envelope { context, source: 0, tag }, &data, Mode::Standard);
    if request != Request::DONE {
        pml.detach(request);
    }
}

impl fmt::Display for Mismatch {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        use Operation::*;
        let Mismatch { ours, peer, theirs, .. } = self;
        let operation = |shape: &Shape| Operation::ALL.get(shape.operation as usize).copied();
        let [call, their_call] =
            [ours, theirs].map(|it| operation(it).map_or("?", Operation::name));
        if call != their_call {
            return write!(
                out,
                "this rank's {call} can never end, because {peer} made {their_call} in its place; \
                 all ranks must make the same collective calls, in the same order"
            );
        }
        write!(out, "this {call} can never end, because ")?;
        if ours.bytes != theirs.bytes {
            let unit = match operation(ours) {
                Some(Gather | Scatter | Allgather | Alltoall) => " for each rank",
                Some(Allgatherv) => " for each rank, on average,",
                _ => "",
            };
            write!(
                out,
                "it has {} bytes{unit} on this rank and {} on {peer}; the counts and datatypes of \
                 a collective call must describe the same data on every rank",
                ours.bytes, theirs.bytes
            )
        } else if operation(ours) == Some(Alltoall) {
            write!(out, "only one of this rank and {peer} gave MPI_IN_PLACE; all must, or none")
        } else {
            write!(out, "{peer} gave another operator or datatype; all ranks must give the same")
        }
    }
}
