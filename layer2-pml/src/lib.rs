//! Layer 2: which receive does this message belong to?
//!
//! - The [`Pml`] trait is what the layers above send and receive through. [`open`] chooses one.
//! - [`Ob1`] implements it over any BTL: matching, ordering, eager and rendezvous, flow control.
//! - [`Cm`] implements it over an [`Mtl`], a network that does the matching. Yours can be [`loadable`].
//! - [`Progress`] is the loop in which a rank waits, and which drives `async` code.
//! - A [`Buffer`] names the memory to move, and its [`Datatype`] which bytes of it count.
//! - [`testing`] runs a whole job on one thread.

mod backlog;
mod buffer;
mod cm;
mod component;
pub mod datatype;
pub mod loadable;
mod matching;
mod ob1;
mod payload;
mod pml;
mod progress;
mod requests;
pub mod testing;

pub use backlog::{Backlog, OfferedSend, PostedReceive, Route, UnexpectedMessage};
pub use buffer::Buffer;
pub use cm::{Cm, Mtl, SoftMtl, Ticket};
pub use component::{components, open};
pub use datatype::{Datatype, Primitive};
pub use matching::MatchQueue;
pub use ob1::Ob1;
pub use pml::{Envelope, Message, Mode, Pattern, Pml, Request, Status, Traffic};
pub use progress::{Progress, RankGuard, RankLock, Stall};
