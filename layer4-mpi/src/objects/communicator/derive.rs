//! Making a communicator from another, with all of the parent's ranks taking part, and freeing it.

use std::rc::Rc;

use super::{Communicator, context, directory};
use crate::abi::*;
use crate::base::error::{Result, require};
use crate::base::table::is_predefined;
use crate::objects::group::Group;
use crate::objects::rank::Rank;

impl Communicator {
    /// A communicator that inherits this one's error handler, or nothing if this process is not in
    /// `group`. `remote_group` makes it an intercommunicator, or nothing if it is empty.
    pub fn child(&self, context: u64, group: Group, remote_group: Option<Group>) -> Option<Self> {
        let rank = group.rank_of(self.progress.runtime().modex.me())?;
        let has_partners = remote_group.as_ref().is_none_or(|remote| remote.size() > 0);
        has_partners.then(|| self.relative(context, group, rank, remote_group))
    }

    /// The same processes and topology, under a new context id. It sends no message.
    // ANCHOR: dup
    pub fn dup(&self) -> Communicator {
        let (group, remote_group) = (self.group.clone(), self.remote_group.clone());
        let copy = self.relative(self.next_context(), group, self.rank, remote_group);
        Communicator { topology: self.topology.clone(), ..copy }
    }
    // ANCHOR_END: dup

    /// `MPI_Comm_split`. With no `color`, this process joins nothing.
    // ANCHOR: split
    pub fn split(&self, color: Option<u64>, key: c_int) -> Result<Option<Communicator>> {
        let context = self.next_context();
        let wish = [color.is_some().into(), color.unwrap_or(0), key as u64];
        let alike = |group: &Group, wishes: Vec<[u64; 3]>| {
            let mut members = Vec::from_iter(group.peers().zip(wishes));
            members.retain(|(_, theirs)| theirs[..2] == wish[..2]);
            // The sort is stable, so equal keys keep the parent's order.
            members.sort_by_key(|&(_, [.., key])| key as c_int);
            members.into_iter().map(|(peer, _)| peer).collect::<Group>()
        };
        let (ours, theirs) = self.allgather_on_both_sides(wish)?;
        let remote_group = self.remote_group.as_ref().map(|remote| alike(remote, theirs));
        let group = alike(&self.group, ours);
        Ok(color
            .and_then(|color| self.child(context::derive([context, color]), group, remote_group)))
    }
    // ANCHOR_END: split

    /// `MPI_Comm_create`. Ranks of an intracommunicator may pass different groups, if they are
    /// disjoint; that needs no message either.
    pub fn create(&self, group: Group) -> Result<Option<Communicator>> {
        self.require_members(&group)?;
        let modex = &self.progress.runtime().modex;
        if self.remote_group.is_some() {
            let rank = group.rank_of(modex.me());
            return self.split(rank.map(|_| 0), rank.unwrap_or(0) as c_int);
        }
        let context = self.next_context();
        let first = group.peer(0).and_then(|first| self.group.rank_of(first));
        Ok(first
            .and_then(|first| self.child(context::derive([context, first.into()]), group, None)))
    }

    /// `MPI_Comm_compare`, for two different communicators.
    pub fn compare(&self, other: &Communicator) -> c_int {
        let remote = match (&self.remote_group, &other.remote_group) {
            (None, None) => MPI_IDENT,
            (Some(ours), Some(theirs)) => ours.compare(theirs),
            _ => MPI_UNEQUAL,
        };
        // The answers are numbered from most alike to least.
        self.group.compare(&other.group).max(remote).max(MPI_CONGRUENT)
    }

    pub fn require_members(&self, group: &Group) -> Result {
        let strangers = group.difference(&self.group).size();
        let why = format_args!(
            "{strangers} of the processes in group are not in the communicator; pass a subset of \
             its group"
        );
        require(strangers == 0, MPI_ERR_GROUP, why)
    }
}

impl Rank {
    /// Gives a new communicator its handle. Nothing becomes `MPI_COMM_NULL`.
    pub fn new_comm(&self, comm: impl Into<Option<Communicator>>) -> Result<MPI_Comm> {
        let Some(comm) = comm.into().map(Rc::new) else { return Ok(MPI_COMM_NULL) };
        comm.handle.set(self.communicators.insert(comm.clone())?);
        directory::publish(&comm);
        Ok(comm.handle.get())
    }

    /// `MPI_Comm_dup`: [`Communicator::dup`], with a handle and the attributes.
    pub fn duplicate(&self, old: &Communicator) -> Result<Rc<Communicator>> {
        let handle = self.new_comm(old.dup())?;
        let new = self.communicators.get("newcomm", handle)?;
        if let Err(error) = old.attributes.copy_to(old.handle.get(), &new.attributes, handle) {
            self.remove_comm(handle)?;
            return Err(error);
        }
        Ok(new)
    }

    /// `MPI_Comm_free`. Requests that use the communicator keep the object until they end.
    pub fn free_comm(
        &self,
        comm: &Communicator,
        part_from_members: impl FnOnce(&Communicator) -> Result,
    ) -> Result {
        let handle = comm.handle.get();
        if !is_predefined(handle) {
            comm.attributes.delete_all(handle)?;
            comm.buffer.detach(&self.progress)?;
            part_from_members(comm)?;
        }
        self.remove_comm(handle)
    }

    fn remove_comm(&self, handle: MPI_Comm) -> Result {
        self.communicators.remove("comm", handle)?;
        directory::withdraw(handle);
        Ok(())
    }
}
