//! `sm`: ranks on one host meet in a shared segment, and send no messages.
//!
//! | File | Its one job |
//! |---|---|
//! | `segment.rs` | What lies where in the shared memory |
//! | `round.rs` | The protocol: post, and wait for the others' posts |
//! | `backoff.rs` | How long a waiting rank spins before it enters the progress loop |
//! | `nap.rs` | How it waits if another program keeps the cores busy |
//! | `label.rs`, `mismatch.rs` | Noticing that ranks are in different calls, and saying so |
//! | `data.rs` | Where a round's data goes |
//! | `module.rs`, `decision.rs` | Which calls `sm` takes, and with which algorithm |
//! | `movement.rs`, `reduction.rs`, `scan.rs` | The algorithms |
//! | `setup.rs`, `mapping.rs` | Mapping the memory on every rank, or on none |

mod backoff;
mod data;
mod decision;
mod label;
mod mapping;
mod mismatch;
mod module;
mod movement;
mod nap;
mod params;
mod reduction;
mod round;
mod scan;
mod segment;
mod setup;

use std::rc::Rc;

use glass_btl::Result;
use glass_btl::mca::{Param, Params};

use self::mapping::Allowance;
use self::module::SmModule;
pub(super) use self::params::ALL as PARAMS;
use self::params::Settings;

use crate::{Communicator, Component, Offer};

const NOT_SHARED: &str = "not every rank is reached through shared memory";

pub(super) struct Sm {
    settings: Settings,
    allowance: Allowance,
}

impl Sm {
    pub fn open(params: &Params) -> Result<Sm> {
        let settings = Settings::read(params)?;
        Ok(Sm { allowance: Rc::new(settings.max_memory.into()), settings })
    }
}

impl Component for Sm {
    fn name(&self) -> &str {
        "sm"
    }

    fn priority(&self) -> i64 {
        self.settings.priority
    }

    fn params(&self) -> Vec<Param> {
        PARAMS.into()
    }

    /// Asking about a rank fetches its modex entry, so only the first and the last are asked about.
    /// If those two share no memory, every rank declines. Otherwise exactly the ranks that share
    /// rank 0's memory go on, and rank 0 tells them at set-up whether anyone is missing.
    fn query(self: Rc<Self>, communicator: &Communicator) -> Offer {
        super::within_one_group(communicator)?;
        let ranks = communicator.size();
        if ranks == 1 {
            return Err("there is only one rank".into());
        }
        if ![0, ranks - 1].into_iter().all(|rank| shares_memory_with(communicator, rank)) {
            return Err(NOT_SHARED.into());
        }
        Ok(Rc::new(SmModule::new(self, ranks)))
    }
}

fn shares_memory_with(communicator: &Communicator, rank: usize) -> bool {
    rank == communicator.rank
        || communicator.progress.pml().shares_memory_with(communicator.members.peer(rank))
}
