//! Saying what is wrong with a handle: it is null, freed, or was never one.

use super::KIND_SHIFT;
use crate::abi::*;
use crate::base::error::Error;

/// For each kind, by its error class, the top byte of the handles that MPICH predefines.
const MPICH: [(c_int, usize); 3] = [(MPI_ERR_COMM, 0x44), (MPI_ERR_TYPE, 0x4c), (MPI_ERR_OP, 0x58)];

/// `latest` is the last handle that the slot it picks has had.
#[cold]
pub fn bad_handle(kind: &Kind, argument: &str, bits: usize, latest: Option<usize>) -> Error {
    let Kind { noun, null_name, .. } = kind;
    let was_issued = (bits as u32 >> KIND_SHIFT) as usize == kind.number
        && latest.is_some_and(|latest| (1..=latest >> 32).contains(&(bits >> 32)));
    let sentence = if bits == kind.null {
        format_args!("{argument} is {null_name}; this call needs a real {noun}")
    } else if kind.class == MPI_ERR_COMM && [MPI_COMM_WORLD.0, MPI_COMM_SELF.0].contains(&bits) {
        format_args!("{argument} exists only from MPI_Init to MPI_Finalize; use a session's own")
    } else if was_issued {
        format_args!(
            "{argument} is {bits:#x}, and that {noun} has been freed; do not keep its handle"
        )
    } else if MPICH.contains(&(kind.class, bits >> 24)) {
        format_args!(
            "{argument} is {bits:#x}, a handle from MPICH's mpi.h; rebuild the caller with Glass \
             MPI's mpicc or mpifort"
        )
    } else {
        format_args!("{argument} is {bits:#x}, which is no {noun}; check that the variable was set")
    };
    Error::new(kind.class, sentence)
}
