//! Holds `reference/spine.md` to the coverage of a real run, and the spine to its size.

mod coverage;

use std::collections::BTreeSet;
use std::fs;

use crate::support;

const PAGE: &str = "reference/spine.md";
const TABLE_HEAD: &str = "|---|--:|\n";
const MOST_LINES: usize = 6000;
/// So that not every edit needs a refresh.
const SLACK_LINES: usize = 20;

type Row = (String, usize);

/// How a rank waits depends on timing. So a refresh lists each file that runs in any lap, and a check
/// asks for those that run in all.
pub fn check_coverage() {
    let [first, second, third] = &coverage::warm_files();
    let warm = &(first & second) & third;
    for layer in 0..5 {
        let is_in_layer = |file: &String| file.starts_with(&format!("layer{layer}"));
        assert!(warm.iter().any(is_in_layer), "callgrind saw nothing of layer {layer}: {warm:?}");
    }
    if crate::is_refreshing() {
        return check_page(&measure(&(first | second) | third));
    }
    let listed = BTreeSet::from_iter(listed().into_iter().map(|(file, _)| file));
    let unlisted = Vec::from_iter(warm.difference(&listed));
    assert!(unlisted.is_empty(), "warm calls also run {unlisted:?}; run with REFRESH=1");
}

/// The sizes on the page are about right, and the true total is within the limit.
pub fn check_size() {
    let listed = listed();
    let sizes = measure(listed.iter().map(|(file, _)| file.clone()));
    let is_near = |(old, new): (&Row, &Row)| old.1.abs_diff(new.1) <= SLACK_LINES;
    let is_kept = !crate::is_refreshing() && listed.iter().zip(&sizes).all(is_near);
    check_page(if is_kept { &listed } else { &sizes });
    let total = total(&sizes);
    assert!(
        total < MOST_LINES,
        "the spine has {total} lines of code; simplify, or move rare cases out"
    );
}

pub fn check_the_counting() {
    let source = "//! About.\n\nuse a; // Why.\n    /// What.\nfn f() {\n}\n#[cfg(test)]\nmod model;\n\
                  fn g() {}\n#[cfg(test)]\nmod tests {\n    fn t() {\n    }\n}\n\
                  #[test]\nfn u() {\n}\nfn h() {}\n";
    assert_eq!(lines_of_code(source), 5);
}

fn read(path: &str) -> String {
    fs::read_to_string(support::workspace().join(path)).expect(path)
}

fn listed() -> Vec<Row> {
    let page = read(&format!("book/src/{PAGE}"));
    let rows = page.lines().filter_map(|row| row.strip_prefix("| `")?.split_once("` |"));
    let row =
        |(file, cell): (&str, &str)| (file.into(), cell.trim_matches([' ', '|']).parse().unwrap());
    Vec::from_iter(BTreeSet::from_iter(rows.map(row)))
}

fn measure(files: impl IntoIterator<Item = String>) -> Vec<Row> {
    files.into_iter().map(|file| (file.clone(), lines_of_code(&read(&file)))).collect()
}

/// All but comments, blank lines and the items that are compiled only for tests.
fn lines_of_code(source: &str) -> usize {
    let (mut lines, mut count) = (source.lines(), 0);
    while let Some(line) = lines.next() {
        if line == "#[cfg(test)]" || line == "#[test]" {
            lines.find(|line| !line.starts_with(' ') && line.ends_with([';', '}']));
        } else if !line.trim().is_empty() && !line.trim().starts_with("//") {
            count += 1;
        }
    }
    count
}

fn total(rows: &[Row]) -> usize {
    rows.iter().map(|row| row.1).sum()
}

fn check_page(rows: &[Row]) {
    let page = read(&format!("book/src/{PAGE}"));
    let mut fresh = page.split_inclusive(TABLE_HEAD).next().unwrap().to_string();
    let layer = |row: &Row| row.0["layer".len()..].chars().next().unwrap();
    for files in rows.chunk_by(|a, b| layer(a) == layer(b)).rev() {
        fresh += &format!("| **Layer {}** | **{}** |\n", layer(&files[0]), total(files));
        fresh.extend(files.iter().map(|(file, lines)| format!("| `{file}` | {lines} |\n")));
    }
    fresh += &format!("| **All {} files** | **{}** |\n", rows.len(), total(rows));
    crate::check_generated(PAGE, &fresh);
}
