//! Reading and writing a status. Its count is read with the datatypes.

use crate::c::prelude::*;

/// Was the operation cancelled?
#[mpi_call]
pub unsafe extern "C" fn MPI_Test_cancelled(status: In<MPI_Status>, flag: Out<c_int>) -> Outcome {
    let call = enter_anytime(&entry);
    let status = status.get("status").or_raise(&call)?;
    flag.set("flag", Status::from(status).cancelled.into()).or_raise(&call)?;
    Ok(())
}

/// Sets what `MPI_Test_cancelled` will say.
#[mpi_call]
pub unsafe extern "C" fn MPI_Status_set_cancelled(status: Out<MPI_Status>, flag: c_int) -> Outcome {
    let call = enter_anytime(&entry);
    let status = status.cell("status").or_raise(&call)?;
    Status { cancelled: flag != 0, ..status.get().into() }.store(status);
    Ok(())
}

/// Reads `MPI_SOURCE`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Status_get_source(
    status: In<MPI_Status>,
    source: Out<c_int>,
) -> Outcome {
    let call = enter_anytime(&entry);
    let status = status.get("status").or_raise(&call)?;
    source.set("source", status.MPI_SOURCE).or_raise(&call)?;
    Ok(())
}

/// Writes `MPI_SOURCE`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Status_set_source(status: Out<MPI_Status>, source: c_int) -> Outcome {
    let call = enter_anytime(&entry);
    let place = status.cell("status").or_raise(&call)?;
    place.update(|status| MPI_Status { MPI_SOURCE: source, ..status });
    Ok(())
}

/// Reads `MPI_TAG`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Status_get_tag(status: In<MPI_Status>, tag: Out<c_int>) -> Outcome {
    let call = enter_anytime(&entry);
    let status = status.get("status").or_raise(&call)?;
    tag.set("tag", status.MPI_TAG).or_raise(&call)?;
    Ok(())
}

/// Writes `MPI_TAG`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Status_set_tag(status: Out<MPI_Status>, tag: c_int) -> Outcome {
    let call = enter_anytime(&entry);
    status.cell("status").or_raise(&call)?.update(|status| MPI_Status { MPI_TAG: tag, ..status });
    Ok(())
}

/// Reads `MPI_ERROR`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Status_get_error(
    status: In<MPI_Status>,
    error: Out<c_int>,
) -> Outcome {
    let call = enter_anytime(&entry);
    let status = status.get("status").or_raise(&call)?;
    error.set("error", status.MPI_ERROR).or_raise(&call)?;
    Ok(())
}

/// Writes `MPI_ERROR`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Status_set_error(status: Out<MPI_Status>, error: c_int) -> Outcome {
    let call = enter_anytime(&entry);
    let place = status.cell("status").or_raise(&call)?;
    place.update(|status| MPI_Status { MPI_ERROR: error, ..status });
    Ok(())
}
