//! Which operations have which algorithms, and which calls each can take.

use crate::{Algorithm, Call, Operation};

/// The algorithms that can be forced for an operation. The first is number 1, as in Open MPI; any
/// that Open MPI lacks come last. The list is empty where there is no choice.
#[rustfmt::skip]
pub fn catalogue(operation: Operation) -> &'static [Algorithm] {
    use Algorithm::*;
    match operation {
        Operation::Allgather => &[
            Linear, BruckKFanout, RecursiveDoubling, Ring, Neighbor, TwoProc, Sparbit,
            DirectMessaging, Bruck,
        ],
        Operation::Allgatherv => &[Default, Bruck, Ring, Neighbor, TwoProc, Sparbit],
        Operation::Allreduce => &[
            BasicLinear, ReduceThenBcast, RecursiveDoubling, Ring, SegmentedRing, Rabenseifner,
            AllgatherReduce, Pairwise,
        ],
        Operation::Alltoall => &[Linear, Pairwise, ModifiedBruck, LinearSync, TwoProc],
        Operation::Alltoallv => &[BasicLinear, Pairwise],
        Operation::Barrier => &[
            Linear, DoubleRing, RecursiveDoubling, Bruck, TwoProc, Tree, Dissemination,
        ],
        Operation::Bcast => &[
            BasicLinear, Chain, Pipeline, SplitBinaryTree, BinaryTree, Binomial, Knomial,
            ScatterAllgather, ScatterAllgatherRing,
        ],
        Operation::Exscan | Operation::Scan => &[Linear, RecursiveDoubling],
        Operation::Gather => &[BasicLinear, Binomial, LinearSync],
        Operation::Reduce => &[
            Linear, Chain, Pipeline, Binary, Binomial, InOrderBinary, Rabenseifner, Knomial,
        ],
        Operation::ReduceScatter => &[NonOverlapping, RecursiveHalving, Ring, Butterfly, Pairwise],
        Operation::ReduceScatterBlock => &[
            BasicLinear, RecursiveDoubling, RecursiveHalving, Butterfly, Ring, Pairwise,
        ],
        Operation::Scatter => &[BasicLinear, Binomial, LinearNb],
        _ => &[],
    }
}

impl Algorithm {
    /// Can this algorithm of the call's catalogue carry it out on so many ranks?
    pub fn fits(self, call: &Call, ranks: usize) -> bool {
        use Algorithm::*;
        if is_alltoall_in_place(call) {
            return matches!(self, Pairwise | ModifiedBruck);
        }
        match self {
            TwoProc => ranks == 2,
            Neighbor => ranks.is_multiple_of(2),
            RecursiveDoubling if call.operation() == Operation::Allgather => {
                ranks.is_power_of_two()
            }
            Binary | RecursiveHalving | Ring | SegmentedRing => call.is_commutative(),
            _ => true,
        }
    }
}

/// Most all-to-all algorithms would overwrite blocks that have yet to be sent.
#[inline]
pub(crate) fn is_alltoall_in_place(call: &Call) -> bool {
    matches!(
        call,
        Call::Alltoall { send: None, .. }
            | Call::Alltoallv { send: None, .. }
            | Call::Alltoallw { send: None, .. }
    )
}
