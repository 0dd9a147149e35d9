//! Layer 0: how do bytes reach a peer?
//!
//! Start at the [`Btl`] trait, then read its implementations from the smallest up:
//!
//! | BTL | Reaches | Through |
//! |---|---|---|
//! | [`SelfBtl`] | this rank | a queue |
//! | [`InProcessBtl`] | ranks in this process | channels |
//! | [`SmBtl`] | ranks on this host | rings in shared memory |
//! | [`TcpBtl`] | any rank | sockets |
//!
//! [`open_btls`] opens the ones that the user allows. [`Unruly`] wraps any of them to provoke races,
//! and [`conformance`] has the checks that all of them pass. Yours can be [`loadable`].
//!
//! Beneath the BTLs lies what every layer needs, gathered in a [`Runtime`]: parameters ([`mca`]),
//! the address exchange ([`Modex`]) and the stream of [`Event`]s. All that is particular to Linux is
//! in [`os`].

mod btl;
mod component;
pub mod conformance;
mod error;
mod event;
mod inproc;
pub mod journal;
pub mod loadable;
pub mod mca;
mod modex;
pub mod os;
mod runtime;
mod self_btl;
mod sm;
mod tcp;
mod unruly;

pub use btl::{Btl, Fragment, Inbox, Limits, MAX_HEADER, Parcel, Payload, Sent};
pub use component::{open_btls, report_btl};
pub use error::{Error, Result};
pub use event::{Event, Events};
pub use inproc::InProcessBtl;
pub use modex::{Card, Modex, Peer, ProcessName, Program, Seat};
pub use os::Sleep;
pub use runtime::Runtime;
pub use self_btl::SelfBtl;
pub use sm::SmBtl;
pub use tcp::{Caller, Line, Port, TcpBtl};
pub use unruly::Unruly;

/// This layer's components and their parameters.
pub fn components() -> Vec<mca::ComponentInfo> {
    [mca::info(), modex::info()].into_iter().chain(component::info()).collect()
}
