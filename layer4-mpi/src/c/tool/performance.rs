//! Performance variables, and the sessions that keep tools apart.

use super::prelude::*;
use crate::services::tool::ToolCall;
use crate::services::tool::performance::{Change, VARIABLES};

/// How many performance variables there are.
#[mpi_call]
pub unsafe extern "C" fn MPI_T_pvar_get_num(num_pvar: Out<c_int>) -> Outcome {
    let _tool = enter_tool(&entry)?;
    Ok(num_pvar.set("num_pvar", VARIABLES.len() as c_int)?)
}

/// Finds a performance variable by its name and class.
#[mpi_call]
pub unsafe extern "C" fn MPI_T_pvar_get_index(
    name: In<c_char>,
    var_class: c_int,
    pvar_index: Out<c_int>,
) -> Outcome {
    let _tool = enter_tool(&entry)?;
    index_named(&VARIABLES, name, |it, name| it.name == name && it.class == var_class, pvar_index)
}

/// Describes a performance variable.
#[mpi_call]
pub unsafe extern "C" fn MPI_T_pvar_get_info(
    pvar_index: c_int,
    name: Out<c_char>,
    name_len: Out<c_int>,
    verbosity: Out<c_int>,
    var_class: Out<c_int>,
    datatype: Out<MPI_Datatype>,
    enumtype: Out<MPI_T_enum>,
    desc: Out<c_char>,
    desc_len: Out<c_int>,
    bind: Out<c_int>,
    readonly: Out<c_int>,
    continuous: Out<c_int>,
    atomic: Out<c_int>,
) -> Outcome {
    let _tool = enter_tool(&entry)?;
    let variable = numbered(&VARIABLES, pvar_index)?;
    describe(name, name_len, variable.name)?;
    describe(desc, desc_len, variable.help)?;
    offer(verbosity, MPI_T_VERBOSITY_TUNER_BASIC)?;
    offer(var_class, variable.class)?;
    offer(datatype, MPI_UNSIGNED_LONG_LONG)?;
    offer(enumtype, MPI_T_ENUM_NULL)?;
    let is_bound = variable.binds_to_communicator();
    offer(bind, if is_bound { MPI_T_BIND_MPI_COMM } else { MPI_T_BIND_NO_OBJECT })?;
    offer(readonly, (!variable.is_sum()).into())?;
    offer(continuous, (!variable.is_sum()).into())?;
    offer(atomic, variable.is_sum().into())
}

/// Starts a session, to which handles belong.
#[mpi_call]
pub unsafe extern "C" fn MPI_T_pvar_session_create(session: Out<MPI_T_pvar_session>) -> Outcome {
    let tool = enter_tool(&entry)?;
    let session = session.cell("session")?;
    session.set(tool.sessions.insert(()).map_err(|_| ToolError::new(MPI_T_ERR_OUT_OF_SESSIONS))?);
    Ok(())
}

/// Frees a session and its handles.
#[mpi_call]
pub unsafe extern "C" fn MPI_T_pvar_session_free(session: Out<MPI_T_pvar_session>) -> Outcome {
    let tool = enter_tool(&entry)?;
    let session = session.cell("session")?;
    for handle in tool.counters_of(session.get())? {
        tool.counters.remove("", handle)?;
    }
    tool.sessions.remove("session", session.replace(MPI_T_PVAR_SESSION_NULL))?;
    Ok(())
}

/// Makes a handle to a performance variable, and says how many elements its value has.
#[mpi_call]
pub unsafe extern "C" fn MPI_T_pvar_handle_alloc(
    session: MPI_T_pvar_session,
    pvar_index: c_int,
    obj_handle: Out<c_void>,
    handle: Out<MPI_T_pvar_handle>,
    count: Out<c_int>,
) -> Outcome {
    let mut tool = enter_tool(&entry)?;
    let comm = match numbered(&VARIABLES, pvar_index)?.binds_to_communicator() {
        true => Some(obj_handle.cast::<MPI_Comm>().cell("obj_handle")?.get()),
        false => None,
    };
    let (handle, count) = (handle.cell("handle")?, count.cell("count")?);
    let counter = tool.new_counter(session, pvar_index as usize, comm)?;
    handle.set(tool.counters.insert(counter)?);
    count.set(counter.count as c_int);
    Ok(())
}

/// Frees a handle to a performance variable.
#[mpi_call]
pub unsafe extern "C" fn MPI_T_pvar_handle_free(
    session: MPI_T_pvar_session,
    handle: Out<MPI_T_pvar_handle>,
) -> Outcome {
    let tool = enter_tool(&entry)?;
    let handle = handle.cell("handle")?;
    tool.counter(session, handle.get())?;
    tool.counters.remove("handle", handle.replace(MPI_T_PVAR_HANDLE_NULL))?;
    Ok(())
}

/// Starts counting.
#[mpi_call]
pub unsafe extern "C" fn MPI_T_pvar_start(
    session: MPI_T_pvar_session,
    handle: MPI_T_pvar_handle,
) -> Outcome {
    let tool = enter_tool(&entry)?;
    tool.change(session, handle, Change::Start)
}

/// Stops counting, and keeps the count.
#[mpi_call]
pub unsafe extern "C" fn MPI_T_pvar_stop(
    session: MPI_T_pvar_session,
    handle: MPI_T_pvar_handle,
) -> Outcome {
    let tool = enter_tool(&entry)?;
    tool.change(session, handle, Change::Stop)
}

/// Sets the count to 0.
#[mpi_call]
pub unsafe extern "C" fn MPI_T_pvar_reset(
    session: MPI_T_pvar_session,
    handle: MPI_T_pvar_handle,
) -> Outcome {
    let tool = enter_tool(&entry)?;
    tool.change(session, handle, Change::Write(0))
}

/// Sets the count.
#[mpi_call]
pub unsafe extern "C" fn MPI_T_pvar_write(
    session: MPI_T_pvar_session,
    handle: MPI_T_pvar_handle,
    buf: In<c_void>,
) -> Outcome {
    let tool = enter_tool(&entry)?;
    tool.counter(session, handle)?;
    tool.change(session, handle, Change::Write(buf.cast().get("buf")?))
}

/// The present value, as `unsigned long long`s.
#[mpi_call]
pub unsafe extern "C" fn MPI_T_pvar_read(
    session: MPI_T_pvar_session,
    handle: MPI_T_pvar_handle,
    buf: Out<c_void>,
) -> Outcome {
    let tool = enter_tool(&entry)?;
    read(&tool, session, handle, buf)
}

/// Reads the count and sets it to 0, with nothing lost in between.
#[mpi_call]
pub unsafe extern "C" fn MPI_T_pvar_readreset(
    session: MPI_T_pvar_session,
    handle: MPI_T_pvar_handle,
    buf: Out<c_void>,
) -> Outcome {
    let tool = enter_tool(&entry)?;
    read(&tool, session, handle, buf)?;
    tool.change(session, handle, Change::Write(0))
}

fn read(
    tool: &ToolCall,
    session: MPI_T_pvar_session,
    handle: MPI_T_pvar_handle,
    buf: Out<c_void>,
) -> Outcome {
    let values = tool.read_counter(&tool.counter(session, handle)?)?;
    Ok(buf.cast::<u64>().set_all("buf", values.into_iter())?)
}
