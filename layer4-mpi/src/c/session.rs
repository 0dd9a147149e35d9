//! Sessions and process sets.

use std::process;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use crate::c::buffered::detach;
use crate::c::errors::{create_errhandler, get_errhandler, own_handler};
use crate::c::prelude::*;
use crate::objects::group::{Group, PROCESS_SETS, process_set};
use crate::objects::info::Info;
use crate::objects::process::Process;
use crate::objects::session;
use crate::services::threads::require_the_lock;

/// Starts MPI for one part of a program. A process may have any number of sessions, at any time.
#[mpi_call]
pub unsafe extern "C" fn MPI_Session_init(
    info: MPI_Info,
    errhandler: MPI_Errhandler,
    session: Out<MPI_Session>,
) -> Outcome {
    require_the_lock();
    let call = enter_locked(&entry);
    let handler = own_handler::<MPI_Session, _>(&call, errhandler).or_raise(&call)?;
    let session = session.cell("session").or_raise(&call)?;
    let info = call.info(info).or_raise(&call)?;
    session.set(call.start_session(&info, handler).or_raise(&call)?);
    Ok(())
}

/// Ends a session. Free its communicators, windows and files first.
#[mpi_call]
pub unsafe extern "C" fn MPI_Session_finalize(session: Out<MPI_Session>) -> Outcome {
    let call = enter_locked(&entry);
    let handle = session.cell("session").or_raise(&call)?;
    let session = call.session(handle.get()).or_raise(&call)?;
    call.end_session(&session).or_raise(&call)?;
    handle.set(MPI_SESSION_NULL);
    close_rank_at_exit();
    Ok(())
}

/// The session's hints, such as its `thread_level`, as a new info object.
#[mpi_call]
pub unsafe extern "C" fn MPI_Session_get_info(
    session: MPI_Session,
    info_used: Out<MPI_Info>,
) -> Outcome {
    let call = enter(&entry)?;
    let session = call.session(session).or_raise(&call)?;
    let hints = session.hints();
    let info_used = info_used.cell("info_used").or_raise(&call)?;
    info_used.set(call.new_info(hints).or_raise(&call)?);
    Ok(())
}

/// How many process sets there are.
#[mpi_call]
pub unsafe extern "C" fn MPI_Session_get_num_psets(
    session: MPI_Session,
    info: MPI_Info,
    npset_names: Out<c_int>,
) -> Outcome {
    let call = enter(&entry)?;
    call.session(session).or_raise(&call)?;
    call.info(info).or_raise(&call)?;
    npset_names.set("npset_names", PROCESS_SETS.len() as c_int).or_raise(&call)?;
    Ok(())
}

/// Copies as much of a process set's name as fits in `pset_len` bytes, and says how many it needs.
#[mpi_call]
pub unsafe extern "C" fn MPI_Session_get_nth_pset(
    session: MPI_Session,
    info: MPI_Info,
    n: c_int,
    pset_len: Out<c_int>,
    pset_name: Out<c_char>,
) -> Outcome {
    let call = enter(&entry)?;
    call.session(session).or_raise(&call)?;
    call.info(info).or_raise(&call)?;
    let sets = PROCESS_SETS.len();
    let room = pset_len.cell("pset_len").or_raise(&call)?;
    require((n as usize) < sets, MPI_ERR_ARG, format_args!("n is {n}; use one below {sets}"))
        .or_raise(&call)?;
    room.get().size("pset_len", MPI_ERR_ARG).or_raise(&call)?;
    let name = PROCESS_SETS[n as usize];
    pset_name.set_text("pset_name", name, room.get()).or_raise(&call)?;
    room.set(name.len() as c_int + 1);
    Ok(())
}

/// A new info object, whose key `mpi_size` says how many processes a set has.
#[mpi_call]
pub unsafe extern "C" fn MPI_Session_get_pset_info(
    session: MPI_Session,
    pset_name: In<c_char>,
    info: Out<MPI_Info>,
) -> Outcome {
    let call = enter(&entry)?;
    call.session(session).or_raise(&call)?;
    let mut facts = Info::default();
    facts.set("mpi_size", named_set(&call, pset_name).or_raise(&call)?.size().to_string());
    let info = info.cell("info").or_raise(&call)?;
    info.set(call.new_info(facts).or_raise(&call)?);
    Ok(())
}

/// The group of a process set, such as `mpi://WORLD` or `mpi://SELF`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Group_from_session_pset(
    session: MPI_Session,
    pset_name: In<c_char>,
    newgroup: Out<MPI_Group>,
) -> Outcome {
    let call = enter(&entry)?;
    let session = call.session(session).or_raise(&call)?;
    let group = named_set(&call, pset_name).or_raise(&call)?;
    let newgroup = newgroup.cell("newgroup").or_raise(&call)?;
    newgroup.set(call.new_group_in(Some(session), group).or_raise(&call)?);
    Ok(())
}

/// Makes an error handler for sessions.
#[mpi_call]
pub unsafe extern "C" fn MPI_Session_create_errhandler(
    session_errhandler_fn: Callback<MPI_Session_errhandler_function>,
    errhandler: Out<MPI_Errhandler>,
) -> Outcome {
    let call = enter_anytime(&entry);
    let function = session_errhandler_fn.function("session_errhandler_fn").or_raise(&call)?;
    create_errhandler(function, errhandler).or_raise(&call)?;
    Ok(())
}

/// Says what happens when a call on the session fails.
#[mpi_call]
pub unsafe extern "C" fn MPI_Session_set_errhandler(
    session: MPI_Session,
    errhandler: MPI_Errhandler,
) -> Outcome {
    let call = enter_locked(&entry);
    let session = call.session(session).or_raise(&call)?;
    session.set_error_handler(ERROR_HANDLERS.get::<MPI_Session>(errhandler).or_raise(&call)?);
    Ok(())
}

/// The session's error handler. Free the handle with `MPI_Errhandler_free`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Session_get_errhandler(
    session: MPI_Session,
    errhandler: Out<MPI_Errhandler>,
) -> Outcome {
    let call = enter_locked(&entry);
    let session = call.session(session).or_raise(&call)?;
    get_errhandler(&*session, errhandler).or_raise(&call)?;
    Ok(())
}

/// Runs the session's error handler.
#[mpi_call]
pub unsafe extern "C" fn MPI_Session_call_errhandler(
    session: MPI_Session,
    errorcode: c_int,
) -> Outcome {
    let call = enter_anytime(&entry);
    call.call_errhandler(&session::error_owner(session).or_raise(&call)?, errorcode);
    Ok(())
}

/// Gives a session a buffer, for those of its communicators that have none of their own.
#[mpi_call]
pub unsafe extern "C" fn MPI_Session_attach_buffer(
    session: MPI_Session,
    buffer: Out<c_void>,
    size: Count,
) -> Outcome {
    let call = enter(&entry)?;
    let session = call.session(session).or_raise(&call)?;
    session.buffer.attach(buffer.raw(), size.wide()).or_raise(&call)?;
    Ok(())
}

/// Waits for a session's buffer to empty, and takes it away.
#[mpi_call]
pub unsafe extern "C" fn MPI_Session_detach_buffer(
    session: MPI_Session,
    buffer_addr: Out<c_void>,
    size: Out<Count>,
) -> Outcome {
    let call = enter(&entry)?;
    let session = call.session(session).or_raise(&call)?;
    detach(&call, &session.buffer, buffer_addr, size).or_raise(&call)?;
    Ok(())
}

/// Waits for a session's buffer to empty.
#[mpi_call]
pub unsafe extern "C" fn MPI_Session_flush_buffer(session: MPI_Session) -> Outcome {
    let call = enter(&entry)?;
    let session = call.session(session).or_raise(&call)?;
    session.buffer.flush().wait(&call.progress).or_raise(&call)?;
    Ok(())
}

/// Starts an `MPI_Session_flush_buffer`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Session_iflush_buffer(
    session: MPI_Session,
    request: Out<MPI_Request>,
) -> Outcome {
    let call = enter(&entry)?;
    let session = call.session(session).or_raise(&call)?;
    let flush = session.buffer.flush();
    let request = request.cell("request").or_raise(&call)?;
    request.set(call.new_request(session, flush).or_raise(&call)?);
    Ok(())
}

fn named_set(call: &Call, pset_name: In<c_char>) -> Result<Group> {
    process_set(&call.progress.runtime().modex, &pset_name.text("pset_name")?)
}

/// The process that is to close the rank when it exits, or 0. A child of `fork` must not.
static CLOSING_PROCESS: AtomicU32 = AtomicU32::new(0);

/// The program's own `atexit` function may end a session after ours has run. Then this asks again.
fn close_rank_at_exit() {
    extern "C" fn close_rank() {
        if CLOSING_PROCESS.swap(0, Relaxed) == process::id()
            && let Err(error) = Process::lock().close_idle_rank()
        {
            error.handle("exit after MPI_Session_finalize", None);
        }
    }
    if CLOSING_PROCESS.swap(process::id(), Relaxed) == 0 {
        // SAFETY: the function takes nothing and never unwinds.
        unsafe { libc::atexit(close_rank) };
    }
}
