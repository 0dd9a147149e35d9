//! Layer 0: how do bytes reach a peer?
//!
//! Start at the [`Btl`] trait, then read its implementations from the smallest up:
//!
//! | BTL | Reaches | Through | In |
//! |---|---|---|---|
//! | [`SelfBtl`] | this rank | a queue | `self_btl.rs` |
//! | [`InProcessBtl`] | ranks in this process | channels | `inproc.rs` |
//! | [`SmBtl`] | ranks on this host | rings in shared memory | `sm/` |
//! | [`TcpBtl`] | any rank | sockets | `tcp/` |
//!
//! [`open_btls`] opens the ones that the user allows, and their [`Limits`] tell layer 1 which to use.
//! [`Unruly`] wraps any of them to provoke races, and [`conformance`] has the checks that all of them
//! pass. [`export_btl!`] makes yours loadable. `examples/fragment.rs` runs this layer alone.
//!
//! Two crates lie beneath the BTLs, and serve every layer. `runtime/` has a rank's [`Runtime`]: its
//! parameters ([`mca`]), the address exchange ([`Modex`]) and the stream of [`Event`]s. `os/` has the
//! system calls.

mod btl;
mod component;
pub mod conformance;
mod inproc;
mod limits;
pub mod loadable;
mod self_btl;
#[cfg(not(target_family = "wasm"))]
mod sm;
#[cfg(not(target_family = "wasm"))]
mod tcp;
mod unruly;

pub use btl::{Btl, Fragment, Inbox, MAX_HEADER, Parcel, Payload, Sent};
pub use component::{open_btls, report_btl};
pub use glass_runtime::{
    Error, Event, Events, Modex, ModexEntry, Peer, ProcessName, Result, Runtime, Seat, Sleep,
    is_collective_context,
};
pub use inproc::InProcessBtl;
pub use limits::Limits;
pub use self_btl::SelfBtl;
#[cfg(not(target_family = "wasm"))]
pub use sm::{SINGLE_COPY, SmBtl};
#[cfg(not(target_family = "wasm"))]
pub use tcp::{
    Connector, MessageSocket, Port, TcpBtl, ignore_absent_interfaces, stays_on_loopback,
};
pub use unruly::Unruly;

/// Parameters: a component declares each [`Param`](mca::Param) as a constant, and reads its value
/// from the rank's [`Params`](mca::Params).
pub mod mca {
    pub use glass_runtime::mca::{Kind, Param, Params};
}

/// This layer's components and their parameters.
pub fn components() -> Vec<glass_runtime::mca::ComponentInfo> {
    glass_runtime::components().into_iter().chain(component::info()).collect()
}
