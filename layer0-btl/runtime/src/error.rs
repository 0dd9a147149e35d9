//! What can go wrong below the MPI API. None of it is recoverable: the job ends with the message.

use std::io;

use crate::Peer;

/// The result type of layers 0 to 3.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure of the set-up or of a transport. Its text names the cause and, if there is one, the fix.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A parameter, or a file that one names, cannot be used.
    #[error("{0}")]
    Setting(String),
    /// The launcher is missing, foreign or gone.
    #[error("{0}")]
    Launcher(String),
    /// No transport leads to a peer.
    #[error("cannot reach {peer}: {why}")]
    Unreachable {
        /// Whom we tried to reach.
        peer: Peer,
        /// What was tried.
        why: String,
    },
    /// A peer vanished. It has probably died, and the launcher will say why.
    #[error("lost the connection to {peer}: {why}")]
    Lost {
        /// Who vanished.
        peer: Peer,
        /// How we noticed.
        why: String,
    },
    /// A peer sent bytes that no correct peer sends.
    #[error("{peer} broke the protocol: {why}")]
    Protocol {
        /// The sender.
        peer: Peer,
        /// The rule that it broke.
        why: &'static str,
    },
    /// A component from outside failed, or broke a rule.
    #[error("{0}")]
    Component(String),
    /// The kernel refused something.
    #[error("{0}")]
    System(String),
}

impl Error {
    /// For `map_err`: says what we were `doing` when a system call failed.
    pub fn system(doing: &'static str) -> impl Fn(io::Error) -> Error {
        move |cause| {
            let fix = match glass_os::is_out_of_descriptors(&cause) {
                true => "; raise the limit on open files with `ulimit -n`",
                false => "",
            };
            Error::System(format!("cannot {doing}: {cause}{fix}"))
        }
    }
}
