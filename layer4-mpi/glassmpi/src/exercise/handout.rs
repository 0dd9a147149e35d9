//! `glassmpi exercise handout`: a learner's folder and an installation, neither with the solutions.
//!
//! The command carries the solutions, so the handout gets a copy of it in which they are blank.

use std::fs;
use std::io::{self, Write};
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use memchr::memmem;

use super::folder::{Folder, HANDOUT, update};
use crate::files;
use crate::repository::SOURCES;

const README: &str = "# Exercises for Glass MPI

You need Linux and a C compiler, and Rust only for the exercises that are in Rust. In this folder:

```sh
export PATH=$PWD/mpi/bin:$PATH
glassmpi exercise list
glassmpi exercise check NAME    # after reading NAME/README.md
glassmpi exercise hint NAME
```

Each exercise has one file for you to edit, and only that file is marked.
";

pub fn make(root: &Path) -> Result<()> {
    ensure!(
        files::is_new_or_empty(root),
        "{} has other files in it, which may be answers; name a new or empty folder",
        root.display()
    );
    let folder = Folder::create(root)?;
    update(&folder.root.join(HANDOUT), "This folder was handed out without the solutions.\n")?;
    update(&folder.root.join("README.md"), README)?;

    // The copy installs itself, so that whatever it writes comes from its own blanks.
    let scratch = tempfile::TempDir::new_in(folder.ours())?;
    let copy = scratch.path().join("glassmpi");
    files::write(&copy, &*without_solutions(fs::read("/proc/self/exe")?)?, 0o755)?;
    let mut install = Command::new(copy);
    install.env(crate::thin::fortran::DEFER, "1");
    let installed = install.args(["install", "--prefix"]).arg(folder.root.join("mpi")).output()?;
    ensure!(installed.status.success(), "{}", String::from_utf8_lossy(&installed.stderr).trim());
    // The briefs can link to its book now.
    folder.refresh()?;
    let root = root.display();
    writeln!(
        io::stdout(),
        "{root} has the exercises, and in {root}/mpi a Glass MPI with no solutions."
    )?;
    Ok(writeln!(io::stdout(), "Give each student a copy. Its README.md says how to begin.")?)
}

fn without_solutions(mut command: Vec<u8>) -> Result<Vec<u8>> {
    // The texts lie in the file as they do in memory, so one search places them all.
    let mut shift = None;
    for &(path, contents) in SOURCES.iter().filter(|(path, _)| path.starts_with("exercises/")) {
        let blanked = match path.rsplit('/').next().unwrap_or_default() {
            "exercise.toml" => without_wrong_solutions(contents),
            name if name.starts_with("solution.") => blank(contents),
            _ => continue,
        };
        let address = contents.as_ptr().addr();
        shift = shift.or_else(|| Some(address.wrapping_sub(memmem::find(&command, contents)?)));
        let place = shift.and_then(|shift| {
            command.get_mut(address.wrapping_sub(shift)..)?.get_mut(..contents.len())
        });
        let place = place.filter(|place| **place == *contents);
        place
            .with_context(|| format!("cannot find {path} in this command, to remove it"))?
            .copy_from_slice(&blanked);
    }
    Ok(command)
}

/// A wrong solution is a list of edits, which quote the right one.
fn without_wrong_solutions(manifest: &[u8]) -> Vec<u8> {
    let mut is_wrong = false;
    let line = |line: &[u8]| {
        if line.starts_with(b"[[") && line.get(2).is_some_and(u8::is_ascii_lowercase) {
            is_wrong = line.starts_with(b"[[wrong]]");
        }
        if is_wrong { blank(line) } else { line.into() }
    };
    manifest.split_inclusive(|&byte| byte == b'\n').flat_map(line).collect()
}

fn blank(text: &[u8]) -> Vec<u8> {
    vec![b'\n'; text.len()]
}
