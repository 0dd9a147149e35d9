//! Every component's parameters in one list, and the check of the user's settings against it.

use anyhow::Result;
use glass_runtime::loadable;
use glass_runtime::mca::{self, ComponentInfo, Params, Selection, Source};

use crate::launch;

// The flag of the subcommands that launch nothing.
#[derive(clap::Args)]
pub struct McaFlag {
    /// Set a parameter, as for mpiexec
    #[arg(long, num_args = 2, value_names = ["NAME", "VALUE"], allow_hyphen_values = true)]
    mca: Vec<String>,
}

impl McaFlag {
    pub fn load(&self) -> Result<Params> {
        load(self.mca.chunks(2).map(|pair| (&*pair[0], &*pair[1])))
    }
}

pub fn components() -> Vec<ComponentInfo> {
    [
        launch::components(),
        glass_btl::components(),
        glass_pml::components(),
        glass_coll::components(),
        vec![launch::diagnosis_component(), glass_runtime::tuning::window_component()],
    ]
    .concat()
}

/// Loads the settings, with `--mca NAME VALUE` pairs on top. A bad value is refused here, once,
/// rather than by every rank.
pub fn load<'a>(command_line: impl IntoIterator<Item = (&'a str, &'a str)>) -> Result<Params> {
    let (params, warnings) = check(command_line)?;
    warnings.iter().for_each(|warning| eprintln!("warning: {warning}"));
    Ok(params)
}

/// [`load`], with its warnings left to the caller.
pub fn check<'a>(
    command_line: impl IntoIterator<Item = (&'a str, &'a str)>,
) -> Result<(Params, Vec<String>)> {
    let with = |params: Params, (name, value)| params.with(name, value);
    let mut params = command_line.into_iter().fold(Params::default(), with).load()?;
    params.ignore_unusable(components);
    glass_btl::ignore_absent_interfaces(&mut params);
    glass_coll::ignore_unreadable_rules(&mut params);
    let mut warnings = Vec::from_iter(params.warnings());
    if params.settings().next().is_none() {
        return Ok((params, warnings));
    }
    let mut components = components();
    components.extend(loadable::find_all(&params)?.iter().map(|loaded| loaded.info().clone()));
    let known = || components.iter().flat_map(|component| &component.params);
    for param in known().filter(|param| *params.source(param) != Source::Default) {
        params.int(param)?;
        // A parameter named after a framework chooses among its components.
        let members = components.iter().filter(|component| component.framework == param.name);
        let names: Vec<_> = members.map(|it| it.name).filter(|name| *name != "base").collect();
        if !names.is_empty() {
            Selection::read(&params, param, &names)?;
        }
    }
    for (name, value, source) in params.settings() {
        // The ranks themselves report what is used in place of such a framework.
        let is_known = mca::is_open_mpi_framework(name) || known().any(|param| param.name == name);
        if *source == Source::CommandLine && !is_known {
            let nearest = mca::nearest(name, known().map(|param| param.name)).unwrap_or_default();
            warnings.push(format!(
                "--mca {name} has no effect, as no component has that parameter. \
                 The nearest is {nearest}; `glassmpi info --all` lists them all"
            ));
        } else if source.is_open_mpi_file() && !is_known && !holds_anyway(name, value) {
            warnings.push(format!("{name}, from the {source}, has no effect in Glass MPI"));
        }
    }
    Ok((params, warnings))
}

/// Common lines of Open MPI's files that ask for what happens here in any case.
fn holds_anyway(name: &str, value: &str) -> bool {
    let flag = mca::Kind::Bool.parse(value).ok();
    match name {
        "rmaps_base_oversubscribe" | "orte_allow_run_as_root" => flag == Some(1),
        "rmaps_default_mapping_policy" => value.eq_ignore_ascii_case(":oversubscribe"),
        "hwloc_base_binding_policy" | "hwloc_default_binding_policy" => value == "none",
        _ => name.contains("_warn_") && flag == Some(0),
    }
}
