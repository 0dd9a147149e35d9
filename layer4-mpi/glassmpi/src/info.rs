//! `glassmpi info`, in the line format of Open MPI's `ompi_info`, which people already `grep`.

use std::io::{self, BufWriter, Write};

use anyhow::{Result, ensure};
use glass_runtime::loadable;
use glass_runtime::mca::{ComponentInfo, Kind, Param, Params};

use crate::tree::{SONAME, Tree};
use crate::{VERSION, parameters};

#[derive(clap::Args)]
pub struct Arguments {
    /// List every parameter too
    #[arg(short, long)]
    all: bool,
    /// List the parameters of one component; either word may be `all`
    #[arg(long, num_args = 2, value_names = ["FRAMEWORK", "COMPONENT"])]
    param: Option<Vec<String>>,
    /// List only parameters up to this level
    #[arg(short, long, default_value_t = 9, value_parser = clap::value_parser!(u8).range(1..=9))]
    level: u8,
    #[command(flatten)]
    mca: parameters::McaFlag,
}

pub fn print(arguments: &Arguments) -> Result<()> {
    let params = arguments.mca.load()?;
    let mut components = parameters::components();
    let loaded = loadable::find_all(&params)?;
    components.extend(loaded.iter().map(|loaded| loaded.info().clone()));
    components.sort_by_key(|component| (component.framework, component.name != "base"));
    let mut lines = Vec::new();
    if let Some([framework, name]) = arguments.param.as_deref() {
        let fits = |wanted: &str, name| wanted == "all" || wanted == name;
        components.retain(|it| fits(framework, it.framework) && fits(name, it.name));
        ensure!(
            !components.is_empty(),
            "there is no component {framework} {name}; `glassmpi info` lists them"
        );
    } else {
        lines.push(("Package".into(), VERSION.into()));
        lines.push(("Library".into(), library()));
    }
    for component in components.iter().filter(|component| component.name != "base") {
        let name = |it: &ComponentInfo| (it.framework, it.name);
        let text = match loaded.iter().find(|loaded| name(loaded.info()) == name(component)) {
            Some(loaded) => format!("{} (loaded from {})", component.name, loaded.file().display()),
            None => format!("{} (Component v{})", component.name, env!("CARGO_PKG_VERSION")),
        };
        lines.push((format!("MCA {}", component.framework), text));
        if name(component) == ("mtl", "ofi") {
            lines.extend(providers(&params));
        }
    }
    if arguments.all || arguments.param.is_some() {
        for component in &components {
            for param in component.params.iter().filter(|param| param.level <= arguments.level) {
                lines.extend(describe(component, param, &params));
            }
        }
    }
    let mut out = BufWriter::new(io::stdout());
    for (label, text) in lines {
        writeln!(out, "{label:>24}{} {text}", if label.is_empty() { ' ' } else { ':' })?;
    }
    Ok(out.flush()?)
}

fn library() -> String {
    match Tree::around_this_command() {
        Some(tree) => tree.lib().join(SONAME).display().to_string(),
        None => format!("{SONAME}, carried in this command"),
    }
}

/// What the `ofi` MTL could use on this host.
fn providers(params: &Params) -> Vec<(String, String)> {
    let (version, providers) = match glass_pml::ofi_providers(params) {
        Ok(found) => found,
        Err(why) => return vec![("libfabric".into(), why.to_string())],
    };
    let lines = providers.into_iter().map(|provider| {
        let kind = if provider.is_hardware { "hardware" } else { "software" };
        let text = format!("{} ({kind}; on {})", provider.name, provider.domains.join(", "));
        ("libfabric provider".into(), text)
    });
    [("libfabric".into(), version)].into_iter().chain(lines).collect()
}

/// Lines, each as a label and a text.
fn describe(component: &ComponentInfo, param: &Param, params: &Params) -> Vec<(String, String)> {
    let Param { name, level, .. } = *param;
    let (value, source) = (params.text(param), params.source(param));
    let step = usize::from(level.clamp(1, 9) - 1);
    let (who, depth) = (["user", "tuner", "dev"][step / 3], ["basic", "detail", "all"][step % 3]);
    let (kind, valid) = match param.kind {
        Kind::Int(..) => ("int", Vec::new()),
        Kind::Bool => ("bool", Vec::new()),
        Kind::Choice(names) => {
            ("int", names.iter().enumerate().map(|(n, name)| format!("{n}:{name:?}")).collect())
        }
        _ => ("string", Vec::new()),
    };
    let heading = format!(
        "parameter \"{name}\" (current value: \"{value}\", data source: {source}, \
         level: {level} {who}/{depth}, type: {kind})"
    );
    let label = format!("MCA {} {}", component.framework, component.name);
    let mut lines = vec![(label, heading), (String::new(), param.help.into())];
    if !valid.is_empty() {
        lines.push((String::new(), format!("Valid values: {}", valid.join(", "))));
    }
    lines
}
