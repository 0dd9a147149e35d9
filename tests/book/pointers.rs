//! What points into the book from the code, and into the code from the book, must exist.

use std::fs;

use crate::page::{Page, files_under};
use crate::support;

const BOOK: &str = "book/src/";

/// Each `book/src/PAGE.md#HEADING` in a message, a comment or an exercise.
pub fn into_the_book() {
    let folders = fs::read_dir(support::workspace()).unwrap().map(|entry| entry.unwrap().path());
    let is_source = |name: &str| name.starts_with("layer") || name == "exercises";
    let folders = folders.filter(|it| is_source(&it.file_name().unwrap().to_string_lossy()));
    let mut with_headings = 0;
    for file in folders.flat_map(|it| files_under(&it, &["rs", "py", "c", "h", "md", "toml"])) {
        let text = fs::read_to_string(&file).unwrap();
        for pointer in pointers_in(&text) {
            assert!(leads_somewhere(pointer), "{}: there is no {BOOK}{pointer}", file.display());
            with_headings += usize::from(pointer.contains('#'));
        }
    }
    assert!(with_headings > 0, "no message points to a heading, so this checked nothing");

    let sample = "See book/src/start/rust.md#closures. Or book/src/start/rust.md#closure, \
                  book/src/start/rest.md, or all of book/src/start.";
    assert_eq!(Vec::from_iter(pointers_in(sample).map(leads_somewhere)), [true, false, false]);
}

fn pointers_in(text: &str) -> impl Iterator<Item = &str> {
    let ends = |letter: char| !letter.is_alphanumeric() && !"/.#-_".contains(letter);
    let paths = text.split(BOOK).skip(1).filter_map(move |rest| rest.split(ends).next());
    paths.map(|path| path.trim_end_matches('.')).filter(|path| path.contains(".md"))
}

fn leads_somewhere(pointer: &str) -> bool {
    let (page, heading) = pointer.split_once('#').unwrap_or((pointer, ""));
    fs::read_to_string(support::workspace().join(BOOK).join(page)).is_ok_and(|text| {
        let mut titles = text.lines().filter(|line| line.starts_with('#'));
        heading.is_empty() || titles.any(|title| anchor_of(title) == heading)
    })
}

/// As mdBook and GitHub both make it.
fn anchor_of(title: &str) -> String {
    let words = title.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
    words.chars().filter(|&letter| letter.is_alphanumeric() || "-_".contains(letter)).collect()
}

/// Each path of a layer that a page names.
pub fn into_the_source() {
    for page in Page::all() {
        let text = page.text();
        let paths = text.split("`layer").skip(1).filter_map(|rest| rest.split('`').next());
        for path in paths.filter(|path| path.contains('/') && !path.contains([' ', '{', '*'])) {
            let exists = support::workspace().join(format!("layer{path}")).exists();
            assert!(exists, "{}.md names layer{path}, which is not there", page.name);
        }
    }
}

/// The first column of the bridge's tables: `` `Type::function`<br>`file` ``.
pub fn from_the_bridge() {
    let text = fs::read_to_string(support::workspace().join(BOOK).join("bridge/names.md")).unwrap();
    let cells = Vec::from_iter(text.lines().filter_map(|row| row.strip_prefix("| `")));
    assert!(!cells.is_empty(), "the bridge has no rows");
    for cell in cells {
        let [name, _, file, ..] = Vec::from_iter(cell.split('`'))[..] else { panic!("{cell}") };
        let source = fs::read_to_string(support::workspace().join(file)).expect(file);
        let words = Vec::from_iter(source.split(|it: char| !it.is_alphanumeric() && it != '_'));
        let (owner, item) = name.split_once("::").unwrap_or((name, name));
        let defines =
            |pair: &[&str]| ["fn", "struct", "trait"].contains(&pair[0]) && pair[1] == item;
        assert!(words.contains(&owner) && words.windows(2).any(defines), "{file} has no {name}");
    }
}
