//! Events, their one source, and the registrations that callbacks belong to.

use super::prelude::*;
use crate::objects::info::{self, Info};
use crate::services::tool::ToolCall;
use crate::services::tool::catalogue::Catalogue;
use crate::services::tool::delivery::{self, UserData};
use crate::services::tool::events::{self, ELEMENT_SIZE, EVENT_TYPES};

/// How many sources of events there are: one, the rank.
#[mpi_call]
pub unsafe extern "C" fn MPI_T_source_get_num(num_sources: Out<c_int>) -> Outcome {
    let _tool = enter_tool(&entry)?;
    Ok(num_sources.set("num_sources", 1)?)
}

/// Describes a source of events, and its clock.
#[mpi_call]
pub unsafe extern "C" fn MPI_T_source_get_info(
    source_index: c_int,
    name: Out<c_char>,
    name_len: Out<c_int>,
    desc: Out<c_char>,
    desc_len: Out<c_int>,
    ordering: Out<MPI_T_source_order>,
    ticks_per_second: Out<MPI_Count>,
    max_ticks: Out<MPI_Count>,
    info: Out<MPI_Info>,
) -> Outcome {
    let _tool = enter_tool(&entry)?;
    ToolError::unless(source_index == 0, MPI_T_ERR_INVALID_INDEX)?;
    describe(name, name_len, "rank")?;
    describe(desc, desc_len, "All of this process's layers.")?;
    offer(ordering, MPI_T_SOURCE_ORDERED)?;
    offer(ticks_per_second, 1_000_000_000)?;
    offer(max_ticks, MPI_Count::MAX)?;
    offer_hints(info)
}

/// The time on a source's clock.
#[mpi_call]
pub unsafe extern "C" fn MPI_T_source_get_timestamp(
    source_index: c_int,
    timestamp: Out<MPI_Count>,
) -> Outcome {
    let _tool = enter_tool(&entry)?;
    ToolError::unless(source_index == 0, MPI_T_ERR_INVALID_INDEX)?;
    Ok(timestamp.set("timestamp", events::now())?)
}

/// How many types of event there are.
#[mpi_call]
pub unsafe extern "C" fn MPI_T_event_get_num(num_events: Out<c_int>) -> Outcome {
    let _tool = enter_tool(&entry)?;
    Ok(num_events.set("num_events", EVENT_TYPES.len() as c_int)?)
}

/// Finds a type of event by its name.
#[mpi_call]
pub unsafe extern "C" fn MPI_T_event_get_index(
    name: In<c_char>,
    event_index: Out<c_int>,
) -> Outcome {
    let _tool = enter_tool(&entry)?;
    index_named(&EVENT_TYPES, name, |it, name| it.name == name, event_index)
}

/// Describes a type of event. An `MPI_AINT` element is the address of a string.
#[mpi_call]
pub unsafe extern "C" fn MPI_T_event_get_info(
    event_index: c_int,
    name: Out<c_char>,
    name_len: Out<c_int>,
    verbosity: Out<c_int>,
    array_of_datatypes: Out<MPI_Datatype>,
    array_of_displacements: Out<MPI_Aint>,
    num_elements: Out<c_int>,
    enumtype: Out<MPI_T_enum>,
    info: Out<MPI_Info>,
    desc: Out<c_char>,
    desc_len: Out<c_int>,
    bind: Out<c_int>,
) -> Outcome {
    let _tool = enter_tool(&entry)?;
    let event = numbered(&EVENT_TYPES, event_index)?;
    describe(name, name_len, event.name)?;
    describe(desc, desc_len, event.help)?;
    if !num_elements.raw().is_null() {
        let room = num_elements.cell("num_elements")?.replace(event.elements.len() as c_int);
        let elements = &event.elements[..event.elements.len().min(room.max(0) as usize)];
        offer_all(array_of_datatypes, elements.len(), |nth| events::datatype(elements[nth]))?;
        offer_all(array_of_displacements, elements.len(), |nth| (nth * ELEMENT_SIZE) as MPI_Aint)?;
    }
    offer(verbosity, MPI_T_VERBOSITY_TUNER_BASIC)?;
    offer(enumtype, Catalogue::enum_of_event(event_index as usize))?;
    offer(bind, MPI_T_BIND_NO_OBJECT)?;
    offer_hints(info)
}

/// Makes a registration for one type of event. It hears nothing until it has a callback.
#[mpi_call]
pub unsafe extern "C" fn MPI_T_event_handle_alloc(
    event_index: c_int,
    _obj_handle: Out<c_void>,
    info: MPI_Info,
    event_registration: Out<MPI_T_event_registration>,
) -> Outcome {
    delivery::start();
    let mut tool = enter_tool(&entry)?;
    numbered(&EVENT_TYPES, event_index)?;
    info::hints(info)?;
    let registration = event_registration.cell("event_registration")?;
    registration.set(tool.register(event_index as usize)?);
    Ok(())
}

/// Frees a registration, and calls `free_cb_function` once its callbacks are over.
#[mpi_call]
pub unsafe extern "C" fn MPI_T_event_handle_free(
    event_registration: MPI_T_event_registration,
    user_data: Out<c_void>,
    free_cb_function: Callback<MPI_T_event_free_cb_function>,
) -> Outcome {
    let mut tool = enter_tool(&entry)?;
    let (on_free, data) =
        (free_cb_function.unless_null("free_cb_function")?, UserData::new(user_data.raw()));
    tool.unregister(event_registration, on_free, data)
}

/// Sets the callback for one level of safety, or with `NULL` removes it.
#[mpi_call]
pub unsafe extern "C" fn MPI_T_event_register_callback(
    event_registration: MPI_T_event_registration,
    cb_safety: MPI_T_cb_safety,
    info: MPI_Info,
    user_data: Out<c_void>,
    event_cb_function: Callback<MPI_T_event_cb_function>,
) -> Outcome {
    let mut tool = enter_tool(&entry)?;
    check(&tool, event_registration, cb_safety, info)?;
    let (callback, data) =
        (event_cb_function.unless_null("event_cb_function")?, UserData::new(user_data.raw()));
    tool.registrations.with("", event_registration, |it| match callback {
        Some(callback) => it.callbacks.insert(cb_safety, (callback, data)),
        None => it.callbacks.remove(&cb_safety),
    })?;
    tool.list_subscribers();
    Ok(())
}

/// Sets the function that is told how many events a full queue has lost.
#[mpi_call]
pub unsafe extern "C" fn MPI_T_event_set_dropped_handler(
    event_registration: MPI_T_event_registration,
    dropped_cb_function: Callback<MPI_T_event_dropped_cb_function>,
) -> Outcome {
    let tool = enter_tool(&entry)?;
    let handler = dropped_cb_function.unless_null("dropped_cb_function")?;
    Ok(tool.registrations.with("", event_registration, |it| it.on_dropped = handler)?)
}

/// Gives a registration hints. None is understood.
#[mpi_call]
pub unsafe extern "C" fn MPI_T_event_handle_set_info(
    event_registration: MPI_T_event_registration,
    info: MPI_Info,
) -> Outcome {
    let tool = enter_tool(&entry)?;
    check(&tool, event_registration, MPI_T_CB_REQUIRE_NONE, info)
}

/// The hints that a registration uses, in a new info object.
#[mpi_call]
pub unsafe extern "C" fn MPI_T_event_handle_get_info(
    event_registration: MPI_T_event_registration,
    info_used: Out<MPI_Info>,
) -> Outcome {
    let tool = enter_tool(&entry)?;
    check(&tool, event_registration, MPI_T_CB_REQUIRE_NONE, MPI_INFO_NULL)?;
    hints(info_used)
}

/// Gives a callback hints. None is understood.
#[mpi_call]
pub unsafe extern "C" fn MPI_T_event_callback_set_info(
    event_registration: MPI_T_event_registration,
    cb_safety: MPI_T_cb_safety,
    info: MPI_Info,
) -> Outcome {
    let tool = enter_tool(&entry)?;
    check(&tool, event_registration, cb_safety, info)
}

/// The hints that a callback uses, in a new info object.
#[mpi_call]
pub unsafe extern "C" fn MPI_T_event_callback_get_info(
    event_registration: MPI_T_event_registration,
    cb_safety: MPI_T_cb_safety,
    info_used: Out<MPI_Info>,
) -> Outcome {
    let tool = enter_tool(&entry)?;
    check(&tool, event_registration, cb_safety, MPI_INFO_NULL)?;
    hints(info_used)
}

/// In a callback: one of the event's elements.
#[mpi_call]
pub unsafe extern "C" fn MPI_T_event_read(
    event_instance: MPI_T_event_instance,
    element_index: c_int,
    buffer: Out<c_void>,
) -> Outcome {
    let tool = enter_tool(&entry)?;
    let element = numbered(&tool.instance(event_instance)?.elements, element_index)?;
    Ok(buffer.cast().set("buffer", *element)?)
}

/// In a callback: all of the event's elements.
#[mpi_call]
pub unsafe extern "C" fn MPI_T_event_copy(
    event_instance: MPI_T_event_instance,
    buffer: Out<c_void>,
) -> Outcome {
    let tool = enter_tool(&entry)?;
    let elements = &tool.instance(event_instance)?.elements;
    Ok(buffer.cast().set_all("buffer", elements.iter().copied())?)
}

/// In a callback: when the event happened, on its source's clock.
#[mpi_call]
pub unsafe extern "C" fn MPI_T_event_get_timestamp(
    event_instance: MPI_T_event_instance,
    event_timestamp: Out<MPI_Count>,
) -> Outcome {
    let tool = enter_tool(&entry)?;
    Ok(event_timestamp.set("event_timestamp", tool.instance(event_instance)?.timestamp)?)
}

/// In a callback: the event's source.
#[mpi_call]
pub unsafe extern "C" fn MPI_T_event_get_source(
    event_instance: MPI_T_event_instance,
    source_index: Out<c_int>,
) -> Outcome {
    let tool = enter_tool(&entry)?;
    tool.instance(event_instance)?;
    Ok(source_index.set("source_index", 0)?)
}

fn check(
    tool: &ToolCall,
    registration: MPI_T_event_registration,
    safety: MPI_T_cb_safety,
    info: MPI_Info,
) -> Outcome {
    let levels = [
        MPI_T_CB_REQUIRE_NONE,
        MPI_T_CB_REQUIRE_MPI_RESTRICTED,
        MPI_T_CB_REQUIRE_THREAD_SAFE,
        MPI_T_CB_REQUIRE_ASYNC_SIGNAL_SAFE,
    ];
    tool.registrations.with("", registration, |_| ())?;
    info::hints(info)?;
    ToolError::unless(levels.contains(&safety), MPI_T_ERR_INVALID)
}

fn hints(info: Out<MPI_Info>) -> Outcome {
    info.cell("info")?.set(info::insert(Info::default())?);
    Ok(())
}

fn offer_hints(info: Out<MPI_Info>) -> Outcome {
    if info.raw().is_null() { Ok(()) } else { hints(info) }
}

fn offer_all<T>(array: Out<T>, len: usize, element: impl Fn(usize) -> T) -> Outcome {
    if array.raw().is_null() { Ok(()) } else { Ok(array.set_all("", (0..len).map(element))?) }
}
