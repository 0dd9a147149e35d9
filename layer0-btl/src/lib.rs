//! Layer 0.
mod btl;
mod error;
mod event;
pub mod mca;
mod modex;
pub mod os;
mod runtime;

pub use btl::{Btl, Fragment, Inbox, Limits, MAX_HEADER, Parcel, Payload, Sent};
pub use error::{Error, Result};
pub use event::{Event, Events};
pub use modex::{Card, Modex, Peer, ProcessName, Seat};
pub use os::Sleep;
pub use runtime::Runtime;

/// This layer's components and their parameters.
pub fn components() -> Vec<mca::ComponentInfo> {
    vec![mca::info(), modex::info()]
}
