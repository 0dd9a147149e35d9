//! A process that has loaded a second MPI, where our `mpiexec` is not there to see it.

use glass_btl::Peer;
use glass_os as os;
use glass_report::other_mpi::{self, OtherMpi};

use super::observe::channel;
use crate::abi::MPI_ERR_OTHER;
use crate::base::error::{Result, require};

/// Fails if the two are sure to clash. Otherwise the first rank warns.
pub fn look(me: Peer) -> Result {
    let Some(found) = channel::descriptor().is_none().then(find).flatten() else { return Ok(()) };
    require(!found.is_hopeless, MPI_ERR_OTHER, format_args!("{}", found.line))?;
    if me == Peer(0) {
        eprintln!("glassmpi: warning: {}", found.line);
    }
    Ok(())
}

fn find() -> Option<OtherMpi> {
    let files = os::mapped_code("thread-self");
    if files.iter().filter(|file| other_mpi::is_mpi(file)).count() < 2 {
        return None;
    }
    OtherMpi::among(&os::program_file().ok()?.to_string_lossy(), &files, other_mpi::is_ours)
}
