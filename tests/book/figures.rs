//! Draws again each figure that comes from a trace, and compares it with the book's.

use std::fs;

use libtest_mimic::Trial;
use pretty_assertions::assert_eq;

use crate::page::Page;
use crate::replay::Terminal;

/// A diagram leaves out most races, but a busy machine can still move a step into another call.
const RUNS: usize = 5;

/// One test for each `<!-- figure: COMMANDS -->`, whose last word is the file that they write.
pub fn trials(page: &Page) -> Vec<Trial> {
    let trial = |rest: &str| {
        let commands = rest.split_once("-->").expect("a comment has an end").0.trim().to_owned();
        let (page, file) = (page.clone(), commands.rsplit(' ').next().unwrap().to_owned());
        crate::trial(format!("{} figure {file}", page.name), move || {
            redraw(&page, &commands, &file)
        })
    };
    page.text().split("<!-- figure:").skip(1).map(trial).collect()
}

fn redraw(page: &Page, commands: &str, file: &str) {
    assert!(page.text().contains(&format!("]({file})")), "the page does not show {file}");
    let (terminal, path) = (Terminal::new(), page.path.with_file_name(file));
    let shown = fs::read_to_string(&path).unwrap_or_default();
    let mut drawings = Vec::new();
    while drawings.len() < RUNS && drawings.last() != Some(&shown) {
        terminal.run(&format!("set -e\n{commands}")).succeeded();
        drawings.push(terminal.run(&format!("cat {file}")).succeeded().stdout);
    }
    if drawings.contains(&shown) {
        return;
    }
    let usual = drawings.iter().max_by_key(|one| drawings.iter().filter(|it| it == one).count());
    match crate::is_refreshing() {
        true => fs::write(path, usual.unwrap()).unwrap(),
        false => {
            assert_eq!(&shown, usual.unwrap(), "if the right side is right, run with REFRESH=1")
        }
    }
}
