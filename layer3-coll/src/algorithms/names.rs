//! The names of the algorithms.

use std::fmt;

use strum::IntoStaticStr;

/// An algorithm, by Open MPI's name for it. One name can stand for the same idea in several
/// operations, and Open MPI has several names for some ideas.
#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
#[allow(missing_docs, reason = "each is described in its own file, and in the book")]
#[non_exhaustive]
pub enum Algorithm {
    AllgatherReduce,
    BasicLinear,
    Binary,
    BinaryTree,
    Binomial,
    Bruck,
    #[strum(serialize = "bruck-k-fanout")]
    BruckKFanout,
    Butterfly,
    Chain,
    Default,
    #[strum(serialize = "direct-messaging")]
    DirectMessaging,
    Dissemination,
    DoubleRing,
    #[strum(serialize = "in-order_binary")]
    InOrderBinary,
    Knomial,
    Linear,
    LinearNb,
    LinearSync,
    ModifiedBruck,
    Neighbor,
    #[strum(serialize = "non-overlapping")]
    NonOverlapping,
    #[strum(serialize = "nonoverlapping")]
    ReduceThenBcast,
    Pairwise,
    Pipeline,
    Rabenseifner,
    RecursiveDoubling,
    RecursiveHalving,
    Ring,
    ScatterAllgather,
    ScatterAllgatherRing,
    SegmentedRing,
    Sparbit,
    SplitBinaryTree,
    Tree,
    TwoProc,
    /// One that belongs to a single component, which also runs it.
    Own(&'static str),
}

impl Algorithm {
    /// The name that forces it.
    pub fn name(self) -> &'static str {
        match self {
            Algorithm::Own(name) => name,
            _ => self.into(),
        }
    }
}

impl fmt::Display for Algorithm {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.pad(self.name())
    }
}
