//! What there is to ask about. Indices and descriptions never change once a tool has seen them.

use glass_runtime::loadable;
use glass_runtime::mca::{ComponentInfo, Kind, Param, Params};

use super::events::EVENT_TYPES;
use super::performance::VARIABLES;
use super::{Outcome, ToolError};
use crate::abi::*;
use crate::base::pointer::FIRST_PAGE;

#[derive(Default)]
pub struct Catalogue {
    pub controls: Vec<Param>,
    /// The first tool came after MPI had read its parameters, so none can ever be written.
    pub is_read_only: bool,
    pub categories: Vec<Category>,
}

/// A framework, which holds its components, or one component.
#[derive(Default)]
pub struct Category {
    pub name: String,
    pub help: String,
    pub controls: Vec<usize>,
    pub variables: Vec<usize>,
    pub events: Vec<usize>,
    pub categories: Vec<usize>,
}

/// What an `MPI_T_enum` names: a parameter's choices or an event's elements, numbered from 0.
pub struct Enumeration {
    pub name: &'static str,
    pub items: &'static [&'static str],
}

fn built_in() -> Vec<ComponentInfo> {
    let own =
        vec![crate::services::diagnose::component(), glass_runtime::tuning::window_component()];
    [glass_btl::components(), glass_pml::components(), glass_coll::components(), own].concat()
}

/// All the settings, with those that a tool has `written` on top.
pub fn load_params(written: Params) -> glass_btl::Result<Params> {
    let mut params = written.load()?;
    params.ignore_unusable(built_in);
    glass_btl::ignore_absent_interfaces(&mut params);
    glass_coll::ignore_unreadable_rules(&mut params);
    Ok(params)
}

impl Catalogue {
    pub fn new(is_read_only: bool) -> glass_btl::Result<Catalogue> {
        let loaded = loadable::find_all(&Params::default().load()?)?;
        let mut catalogue = Catalogue { is_read_only, ..Catalogue::default() };
        for component in built_in().iter().chain(loaded.iter().map(|it| it.info())) {
            let first = catalogue.controls.len();
            catalogue.controls.extend(&component.params);
            let indices = first..catalogue.controls.len();
            catalogue.category(component.framework, component.name).controls.extend(indices);
        }
        let framework_of = |name: &'static str| name.split('_').next().unwrap_or(name);
        for (index, variable) in VARIABLES.iter().enumerate() {
            catalogue.category(framework_of(variable.name), "base").variables.push(index);
        }
        for (index, event) in EVENT_TYPES.iter().enumerate() {
            catalogue.category(framework_of(event.name), "base").events.push(index);
        }
        Ok(catalogue)
    }

    /// Finds or makes a component's category. That of `base` is the framework's own.
    fn category(&mut self, framework: &str, component: &str) -> &mut Category {
        let (name, help) = match component {
            "base" => (framework.into(), format!("The {framework} framework.")),
            _ => (
                format!("{framework}_{component}"),
                format!("{framework}'s {component} component."),
            ),
        };
        let index = self.categories.iter().position(|it| it.name == name).unwrap_or_else(|| {
            let index = self.categories.len();
            self.categories.push(Category { name, help, ..Category::default() });
            if component != "base" {
                self.category(framework, "base").categories.push(index);
            }
            index
        });
        &mut self.categories[index]
    }

    /// The enumerations of the event types come first, then one place for each control variable.
    pub fn enumeration(&self, handle: MPI_T_enum) -> Outcome<Enumeration> {
        let place = handle.0.wrapping_sub(FIRST_PAGE);
        let found = match EVENT_TYPES.get(place) {
            Some(event) => Some(Enumeration { name: event.name, items: event.elements }),
            None => self.controls.get(place - EVENT_TYPES.len()).and_then(choices),
        };
        found.ok_or(ToolError::new(MPI_T_ERR_INVALID_HANDLE))
    }

    pub fn enum_of_event(index: usize) -> MPI_T_enum {
        MPI_T_enum(FIRST_PAGE + index)
    }

    pub fn enum_of_control(&self, index: usize) -> MPI_T_enum {
        let handle = MPI_T_enum(FIRST_PAGE + EVENT_TYPES.len() + index);
        choices(&self.controls[index]).map_or(MPI_T_ENUM_NULL, |_| handle)
    }
}

fn choices(param: &Param) -> Option<Enumeration> {
    match param.kind {
        Kind::Bool => Some(Enumeration { name: param.name, items: &["false", "true"] }),
        Kind::Choice(items) => Some(Enumeration { name: param.name, items }),
        _ => None,
    }
}

/// The standard's constant for one of a parameter's nine levels.
pub fn verbosity(level: u8) -> c_int {
    [
        MPI_T_VERBOSITY_USER_BASIC,
        MPI_T_VERBOSITY_USER_DETAIL,
        MPI_T_VERBOSITY_USER_ALL,
        MPI_T_VERBOSITY_TUNER_BASIC,
        MPI_T_VERBOSITY_TUNER_DETAIL,
        MPI_T_VERBOSITY_TUNER_ALL,
        MPI_T_VERBOSITY_MPIDEV_BASIC,
        MPI_T_VERBOSITY_MPIDEV_DETAIL,
        MPI_T_VERBOSITY_MPIDEV_ALL,
    ][usize::from(level.clamp(1, 9) - 1)]
}
