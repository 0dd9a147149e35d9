//! Layer 3, collectives: **which algorithm, and who chose it?**
//!
//! # A tour
//!
//! 1. A [`Call`] is one operation with its arguments.
//! 2. The [`Framework`] holds the [`Component`]s. A communicator's [`Collectives`] asks each for a
//!    [`Module`], and offers every call to those modules, highest priority first.
//! 3. The module that takes the call makes a [`Choice`]: an [`Algorithm`], with the [`Rule`] behind
//!    it. In `tuned`, decision functions such as `barrier_intra_dec_fixed` do that.
//! 4. The algorithm is one `async fn` over a [`Team`], in a file of its own under `algorithms/`. The
//!    same text serves blocking, nonblocking and persistent calls.
//!
//! | Component | Priority | Takes |
//! |---|---|---|
//! | `self` | 75 | calls on a communicator of one rank |
//! | `sm` | 45 | the common blocking calls, if all ranks share memory |
//! | `inter` | 40 | calls on an intercommunicator |
//! | `han` | 35 | five common calls, if ranks share several hosts |
//! | `tuned` | 30 | blocking calls for which there is a choice of algorithm |
//! | `basic` | 10 | any blocking call |
//! | `libnbc` | 10 | any nonblocking or persistent call |
//!
//! A call whose algorithm the user has named, by a parameter or a rules file, goes to `tuned` or
//! `libnbc` whatever the priorities.
//!
//! Those are in `components/`. [`export_coll!`] makes one of yours loadable, through `loadable/`. `op/`
//! has the arithmetic of a [`Reduction`], and `model/` runs the real algorithms against a clock, for
//! `glassmpi explain`. `specimens.rs` has the calls that `glassmpi tune` times. `examples/choose.rs` runs
//! this layer alone.
//!
//! # How layer 4 calls it
//!
//! ```no_run
//! # use std::{cell::Cell, rc::Rc};
//! # use glass_coll::*;
//! # use glass_pml::{Buffer, Progress};
//! # fn tour(runtime: Rc<glass_btl::Runtime>, open_pml: fn() -> Rc<Progress>) -> Result<(), Failure> {
//! // MPI_Init. The framework adds to the rank's modex entry, so it opens before that is published.
//! let framework = Framework::open(&runtime)?;
//! let progress = open_pml();
//! framework.check_settings()?;
//!
//! // Each new communicator. Fill in a `Communicator` by hand for any but the world.
//! let world = Collectives::new(Communicator::world(&framework, &progress));
//!
//! // MPI_Barrier.
//! world.run(&Call::Barrier)?;
//!
//! // MPI_Ibcast. MPI_Bcast_init keeps the plan, and each MPI_Start spawns `plan.clone().start()`.
//! let call = Call::Bcast { data: Buffer::scratch(8), root: Root::Rank(0) };
//! let plan = world.plan(call, Style::Nonblocking)?;
//! let outcome = Rc::new(Cell::new(None));
//! let report = outcome.clone();
//! progress.spawn(async move { report.set(Some(plan.start().await)) });
//!
//! // MPI_Wait.
//! progress.wait_until(|| outcome.take())?
//! # }
//! ```
//!
//! Layer 4 checks the arguments first: a root is in range, a list has a block for each rank, and
//! `MPI_IN_PLACE` appears only where the standard allows it.

mod algorithms;
mod call;
mod choice;
mod collectives;
mod communicator;
mod component;
mod components;
mod failure;
mod framework;
#[doc(hidden)]
pub mod loadable;
mod mismatch;
pub mod model;
mod op;
mod operation;
mod order;
mod packing;
pub mod specimens;
mod team;

pub use algorithms::{Algorithm, TAGS_PER_ALGORITHM, catalogue, start as start_algorithm};
pub use call::{Call, Operands, Root};
pub use choice::{Basis, Choice, Comparison, Rule};
pub use collectives::{Collectives, Plan};
pub use communicator::{Communicator, Members};
pub use component::{Component, Module, Offer, Work};
pub use components::components;
pub use components::tuned::{ignore_unreadable_rules, size_in_rules};
pub use failure::Failure;
pub use framework::Framework;
pub use mismatch::{Inquiry, Mismatch, find_other_algorithm};
pub use op::{Operator, Reduction, UserFunction};
pub use operation::{Operation, Style};
pub use team::{Team, Transfer, Transfers, wait_all};
