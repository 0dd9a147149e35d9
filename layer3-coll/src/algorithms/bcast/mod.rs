//! `MPI_Bcast`: the root's data goes to every rank. The examples have root 0.

mod binary_tree;
mod binomial;
mod chain;
mod knomial;
mod linear;
mod pipeline;
mod scatter_allgather;
mod scatter_allgather_ring;
mod split_binary_tree;

use glass_pml::Buffer;

pub(super) use self::binomial::binomial;
pub(super) use self::linear::linear;
use super::shape::{Cuts, Rooted, Tree, segments};
use crate::{Algorithm, Choice, Team, Transfers, Work};

pub(super) fn start<'a>(
    team: &'a Team,
    data: &'a Buffer,
    root: usize,
    choice: &Choice,
) -> Work<'a> {
    let (segment, fanout) = (choice.segment, choice.fanout_or(4));
    match choice.algorithm {
        Algorithm::BasicLinear => Box::pin(linear(team, data, root)),
        Algorithm::Chain => Box::pin(chain::chain(team, data, root, segment, fanout)),
        Algorithm::Pipeline => Box::pin(pipeline::pipeline(team, data, root, segment)),
        Algorithm::SplitBinaryTree => {
            Box::pin(split_binary_tree::split_binary_tree(team, data, root, segment))
        }
        Algorithm::BinaryTree => Box::pin(binary_tree::binary_tree(team, data, root, segment)),
        Algorithm::Binomial => Box::pin(binomial(team, data, root, segment)),
        Algorithm::Knomial => Box::pin(knomial::knomial(team, data, root, segment, fanout)),
        Algorithm::ScatterAllgather => {
            Box::pin(scatter_allgather::scatter_allgather(team, data, root))
        }
        Algorithm::ScatterAllgatherRing => {
            Box::pin(scatter_allgather_ring::scatter_allgather_ring(team, data, root))
        }
        other => unreachable!("{other} is not a broadcast"),
    }
}

/// Passes `data` down any tree. A rank receives each segment while the one before is leaving it.
// ANCHOR: down
async fn down_the_tree(team: &Team<'_>, data: &Buffer, tree: Tree, segment: usize) {
    let mut leaving = Transfers::default();
    for piece in segments(data.len(), segment, 1).map(|bytes| data.slice(bytes)) {
        if let Some(parent) = tree.parent {
            team.recv(parent, &piece).await;
        }
        leaving.finish().await;
        leaving.extend(tree.children.iter().rev().map(|&child| team.isend(child, &piece)));
    }
    leaving.finish().await;
}
// ANCHOR_END: down

/// Leaves the rank at place `i` with piece `i` of `data`, by way of a binomial tree.
async fn scatter_pieces(team: &Team<'_>, data: &Buffer, ring: Rooted, cuts: &Cuts) {
    if let Some(parent) = ring.binomial_parent() {
        team.recv(parent, &cuts.span(data, ring.subtree(ring.me))).await;
    }
    for child in ring.binomial_children().rev() {
        team.send(ring.rank(child), &cuts.span(data, ring.subtree(child))).await;
    }
}
