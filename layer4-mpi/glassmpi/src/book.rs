//! `glassmpi book`: a copy of the repository to learn in, with the book made readable.
//!
//! The book's commands are typed at the top of the repository and its walks step through the source,
//! so the pages alone would not do.

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::{self, Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::repository::{OTHER_FILES, SOURCES};
use crate::tree::Tree;
use crate::{files, shell};

/// This file is written last, so its presence shows that the copy is complete.
const LAST_FILE: &str = "book/book.toml";
/// The same limit as mdBook's. It stops a file that includes itself.
const MAX_INCLUDE_DEPTH: usize = 10;

pub const GET_MDBOOK: &str = "cargo install mdbook";

#[derive(clap::Args)]
pub struct Arguments {
    /// A new folder, or an earlier copy whose pages are to be made again
    #[arg(default_value = "glassmpi-book")]
    dir: PathBuf,
}

pub fn hand_out(arguments: &Arguments) -> Result<()> {
    let top = path::absolute(&arguments.dir)?;
    if !top.join(LAST_FILE).exists() {
        copy_repository(&top)?;
    }
    let markdown = top.join("book/markdown");
    write_markdown(&top.join("book/src"), &markdown)?;
    let mut out = io::stdout();
    writeln!(out, "The book as Markdown:   {}", markdown.join("SUMMARY.md").display())?;
    match web_pages(&top.join("book"))? {
        Some(index) => writeln!(out, "The book for a browser: {}", index.display())?,
        None => {
            writeln!(out, "For web pages too, install mdBook (`{GET_MDBOOK}`) and run this again.")?
        }
    }
    writeln!(out, "Type its commands after: cd {}", shell::join([&top]))?;
    writeln!(out, "For the exercises:       glassmpi exercise start")?;
    Ok(())
}

fn copy_repository(top: &Path) -> Result<()> {
    ensure!(
        files::is_new_or_empty(top),
        "{} holds other files, which the book might overwrite; name a new or empty folder",
        top.display()
    );
    let mut all = [SOURCES, OTHER_FILES].concat();
    all.sort_by_key(|&(name, _)| name == LAST_FILE);
    all.into_iter().try_for_each(|(name, contents)| {
        let mode = if contents.starts_with(b"#!/") { 0o755 } else { 0o644 };
        files::write(&top.join(name), contents, mode)
    })
}

/// Copies pages and figures. The copy is as deep as the original, so links to the source still work.
fn write_markdown(from: &Path, into: &Path) -> Result<()> {
    for entry in fs::read_dir(from).with_context(|| format!("cannot read {}", from.display()))? {
        let name = entry?.file_name();
        let (from, into) = (from.join(&name), into.join(&name));
        if from.is_dir() {
            write_markdown(&from, &into)?;
        } else if from.extension().is_some_and(|ending| ending == "md") {
            files::write(&into, with_listings(&from, None, 0)?.as_bytes(), 0o644)?;
        } else {
            files::write(&into, fs::File::open(&from)?, 0o644)?;
        }
    }
    Ok(())
}

/// A file, or its part named `anchor`, with each `#include` line replaced as mdBook replaces it.
fn with_listings(file: &Path, anchor: Option<&str>, depth: usize) -> Result<String> {
    let name = file.display();
    ensure!(depth <= MAX_INCLUDE_DEPTH, "{name} includes itself");
    let text = fs::read_to_string(file).with_context(|| format!("cannot read {name}"))?;
    let mut lines = Vec::from_iter(text.lines());
    if let Some(anchor) = anchor {
        lines = between_anchors(&lines, anchor)
            .with_context(|| format!("the book lists `ANCHOR: {anchor}`, but {name} has none"))?;
    }
    let mut page = String::new();
    for line in lines {
        let include = line.trim().strip_prefix("{{#include ").and_then(|it| it.strip_suffix("}}"));
        page += &match include.map(str::trim) {
            None => format!("{line}\n"),
            Some(target) => {
                let (path, anchor) = target.split_once(':').unzip();
                with_listings(&file.with_file_name(path.unwrap_or(target)), anchor, depth + 1)?
            }
        };
    }
    Ok(page)
}

fn between_anchors<'a>(lines: &[&'a str], anchor: &str) -> Option<Vec<&'a str>> {
    let marked = |marker, line: &'a str| line.split_once(marker)?.1.split_whitespace().next();
    let start = lines.iter().position(|line| marked("ANCHOR:", line) == Some(anchor))?;
    let inside = lines[start..].iter().copied();
    let inside = inside.take_while(|line| marked("ANCHOR_END:", line) != Some(anchor));
    Some(
        inside
            .filter(|line| marked("ANCHOR:", line).or(marked("ANCHOR_END:", line)).is_none())
            .collect(),
    )
}

/// The front page: built now if mdBook is here, or else the one that came in a package.
fn web_pages(book: &Path) -> Result<Option<PathBuf>> {
    let built = match Command::new("mdbook").arg("build").arg(book).output() {
        Err(cause) if cause.kind() == ErrorKind::NotFound => {
            return Ok(Tree::around_this_command().and_then(|tree| tree.built_book()));
        }
        outcome => outcome.context("cannot start mdbook")?,
    };
    let complaint = String::from_utf8_lossy(&built.stderr);
    ensure!(built.status.success(), "mdbook failed; the book is written for 0.5:\n{complaint}");
    Ok(Some(book.join("html/index.html")))
}
