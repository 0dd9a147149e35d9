//! Reading and writing a status. Its count is read with the datatypes.

use crate::c::prelude::*;

/// Was the operation cancelled?
#[mpi_call]
pub unsafe extern "C" fn MPI_Test_cancelled(status: In<MPI_Status>, flag: Out<c_int>) -> Outcome {
    let _call = enter_anytime("MPI_Test_cancelled");
    flag.set("flag", Status::from(status.get("status")?).cancelled.into())?;
    Ok(())
}

/// Sets what `MPI_Test_cancelled` will say.
#[mpi_call]
pub unsafe extern "C" fn MPI_Status_set_cancelled(status: Out<MPI_Status>, flag: c_int) -> Outcome {
    let _call = enter_anytime("MPI_Status_set_cancelled");
    let status = status.cell("status")?;
    Status { cancelled: flag != 0, ..status.get().into() }.store(status);
    Ok(())
}

/// Reads `MPI_SOURCE`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Status_get_source(
    status: In<MPI_Status>,
    source: Out<c_int>,
) -> Outcome {
    let _call = enter_anytime("MPI_Status_get_source");
    source.set("source", status.get("status")?.MPI_SOURCE)?;
    Ok(())
}

/// Writes `MPI_SOURCE`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Status_set_source(status: Out<MPI_Status>, source: c_int) -> Outcome {
    let _call = enter_anytime("MPI_Status_set_source");
    status.cell("status")?.update(|status| MPI_Status { MPI_SOURCE: source, ..status });
    Ok(())
}

/// Reads `MPI_TAG`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Status_get_tag(status: In<MPI_Status>, tag: Out<c_int>) -> Outcome {
    let _call = enter_anytime("MPI_Status_get_tag");
    tag.set("tag", status.get("status")?.MPI_TAG)?;
    Ok(())
}

/// Writes `MPI_TAG`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Status_set_tag(status: Out<MPI_Status>, tag: c_int) -> Outcome {
    let _call = enter_anytime("MPI_Status_set_tag");
    status.cell("status")?.update(|status| MPI_Status { MPI_TAG: tag, ..status });
    Ok(())
}

/// Reads `MPI_ERROR`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Status_get_error(
    status: In<MPI_Status>,
    error: Out<c_int>,
) -> Outcome {
    let _call = enter_anytime("MPI_Status_get_error");
    error.set("error", status.get("status")?.MPI_ERROR)?;
    Ok(())
}

/// Writes `MPI_ERROR`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Status_set_error(status: Out<MPI_Status>, error: c_int) -> Outcome {
    let _call = enter_anytime("MPI_Status_set_error");
    status.cell("status")?.update(|status| MPI_Status { MPI_ERROR: error, ..status });
    Ok(())
}
