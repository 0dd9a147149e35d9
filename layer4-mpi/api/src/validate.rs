//! Checking that a description's names refer to something, so that a generator need not.

use std::collections::HashSet;

use crate::*;

pub fn references(api: &Api) -> Result<(), String> {
    let mut seen = HashSet::new();
    let mut names = (api.types.iter().map(|it| it.name))
        .chain(api.constants().map(|it| it.name))
        .chain(api.functions.iter().map(|it| it.name));
    if let Some(name) = names.find(|name| !seen.insert(*name)) {
        return Err(format!("{name} is declared twice"));
    }
    for constant in api.constants() {
        class_of(api, constant.type_name).map_err(|why| format!("{}: {why}", constant.name))?;
    }
    for function in api.callbacks.iter().chain(&api.functions) {
        if let Some(result) = function.returns.filter(|&result| result != "void") {
            class_of(api, result).map_err(|why| format!("{}: {why}", function.name))?;
        }
        for it in &function.parameters {
            parameter(api, function, it)
                .map_err(|why| format!("{}, parameter {}: {why}", function.name, it.name))?;
        }
    }
    Ok(())
}

fn class_of(api: &Api, name: Text) -> Result<Class, String> {
    api.type_named(name).map(|it| it.class).ok_or(format!("there is no type `{name}`"))
}

fn parameter(api: &Api, function: &Function, it: &Parameter) -> Result<(), String> {
    let class = class_of(api, it.type_name)?;
    if class == Class::String && it.direction == Direction::Out && it.room.is_none() {
        return Err("a string that goes out needs `room=`".into());
    }
    let sibling = |name| function.parameters.iter().find(|other| other.name == name);
    let constant = |name| api.constants().find(|constant| constant.name == name);
    let is_array = |name| sibling(name).map(|other| !other.dimensions.is_empty());
    for &length in it.dimensions.iter().chain(&it.room) {
        let is_known = match length {
            Length::Fixed(_) => true,
            Length::Named(name) => {
                is_array(name) == Some(false)
                    || constant(name).is_some()
                    || api.lengths.iter().any(|length| length.0 == name)
            }
            Length::OneMoreThan(name) => is_array(name) == Some(false),
            Length::SumOf(name) | Length::LastOf(name) => is_array(name) == Some(true),
        };
        if !is_known {
            return Err(format!("nothing gives the length {length:?}"));
        }
    }
    let mut named = [it.count, it.datatype, it.filled].into_iter().flatten();
    if let Some(name) = named.find(|name| sibling(name).is_none()) {
        return Err(format!("there is no parameter `{name}`"));
    }
    let fits = |sentinel: &Constant| {
        (sentinel.type_name, sentinel.dimensions) == (it.type_name, it.dimensions.len())
            || class == Class::Opaque
    };
    match it.sentinels.iter().find(|name| !constant(name).is_some_and(fits)) {
        Some(name) => Err(format!("`{name}` is not a constant of its type")),
        None => Ok(()),
    }
}
