//! Each operation as steps within a host and across hosts. Only leaders use the network.

use glass_pml::Buffer;

use super::layout::{Layout, Place};
use crate::{Call, Operands, Root, Team};

const LEADER: Root = Root::Rank(0);

pub async fn barrier(team: &Team<'_>, layout: &Layout) {
    layout.within_host(team, Call::Barrier).await;
    layout.across_hosts(team, Call::Barrier).await;
    layout.within_host(team, Call::Barrier).await;
}

/// The network is the slow part, so it goes first whenever the leader has the data already.
pub async fn bcast(team: &Team<'_>, layout: &Layout, data: &Buffer, root: usize) {
    let from = |rank| Call::Bcast { data: data.clone(), root: Root::Rank(rank) };
    let Place { host, local_rank } = layout.places[root];
    if local_rank != 0 && host == layout.places[team.rank()].host {
        layout.within_host(team, from(local_rank)).await;
        layout.across_hosts(team, from(host)).await;
    } else {
        layout.across_hosts(team, from(host)).await;
        layout.within_host(team, from(0)).await;
    }
}

// ANCHOR: allreduce
pub async fn allreduce(team: &Team<'_>, layout: &Layout, operands: &Operands) {
    let result = &operands.recv;
    let subtotal = reduce_to_leader(team, layout, operands, result).await;
    layout.across_hosts(team, Call::Allreduce(subtotal)).await;
    layout.within_host(team, Call::Bcast { data: result.clone(), root: LEADER }).await;
}
// ANCHOR_END: allreduce

pub async fn reduce(team: &Team<'_>, layout: &Layout, operands: &Operands, root: usize) {
    let (me, host) = (team.rank(), layout.places[root].host);
    let roots_leader = layout.hosts[host][0];
    let sum = match layout.across {
        Some(_) if me != root => team.scratch(operands.input().len()),
        _ => operands.recv.clone(),
    };
    let subtotal = reduce_to_leader(team, layout, operands, &sum).await;
    let subtotal = if me == roots_leader { subtotal } else { contribution(&subtotal) };
    layout.across_hosts(team, Call::Reduce { operands: subtotal, root: Root::Rank(host) }).await;
    if me == roots_leader && me != root {
        team.send(root, &sum).await;
    } else if me == root && me != roots_leader {
        team.recv(roots_leader, &operands.recv).await;
    }
}

/// Combines this host's vectors in the leader's `sum`, and returns that as operands in place.
async fn reduce_to_leader(
    team: &Team<'_>,
    layout: &Layout,
    operands: &Operands,
    sum: &Buffer,
) -> Operands {
    let own = match layout.across {
        Some(_) => Operands { recv: sum.clone(), ..operands.clone() },
        None => contribution(operands),
    };
    layout.within_host(team, Call::Reduce { operands: own, root: LEADER }).await;
    Operands { send: None, recv: sum.clone(), op: operands.op.clone() }
}

/// The same input, from a rank that gets no result.
fn contribution(operands: &Operands) -> Operands {
    Operands {
        send: Some(operands.input().clone()),
        recv: Buffer::empty(),
        op: operands.op.clone(),
    }
}

/// The blocks travel sorted by host, and are put in rank order at the end if that differs.
pub async fn allgather(team: &Team<'_>, layout: &Layout, send: Option<&Buffer>, recv: &Buffer) {
    let (me, len) = (team.rank(), recv.len() / team.size());
    let blocks = |all: &Buffer, first: usize, count| all.slice(first * len..(first + count) * len);
    let sorted = if layout.keeps_rank_order { recv.clone() } else { team.scratch(recv.len()) };
    let mut first = 0;
    let by_host = Vec::from_iter(layout.hosts.iter().map(|ranks| {
        first += ranks.len();
        blocks(&sorted, first - ranks.len(), ranks.len())
    }));

    let own = send.cloned().unwrap_or_else(|| blocks(recv, me, 1));
    let Place { host, local_rank } = layout.places[me];
    let is_in_place = local_rank == 0 && send.is_none() && layout.keeps_rank_order;
    let ours = if local_rank == 0 { by_host[host].clone() } else { Buffer::empty() };
    let gather = Call::Gather { send: (!is_in_place).then_some(own), recv: ours, root: LEADER };
    layout.within_host(team, gather).await;
    layout.across_hosts(team, Call::Allgatherv { send: None, recv: by_host }).await;
    layout.within_host(team, Call::Bcast { data: sorted.clone(), root: LEADER }).await;

    if !layout.keeps_rank_order {
        for (position, &rank) in layout.hosts.iter().flatten().enumerate() {
            blocks(recv, rank, 1).copy_from(&blocks(&sorted, position, 1));
        }
    }
}
