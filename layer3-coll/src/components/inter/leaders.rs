//! The algorithms of `inter`. A group's *leader* is its rank 0.

use glass_pml::Buffer;

use crate::algorithms::shape::Blocks;
use crate::{Call, Collectives, Operands, Root, Team, Transfers, wait_all};

const LEADER: usize = 0;

/// The two groups, as one process sees them.
#[derive(Clone, Copy)]
pub(super) struct Groups<'a> {
    pub remote: &'a Team<'a>,
    pub local: &'a Collectives,
}

impl Groups<'_> {
    pub async fn run(self, call: &Call) {
        let size = self.remote.size();
        let even = |whole| Blocks::even(whole, size);
        match call {
            Call::Barrier => self.barrier().await,
            Call::Bcast { data, root } => self.bcast(data, *root).await,
            Call::Gather { send, recv, root } => self.gather(send, even(recv), *root).await,
            Call::Gatherv { send, recv, root } => self.gather(send, recv.into(), *root).await,
            Call::Scatter { send, recv, root } => self.scatter(even(send), recv, *root).await,
            Call::Scatterv { send, recv, root } => self.scatter(send.into(), recv, *root).await,
            Call::Allgather { send, recv } => self.allgather(send, even(recv)).await,
            Call::Allgatherv { send, recv } => self.allgather(send, recv.into()).await,
            Call::Alltoall { send, recv } => self.alltoall(even(given(send)), even(recv)).await,
            Call::Alltoallv { send, recv } | Call::Alltoallw { send, recv } => {
                self.alltoall(given(send).into(), recv.into()).await;
            }
            Call::Reduce { operands, root } => self.reduce(operands, *root).await,
            Call::Allreduce(operands) => {
                self.swap_reductions(operands, &operands.recv).await;
                self.local_bcast(&operands.recv).await;
            }
            Call::ReduceScatterBlock(operands) => {
                let send = self.leaders_scratch(operands.input().len());
                self.swap_reductions(operands, &send).await;
                let recv = Some(operands.recv.clone());
                self.locally(Call::Scatter { send, recv, root: Root::Rank(LEADER) }).await;
            }
            Call::ReduceScatter { operands, lengths } => {
                self.reduce_scatter(operands, lengths).await
            }
            Call::Scan(_) | Call::Exscan(_) | Call::Neighbor { .. } => {
                unreachable!("inter does not serve {}", call.operation())
            }
        }
    }

    /// Once its own group has arrived, each leader tells the other, who releases its group.
    async fn barrier(self) {
        let nothing = Buffer::empty();
        self.locally(Call::Barrier).await;
        if self.is_leader() {
            self.remote.sendrecv(LEADER, &nothing, LEADER, &nothing).await;
        }
        self.locally(Call::Barrier).await;
    }

    async fn bcast(self, data: &Buffer, root: Root) {
        match root {
            Root::ProcNull => {}
            Root::Me => self.remote.send(LEADER, data).await,
            Root::Rank(root) => {
                if self.is_leader() {
                    self.remote.recv(root, data).await;
                }
                self.local_bcast(data).await;
            }
        }
    }

    async fn gather(self, send: &Option<Buffer>, recv: Blocks<'_>, root: Root) {
        let remote = self.remote;
        match root {
            Root::ProcNull => {}
            Root::Me => {
                wait_all((0..remote.size()).map(|from| remote.irecv(from, &recv.block(from))))
                    .await;
            }
            Root::Rank(root) => remote.send(root, given(send)).await,
        }
    }

    async fn scatter(self, send: Blocks<'_>, recv: &Option<Buffer>, root: Root) {
        let remote = self.remote;
        match root {
            Root::ProcNull => {}
            Root::Me => {
                wait_all((0..remote.size()).map(|to| remote.isend(to, &send.block(to)))).await;
            }
            Root::Rank(root) => remote.recv(root, given(recv)).await,
        }
    }

    /// Each leader gathers the other group's blocks, and broadcasts them to its own.
    async fn allgather(self, send: &Option<Buffer>, recv: Blocks<'_>) {
        let sending = self.remote.isend(LEADER, given(send));
        let packed = recv.end_to_end(self.remote);
        if self.is_leader() {
            self.gather(&None, packed.blocks(), Root::Me).await;
        }
        sending.await;
        self.local_bcast(&packed.whole).await;
        packed.deliver(self.remote);
    }

    async fn alltoall(self, send: Blocks<'_>, recv: Blocks<'_>) {
        let mut transfers = Transfers::default();
        for rank in 0..self.remote.size() {
            transfers.push(self.remote.irecv(rank, &recv.block(rank)));
            transfers.push(self.remote.isend(rank, &send.block(rank)));
        }
        transfers.finish().await;
    }

    async fn reduce(self, operands: &Operands, root: Root) {
        match root {
            Root::ProcNull => {}
            Root::Me => self.remote.recv(LEADER, &operands.recv).await,
            Root::Rank(root) => {
                let ours = self.local_reduce(operands).await;
                if self.is_leader() {
                    self.remote.send(root, &ours).await;
                }
            }
        }
    }

    async fn reduce_scatter(self, operands: &Operands, lengths: &[usize]) {
        let theirs = self.leaders_scratch(operands.input().len());
        self.swap_reductions(operands, &theirs).await;
        let mut send = Vec::new();
        if self.is_leader() {
            let shares = Blocks::of_lengths(&theirs, lengths);
            send.extend((0..lengths.len()).map(|rank| shares.block(rank)));
        }
        let recv = Some(operands.recv.clone());
        self.locally(Call::Scatterv { send, recv, root: Root::Rank(LEADER) }).await;
    }

    /// Leaves the other group's reduction in the leader's `theirs`.
    async fn swap_reductions(self, operands: &Operands, theirs: &Buffer) {
        let ours = self.local_reduce(operands).await;
        if self.is_leader() {
            self.remote.sendrecv(LEADER, &ours, LEADER, theirs).await;
        }
    }

    /// This group's reduction, on its leader.
    async fn local_reduce(self, operands: &Operands) -> Buffer {
        let result = self.leaders_scratch(operands.input().len());
        let operands = Operands { recv: result.clone(), ..operands.clone() };
        self.locally(Call::Reduce { operands, root: Root::Rank(LEADER) }).await;
        result
    }

    async fn local_bcast(self, data: &Buffer) {
        self.locally(Call::Bcast { data: data.clone(), root: Root::Rank(LEADER) }).await;
    }

    async fn locally(self, call: Call) {
        self.local.step_of(self.remote, &call).await;
    }

    fn leaders_scratch(self, len: usize) -> Buffer {
        if self.is_leader() { self.remote.scratch(len) } else { Buffer::empty() }
    }

    fn is_leader(self) -> bool {
        self.remote.rank() == LEADER
    }
}

fn given<T>(argument: &Option<T>) -> &T {
    argument.as_ref().expect("layer 4 refuses MPI_IN_PLACE on an intercommunicator")
}
