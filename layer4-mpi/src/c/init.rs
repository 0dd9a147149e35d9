//! Starting and ending.

use glass_os as os;

use crate::base::error::Abort;
use crate::c::prelude::*;
use crate::objects::session;
use crate::objects::world::{self, World};

/// Starts MPI, for a program with one thread. The arguments are not looked at.
#[mpi_call]
pub unsafe extern "C" fn MPI_Init(_argc: Out<c_int>, _argv: Out<*mut *mut c_char>) -> Outcome {
    let call = enter_locked(&entry);
    call.init(MPI_THREAD_SINGLE).or_raise(&call)?;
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
    let call = enter_locked(&entry);
    let provided = provided.cell("provided").or_raise(&call)?;
    let level = thread_level(required);
    call.init(level).or_raise(&call)?;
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
    let call = enter_locked(&entry);
    call.finalize().or_raise(&call)?;
    Ok(())
}

/// Has `MPI_Init` been called?
#[mpi_call]
pub unsafe extern "C" fn MPI_Initialized(flag: Out<c_int>) -> Outcome {
    let call = enter_anytime(&entry);
    flag.set("flag", (world::get() != World::NotStarted).into()).or_raise(&call)?;
    Ok(())
}

/// Has `MPI_Finalize` finished?
#[mpi_call]
pub unsafe extern "C" fn MPI_Finalized(flag: Out<c_int>) -> Outcome {
    let call = enter_anytime(&entry);
    flag.set("flag", (world::get() == World::Finalized).into()).or_raise(&call)?;
    Ok(())
}

/// The level of thread support that was granted. With only sessions, it is `MPI_THREAD_MULTIPLE`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Query_thread(provided: Out<c_int>) -> Outcome {
    let call = enter_anytime(&entry);
    let level = granted_level().or_raise(&call)?;
    provided.set("provided", level).or_raise(&call)?;
    Ok(())
}

/// Is this the thread that called `MPI_Init`?
#[mpi_call]
pub unsafe extern "C" fn MPI_Is_thread_main(flag: Out<c_int>) -> Outcome {
    let call = enter_anytime(&entry);
    let main = main_thread().or_raise(&call)?;
    flag.set("flag", (main == os::this_thread()).into()).or_raise(&call)?;
    Ok(())
}

fn granted_level() -> Result<c_int> {
    match world::get() {
        World::Running { thread_level, .. } => Ok(thread_level),
        _ if session::any_is_open() => Ok(MPI_THREAD_MULTIPLE),
        _ => Err(world::not_running()),
    }
}

fn main_thread() -> Result<usize> {
    let why = "sessions have no main thread; this call needs MPI_Init";
    match world::get() {
        World::Running { main_thread, .. } => Ok(main_thread),
        _ if session::any_is_open() => Err(Error::new(MPI_ERR_OTHER, why)),
        _ => Err(world::not_running()),
    }
}

/// Ends the whole job, whatever the communicator, with `errorcode` as its exit status.
#[mpi_call]
pub unsafe extern "C" fn MPI_Abort(_comm: MPI_Comm, errorcode: c_int) -> Outcome {
    let abort = Abort::requested(errorcode);
    // Tools hear of the call only now, when nothing that they wait for can keep the job alive.
    let _call = enter_anytime(&entry);
    abort.finish()
}
