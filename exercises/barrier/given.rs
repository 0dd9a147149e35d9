//! The component round your function.

use glass_coll::Operation;
use glass_exercise::coll::OneAlgorithm;

pub fn component() -> OneAlgorithm {
    OneAlgorithm {
        operation: Operation::Barrier,
        name: "your_dissemination",
        takes: |_| true,
        start: |team, _| Box::pin(super::yours::barrier(team)),
    }
}
