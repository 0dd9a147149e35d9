//! Layer 2.

mod buffer;
pub mod datatype;

pub use buffer::Buffer;
pub use datatype::{Datatype, Primitive};
