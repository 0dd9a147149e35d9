//! Versions, the host's name and the clock.

use std::sync::LazyLock;
use std::time::Instant;

use crate::c::prelude::*;
use crate::objects::world;

/// The version of the standard that the library implements.
#[mpi_call]
pub unsafe extern "C" fn MPI_Get_version(version: Out<c_int>, subversion: Out<c_int>) -> Outcome {
    let call = enter_anytime(&entry);
    version.set("version", MPI_VERSION).or_raise(&call)?;
    subversion.set("subversion", MPI_SUBVERSION).or_raise(&call)?;
    Ok(())
}

/// The library's name and version.
#[mpi_call]
pub unsafe extern "C" fn MPI_Get_library_version(
    version: Out<c_char>,
    resultlen: Out<c_int>,
) -> Outcome {
    let call = enter_anytime(&entry);
    let text = concat!("Glass MPI ", env!("CARGO_PKG_VERSION"));
    let len = version.set_text("version", text, MPI_MAX_LIBRARY_VERSION_STRING).or_raise(&call)?;
    resultlen.set("resultlen", len).or_raise(&call)?;
    Ok(())
}

/// The name of the host that this process runs on.
#[mpi_call]
pub unsafe extern "C" fn MPI_Get_processor_name(
    name: Out<c_char>,
    resultlen: Out<c_int>,
) -> Outcome {
    let call = enter_anytime(&entry);
    let host = world::host_name();
    let len = name.set_text("name", host, MPI_MAX_PROCESSOR_NAME).or_raise(&call)?;
    resultlen.set("resultlen", len).or_raise(&call)?;
    Ok(())
}

/// Seconds since some moment in this process's past. It never goes back.
#[mpi_call]
pub unsafe extern "C" fn MPI_Wtime() -> c_double {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    START.elapsed().as_secs_f64()
}

/// The resolution of `MPI_Wtime`, in seconds.
#[mpi_call]
pub unsafe extern "C" fn MPI_Wtick() -> c_double {
    let mut tick = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: `tick` is ours to write.
    unsafe { libc::clock_getres(libc::CLOCK_MONOTONIC, &mut tick) };
    tick.tv_sec as c_double + tick.tv_nsec as c_double / 1e9
}

/// Does nothing. It is there for a profiling library to replace.
#[mpi_call]
pub unsafe extern "C" fn MPI_Pcontrol(_level: c_int) -> Outcome {
    let _call = enter_anytime(&entry);
    Ok(())
}
