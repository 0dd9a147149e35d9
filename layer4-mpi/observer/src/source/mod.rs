//! From an address in a program to a line of its source, by the program's debug information.

mod stack;
mod symbols;
pub mod variables;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::{fmt, fs, iter};

use addr2line::Loader;
use glass_report::stack::Frame;

pub use self::stack::{Lack, UserStack};
use self::symbols::Symbols;

/// The folder that our Fortran bindings are compiled in. Its frames are not the user's.
pub const FORTRAN_GLUE: &str = "fortran-glue";
/// A file longer than this is not read for the sake of one line.
const LONGEST_SOURCE: u64 = 16 << 20;
const LONGEST_LINE: usize = 120;

/// The programs and libraries that have been read so far.
#[derive(Default)]
pub struct Sources {
    lines: HashMap<PathBuf, Option<Loader>>,
    symbols: HashMap<PathBuf, Option<Symbols>>,
    calls: HashMap<Frame<'static>, Vec<stack::Call>>,
}

/// It shows as `ring.c:12`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SourceLine {
    /// As the compiler recorded it.
    pub file: PathBuf,
    /// From 1.
    pub line: u32,
}

impl Sources {
    /// `None` if `object` was compiled without `-g`, or cannot be read from this host.
    pub fn line(&mut self, object: &Path, address: u64) -> Option<SourceLine> {
        self.lines(object, address).into_iter().next()
    }

    /// The line, and then the line of each call that the compiler inlined on the way to it.
    pub fn lines(&mut self, object: &Path, address: u64) -> Vec<SourceLine> {
        let loader = self.lines.entry(object.into()).or_insert_with(|| Loader::new(object).ok());
        let Some(Ok(mut frames)) = loader.as_ref().map(|it| it.find_frames(address)) else {
            return Vec::new();
        };
        let locations = iter::from_fn(|| frames.next().ok()?).filter_map(|frame| frame.location);
        locations
            .filter_map(|it| Some(SourceLine { file: it.file?.into(), line: it.line? }))
            .collect()
    }

    fn function(&mut self, object: &Path, address: u64) -> Option<String> {
        let symbols = self.symbols.entry(object.into()).or_insert_with(|| Symbols::read(object));
        symbols.as_ref()?.function(address)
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

/// Is it named like a source in Fortran?
pub fn is_fortran(file: &Path) -> bool {
    let endings = ["f", "for", "f90", "f95", "f03", "f08", "F", "FOR", "F90", "F95", "F03", "F08"];
    file.extension().is_some_and(|it| endings.iter().any(|ending| it == *ending))
}
