//! libfabric, behind a safe interface. Nothing in this folder knows of MPI.
//!
//! | File | Question |
//! |---|---|
//! | `library.rs` | Where is libfabric? |
//! | `providers.rs` | What do we ask of a provider, and what does it ask of us? |
//! | `endpoint.rs` | Which objects must be opened? |
//! | `operations.rs` | How does a send or a receive start, and how do we hear that it is over? |
//! | `memory.rs` | What if the card can only reach memory that is registered? |

#![allow(unsafe_code)]

#[allow(non_camel_case_types, reason = "these are libfabric's names")]
mod abi;
mod endpoint;
#[cfg(test)]
mod layout;
mod library;
mod memory;
mod operations;
mod providers;

pub use self::endpoint::{Address, Endpoint};
pub use self::library::Library;
pub use self::memory::{Bounce, Memory};
pub use self::operations::{Completion, Fault, Filter, Key};
pub use self::providers::{Limits, Offer, Reach};
