//! A framework's own parameter, such as `--mca btl tcp,self`: which components may take part.

use super::{Param, Params};
use crate::Result;

/// Components of Open MPI that recipes name and that we lack. Ours stand in for them.
const OPEN_MPI_ONLY: &[&str] = &[
    "accelerator",
    "acoll",
    "adapt",
    "cuda",
    "ftagree",
    "hcoll",
    "ml",
    "monitoring",
    "ofi",
    "openib",
    "portals4",
    "psm",
    "psm2",
    "smcuda",
    "sync",
    "ucc",
    "uct",
    "ucx",
    "ugni",
    "usnic",
    "xhc",
];

/// The components that the user allows: all, a list (`tcp,self`), or all but a list (`^sm`).
#[derive(Clone, Debug)]
pub struct Selection {
    names: Vec<String>,
    excludes: bool,
    /// Those that were asked for, and that only another MPI has.
    lacking: Vec<String>,
}

impl Selection {
    /// Reads `param`, whose names must be among `known`.
    pub fn read(params: &Params, param: &Param, known: &[&str]) -> Result<Selection> {
        let text = params.text(param).trim().to_ascii_lowercase();
        let list = text.trim_start_matches('^');
        let excludes = list.len() < text.len();
        let (mut names, mut lacking) = (Vec::new(), Vec::new());
        for name in list.split(',').map(str::trim).filter(|name| !name.is_empty()) {
            let name = if name == "vader" { "sm" } else { name };
            if known.contains(&name) {
                names.push(name.into());
            } else if !OPEN_MPI_ONLY.contains(&name) && !params.source(param).is_inherited() {
                let known = known.join(", ");
                let valid = format!("a list of these, or ^ and then a list to leave out: {known}");
                return Err(params.invalid(param, &valid));
            } else if !excludes {
                lacking.push(name.into());
            }
        }
        // Any component of ours may be needed in place of a missing one.
        if !lacking.is_empty() {
            names.clear();
        }
        Ok(Selection { excludes: excludes || names.is_empty(), names, lacking })
    }

    /// The components that were asked for and that we lack.
    pub fn lacking(&self) -> &[String] {
        &self.lacking
    }

    /// May the component of this name take part?
    pub fn allows(&self, component: &str) -> bool {
        self.names.iter().any(|name| name == component) != self.excludes
    }
}

#[cfg(test)]
mod tests {
    use pretty_assertions::assert_eq;

    use super::*;
    use crate::mca::Kind;

    fn allowed(value: &str) -> Result<Vec<&'static str>> {
        let param = Param { name: "btl", default: "", kind: Kind::Text, level: 2, help: "" };
        let known = ["self", "sm", "tcp"];
        let selection = Selection::read(&Params::default().with("btl", value), &param, &known)?;
        Ok(known.into_iter().filter(|name| selection.allows(name)).collect())
    }

    #[test]
    fn lists_include_or_exclude() {
        assert_eq!(allowed("").unwrap(), ["self", "sm", "tcp"]);
        assert_eq!(allowed("TCP, self").unwrap(), ["self", "tcp"]);
        assert_eq!(allowed("^vader,tcp").unwrap(), ["self"]);
    }

    #[test]
    fn open_mpi_recipes_do_no_harm_but_a_typo_is_refused() {
        assert_eq!(allowed("^openib").unwrap(), ["self", "sm", "tcp"]);
        assert_eq!(allowed("openib,self").unwrap(), ["self", "sm", "tcp"]);
        assert!(allowed("openib,tpc").is_err());
        assert!(allowed("tpc,self").unwrap_err().to_string().ends_with("self, sm, tcp"));
    }
}
