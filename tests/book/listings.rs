//! mdBook shows a missing anchor as an empty listing and carries on. This does not.

use std::fs;

use crate::page::Page;
use crate::support;

pub fn check(page: &Page) {
    let summary = fs::read_to_string(support::workspace().join("book/src/SUMMARY.md")).unwrap();
    let is_listed = page.name == "SUMMARY" || summary.contains(&format!("({}.md)", page.name));
    assert!(is_listed, "SUMMARY.md does not list {}.md", page.name);

    let text = page.text();
    let lines: Vec<_> = text.lines().filter(|line| !line.is_empty()).collect();
    for (number, line) in lines.iter().enumerate() {
        let Some(target) = line.trim().strip_prefix("{{#include ") else { continue };
        let mut parts = target.trim_end_matches('}').trim().splitn(2, ':');
        let path = page.path.with_file_name(parts.next().unwrap());
        let source = fs::read_to_string(&path).unwrap_or_else(|cause| panic!("{line}: {cause}"));
        if let Some(anchor) = parts.next() {
            for marker in [format!("ANCHOR: {anchor}"), format!("ANCHOR_END: {anchor}")] {
                let marked = source
                    .lines()
                    .filter(|line| line.trim_end().trim_end_matches(" -->").ends_with(&marker));
                assert!(marked.count() == 1, "{line}: the file needs one `{marker}`");
            }
        }
        if number >= 2 && lines[number - 1].trim_start().starts_with("```") {
            let root = support::workspace().canonicalize().unwrap();
            let path = path.canonicalize().unwrap();
            let name = format!("`{}`", path.strip_prefix(root).unwrap().display());
            assert!(lines[number - 2].contains(&name), "{line}: the line above must name {name}");
            if let Some((_, link)) = lines[number - 2].split_once(&format!("{name}](")) {
                let linked = page.path.with_file_name(link.split(')').next().unwrap());
                assert!(
                    linked.canonicalize().ok() == Some(path),
                    "{line}: the link above is wrong"
                );
            }
        }
    }
}
