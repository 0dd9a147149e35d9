//! Starting and ending.

use glass_os as os;

use crate::base::error;
use crate::c::prelude::*;
use crate::objects::process::{Process, World};

/// Starts MPI, for a program with one thread. The arguments are not looked at.
#[mpi_call]
pub unsafe extern "C" fn MPI_Init(_argc: Out<c_int>, _argv: Out<*mut *mut c_char>) -> Outcome {
    let call = enter_anytime("MPI_Init");
    call.init(MPI_THREAD_SINGLE)?;
    Ok(())
}

/// Starts MPI, with the level of thread support that is asked for.
#[mpi_call]
pub unsafe extern "C" fn MPI_Init_thread(
    _argc: Out<c_int>,
    _argv: Out<*mut *mut c_char>,
    required: c_int,
    provided: Out<c_int>,
) -> Outcome {
    let call = enter_anytime("MPI_Init_thread");
    let provided = provided.cell("provided")?;
    let level = thread_level(required);
    call.init(level)?;
    provided.set(level);
    Ok(())
}

/// The least level that gives what is `required`.
pub(super) fn thread_level(required: c_int) -> c_int {
    let levels = [MPI_THREAD_SINGLE, MPI_THREAD_FUNNELED, MPI_THREAD_SERIALIZED];
    levels.into_iter().find(|&level| level >= required).unwrap_or(MPI_THREAD_MULTIPLE)
}

/// Ends MPI. It returns when every rank has called it.
#[mpi_call]
pub unsafe extern "C" fn MPI_Finalize() -> Outcome {
    let call = enter_anytime("MPI_Finalize");
    call.finalize()?;
    Ok(())
}

/// Has `MPI_Init` been called?
#[mpi_call]
pub unsafe extern "C" fn MPI_Initialized(flag: Out<c_int>) -> Outcome {
    let call = enter_anytime("MPI_Initialized");
    flag.set("flag", (call.world.get() != World::NotStarted).into())?;
    Ok(())
}

/// Has `MPI_Finalize` finished?
#[mpi_call]
pub unsafe extern "C" fn MPI_Finalized(flag: Out<c_int>) -> Outcome {
    let call = enter_anytime("MPI_Finalized");
    flag.set("flag", (call.world.get() == World::Finalized).into())?;
    Ok(())
}

/// The level of thread support that was granted. With only sessions, it is `MPI_THREAD_MULTIPLE`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Query_thread(provided: Out<c_int>) -> Outcome {
    let call = enter_anytime("MPI_Query_thread");
    let level = match call.world.get() {
        // Any thread may ask, at any level, so this must not touch the rank.
        World::Running { thread_level, .. } => thread_level,
        _ => call.running_rank().map(|_| MPI_THREAD_MULTIPLE)?,
    };
    provided.set("provided", level)?;
    Ok(())
}

/// Is this the thread that called `MPI_Init`?
#[mpi_call]
pub unsafe extern "C" fn MPI_Is_thread_main(flag: Out<c_int>) -> Outcome {
    let call = enter_anytime("MPI_Is_thread_main");
    flag.set("flag", (main_thread(call.process())? == os::this_thread()).into())?;
    Ok(())
}

fn main_thread(process: &Process) -> Result<usize> {
    if let World::Running { main_thread, .. } = process.world.get() {
        return Ok(main_thread);
    }
    process.running_rank()?;
    Err(Error::new(MPI_ERR_OTHER, "sessions have no main thread; this call needs MPI_Init"))
}

/// Ends the whole job, whatever the communicator, with `errorcode` as its exit status.
#[mpi_call]
pub unsafe extern "C" fn MPI_Abort(_comm: MPI_Comm, errorcode: c_int) -> Outcome {
    let call = enter_anytime("MPI_Abort");
    let who = error::this_rank().map_or("the program".into(), |rank| rank.to_string());
    error::abort(
        call.process(),
        errorcode,
        &format!("{who} called MPI_Abort with code {errorcode}"),
    )
}
