//! The book's pages, and the fenced blocks in them.

use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use glass_book::Part;

use crate::support;

/// Starts a task for the reader. The blocks after it do that task.
pub const TRY_IT: &str = "\n**Try it**";

#[derive(Clone)]
pub struct Page {
    /// Such as `traces/send`.
    pub name: String,
    pub path: PathBuf,
}

pub struct Block {
    /// The words after the opening fence, such as `console any-order`.
    words: Vec<String>,
    /// Where the lines between the fences are, counted from 0.
    pub span: Range<usize>,
    pub lines: Vec<String>,
    pub is_try_it: bool,
}

impl Page {
    pub fn all() -> Vec<Page> {
        let source = support::workspace().join("book/src");
        let page = |path: PathBuf| {
            let name = path.strip_prefix(&source).unwrap().with_extension("");
            Page { name: name.display().to_string(), path }
        };
        files_under(&source, &["md"]).into_iter().map(page).collect()
    }

    pub fn text(&self) -> String {
        fs::read_to_string(&self.path).unwrap()
    }

    /// The text, less its fenced blocks.
    pub fn prose(&self) -> String {
        let text = self.text();
        let lines = glass_book::parts(&text).into_iter().map(|part| match part {
            Part::Prose(line) => line,
            Part::Fenced(_) => "",
        });
        Vec::from_iter(lines).join("\n")
    }

    /// As it goes into the site.
    pub fn render(&self) -> glass_book::Page {
        let read = |path: &str| fs::read_to_string(support::workspace().join(path)).ok();
        let path = format!("book/src/{}.md", self.name);
        glass_book::render(&path, &self.text(), glass_book::Medium::Web, &read)
    }

    pub fn console_blocks(&self) -> Vec<Block> {
        let text = self.text();
        let (mut blocks, mut is_try_it, mut number) = (Vec::new(), false, 0);
        for part in glass_book::parts(&text) {
            match part {
                Part::Prose(line) => {
                    is_try_it |= line.starts_with(TRY_IT.trim_start());
                    number += 1;
                }
                Part::Fenced(all) => {
                    let info = all[0].trim_start().trim_start_matches('`');
                    let words = Vec::from_iter(info.split_whitespace().map(String::from));
                    let lines = Vec::from_iter(all[1..all.len() - 1].iter().map(|&it| it.into()));
                    let span = number + 1..number + all.len() - 1;
                    if words.first().is_some_and(|language| language == "console") {
                        blocks.push(Block { words, span, lines, is_try_it });
                    }
                    number += all.len();
                }
            }
        }
        blocks
    }

    /// Replaces the inside of the console block with this index.
    pub fn rewrite(&self, index: usize, inside: &[String]) {
        // A page can have several tests, which run at once.
        static EDITING: Mutex<()> = Mutex::new(());
        let _alone = EDITING.lock().unwrap();
        let mut lines: Vec<_> = self.text().lines().map(String::from).collect();
        lines.splice(self.console_blocks().remove(index).span, inside.iter().cloned());
        let draft = self.path.with_extension("draft");
        fs::write(&draft, lines.join("\n") + "\n").unwrap();
        fs::rename(draft, &self.path).unwrap();
    }
}

impl Block {
    pub fn has(&self, flag: &str) -> bool {
        self.words.iter().any(|word| word == flag)
    }

    /// What follows `key=`.
    pub fn value(&self, key: &str) -> Option<&str> {
        self.words.iter().find_map(|word| word.strip_prefix(key)?.strip_prefix('='))
    }
}

/// The files with these extensions, in order. Build folders are left out.
pub fn files_under(path: &Path, extensions: &[&str]) -> Vec<PathBuf> {
    if !path.is_dir() || path.ends_with("target") {
        let is_wanted = path.extension().is_some_and(|end| extensions.iter().any(|it| end == *it));
        return Vec::from_iter(is_wanted.then(|| path.into()));
    }
    let entries = fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path());
    let mut files = Vec::from_iter(entries.flat_map(|entry| files_under(&entry, extensions)));
    files.sort();
    files
}
