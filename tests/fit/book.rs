//! `glassmpi book`.

use std::collections::BTreeSet;
use std::fs;

use pretty_assertions::assert_eq;

use crate::{assert_prints, shell, support};

/// The command with no mdBook to find.
const ALONE: &str = "PATH=${PATH%%:*} glassmpi";

#[test]
fn without_mdbook_the_copy_has_listings_programs_and_a_workspace() {
    let folder = support::scratch();
    let outcome = shell(&folder, &format!("{ALONE} book")).succeeded();
    assert_prints(&outcome, &["glassmpi-book/book/markdown/SUMMARY.md", "cargo install mdbook"]);
    assert_eq!(outcome.stderr, "", "each listing must find its source in the copy");

    let top = folder.path().join("glassmpi-book");
    let page = fs::read_to_string(top.join("book/markdown/start/first-program.md")).unwrap();
    let program = fs::read_to_string(top.join("book/programs/ring.c")).unwrap();
    assert!(page.replace("  /* ◀ */", "").contains(&program), "{page}");
    let ring = shell(&top, "glassmpi run -n 2 book/programs/ring.c; test -x book/check-bridge");
    assert_prints(&ring.succeeded(), &["rank 1 got token 1"]);
    let mut cargo = std::process::Command::new(env!("CARGO"));
    cargo.args(["tree", "--offline", "--locked", "--depth", "0"]).current_dir(top);
    assert_prints(&support::run(&mut cargo).succeeded(), &["glass-mpi ", "glassmpi "]);
}

#[test]
fn nothing_of_the_learners_is_overwritten() {
    let folder = support::scratch();
    shell(&folder, &format!("echo mine > README.md; {ALONE} book ."))
        .failed_saying(&["other files"]);
    let again = format!(
        "{ALONE} book 'a b' >/dev/null; echo edited > 'a b/book/programs/ring.c'
         {ALONE} book 'a b' >/dev/null
         cat README.md 'a b/book/programs/ring.c'; grep -x edited 'a b/book/markdown/start/first-program.md'"
    );
    assert_eq!(shell(&folder, &again).succeeded().stdout, "mine\nedited\nedited\n");
}

/// A learner edits the source, so a listing may lose its anchor. The book must still be there.
#[test]
fn a_broken_listing_is_named_and_costs_only_itself() {
    let folder = support::scratch();
    let script = format!(
        "{ALONE} book copy >/dev/null; cp -r copy/book/markdown before; rm -r copy/book/markdown
         echo > copy/layer1-bml/src/bml.rs; {ALONE} book copy"
    );
    let outcome = shell(&folder, &script).succeeded();
    assert_prints(&outcome, &["copy/book/markdown/SUMMARY.md"]);
    let named = BTreeSet::from_iter(outcome.stderr.lines().map(|line| {
        assert!(line.contains("ANCHOR") && line.contains("bml.rs has none"), "{line}");
        let page = line.strip_prefix("glassmpi: warning: book/src/").expect(line);
        page.split(':').next().unwrap()
    }));
    assert!(named.contains("bml/choosing.md"), "{outcome}");

    // The pages that were named are the only ones that changed, and they keep their prose.
    let changed = "diff -rq before copy/book/markdown | sed 's|^Files before/||; s/ .*//' || true";
    assert_eq!(BTreeSet::from_iter(shell(&folder, changed).stdout.lines()), named);
    let page =
        fs::read_to_string(folder.path().join("copy/book/markdown/bml/choosing.md")).unwrap();
    assert!(page.contains("## Check yourself") && !page.contains("{{#include"), "{page}");
}

#[test]
#[ignore = "needs mdbook"]
fn the_web_pages_need_no_cargo_and_have_the_source() {
    let script = r#"mkdir bin; ln -s "$(command -v mdbook)" bin
        PATH=${PATH%%:*}:$PWD/bin glassmpi book 'a copy'; cd 'a copy/book/html'
        link=$(grep -o 'source/[^"]*ring.c.html#L[0-9]*' start/first-program.html)
        grep -o "id=\"${link#*#}\">.*" "${link%#*}""#;
    let outcome = shell(support::scratch(), script).succeeded();
    assert_prints(&outcome, &["copy/book/html/index.html", "token++"]);
}

#[test]
fn a_report_points_to_a_page_that_is_installed() {
    let script = r#"(! mpiexec -n 1 --timeout 1 sleep 60) 2>&1 | sed -n 's/^  See //p' >pointer
        grep -o '#.*' pointer; grep -i '^#* It hangs.* no report' "$(sed 's/#.*//' pointer)""#;
    let outcome = shell(support::scratch(), script).succeeded();
    assert_prints(&outcome, &["#it-hangs-with-no-report", "## It hangs"]);
}
