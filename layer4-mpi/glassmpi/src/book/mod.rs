//! `glassmpi book`: a copy of the repository to learn in, with the book made readable.
//!
//! The book's commands are typed at the top of the repository and its walks step through the source,
//! so the pages alone would not do.

mod pointer;

use std::collections::BTreeMap;
use std::io::{self, ErrorKind, Write};
use std::path::{self, Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use glass_book::{Medium, Page, Read};

pub use self::pointer::{locate, nearest_pages};
use crate::repository::{OTHER_FILES, SOURCES};
use crate::tree::Tree;
use crate::{files, shell};

/// This file is written last, so its presence shows that the copy is complete.
const LAST_FILE: &str = "book/book.toml";
/// The pages as they are written, and as they are made readable.
const WRITTEN: &str = "book/src";
const MARKDOWN: &str = "book/markdown";
const INSTALLED_SOURCE: &str = "share/glassmpi/source";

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
    for fault in write_markdown(&top, WRITTEN)? {
        writeln!(io::stderr(), "glassmpi: warning: {fault}")?;
    }
    let markdown = top.join(MARKDOWN);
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

/// Writes the Markdown that reports point to, where no web pages came with the command.
pub fn install(tree: &Tree) -> Result<()> {
    let top = tree.prefix().join(INSTALLED_SOURCE);
    let all = BTreeMap::from_iter(SOURCES.iter().chain(OTHER_FILES).copied());
    let read = |path: &str| Some(str::from_utf8(all.get(path)?).ok()?.to_owned());
    for (path, contents) in all.iter().filter(|(path, _)| path.starts_with(WRITTEN)) {
        let page = write_page(&top, path, contents, &read)?;
        for file in page.sources {
            files::update(&top.join(&file), all[&*file], 0o644)?;
        }
    }
    Ok(())
}

/// Copies the pages and figures under `folder`, as they are now. Returns what is wrong in them.
fn write_markdown(top: &Path, folder: &str) -> Result<Vec<String>> {
    let read = |path: &str| fs::read_to_string(top.join(path)).ok();
    let mut faults = Vec::new();
    for entry in fs::read_dir(top.join(folder)).with_context(|| format!("cannot read {folder}"))? {
        let path = format!("{folder}/{}", entry?.file_name().display());
        if top.join(&path).is_dir() {
            faults.extend(write_markdown(top, &path)?);
        } else {
            let page = write_page(top, &path, &fs::read(top.join(&path))?, &read)?;
            faults.extend(page.faults.iter().map(|fault| format!("{path}: {fault}")));
        }
    }
    Ok(faults)
}

/// The copy is as deep as the original, so its links to the source still work.
fn write_page(top: &Path, path: &str, contents: &[u8], read: Read) -> Result<Page> {
    let copy = top.join(path.replacen(WRITTEN, MARKDOWN, 1));
    let Some(text) = str::from_utf8(contents).ok().filter(|_| path.ends_with(".md")) else {
        return files::update(&copy, contents, 0o644).map(|_| Page::default());
    };
    let page = glass_book::render(path, text, Medium::Markdown, read);
    files::update(&copy, &page.text, 0o644)?;
    Ok(page)
}

/// The front page: built now if mdBook is here, or else the one that came in a package.
fn web_pages(book: &Path) -> Result<Option<PathBuf>> {
    // A package has the lab's module, which its user could not easily build.
    let packaged = Tree::around_this_command().and_then(|tree| tree.built_book());
    let module = book.join("src/lab/module.js");
    if let Some(Ok(built)) =
        packaged.as_ref().map(|it| fs::read(it.with_file_name("lab/module.js")))
        && !module.exists()
    {
        files::write(&module, &built[..], 0o644)?;
    }
    // `book.toml` has cargo build the preprocessor, but a package's user may have no cargo.
    let preprocessor = format!("{} book-preprocessor", shell::join([env::current_exe()?]));
    let mut mdbook = Command::new("mdbook");
    mdbook.env("MDBOOK_PREPROCESSOR__GLASS__COMMAND", preprocessor);
    let built = match mdbook.arg("build").arg(book).output() {
        Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(packaged),
        outcome => outcome.context("cannot start mdbook")?,
    };
    let complaint = String::from_utf8_lossy(&built.stderr);
    ensure!(built.status.success(), "mdbook failed; the book is written for 0.5:\n{complaint}");
    Ok(Some(book.join("html/index.html")))
}
