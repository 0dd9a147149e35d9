//! Layer 2: which receive does this message belong to?
//!
//! A message has an [`Envelope`], and a receive has a [`Pattern`]. In reading order:
//!
//! | What | Job | In |
//! |---|---|---|
//! | [`Pml`] | The trait through which the layers above send and receive. [`open`] chooses one. | `pml.rs` |
//! | [`Ob1`] | A PML over any BTL: matching, ordering, eager and rendezvous, flow control. | `ob1/` |
//! | [`MatchQueue`] | Finds the oldest receive for a message, and the oldest message for a receive. | `matching.rs` |
//! | [`Progress`] | The loop in which a rank waits, and which drives `async` code. | `progress/` |
//! | [`Buffer`] | Names the memory to move. | `buffer.rs` |
//! | [`Datatype`] | Says which bytes of that memory count. | `datatype/` |
//! | [`Cm`] | A PML over an [`Mtl`], a network that does the matching. Ours are `ofi` and [`SoftMtl`]. | `cm/` |
//!
//! [`export_mtl!`] makes an MTL of yours loadable, through `loadable/`. [`testing`] runs a whole job on
//! one thread, as `examples/matching.rs` shows.

mod backlog;
mod buffer;
mod cm;
mod component;
pub mod datatype;
pub mod loadable;
mod matching;
mod ob1;
mod pml;
mod progress;
mod requests;
pub mod testing;

pub use backlog::{Backlog, Link, OfferedSend, PostedReceive, Route, Traffic, UnexpectedMessage};
pub use buffer::Buffer;
pub use cm::{Cm, Mtl, SoftMtl, Ticket};
#[cfg(not(target_family = "wasm"))]
pub use cm::{Provider, ofi_providers};
pub use component::{check_agreement, components, open, open_alone};
pub use datatype::{Datatype, Primitive};
pub use matching::MatchQueue;
pub use ob1::Ob1;
pub use pml::{Envelope, Message, Mode, Pattern, Pml, Request, Status};
pub use progress::{Poller, Progress, ProgressThread, RankGuard, RankLock, Stall, TESTS_PER_HOOK};
