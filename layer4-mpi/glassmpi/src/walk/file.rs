//! A walk as `book/walks/NAME.toml` describes it. `book/README.md` documents the format.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use crate::formats;

const FORMAT: u64 = 1;

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Walk {
    format: u64,
    pub title: String,
    chapter: String,
    pub program: PathBuf,
    pub flags: Vec<String>,
    #[serde(rename(deserialize = "stop"))]
    pub stops: Vec<Stop>,
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Stop {
    pub rank: u32,
    at: String,
    line: Option<String>,
    when: Option<String>,
    #[serde(default)]
    skip: u32,
    #[serde(default)]
    alone: bool,
    say: String,
    #[serde(default)]
    show: Vec<String>,
}

impl Walk {
    /// Reads one of the book's walks by its name, or any other by its path.
    pub fn find(name: &str) -> Result<Walk> {
        if name.ends_with(".toml") {
            return Walk::read(Path::new(name));
        }
        let names = names()?;
        let known = names.iter().any(|known| known == name);
        ensure!(known, "there is no walk {name:?}; the book has {}", names.join(", "));
        Walk::read(&workspace().join(format!("book/walks/{name}.toml")))
    }

    fn read(path: &Path) -> Result<Walk> {
        let context = || format!("cannot read {}", path.display());
        let text = fs::read_to_string(path).with_context(context)?;
        let mut walk: Walk = formats::read_toml(&text, FORMAT).with_context(context)?;
        ensure!(!walk.stops.is_empty(), "{}: it has no stop", context());
        walk.program = workspace().join("book/programs").join(&walk.program);
        Ok(walk)
    }
}

/// The names of the book's walks, in order.
pub fn names() -> Result<Vec<String>> {
    let files = fs::read_dir(workspace().join("book/walks")).with_context(|| {
        format!(
            "a walk needs the source that this command was built from, which was in {}. In a \
             checkout, or in the folder that `glassmpi book` writes, run `cargo run -- walk`",
            workspace().display()
        )
    })?;
    let name = |file: fs::DirEntry| Some(file.file_name().to_str()?.strip_suffix(".toml")?.into());
    let mut names: Vec<_> = files.flatten().filter_map(name).collect();
    names.sort();
    Ok(names)
}

/// Where the library was built, which is also where gdb looks for its source.
pub fn workspace() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).expect("the crate is two folders deep")
}

#[test]
fn a_stored_walk_still_opens() {
    let walk = Walk::read(&workspace().join("tests/fit/stored/walk-1.toml")).unwrap();
    let Stop { rank, skip, alone, show, .. } = &walk.stops[1];
    pretty_assertions::assert_eq!((*rank, *skip, *alone, show.len()), (1, 2, true, 2));
}
