//! From an address in a program to a line of its source, by the program's debug information.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::{fmt, fs};

use addr2line::Loader;

/// A file longer than this is not read for the sake of one line.
const LONGEST_SOURCE: u64 = 16 << 20;
const LONGEST_LINE: usize = 120;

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

impl SourceLine {
    /// What the program says here, if its file is still there.
    pub fn text(&self) -> Option<String> {
        fs::metadata(&self.file).ok().filter(|it| it.is_file() && it.len() <= LONGEST_SOURCE)?;
        let source = fs::read(&self.file).ok()?;
        let text = source.split(|&byte| byte == b'\n').nth((self.line as usize).checked_sub(1)?)?;
        Some(String::from_utf8_lossy(text).trim().chars().take(LONGEST_LINE).collect())
    }
}

impl fmt::Display for SourceLine {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}:{}", self.file.file_name().unwrap_or_default().display(), self.line)
    }
}
