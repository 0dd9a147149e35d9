//! Who am I, and how am I set?
//!
//! Every component of a rank is given a [`Runtime`] when it opens. Open MPI calls this part OPAL.
//!
//! | Question | In |
//! |---|---|
//! | What did the user ask for? | [`mca`], and [`tuning`] for the values that only change speed |
//! | Which rank is this, and where are the others? | [`Modex`] |
//! | Who hears what the layers do? | [`Events`] |
//! | How does a component from outside get in? | [`loadable`] |
//!
//! This crate serves the library itself, and any release may change it. What a component's author
//! needs of it is exported by `glass_btl`.

mod error;
mod event;
pub mod loadable;
pub mod mca;
mod modex;
mod runtime;
pub mod tuning;

pub use error::{Error, Result};
pub use event::{Event, Events, is_collective_context};
pub use glass_os::Sleep;
pub use modex::{
    LauncherReply, LauncherRequest, Modex, ModexEntry, Peer, PmixAbort, ProcessName, Program, Seat,
};
pub use runtime::Runtime;

/// This crate's parameters.
pub fn components() -> [mca::ComponentInfo; 2] {
    [mca::info(), modex::info()]
}
