//! The component round your function.

use glass_coll::{Call, Operation};
use glass_exercise::coll::OneAlgorithm;

pub fn component() -> OneAlgorithm {
    OneAlgorithm {
        operation: Operation::Bcast,
        name: "your_binomial",
        takes: |_| true,
        start: |team, call| match call {
            Call::Bcast { data, root } => Box::pin(super::yours::bcast(team, data, root.rank())),
            _ => unreachable!("it serves only broadcasts"),
        },
    }
}
