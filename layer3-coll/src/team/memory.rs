//! What an algorithm does without a message: in its own memory, or in memory that the ranks share.

use glass_pml::Buffer;

use crate::{Failure, Team};

impl Team<'_> {
    /// Memory for the algorithm's own use.
    #[inline]
    pub fn scratch(&self, len: usize) -> Buffer {
        self.pml.scratch(len)
    }

    /// Scratch memory that holds the bytes of `data`.
    pub(crate) fn copy_of(&self, data: &Buffer) -> Buffer {
        let copy = self.scratch(data.len());
        copy.copy_from(data);
        copy
    }

    /// Moves data within this rank. Like a message, it may turn out too long for `into`.
    #[inline]
    pub fn copy(&self, data: &Buffer, into: &Buffer) {
        if data.len() == into.len() {
            return into.copy_from(data);
        }
        if data.len() > into.len() {
            self.fail(Failure::Truncated { from: self.rank(), sent: data.len(), room: into.len() });
        }
        let common = 0..data.len().min(into.len());
        into.slice(common.clone()).copy_from(&data.slice(common));
    }

    /// Tells `--explain` and `--trace` that this rank has waited for `rank`, with no message.
    #[inline]
    pub(crate) fn announce_wait(&self, rank: usize) {
        let communicator = self.communicator();
        let event = || glass_btl::Event::Waited { on: communicator.members.peer(rank) };
        communicator.progress.runtime().events.emit(event);
    }

    /// Runs an algorithm to its end, on the caller's own stack.
    #[inline]
    pub(crate) fn block_on(&self, work: impl Future<Output = ()>) {
        if let Err(failure) = self.communicator.progress.block_on(work) {
            self.fail(failure.into());
        }
    }
}
