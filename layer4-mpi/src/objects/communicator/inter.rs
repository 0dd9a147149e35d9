//! Joining two groups into an intercommunicator, and merging one.
//!
//! Each group has a leader. The leaders swap lists of names over a [`LeaderChannel`], and each passes what it
//! heard to its own group. If the processes come from several jobs, their modex entries follow.

use glass_btl::{Peer, ProcessName};
use glass_pml::{Buffer, Envelope, Mode, Progress};
use zerocopy::IntoBytes;

use super::values::values_in;
use super::{CallId, Communicator, context};
use crate::abi::*;
use crate::base::error::{Error, Result, require};
use crate::objects::group::Group;
use crate::objects::launcher;
use crate::objects::rank::Rank;

/// How two leaders talk.
pub trait LeaderChannel {
    /// Sends `ours`, and returns what the other leader sent.
    fn swap(&mut self, ours: &[u8]) -> Result<Vec<u8>>;
}

/// A channel between leaders that can already send each other messages.
pub struct Bridge<'a> {
    progress: &'a Progress,
    other_leader: Peer,
    envelope: Envelope,
}

impl Communicator {
    /// The channel from this process, which leads this communicator, to `other_leader`.
    pub fn bridge_to(&self, other_leader: Peer, call_id: CallId) -> Result<Bridge<'_>> {
        let why = format_args!("remote_leader is in the local group; the groups must not overlap");
        require(self.group.rank_of(other_leader).is_none(), MPI_ERR_RANK, why)?;
        let modex = &self.progress.runtime().modex;
        launcher::await_start_of(&self.progress, &self.framework, [other_leader].into_iter())?;
        let mut leaders = [modex.me(), other_leader];
        leaders.sort_by_key(|&leader| modex.name_of(leader));
        let context = call_id.context_for(modex, leaders.into_iter());
        let envelope = Envelope { context, source: 0, tag: 0 };
        Ok(Bridge { progress: &self.progress, other_leader, envelope })
    }

    /// Makes an intercommunicator with this one as its local side. Only `leader` runs `open_channel`,
    /// and if that fails, every rank of this side fails alike.
    pub fn join<L: LeaderChannel>(
        &self,
        rank: &Rank,
        leader: u32,
        open_channel: impl FnOnce() -> Result<L>,
    ) -> Result<Communicator> {
        let modex = &self.progress.runtime().modex;
        let our_names = Vec::from_iter(self.group.peers().map(|peer| modex.name_of(peer)));
        let mut channel = None;
        let news = self.bcast_result_of(leader, || {
            let (channel, ours) = (channel.insert(open_channel()?), rank.fresh_context());
            let reply = channel.swap(&[ours.as_bytes(), our_names.as_bytes()].concat())?;
            let (theirs, their_names) = split_context(&reply)?;
            let context = context::derive([ours.min(theirs), ours.max(theirs)]);
            Ok([context.as_bytes(), their_names].concat())
        })?;
        let (context, their_names) = split_context(&news)?;
        let their_names: Vec<ProcessName> = values_in(their_names);

        let mut swap = |ours: &[u8]| channel.as_mut().expect("the leader has opened it").swap(ours);
        // ANCHOR: entries
        if our_names.iter().chain(&their_names).any(|name| name.job != our_names[0].job) {
            let entries =
                self.bcast_result_of(leader, || swap(&modex.bundle_entries(self.group.peers())?))?;
            modex.introduce_all(&their_names, &entries)?;
            // Nobody may send until everyone can answer.
            self.barrier()?;
            self.bcast_result_of(leader, || swap(&[]))?;
        }
        // ANCHOR_END: entries
        let remote_group = their_names.into_iter().map(|name| modex.peer_named(name)).collect();
        Ok(self.relative(context, self.group.clone(), self.rank, Some(remote_group)))
    }

    /// `MPI_Intercomm_merge`. If both sides say the same, their first processes' names decide.
    pub fn merge(&self, is_high: bool) -> Result<Option<Communicator>> {
        let (ours, theirs) = (&self.group, self.remote()?);
        let context = self.next_context();
        let they_are_high = self.allgather_value(u8::from(is_high))?[0] != 0;
        let modex = &self.progress.runtime().modex;
        let mut sides = [(is_high, ours), (they_are_high, theirs)];
        sides.sort_by_key(|(is_high, side)| (*is_high, side.peer(0).map(|one| modex.name_of(one))));
        Ok(self.child(context, sides.iter().flat_map(|(_, side)| side.peers()).collect(), None))
    }

    /// The remote group, for a call that takes only an intercommunicator.
    pub fn remote(&self) -> Result<&Group> {
        let why = "comm is an intracommunicator; this call needs an intercommunicator";
        self.remote_group.as_ref().ok_or_else(|| Error::new(MPI_ERR_COMM, why))
    }

    /// For a call that takes only an intracommunicator.
    pub fn require_intra(&self) -> Result {
        let why = "this call does not take an intercommunicator; use MPI_Intercomm_merge first";
        require(self.remote_group.is_none(), MPI_ERR_COMM, format_args!("{why}"))
    }

    /// Checks an `argument` that names one of our partners.
    pub fn partner(&self, argument: &str, rank: c_int, class: c_int) -> Result<Peer> {
        self.partners().peer(rank as u32).ok_or_else(|| self.bad_rank(argument, rank, class))
    }
}

impl LeaderChannel for Bridge<'_> {
    fn swap(&mut self, ours: &[u8]) -> Result<Vec<u8>> {
        let (progress, pml) = (self.progress, self.progress.pml());
        let ours = Buffer::from_bytes(ours);
        let send = pml.isend(self.other_leader, self.envelope, &ours, Mode::Standard);
        let (message, status) = progress.wait_until(|| pml.mprobe(self.envelope.into()))?;
        let theirs = Buffer::scratch(status.bytes_sent);
        progress.wait(pml.imrecv(message, &theirs))?;
        progress.wait(send)?;
        Ok(theirs.to_vec())
    }
}

fn split_context(bytes: &[u8]) -> Result<(u64, &[u8])> {
    match bytes.split_first_chunk() {
        Some((context, names)) if names.len() >= size_of::<ProcessName>() => {
            Ok((u64::from_ne_bytes(*context), names))
        }
        _ => Err(Error::new(MPI_ERR_OTHER, "the other side named no processes; is it Glass MPI?")),
    }
}
