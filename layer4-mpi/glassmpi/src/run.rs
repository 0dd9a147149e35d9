//! `glassmpi run`: compile, launch, and leave nothing behind.

use std::env;
use std::ffi::OsString;
use std::path::Path;

use anyhow::Result;

use crate::compiler::Language;
use crate::launch::{self, Options};
use crate::tree::Tree;
use crate::{files, os};

pub fn run(arguments: Vec<OsString>) -> Result<u8> {
    let Some(mut options) = Options::read("glassmpi run", arguments)? else { return Ok(0) };
    let scratch = files::scratch()?;
    os::guarded(|signals| {
        let tree = Tree::for_compiling(scratch.path())?;
        for (number, section) in options.sections.iter_mut().enumerate() {
            let source = Path::new(&section.command[0]);
            if let Some(language) = Language::of(source) {
                let flags = env::var(language.flags_variable).unwrap_or_default();
                let folder = scratch.path().join(number.to_string());
                let program = language.build(&tree, source, flags.split_whitespace(), &folder)?;
                section.command[0] = program.into();
            }
        }
        launch::launch(&options, signals)
    })
}
