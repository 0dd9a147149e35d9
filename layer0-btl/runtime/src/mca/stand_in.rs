//! Nobody asks for a component and silently gets another.

use std::io::{self, Write};

use super::{Param, Selection, Source};
use crate::{Peer, Runtime};

/// Frameworks that Open MPI has and we lack, each with what does its job here.
const OPEN_MPI_FRAMEWORKS: &[(&str, &str)] = &[
    ("accelerator", "host memory only"),
    ("fbtl", "its own MPI-IO"),
    ("fcoll", "its own MPI-IO"),
    ("fs", "its own MPI-IO"),
    ("io", "its own MPI-IO"),
    ("op", "its own reduction operators"),
    ("osc", "its own one-sided calls"),
    ("part", "its own partitioned calls"),
    ("sharedfp", "its own MPI-IO"),
    ("smsc", "the sm BTL's own single copy"),
    ("topo", "its own topologies"),
];

/// Does a parameter of this name choose among components of a framework that only Open MPI has?
pub fn is_open_mpi_framework(name: &str) -> bool {
    OPEN_MPI_FRAMEWORKS.iter().any(|(framework, _)| *framework == name)
}

/// Does a framework's parameter ask for components, rather than leave some out?
pub fn asks_for_components(value: &str) -> bool {
    !value.trim().is_empty() && !value.trim().starts_with('^')
}

impl Runtime {
    /// Says what is `used` in place of the components that `param` asks for and we lack, if any.
    pub fn report_stand_in(&self, param: &Param, selection: &Selection, used: &str) {
        if !selection.lacking().is_empty() {
            let (lacking, source) = (selection.lacking().join(", "), self.params.source(param));
            self.warn_of_lack(param.name, &lacking, source, used);
        }
    }

    pub(crate) fn report_open_mpi_frameworks(&self) {
        for (name, value, source) in self.params.settings() {
            let framework = OPEN_MPI_FRAMEWORKS.iter().find(|(framework, _)| *framework == name);
            if let Some((_, used)) = framework.filter(|_| asks_for_components(value)) {
                self.warn_of_lack(name, value.trim(), source, used);
            }
        }
    }

    fn warn_of_lack(&self, framework: &str, lacking: &str, source: &Source, used: &str) {
        self.warn(&format!(
            "the {source} asks for {framework} {lacking:?}, which Glass MPI does not have; it uses \
             {used} instead"
        ));
    }

    /// Warns of a setting, once for the job and all that it spawns.
    pub fn warn(&self, sentence: &str) {
        if self.modex.me() == Peer(0) && self.modex.parent_port().is_none() {
            // A closed standard error is no reason to fail.
            let _ = io::stderr().write_all(format!("glassmpi: warning: {sentence}\n").as_bytes());
        }
    }
}
