//! The crate's folders depend one way: no file names anything in a folder above its own.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

/// From the bottom.
const FOLDERS: [&str; 5] = ["abi", "base", "objects", "services", "c"];

struct Source {
    /// From `src`.
    path: PathBuf,
    /// Without its comments.
    code: String,
}

impl Source {
    fn new(path: impl Into<PathBuf>, text: &str) -> Source {
        let lines = text.lines().filter(|line| !line.trim_start().starts_with("//"));
        Source { path: path.into(), code: Vec::from_iter(lines).join("\n") }
    }

    fn level(&self) -> usize {
        let level = FOLDERS.iter().position(|folder| self.path.starts_with(folder));
        level.unwrap_or_else(|| panic!("{} is in none of {FOLDERS:?}", self.path.display()))
    }

    /// The word after each `marker`.
    fn words_after<'a>(&'a self, marker: &'a str) -> impl Iterator<Item = &'a str> {
        self.code.split(marker).skip(1).map(first_word).filter(|word| !word.is_empty())
    }

    /// The crate's folders that its paths go through. `super` cannot reach one without naming it.
    fn folders_named(&self) -> impl Iterator<Item = &str> {
        let groups = self.code.split("::{").skip(1).flat_map(|rest| rest.split(';').next());
        let grouped = groups.flat_map(|group| group.split(',')).map(|it| first_word(it.trim()));
        self.words_after("crate::").chain(self.words_after("super::")).chain(grouped)
    }

    /// The public methods that it adds to `types`. A caller needs no import for those.
    fn methods_added_to(&self, types: &BTreeSet<&str>) -> Vec<&str> {
        let blocks = self.code.split("\nimpl").skip(1).flat_map(|rest| rest.split("\n}").next());
        let is_on_one = |block: &&str| {
            let head = block.lines().next().unwrap_or_default();
            !head.contains(" for ") && head.split(' ').any(|word| types.contains(first_word(word)))
        };
        blocks
            .filter(is_on_one)
            .flat_map(|it| it.split("pub fn ").skip(1))
            .map(first_word)
            .collect()
    }
}

fn first_word(text: &str) -> &str {
    text.split(|letter: char| !letter.is_alphanumeric() && letter != '_').next().unwrap_or_default()
}

fn upward_uses(sources: &[Source]) -> Vec<String> {
    let mut found = Vec::new();
    for level in 0..FOLDERS.len() {
        let (below, above): (Vec<_>, Vec<_>) = sources.iter().partition(|it| it.level() <= level);
        let [types, namesakes] = [&below, &above]
            .map(|side| BTreeSet::from_iter(side.iter().flat_map(|it| it.words_after("struct "))));
        let types = &types - &namesakes;
        let known = BTreeSet::from_iter(below.iter().flat_map(|it| it.words_after("fn ")));
        let added = above.iter().flat_map(|it| it.methods_added_to(&types));
        let added = Vec::from_iter(added.filter(|method| !known.contains(method)));
        for source in below.iter().filter(|it| it.level() == level) {
            let folders = source.folders_named().filter(|it| FOLDERS[level + 1..].contains(it));
            let is_called = |method: &&str| {
                let calls =
                    ["self", "rank", "call", "comm", "entry"].map(|on| format!("{on}.{method}("));
                calls.iter().any(|call| source.code.contains(call))
            };
            for name in folders.chain(added.iter().copied().filter(is_called)) {
                found.push(format!("{} uses {name}", source.path.display()));
            }
        }
    }
    found
}

fn read_folder(top: &Path, folder: &Path, sources: &mut Vec<Source>) {
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            read_folder(top, &path, sources);
        } else if path != top.join("lib.rs") {
            let text = fs::read_to_string(&path).unwrap();
            sources.push(Source::new(path.strip_prefix(top).unwrap(), &text));
        }
    }
}

#[test]
fn no_folder_uses_one_above_it() {
    let (top, mut sources) = (Path::new(env!("CARGO_MANIFEST_DIR")).join("src"), Vec::new());
    read_folder(&top, &top, &mut sources);
    assert_eq!(upward_uses(&sources), [""; 0], "move the code up, or what it needs down");
}

#[test]
fn each_way_of_reaching_up_is_found() {
    let sources = [
        Source::new("base/a.rs", "use crate::objects::rank::Rank;\n// See crate::c."),
        Source::new("base/b.rs", "use crate::{abi, services::file};"),
        Source::new(
            "objects/rank.rs",
            "struct Rank;\nfn f() { rank.spawn(); super::super::c::f() }",
        ),
        Source::new(
            "services/d.rs",
            "use crate::base;\nimpl Rank {\n    pub fn spawn(&self) {}\n}",
        ),
    ];
    let expected = [
        "base/a.rs uses objects",
        "base/b.rs uses services",
        "objects/rank.rs uses c",
        "objects/rank.rs uses spawn",
    ];
    assert_eq!(upward_uses(&sources), expected);
}
