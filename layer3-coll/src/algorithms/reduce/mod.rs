//! `MPI_Reduce`: the root gets every rank's input, combined. The examples have root 0.

mod binary;
mod binomial;
mod chain;
mod in_order_binary;
mod knomial;
mod linear;
mod pipeline;
mod rabenseifner;

pub(super) use self::binomial::binomial;
pub(super) use self::linear::linear;
use super::shape::{Rooted, Tree, segments, settle};
use crate::{Algorithm, Choice, Operands, Team, Transfers, Work};

pub(super) fn start<'a>(
    team: &'a Team,
    operands: &'a Operands,
    root: usize,
    choice: &Choice,
) -> Work<'a> {
    let (segment, fanout) = (choice.segment, choice.fanout_or(4));
    match choice.algorithm {
        Algorithm::Linear => Box::pin(linear(team, operands, root)),
        Algorithm::Chain => Box::pin(chain::chain(team, operands, root, segment, fanout)),
        Algorithm::Pipeline => Box::pin(pipeline::pipeline(team, operands, root, segment)),
        Algorithm::Binary => Box::pin(binary::binary(team, operands, root, segment)),
        Algorithm::Binomial => Box::pin(binomial(team, operands, root, segment)),
        Algorithm::InOrderBinary => {
            Box::pin(in_order_binary::in_order_binary(team, operands, root, segment))
        }
        Algorithm::Rabenseifner => Box::pin(rabenseifner::rabenseifner(team, operands, root)),
        Algorithm::Knomial => Box::pin(knomial::knomial(team, operands, root, segment, fanout)),
        other => unreachable!("{other} is not a reduce"),
    }
}

/// Reduces up a tree of any `shape`, which counts places from its top.
///
/// Counting from the root would put the ranks below it last. So for an operator that does not
/// commute, the tree's top is rank 0, which passes the result on to the root.
async fn up_any_shape(
    team: &Team<'_>,
    operands: &Operands,
    root: usize,
    segment: usize,
    shape: impl FnOnce(Rooted) -> Tree,
) {
    let top = if operands.op.is_commutative() { root } else { 0 };
    up_the_tree(team, operands, &shape(Rooted::new(team, top)), (top, root), segment).await;
}

/// Reduces up `tree` to its `top`, and from there to the `root`, a segment at a time.
async fn up_the_tree(
    team: &Team<'_>,
    operands @ Operands { recv, op, .. }: &Operands,
    tree: &Tree,
    (top, root): (usize, usize),
    segment: usize,
) {
    let next = tree.parent.or((top != root).then_some(root));
    let mut leaving = Transfers::default();
    for bytes in segments(operands.input().len(), segment, op.element_size()) {
        let mut partial = operands.input().slice(bytes.clone());
        for &child in &tree.children {
            let theirs = team.scratch(bytes.len());
            team.recv(child, &theirs).await;
            let result = if next.is_none() { recv.slice(bytes.clone()) } else { theirs.clone() };
            if child < team.rank() {
                team.combine(op, &theirs, &partial, &result);
            } else {
                team.combine(op, &partial, &theirs, &result);
            }
            partial = result;
        }
        leaving.finish().await;
        match next {
            Some(next) => leaving.push(team.isend(next, &partial)),
            None => settle(&partial, &recv.slice(bytes.clone())),
        }
        if team.rank() == root && root != top {
            leaving.finish().await;
            team.recv(top, &recv.slice(bytes)).await;
        }
    }
    leaving.finish().await;
}
