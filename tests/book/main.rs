//! Holds the book to the code: outputs are replayed, listings and links must exist, and the list of
//! parameters is generated. `book/README.md` has the conventions.

mod listings;
mod page;
mod parameters;
mod pattern;
mod replay;
#[path = "../support/mod.rs"]
mod support;
mod walks;

use std::process::{Command, ExitCode};

use libtest_mimic::{Arguments, Trial};

use crate::page::Page;

fn main() -> ExitCode {
    let mut trials = vec![
        trial("reference/parameters is current", parameters::check),
        trial("patterns accept and refuse", pattern::check_itself),
        trial("links (needs mdbook and lychee)", links).with_ignored_flag(true),
    ];
    trials.extend(walks::trials());
    for page in Page::all() {
        trials.extend(replay::trials(&page));
        trials.push(trial(format!("{} listings", page.name), move || listings::check(&page)));
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

fn trial(name: impl Into<String>, test: impl FnOnce() + Send + 'static) -> Trial {
    Trial::test(name, || {
        test();
        Ok(())
    })
}

/// Whether to rewrite what differs, in place of failing.
fn is_refreshing() -> bool {
    std::env::var_os("REFRESH").is_some_and(|value| value == "1")
}

fn links() {
    let html = support::scratch();
    let mut mdbook = Command::new("mdbook");
    mdbook.arg("build").arg(support::workspace().join("book")).arg("--dest-dir").arg(html.path());
    let built = support::run(&mut mdbook).succeeded();
    assert!(!built.stderr.contains("ERROR") && !built.stderr.contains("WARN"), "{built}");

    let mut lychee = Command::new("lychee");
    lychee.args(["--offline", "--include-fragments", "--no-progress", "--root-dir"]);
    support::run(lychee.arg(html.path()).arg(html.path())).succeeded();
}
