//! The component round your function.

use glass_coll::{Call, Operation};
use glass_exercise::coll::OneAlgorithm;

pub fn component() -> OneAlgorithm {
    OneAlgorithm {
        operation: Operation::Allreduce,
        name: "your_ring",
        // A ring combines each piece in a different order of ranks.
        takes: Call::is_commutative,
        start: |team, call| {
            Box::pin(super::yours::allreduce(team, call.operands().expect("it is a reduction")))
        },
    }
}
