//! Holds `reference/spine.md` to the source. Its table is the one list of the spine's files.

use std::fs;

use crate::support;

const PAGE: &str = "reference/spine.md";
const WALKED_PAGES: [&str; 2] = ["traces/send.md", "traces/barrier.md"];
/// So that not every edit needs a refresh.
const SLACK_LINES: usize = 30;

fn read(path: &str) -> String {
    fs::read_to_string(support::workspace().join(path)).expect(path)
}

/// Comments and blank lines count, and unit tests do not.
fn lines_of(file: &str) -> usize {
    read(file).split("\n#[cfg(test)]\nmod tests {").next().unwrap().lines().count()
}

pub fn check() {
    let page = read(&format!("book/src/{PAGE}"));
    let (opening, table) = page.split_once("|---|--:|\n").unwrap();
    let rows = table.lines().filter_map(|row| row.strip_prefix("| `")?.split_once("` |"));
    let number = |cell: &str| cell.trim_matches([' ', '|']).parse().unwrap_or(0);
    let mut rows: Vec<(&str, usize)> = rows.map(|(file, cell)| (file, number(cell))).collect();
    rows.sort_unstable();
    for file in WALKED_PAGES.into_iter().flat_map(stops_on) {
        assert!(rows.iter().any(|row| row.0 == file), "a walk stops in {file}; add it to {PAGE}");
    }

    let sizes = Vec::from_iter(rows.iter().map(|&(file, _)| (file, lines_of(file))));
    let is_near = |(old, new): (&(_, usize), &(_, usize))| old.1.abs_diff(new.1) <= SLACK_LINES;
    let is_kept = !crate::is_refreshing() && rows.iter().zip(&sizes).all(is_near);
    let table = table_of(if is_kept { &rows } else { &sizes });
    crate::check_generated(PAGE, &format!("{opening}|---|--:|\n{table}"));
}

/// The library's files in the replayed stops of a page.
fn stops_on(page: &str) -> Vec<String> {
    let text = read(&format!("book/src/{page}"));
    let files = text.lines().filter_map(|line| line.strip_prefix("Stop ")?.rsplit(' ').next());
    let files = Vec::from_iter(files.filter(|file| file.starts_with("layer")).map(String::from));
    assert!(!files.is_empty(), "{page} shows no stop");
    files
}

fn total(rows: &[(&str, usize)]) -> usize {
    rows.iter().map(|row| row.1).sum()
}

fn table_of(rows: &[(&str, usize)]) -> String {
    let layer = |row: &(&str, usize)| row.0["layer".len()..].chars().next().unwrap();
    let mut table = String::new();
    for files in rows.chunk_by(|a, b| layer(a) == layer(b)).rev() {
        table += &format!("| **Layer {}** | **{}** |\n", layer(&files[0]), total(files));
        table.extend(files.iter().map(|(file, lines)| format!("| `{file}` | {lines} |\n")));
    }
    table + &format!("| **All {} files** | **{}** |\n", rows.len(), total(rows))
}
