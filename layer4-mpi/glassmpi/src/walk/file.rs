//! A walk as `book/walks/NAME.toml` describes it. `book/README.md` documents the format.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use crate::compiler::{C, Language};
use crate::debugger::checkout;
use crate::{files, formats, repository};

const FORMAT: u64 = 1;
const WALKS: &str = "book/walks/";
const PROGRAMS: &str = "book/programs/";

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Walk {
    format: u64,
    pub title: String,
    pub chapter: String,
    program: PathBuf,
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
        let all = of_the_book();
        let text = all.get(name).with_context(|| {
            let names = Vec::from_iter(all.keys().map(String::as_str));
            format!("there is no walk {name:?}; the book has {}", names.join(", "))
        })?;
        Walk::parse(text).with_context(|| format!("cannot read book/walks/{name}.toml"))
    }

    fn read(path: &Path) -> Result<Walk> {
        let walk = fs::read_to_string(path).map_err(Into::into).and_then(|text| Walk::parse(&text));
        walk.with_context(|| format!("cannot read {}", path.display()))
    }

    pub fn parse(text: &str) -> Result<Walk> {
        let walk: Walk = formats::read_toml(text, FORMAT)?;
        ensure!(!walk.stops.is_empty(), "it has no stop");
        Ok(walk)
    }

    pub fn language(&self) -> &'static Language {
        Language::of(&self.program).unwrap_or(&C)
    }

    /// The program's source. The reader's own copy of the book comes first, since chapters ask for
    /// changes to it. With none, the programs are written into `scratch`.
    pub fn source(&self, scratch: &Path) -> Result<PathBuf> {
        let here = env::current_dir().unwrap_or_default();
        let tops = here.ancestors().chain(cfg!(debug_assertions).then(checkout));
        let under = |top: &Path| top.join(PROGRAMS).join(&self.program);
        if let Some(source) = tops.map(under).find(|file| file.is_file()) {
            return Ok(source);
        }
        for (name, contents) in repository::all().filter(|(name, _)| name.starts_with(PROGRAMS)) {
            files::write(&scratch.join(name), contents, 0o644)?;
        }
        Ok(under(scratch))
    }
}

/// The text of each of the book's walks, by its name.
pub fn of_the_book() -> BTreeMap<String, String> {
    let name = |file: &str| file.strip_suffix(".toml").map(String::from);
    // A debug build is not made again when a walk is edited, so it reads the checkout.
    if let Ok(files) = fs::read_dir(checkout().join(WALKS))
        && cfg!(debug_assertions)
    {
        let read = |file: fs::DirEntry| {
            Some((name(file.file_name().to_str()?)?, fs::read_to_string(file.path()).ok()?))
        };
        return files.flatten().filter_map(read).collect();
    }
    let carried = |(file, text): (&str, &[u8])| {
        Some((name(file.strip_prefix(WALKS)?)?, String::from_utf8_lossy(text).into()))
    };
    repository::all().filter_map(carried).collect()
}

#[test]
fn a_stored_walk_still_opens() {
    let walk = Walk::read(&checkout().join("tests/fit/stored/walk-1.toml")).unwrap();
    let Stop { rank, skip, alone, show, .. } = &walk.stops[1];
    pretty_assertions::assert_eq!((*rank, *skip, *alone, show.len()), (1, 2, true, 2));
}
