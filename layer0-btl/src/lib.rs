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
//! Beneath the BTLs lies what every layer needs, gathered in a [`Runtime`]: parameters ([`mca`]),
//! the address exchange ([`Modex`]) and the stream of [`Event`]s. Three more folders serve only the
//! library itself:
//!
//! | Folder | Has |
//! |---|---|
//! | `os/` | all that is particular to Linux or to one kind of processor |
//! | `loadable/` | the C boundary at which components from outside meet the library |
//! | `journal/` | the way by which events reach the launcher |

mod btl;
mod component;
pub mod conformance;
mod error;
mod event;
mod inproc;
#[doc(hidden)]
pub mod journal;
mod limits;
#[doc(hidden)]
pub mod loadable;
pub mod mca;
mod modex;
#[doc(hidden)]
pub mod os;
mod runtime;
mod self_btl;
mod sm;
mod tcp;
mod unruly;

pub use btl::{Btl, Fragment, Inbox, MAX_HEADER, Parcel, Payload, Sent};
pub use component::open_btls;
pub use error::{Error, Result};
pub use event::{Event, Events};
pub use inproc::InProcessBtl;
pub use limits::Limits;
pub use modex::{Card, Modex, Peer, Seat};
pub use os::Sleep;
pub use runtime::Runtime;
pub use self_btl::SelfBtl;
pub use sm::SmBtl;
pub use tcp::TcpBtl;
pub use unruly::Unruly;
#[doc(hidden)]
pub use {
    component::report_btl,
    modex::{ProcessName, Program},
    tcp::{Caller, Line, Port},
};

/// This layer's components and their parameters.
#[doc(hidden)]
pub fn components() -> Vec<mca::ComponentInfo> {
    [mca::info(), modex::info()].into_iter().chain(component::info()).collect()
}
