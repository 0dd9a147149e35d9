//! An ordered set of processes.

mod psets;
mod sets;

use std::rc::Rc;

use glass_btl::Peer;

pub use self::psets::{PROCESS_SETS, process_set};

/// Maps ranks to peers. It is cheap to clone.
#[derive(Clone, Debug)]
pub enum Group {
    /// Peers with consecutive numbers, which take no memory however many they are.
    Range {
        first: Peer,
        size: u32,
    },
    List(Rc<[Peer]>),
}

impl Group {
    #[inline]
    pub fn size(&self) -> u32 {
        match self {
            Group::Range { size, .. } => *size,
            Group::List(peers) => peers.len() as u32,
        }
    }

    /// The process with this rank, if the group has that many.
    #[inline]
    pub fn peer(&self, rank: u32) -> Option<Peer> {
        match self {
            Group::Range { first, size } => (rank < *size).then(|| Peer(first.0 + rank)),
            Group::List(peers) => peers.get(rank as usize).copied(),
        }
    }
}

impl FromIterator<Peer> for Group {
    fn from_iter<I: IntoIterator<Item = Peer>>(peers: I) -> Group {
        let peers = Vec::from_iter(peers);
        match peers.first() {
            None => Group::EMPTY,
            Some(&first) if peers.is_sorted_by(|one, next| one.0 + 1 == next.0) => {
                Group::Range { first, size: peers.len() as u32 }
            }
            _ => Group::List(peers.into()),
        }
    }
}
