//! Control variables: the parameters.

use super::prelude::*;
use crate::services::tool::catalogue;
use crate::services::tool::control::{self, Control};

/// How many control variables there are.
#[mpi_call]
pub unsafe extern "C" fn MPI_T_cvar_get_num(num_cvar: Out<c_int>) -> Outcome {
    let tool = enter_tool(&entry)?;
    Ok(num_cvar.set("num_cvar", tool.catalogue.controls.len() as c_int)?)
}

/// Finds a control variable by the name that `--mca` knows.
#[mpi_call]
pub unsafe extern "C" fn MPI_T_cvar_get_index(name: In<c_char>, cvar_index: Out<c_int>) -> Outcome {
    let tool = enter_tool(&entry)?;
    index_named(&tool.catalogue.controls, name, |it, name| it.name == name, cvar_index)
}

/// Describes a control variable.
#[mpi_call]
pub unsafe extern "C" fn MPI_T_cvar_get_info(
    cvar_index: c_int,
    name: Out<c_char>,
    name_len: Out<c_int>,
    verbosity: Out<c_int>,
    datatype: Out<MPI_Datatype>,
    enumtype: Out<MPI_T_enum>,
    desc: Out<c_char>,
    desc_len: Out<c_int>,
    bind: Out<c_int>,
    scope: Out<c_int>,
) -> Outcome {
    let tool = enter_tool(&entry)?;
    let param = numbered(&tool.catalogue.controls, cvar_index)?;
    describe(name, name_len, param.name)?;
    describe(desc, desc_len, param.help)?;
    offer(verbosity, catalogue::verbosity(param.level))?;
    offer(datatype, control::datatype(param))?;
    offer(enumtype, tool.catalogue.enum_of_control(cvar_index as usize))?;
    offer(bind, MPI_T_BIND_NO_OBJECT)?;
    offer(scope, tool.scope(param))
}

/// Makes a handle to a control variable, and says how many elements its value has.
#[mpi_call]
pub unsafe extern "C" fn MPI_T_cvar_handle_alloc(
    cvar_index: c_int,
    _obj_handle: Out<c_void>,
    handle: Out<MPI_T_cvar_handle>,
    count: Out<c_int>,
) -> Outcome {
    let tool = enter_tool(&entry)?;
    let control = tool.control(*numbered(&tool.catalogue.controls, cvar_index)?)?;
    let handle = handle.cell("handle")?;
    count.set("count", control.count as c_int)?;
    handle.set(tool.controls.insert(control)?);
    Ok(())
}

/// Frees a handle to a control variable.
#[mpi_call]
pub unsafe extern "C" fn MPI_T_cvar_handle_free(handle: Out<MPI_T_cvar_handle>) -> Outcome {
    let tool = enter_tool(&entry)?;
    let handle = handle.cell("handle")?;
    tool.controls.remove("handle", handle.get())?;
    handle.set(MPI_T_CVAR_HANDLE_NULL);
    Ok(())
}

/// The value in force, or before `MPI_Init` the one that would be.
#[mpi_call]
pub unsafe extern "C" fn MPI_T_cvar_read(handle: MPI_T_cvar_handle, buf: Out<c_void>) -> Outcome {
    let tool = enter_tool(&entry)?;
    let Control { param, count } = tool.controls.get("handle", handle)?;
    let params = tool.params()?;
    let number = params.int(&param).map_err(|_| ToolError::new(MPI_T_ERR_INVALID))?;
    match control::datatype(&param) {
        MPI_CHAR => {
            _ = buf.cast::<c_char>().set_text("buf", params.text(&param), count as c_int)?
        }
        MPI_INT => buf.cast::<c_int>().set_number("buf", number)?,
        _ => buf.cast::<MPI_Count>().set("buf", number)?,
    }
    Ok(())
}

/// Sets a parameter. Once MPI has started, it is too late.
#[mpi_call]
pub unsafe extern "C" fn MPI_T_cvar_write(handle: MPI_T_cvar_handle, buf: In<c_void>) -> Outcome {
    let mut tool = enter_tool(&entry)?;
    let control = tool.controls.get("handle", handle)?;
    let value = match control::datatype(&control.param) {
        MPI_CHAR => buf.cast::<c_char>().text("buf")?,
        MPI_INT => buf.cast::<c_int>().get("buf")?.to_string(),
        _ => buf.cast::<MPI_Count>().get("buf")?.to_string(),
    };
    tool.write_control(control, &value)
}
