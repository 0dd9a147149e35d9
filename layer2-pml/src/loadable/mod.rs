//! This layer at the boundary that [`glass_runtime::loadable`] describes: MTLs from outside, and the PML
//! as it is lent to `coll` components from outside.
//!
//! An author in Rust needs only [`export_mtl!`](crate::export_mtl).
#![allow(unsafe_code)]

pub mod abi;
mod export_mtl;
mod lent_pml;
mod mtl;
mod staged;

pub use self::export_mtl::describe_mtl;
pub use self::lent_pml::{LentPml, borrow_pml};
pub use self::mtl::open_mtl;
pub use self::staged::Staged;
