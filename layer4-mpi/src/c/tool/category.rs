//! Categories: one for each framework, and within it one for each component.

use super::prelude::*;

/// How many categories there are.
#[mpi_call]
pub unsafe extern "C" fn MPI_T_category_get_num(num_cat: Out<c_int>) -> Outcome {
    let tool = enter_tool(&entry)?;
    Ok(num_cat.set("num_cat", tool.catalogue.categories.len() as c_int)?)
}

/// A number that grows when the categories change. Here they never do.
#[mpi_call]
pub unsafe extern "C" fn MPI_T_category_changed(update_number: Out<c_int>) -> Outcome {
    let _tool = enter_tool(&entry)?;
    Ok(update_number.set("update_number", 0)?)
}

/// Finds a category by its name.
#[mpi_call]
pub unsafe extern "C" fn MPI_T_category_get_index(
    name: In<c_char>,
    cat_index: Out<c_int>,
) -> Outcome {
    let tool = enter_tool(&entry)?;
    index_named(&tool.catalogue.categories, name, |it, name| it.name == name, cat_index)
}

/// Describes a category.
#[mpi_call]
pub unsafe extern "C" fn MPI_T_category_get_info(
    cat_index: c_int,
    name: Out<c_char>,
    name_len: Out<c_int>,
    desc: Out<c_char>,
    desc_len: Out<c_int>,
    num_cvars: Out<c_int>,
    num_pvars: Out<c_int>,
    num_categories: Out<c_int>,
) -> Outcome {
    let tool = enter_tool(&entry)?;
    let category = numbered(&tool.catalogue.categories, cat_index)?;
    describe(name, name_len, &category.name)?;
    describe(desc, desc_len, &category.help)?;
    offer(num_cvars, category.controls.len() as c_int)?;
    offer(num_pvars, category.variables.len() as c_int)?;
    offer(num_categories, category.categories.len() as c_int)
}

/// How many types of event a category has.
#[mpi_call]
pub unsafe extern "C" fn MPI_T_category_get_num_events(
    cat_index: c_int,
    num_events: Out<c_int>,
) -> Outcome {
    let tool = enter_tool(&entry)?;
    let category = numbered(&tool.catalogue.categories, cat_index)?;
    Ok(num_events.set("num_events", category.events.len() as c_int)?)
}

/// Lists a category's control variables.
#[mpi_call]
pub unsafe extern "C" fn MPI_T_category_get_cvars(
    cat_index: c_int,
    len: c_int,
    indices: Out<c_int>,
) -> Outcome {
    let tool = enter_tool(&entry)?;
    list(&numbered(&tool.catalogue.categories, cat_index)?.controls, len, indices)
}

/// Lists a category's performance variables.
#[mpi_call]
pub unsafe extern "C" fn MPI_T_category_get_pvars(
    cat_index: c_int,
    len: c_int,
    indices: Out<c_int>,
) -> Outcome {
    let tool = enter_tool(&entry)?;
    list(&numbered(&tool.catalogue.categories, cat_index)?.variables, len, indices)
}

/// Lists a category's types of event.
#[mpi_call]
pub unsafe extern "C" fn MPI_T_category_get_events(
    cat_index: c_int,
    len: c_int,
    indices: Out<c_int>,
) -> Outcome {
    let tool = enter_tool(&entry)?;
    list(&numbered(&tool.catalogue.categories, cat_index)?.events, len, indices)
}

/// Lists the categories within a category.
#[mpi_call]
pub unsafe extern "C" fn MPI_T_category_get_categories(
    cat_index: c_int,
    len: c_int,
    indices: Out<c_int>,
) -> Outcome {
    let tool = enter_tool(&entry)?;
    list(&numbered(&tool.catalogue.categories, cat_index)?.categories, len, indices)
}

fn list(members: &[usize], len: c_int, indices: Out<c_int>) -> Outcome {
    ToolError::unless(len >= 0, MPI_T_ERR_INVALID)?;
    Ok(indices.set_all("indices", members.iter().take(len as usize).map(|&it| it as c_int))?)
}
