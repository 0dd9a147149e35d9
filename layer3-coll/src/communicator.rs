//! What this layer knows of a communicator: who is in it, and which messages are its own.

use std::rc::Rc;

use glass_btl::Peer;
use glass_pml::Progress;

use crate::Framework;

/// The processes of a group, in rank order.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Members {
    /// The first so many processes of this job, as in `MPI_COMM_WORLD`. It needs no list.
    World(usize),
    /// Any other group.
    Listed(Rc<[Peer]>),
}

impl Members {
    /// How many there are.
    #[inline]
    pub fn size(&self) -> usize {
        match self {
            Members::World(size) => *size,
            Members::Listed(peers) => peers.len(),
        }
    }

    /// The process that has this rank.
    #[inline]
    pub fn peer(&self, rank: usize) -> Peer {
        match self {
            Members::World(_) => Peer(rank as u32),
            Members::Listed(peers) => peers[rank],
        }
    }

    /// Every process, in rank order.
    pub fn peers(&self) -> impl Iterator<Item = Peer> {
        (0..self.size()).map(|rank| self.peer(rank))
    }
}

impl FromIterator<Peer> for Members {
    fn from_iter<I: IntoIterator<Item = Peer>>(peers: I) -> Members {
        Members::Listed(peers.into_iter().collect())
    }
}

/// One rank's view of a communicator. To make another, change the fields that differ in a copy of one.
#[derive(Clone)]
pub struct Communicator {
    /// The components that it chooses among.
    pub framework: Rc<Framework>,
    /// The rank's PML.
    pub progress: Rc<Progress>,
    /// Its context id. Collective messages use it with the lowest bit set.
    pub context: u64,
    /// This process's place among `members`.
    pub rank: usize,
    /// The (local) group.
    pub members: Members,
    /// An intercommunicator's remote group.
    pub remote: Option<Members>,
}

impl Communicator {
    /// The whole job, with context id 0.
    pub fn world(framework: &Rc<Framework>, progress: &Rc<Progress>) -> Communicator {
        let modex = &progress.runtime().modex;
        Communicator {
            framework: framework.clone(),
            progress: progress.clone(),
            context: 0,
            rank: modex.me().index(),
            members: Members::World(modex.size()),
            remote: None,
        }
    }

    /// How many ranks the (local) group has.
    #[inline]
    pub fn size(&self) -> usize {
        self.members.size()
    }

    /// An intracommunicator for a component's private use, made without a message. Parts that share
    /// a process must differ in `purpose`, which is never 0.
    pub fn part(&self, purpose: u64, members: Members, rank: usize) -> Communicator {
        // Multiplying by an odd number scatters the bits and maps no two values to one.
        let context = (self.context ^ purpose.rotate_left(32)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        Communicator { context, rank, members, remote: None, ..self.clone() }
    }
}
