//! From an address in a program to a line of its source, by the program's debug information.

use std::collections::HashMap;
use std::fmt;
use std::path::{Path, PathBuf};

use addr2line::Loader;

/// The programs and libraries that have been read so far.
#[derive(Default)]
pub struct Sources(HashMap<PathBuf, Option<Loader>>);

/// It shows as `ring.c:12`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourceLine {
    pub file: PathBuf,
    pub line: u32,
}

impl Sources {
    /// `None` if `object` was compiled without `-g`, or cannot be read from this host.
    pub fn line(&mut self, object: &Path, address: u64) -> Option<SourceLine> {
        let loader = self.0.entry(object.into()).or_insert_with(|| Loader::new(object).ok());
        let location = loader.as_ref()?.find_location(address).ok()??;
        Some(SourceLine { file: location.file?.into(), line: location.line? })
    }
}

impl fmt::Display for SourceLine {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}:{}", self.file.file_name().unwrap_or_default().display(), self.line)
    }
}
