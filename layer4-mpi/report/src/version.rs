//! The version at the top of a file that we store.

use std::io::{Error, Result};

/// Refuses a version that this release does not know.
pub fn check(version: u64, newest: u64) -> Result<()> {
    match version {
        0 => Err(Error::other("it has version 0, but versions start at 1")),
        _ if version <= newest => Ok(()),
        _ => Err(Error::other(format!(
            "it has version {version}, and this command reads up to {newest}; install a newer Glass MPI"
        ))),
    }
}
