//! The rank that a rooted operation starts from or ends at.

/// The `root` argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Root {
    /// This rank of the communicator; on an intercommunicator, of the remote group.
    Rank(usize),
    /// `MPI_ROOT`: this process, on an intercommunicator.
    Me,
    /// `MPI_PROC_NULL`: another process of this group, on an intercommunicator.
    ProcNull,
}

impl Root {
    /// The root of a call on an intracommunicator.
    ///
    /// # Panics
    /// On the two values that only an intercommunicator takes.
    #[inline]
    pub fn rank(self) -> usize {
        match self {
            Root::Rank(rank) => rank,
            Root::Me | Root::ProcNull => panic!("{self:?} is a root only on an intercommunicator"),
        }
    }
}
