//! Graphs, whole and distributed.

use glass_coll::{Call, Operation};
use glass_pml::Buffer;
use zerocopy::IntoBytes;

use crate::abi::*;
use crate::base::error::{Result, require};
use crate::objects::communicator::{Communicator, values_in};

pub struct Graph {
    /// For each node, where its neighbours end in `edges`.
    pub index: Vec<c_int>,
    pub edges: Vec<c_int>,
}

impl Graph {
    /// How long the `edges` that go with `index` are.
    pub fn count_edges(index: &[c_int]) -> Result<usize> {
        let why = format_args!("index falls; each entry counts the edges of all nodes so far");
        require([0].iter().chain(index).is_sorted(), MPI_ERR_ARG, why)?;
        Ok(index.last().map_or(0, |&edges| edges as usize))
    }

    pub fn new(index: &[c_int], edges: &[c_int]) -> Result<Graph> {
        for &node in edges {
            let nodes = index.len();
            let why = format_args!("edges has {node}; use a node from 0 to below nnodes, {nodes}");
            require((node as usize) < nodes, MPI_ERR_ARG, why)?;
        }
        Ok(Graph { index: index.into(), edges: edges.into() })
    }

    pub fn neighbors(&self, node: usize) -> &[c_int] {
        let start = node.checked_sub(1).map_or(0, |previous| self.index[previous]);
        &self.edges[start as usize..self.index[node] as usize]
    }
}

/// One rank's part of a distributed graph.
pub struct Neighborhood {
    pub sources: Vec<Edge>,
    pub destinations: Vec<Edge>,
    pub is_weighted: bool,
}

/// The far end of an edge.
#[derive(Clone, Copy)]
pub struct Edge {
    pub rank: c_int,
    pub weight: c_int,
}

impl Communicator {
    /// `MPI_Dist_graph_create`: any rank may name any edge, so each is sent to both of its ends.
    pub fn deliver_edges(
        &self,
        edges: impl Iterator<Item = (c_int, Edge)>,
        is_weighted: bool,
    ) -> Result<Neighborhood> {
        const INCOMING: c_int = 0;
        const OUTGOING: c_int = 1;
        let mut letters = vec![Vec::new(); self.group.size() as usize];
        for (source, Edge { rank: destination, weight }) in edges {
            letters[source as usize].push([OUTGOING, destination, weight]);
            letters[destination as usize].push([INCOMING, source, weight]);
        }
        let letters = letters.iter().map(|letter| Buffer::from_bytes(letter.as_bytes())).collect();
        let mut ours = Neighborhood { sources: vec![], destinations: vec![], is_weighted };
        for letter in self.swap_letters(letters)? {
            for [direction, rank, weight] in values_in::<[c_int; 3]>(&letter.to_vec()) {
                let list =
                    if direction == INCOMING { &mut ours.sources } else { &mut ours.destinations };
                list.push(Edge { rank, weight });
            }
        }
        Ok(ours)
    }

    /// An all-to-all in which no rank knows how much is coming. The lengths are short enough to travel
    /// in bundles, and empty letters are not sent, so a rank of a sparse graph meets few others.
    fn swap_letters(&self, letters: Vec<Buffer>) -> Result<Vec<Buffer>> {
        let lengths = Vec::from_iter(letters.iter().map(Buffer::len));
        let (send, recv) =
            (Buffer::from_bytes(lengths.as_bytes()), Buffer::scratch(size_of_val(&*lengths)));
        self.collectives().run(&Call::Alltoall { send: Some(send), recv: recv.clone() })?;
        let recv = Vec::from_iter(values_in(&recv.to_vec()).into_iter().map(Buffer::scratch));
        let written = |letters: &[Buffer]| {
            letters.iter().cloned().enumerate().filter(|(_, letter)| !letter.is_empty()).collect()
        };
        let (sends, receives) = (written(&letters), written(&recv));
        let operation = Operation::NeighborAlltoallv;
        self.collectives().run(&Call::Neighbor { operation, sends, receives })?;
        Ok(recv)
    }
}
