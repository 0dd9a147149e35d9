//! What a stalled call is waiting for. It goes into the report, and has no part in the verdict.
#![allow(unsafe_code)]

use std::ptr;
use std::rc::Rc;

use glass_pml::{Backlog, OfferedSend, Pattern, UnexpectedMessage};
use glass_report::diagnosis::{Need, Unreceived, Wait};

use super::{Communicators, comm_of, place_of, raised, world_rank};
use crate::abi::*;
use crate::objects::communicator::{Communicator, context};
use crate::objects::rank::Rank;
use crate::objects::request::Activity;
use crate::services::observe::{Entry, Kind, with_current};
use crate::services::window::{Awaited, Window};

// These keep the whole within one message.
const MOST_NEEDS: usize = 16;
const MOST_UNRECEIVED: usize = 32;
const MOST_MEMBERS: usize = 4096;

pub fn wait(rank: &Rank, is_in_launcher_barrier: bool, backlog: &Backlog) -> Wait {
    let stalled = StalledRank { rank, backlog, comms: Communicators::of(rank) };
    let (place, mut needs) =
        with_current(|entry| (place_of(entry, rank), stalled.needs(entry))).unwrap_or_default();
    let last_barrier = context::derive([context::LAST_BARRIER]);
    if is_in_launcher_barrier || backlog.posted.iter().any(|it| it.pattern.context == last_barrier)
    {
        needs = vec![Need::Finalize];
    }
    needs.truncate(MOST_NEEDS);
    let messages = backlog.unexpected.iter().filter_map(|message| stalled.unreceived(message));
    Wait {
        place,
        needs,
        unreceived: messages.take(MOST_UNRECEIVED).collect(),
        raised: raised::exception(),
    }
}

struct StalledRank<'a> {
    rank: &'a Rank,
    backlog: &'a Backlog,
    comms: Communicators,
}

impl StalledRank<'_> {
    fn needs(&self, entry: &Entry) -> Vec<Need> {
        if ["MPI_Wait", "MPI_Test"].iter().any(|start| entry.name().starts_with(start)) {
            let needs = requests_of(entry).filter_map(|handle| self.request(handle));
            return needs.take(MOST_NEEDS).collect();
        }
        let windows = self.rank.services().windows.handles().into_iter();
        if let Some(need) =
            windows.filter_map(|it| self.rank.services().windows.peek(it)).find_map(epoch)
        {
            return vec![need];
        }
        if entry.name().starts_with("MPI_File_") && entry.argument("comm").is_none() {
            let file = self.rank.services().files.awaited(entry.argument("fh").map(MPI_File));
            return Vec::from_iter(file.map(|file| collective(file.comm(), None)));
        }
        let comm = entry.argument("comm").or(entry.argument("comm_old"));
        let Some(comm) = comm.and_then(|comm| self.rank.communicators.peek(MPI_Comm(comm))) else {
            return self.unfinished_sends();
        };
        let number = |name| entry.argument(name).map(|word| word as c_int);
        match (number("dest"), number("source")) {
            (None, None) if entry.name().contains("_buffer") => self.unfinished_sends(),
            // Only some ranks of the communicator make this call, and we cannot see which.
            (None, None) if entry.name() == "MPI_Comm_create_group" => Vec::new(),
            (None, None) => vec![collective(&comm, number("root"))],
            (dest, source) => {
                let send = dest.and_then(|dest| self.latest_send(world_rank(&comm, dest as u32)?));
                let tag = number("recvtag").or(number("tag")).unwrap_or_default();
                let pattern = source.and_then(|source| comm.pattern(source, tag).ok().flatten());
                // The receive of an `MPI_Sendrecv` may have been matched already.
                let is_open = |pattern: &Pattern| {
                    dest.is_none() || self.backlog.posted.iter().any(|it| it.pattern == *pattern)
                };
                send.into_iter().chain(pattern.filter(is_open).map(|it| self.receive(it))).collect()
            }
        }
    }

    fn request(&self, handle: MPI_Request) -> Option<Need> {
        let snapshot = self.rank.snapshot_of(handle)?;
        match snapshot.activity? {
            Activity::Send(request) => {
                self.send(self.backlog.offered.iter().find(|it| it.request == request)?)
            }
            Activity::Receive(request) => {
                let posted = self.backlog.posted.iter().find(|it| it.request == request)?;
                Some(self.receive(posted.pattern))
            }
            Activity::Other(operation) if !operation.is_complete() => {
                Some(Need::Request(snapshot.comm.as_deref().map(comm_of)))
            }
            _ => None,
        }
    }

    fn unfinished_sends(&self) -> Vec<Need> {
        self.backlog.offered.iter().take(MOST_NEEDS).filter_map(|send| self.send(send)).collect()
    }

    fn latest_send(&self, to: u32) -> Option<Need> {
        self.send(self.backlog.offered.iter().rfind(|send| send.to.0 == to)?)
    }

    fn send(&self, &OfferedSend { to, sequence, bytes, .. }: &OfferedSend) -> Option<Need> {
        let eager_limit = self.rank.progress.pml().route(to)?.eager_limit;
        Some(Need::Send { to: to.0, sequence, bytes, eager_limit })
    }

    fn receive(&self, Pattern { context, source, tag }: Pattern) -> Need {
        let Some(comm) = self.comms.find(context) else { return Need::Request(None) };
        let from = source.and_then(|source| world_rank(comm, source));
        Need::Receive { from, tag, comm: comm_of(comm) }
    }

    /// The library's own messages would only confuse.
    fn unreceived(&self, message: &UnexpectedMessage) -> Option<Unreceived> {
        let &UnexpectedMessage { from, sequence, envelope, bytes, .. } = message;
        let comm = comm_of(self.comms.find(envelope.context)?);
        Some(Unreceived { from: from.0, sequence, tag: envelope.tag, comm, bytes })
    }
}

fn collective(comm: &Communicator, root: Option<c_int>) -> Need {
    let remote = comm.remote_group.iter().flat_map(|group| group.peers());
    let members = comm.group.peers().chain(remote).take(MOST_MEMBERS).map(|peer| peer.0).collect();
    // On an intercommunicator, the two sides are right to name the root differently.
    let root = root.filter(|_| comm.remote_group.is_none());
    Need::Collective { comm: comm_of(comm), members, root }
}

fn epoch(window: Rc<Window>) -> Option<Need> {
    let number = |rank: usize| world_rank(&window.comm, rank as u32);
    let need = |from, call: &str| Some(Need::Epoch { from: number(from)?, call: call.into() });
    match window.awaited()? {
        Awaited::Everyone => Some(collective(&window.comm, None)),
        Awaited::Post { from } => need(from, "MPI_Win_post"),
        Awaited::Complete { from } => need(from, "MPI_Win_complete"),
        Awaited::Lock { on } => Some(Need::Lock { on: number(on)? }),
    }
}

/// The handles that a wait call was given.
pub fn requests_of(entry: &Entry) -> impl Iterator<Item = MPI_Request> {
    let count = entry.argument("count").or(entry.argument("incount")).unwrap_or(1);
    let arrays = entry.arguments().filter(|argument| argument.1 == Kind::Requests).take(1);
    arrays.flat_map(move |(.., address)| {
        let first = ptr::with_exposed_provenance::<MPI_Request>(address);
        // SAFETY: the call checked this array before it began to wait, and is still using it.
        (0..count).map(move |index| unsafe { first.add(index).read() })
    })
}
