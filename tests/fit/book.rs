//! `glassmpi book`.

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

    let top = folder.path().join("glassmpi-book");
    let page = fs::read_to_string(top.join("book/markdown/start/first-program.md")).unwrap();
    assert!(
        page.contains(&fs::read_to_string(top.join("book/programs/ring.c")).unwrap()),
        "{page}"
    );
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

    let broken = format!("echo > 'a b/layer1-bml/src/bml.rs'; {ALONE} book 'a b'");
    shell(&folder, &broken).failed_saying(&["ANCHOR", "bml.rs has none"]);
}

#[test]
#[ignore = "needs mdbook"]
fn our_markdown_is_what_mdbook_makes() {
    let script = "glassmpi book copy; cd copy/book; test -s html/index.html
        printf '[output.markdown]\\n' > book.toml; mdbook build --dest-dir \"$PWD/theirs\"
        diff -r -B -x SUMMARY.md -x '*.svg' -x '*.png' markdown theirs";
    assert_prints(&shell(support::scratch(), script).succeeded(), &["copy/book/html/index.html"]);
}
