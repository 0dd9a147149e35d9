//! The call to explain, the machine that it runs on, and the limits of the model.

use std::time::Duration;

use glass_runtime::mca::Params;

use crate::components::tuned::Tuned;
use crate::{Algorithm, Failure, Operation, catalogue};

/// One kind of connection. A message of `n` bytes takes `latency + n / bandwidth` on it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Link {
    /// In seconds: the formulas' `α`.
    pub latency: f64,
    /// In bytes a second: `1 / β`.
    pub bandwidth: f64,
}

/// All that the model knows of the hardware.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Costs {
    /// Between ranks of different hosts. A host's ranks share its bandwidth.
    pub network: Link,
    /// Between ranks of one host.
    pub local: Link,
    /// The bytes that a rank combines in a second: `1 / γ`.
    pub arithmetic: f64,
}

impl Costs {
    /// Round numbers for 10-gigabit Ethernet and shared memory.
    pub const DEFAULT: Costs = Costs {
        network: Link { latency: 10e-6, bandwidth: 1.25e9 },
        local: Link { latency: 0.5e-6, bandwidth: 10e9 },
        arithmetic: 10e9,
    };
}

/// One blocking call on `MPI_COMM_WORLD`, with root 0, which all ranks enter at once.
#[derive(Clone)]
pub struct Question {
    /// Any but the neighbourhood operations. The v and w forms get equal blocks.
    pub operation: Operation,
    /// How many ranks call it.
    pub ranks: usize,
    /// The ranks are dealt to so many hosts, in blocks.
    pub hosts: usize,
    /// The call's count, in bytes: one rank's block where each has one, or else the whole data.
    pub bytes: usize,
    /// An algorithm of the operation's [`catalogue`] to force.
    pub algorithm: Option<Algorithm>,
    /// The user's settings.
    pub params: Params,
    /// The hardware.
    pub costs: Costs,
    /// Real time for all runs together. Long ones are [cut short](super::Cut) to keep to it.
    pub patience: Duration,
}

/// Why a [`Question`] has no answer.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say what the fields are")]
pub enum Refusal {
    /// A number is beyond the model's limits.
    #[error("the model takes {least} to {most} {what}, not {value}")]
    OutOfRange { what: &'static str, value: usize, least: usize, most: usize },
    /// The operation is a neighbourhood one.
    #[error("what {0} does depends on a topology, and the model has none; try alltoall")]
    NeedsTopology(Operation),
    /// The forced algorithm cannot take the call.
    #[error("{algorithm} does not fit {ranks} ranks; leave it out to see which algorithms do")]
    Unfit { algorithm: Algorithm, ranks: usize },
    /// The forced algorithm is not one that `tuned` would run.
    #[error("{0} cannot be forced: that takes the component tuned, and at least two ranks")]
    NotForced(Algorithm),
    /// The library itself refuses the settings or the call.
    #[error(transparent)]
    Library(#[from] Failure),
}

impl From<glass_btl::Error> for Refusal {
    fn from(error: glass_btl::Error) -> Refusal {
        Refusal::Library(error.into())
    }
}

impl Question {
    /// The most ranks. Some questions allow fewer, because each rank keeps a list of all.
    pub const MAX_RANKS: usize = 16_384;
    /// The most bytes: 1 TiB, or all that a 32-bit machine can count.
    pub const MAX_BYTES: usize = (1_usize << 20).saturating_mul(1 << 20);
    /// The default [`Question::patience`].
    pub const PATIENCE: Duration = Duration::from_secs(7);

    /// With one rank to a host, and the defaults for all else.
    pub fn new(operation: Operation, ranks: usize, bytes: usize) -> Question {
        Question {
            operation,
            ranks,
            hosts: ranks,
            bytes,
            algorithm: None,
            params: Params::default(),
            costs: Costs::DEFAULT,
            patience: Self::PATIENCE,
        }
    }

    /// The host of `rank`, as `modex_simulated_hosts` deals them.
    pub fn host_of(&self, rank: usize) -> usize {
        rank * self.hosts / self.ranks
    }

    /// Are there several hosts, and ranks that share one?
    pub fn has_two_levels(&self) -> bool {
        1 < self.hosts && self.hosts < self.ranks
    }

    /// Checks the question, and returns the parameters that its ranks have.
    pub(super) fn settings(&self) -> Result<Params, Refusal> {
        use Operation::{Allgatherv, Alltoallv, Alltoallw, ReduceScatter};
        let Question { operation, ranks, hosts, bytes, .. } = *self;
        if operation.is_neighborhood() {
            return Err(Refusal::NeedsTopology(operation));
        }
        within("ranks", ranks, 1, Self::MAX_RANKS)?;
        within("hosts for so many ranks", hosts, 1, ranks)?;
        // A block for each rank must fit in one buffer, even on a 32-bit machine.
        within("bytes", bytes, 0, Self::MAX_BYTES.min(usize::MAX / ranks))?;
        if self.has_two_levels() {
            within("ranks when they share several hosts", ranks, 1, 4096)?;
            within("hosts when ranks share them", hosts, 1, 1024)?;
        }
        if matches!(operation, Allgatherv | Alltoallv | Alltoallw | ReduceScatter) {
            within("ranks for an operation with a list of counts", ranks, 1, 1024)?;
        }
        // `sm` and loaded components work on real memory, and the model has none.
        let params = (self.params.clone())
            .with("modex_simulated_hosts", hosts)
            .with("coll_sm_setup_after", "1g")
            .with("mca_base_component_path", "")
            .with("coll_base_verbose", 0);
        if Tuned::open(&params)?.minds_hosts() {
            within("ranks with a rules file that asks about hosts", ranks, 1, 512)?;
        }
        Ok(match self.algorithm {
            None => params,
            Some(it) if catalogue(operation).contains(&it) => with_forced(params, operation, it),
            Some(other) => return Err(Refusal::NotForced(other)),
        })
    }
}

pub(super) fn within(
    what: &'static str,
    value: usize,
    least: usize,
    most: usize,
) -> Result<(), Refusal> {
    let refusal = Refusal::OutOfRange { what, value, least, most };
    (least..=most).contains(&value).then_some(()).ok_or(refusal)
}

/// `params`, and those that make `tuned` run `algorithm`.
pub fn with_forced(params: Params, operation: Operation, algorithm: Algorithm) -> Params {
    let name = format!("coll_tuned_{operation}_algorithm");
    params.with("coll_tuned_use_dynamic_rules", true).with(&name, algorithm)
}
