//! Every number in the fixed rules, as a parameter.
//!
//! Each default says where it comes from. None is measured.
//!
//! - *Model*: where two algorithms' times cross in [`crate::model`], with its default costs and one
//!   rank to a host. Sizes are for 12 ranks. `tests/cutoffs.rs` holds the defaults to that.
//! - A *judgement*, ours or MPICH 5.1's: the reason is one that the model cannot see, and is named.

use glass_btl::Result;
use glass_btl::mca::{Kind, Param, Params};

use crate::Comparison;

/// An upper limit, which a value may equal.
#[derive(Clone, Copy)]
pub(super) struct Cutoff {
    param: &'static str,
    pub limit: usize,
}

impl Cutoff {
    #[inline]
    pub fn compare(self, value: usize) -> Comparison {
        Comparison { value, param: self.param, limit: self.limit }
    }
}

pub(super) struct Cutoffs {
    pub barrier_exchange_max_ranks: Cutoff,
    pub bcast_linear_max_ranks: Cutoff,
    pub bcast_short_max_bytes: Cutoff,
    pub bcast_tree_max_ranks: Cutoff,
    pub bcast_medium_max_bytes: Cutoff,
    pub reduce_short_max_bytes: Cutoff,
    pub allreduce_short_max_bytes: Cutoff,
    pub allreduce_halving_max_piece: Cutoff,
    pub allreduce_ring_max_piece: Cutoff,
    pub gather_linear_max_ranks: Cutoff,
    pub gather_short_max_block: Cutoff,
    pub scatter_linear_max_ranks: Cutoff,
    pub scatter_short_max_block: Cutoff,
    pub allgather_doubling_max_bytes: Cutoff,
    pub allgather_bruck_max_bytes: Cutoff,
    pub alltoall_direct_max_ranks: Cutoff,
    pub alltoall_short_max_block: Cutoff,
    pub alltoall_medium_max_block: Cutoff,
    pub alltoall_linear_max_ranks: Cutoff,
    pub reduce_scatter_short_max_bytes: Cutoff,
    pub scan_linear_max_ranks: Cutoff,
}

impl Cutoffs {
    pub fn read(params: &Params) -> Result<Cutoffs> {
        Cutoffs::build(|param| params.size(&param))
    }

    pub fn params() -> Vec<Param> {
        let mut params = Vec::new();
        let _ = Cutoffs::build(|param| {
            params.push(param);
            Ok(0)
        });
        params
    }

    fn build(mut value_of: impl FnMut(Param) -> Result<usize>) -> Result<Cutoffs> {
        let mut cutoff = |name, default, help| -> Result<Cutoff> {
            let kind = Kind::Int(0, i64::MAX);
            Ok(Cutoff {
                param: name,
                limit: value_of(Param { name, default, kind, level: 5, help })?,
            })
        };
        Ok(Cutoffs {
            barrier_exchange_max_ranks: cutoff(
                "coll_tuned_barrier_exchange_max_ranks",
                "1024", // Our judgement: congestion
                "Up to this many ranks, all take part in each round of a barrier; above, it uses a tree.",
            )?,
            bcast_linear_max_ranks: cutoff(
                "coll_tuned_bcast_linear_max_ranks",
                "3", // Model
                "Up to this many ranks, a broadcast's root sends to each itself.",
            )?,
            bcast_short_max_bytes: cutoff(
                "coll_tuned_bcast_short_max_bytes",
                "40k", // Model
                "Up to this size, a broadcast uses a binomial tree.",
            )?,
            bcast_tree_max_ranks: cutoff(
                "coll_tuned_bcast_tree_max_ranks",
                "2", // Model
                "Up to this many ranks, even a long broadcast uses a binomial tree.",
            )?,
            bcast_medium_max_bytes: cutoff(
                "coll_tuned_bcast_medium_max_bytes",
                "512k", // MPICH's judgement: congestion
                "Above this size, a scattered broadcast is collected round a ring.",
            )?,
            reduce_short_max_bytes: cutoff(
                "coll_tuned_reduce_short_max_bytes",
                "96k", // Model
                "Up to this size, a reduce uses a binomial tree; above, Rabenseifner's algorithm.",
            )?,
            allreduce_short_max_bytes: cutoff(
                "coll_tuned_allreduce_short_max_bytes",
                "24k", // Model
                "Up to this size, an allreduce uses recursive doubling.",
            )?,
            allreduce_halving_max_piece: cutoff(
                "coll_tuned_allreduce_halving_max_piece",
                "7k", // Model
                "Above this many bytes for each rank, an allreduce on an awkward number of ranks uses the ring.",
            )?,
            allreduce_ring_max_piece: cutoff(
                "coll_tuned_allreduce_ring_max_piece",
                "1m", // Our judgement: caches
                "Above this many bytes for each rank, a ring allreduce is cut into segments of this size.",
            )?,
            gather_linear_max_ranks: cutoff(
                "coll_tuned_gather_linear_max_ranks",
                "8", // Our judgement: latencies that overlap
                "Up to this many ranks, all send straight to a gather's root.",
            )?,
            gather_short_max_block: cutoff(
                "coll_tuned_gather_short_max_block",
                "4k", // Our judgement: copies and scratch memory
                "Up to this size of block, a gather on many ranks uses a binomial tree.",
            )?,
            scatter_linear_max_ranks: cutoff(
                "coll_tuned_scatter_linear_max_ranks",
                "8", // Our judgement: latencies that overlap
                "Up to this many ranks, a scatter's root sends to each itself.",
            )?,
            scatter_short_max_block: cutoff(
                "coll_tuned_scatter_short_max_block",
                "4k", // Our judgement: copies and scratch memory
                "Up to this size of block, a scatter on many ranks uses a binomial tree.",
            )?,
            allgather_doubling_max_bytes: cutoff(
                "coll_tuned_allgather_doubling_max_bytes",
                "512k", // MPICH's judgement: congestion
                "Up to this total size, an allgather on a power of two ranks uses recursive doubling.",
            )?,
            allgather_bruck_max_bytes: cutoff(
                "coll_tuned_allgather_bruck_max_bytes",
                "80k", // MPICH's judgement: congestion and copies
                "Up to this total size, any other allgather or allgatherv uses Bruck's algorithm.",
            )?,
            alltoall_direct_max_ranks: cutoff(
                "coll_tuned_alltoall_direct_max_ranks",
                "7", // Our judgement: latencies that overlap
                "Up to this many ranks, an alltoall never uses Bruck's algorithm.",
            )?,
            alltoall_short_max_block: cutoff(
                "coll_tuned_alltoall_short_max_block",
                "256", // MPICH's judgement: copies, and latencies that overlap
                "Up to this size of block, an alltoall on many ranks uses Bruck's algorithm.",
            )?,
            alltoall_medium_max_block: cutoff(
                "coll_tuned_alltoall_medium_max_block",
                "32k", // MPICH's judgement: incast
                "Above this size of block, an alltoall exchanges pairwise.",
            )?,
            alltoall_linear_max_ranks: cutoff(
                "coll_tuned_alltoall_linear_max_ranks",
                "64", // Our judgement: open requests
                "Up to this many ranks, an alltoall or alltoallv may have all its transfers open at once.",
            )?,
            reduce_scatter_short_max_bytes: cutoff(
                "coll_tuned_reduce_scatter_short_max_bytes",
                "512k", // MPICH's judgement: no one crossover suits all numbers of ranks
                "Up to this size, a reduce-scatter uses recursive halving; above, it exchanges pairwise.",
            )?,
            scan_linear_max_ranks: cutoff(
                "coll_tuned_scan_linear_max_ranks",
                "3", // Model
                "Up to this many ranks, a scan passes its total down the line.",
            )?,
        })
    }
}
