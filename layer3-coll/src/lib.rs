//! Layer 3.

mod op;

pub use op::{Operator, Reduction, UserFunction};
