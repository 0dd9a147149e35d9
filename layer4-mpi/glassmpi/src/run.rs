//! `glassmpi run`: compile, launch, and leave nothing behind.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, ensure};

use crate::compiler::{self, Language};
use crate::launch::{self, Options};
use crate::os;
use crate::tree::Tree;

pub fn run(arguments: Vec<OsString>) -> Result<u8> {
    let Some(mut options) = Options::read("glassmpi run", arguments)? else { return Ok(0) };
    // Made before the guard, so that whichever process outlives the other removes it.
    let folder = tempfile::TempDir::with_prefix("glassmpi-")
        .context("cannot make a folder to compile in; set TMPDIR to one that you can write to")?;
    os::guarded(|signals| {
        let tree = Tree::around_this_command().map_or_else(|| Tree::unpack(folder.path()), Ok)?;
        for (number, section) in options.sections.iter_mut().enumerate() {
            let source = Path::new(&section.command[0]);
            if let Some((language, flags)) = language_of(source) {
                let folder = folder.path().join(number.to_string());
                section.command[0] = compile(source, language, flags, &tree, &folder)?.into();
            }
        }
        launch::launch(&options, signals)
    })
}

/// The language, and the variable that holds the user's flags for it.
fn language_of(file: &Path) -> Option<(&'static Language, &'static str)> {
    match file.extension()?.to_str()? {
        "c" => Some((&compiler::C, "CFLAGS")),
        "cc" | "cpp" | "cxx" | "C" => Some((&compiler::CXX, "CXXFLAGS")),
        _ => None,
    }
}

fn compile(
    source: &Path,
    language: &Language,
    flags_variable: &str,
    tree: &Tree,
    folder: &Path,
) -> Result<PathBuf> {
    fs::metadata(source).with_context(|| format!("cannot read {}", source.display()))?;
    fs::create_dir(folder)?;
    let program = folder.join(source.file_stem().unwrap_or_default());
    let mut arguments = vec!["-g".into(), "-o".into(), program.clone().into(), source.into()];
    let flags = env::var(flags_variable).unwrap_or_default();
    arguments.extend(flags.split_whitespace().chain(["-lm", "-pthread"]).map(OsString::from));
    let mut compiler = language.command(tree, &arguments);
    os::Inheritance::default().pass_to(compiler.env("TMPDIR", folder));
    let status = compiler.status().map_err(|cause| language.cannot_start(&cause))?;
    ensure!(status.success(), "{} did not compile", source.display());
    Ok(program)
}
