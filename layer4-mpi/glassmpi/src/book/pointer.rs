//! Where can this user read a page of the book?

use std::path::Path;

use glass_observer::Pages;

use super::{INSTALLED_SOURCE, MARKDOWN, WRITTEN};
use crate::tree::Tree;

/// The copy in the current folder, else the installation's, else that of the checkout that built
/// this command. A bare command on another machine has none, and says how to get one.
pub fn nearest_pages() -> Pages {
    let pages = |folder: &Path, ending| Pages { folder: folder.display().to_string(), ending };
    let markdown =
        |folder: &Path| folder.join("reference/glossary.md").is_file().then(|| pages(folder, "md"));
    let tree = Tree::around_this_command();
    let checkout = Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2);
    markdown(Path::new(WRITTEN))
        .or_else(|| Some(pages(tree.as_ref()?.built_book()?.parent()?, "html")))
        .or_else(|| markdown(&tree.as_ref()?.prefix().join(INSTALLED_SOURCE).join(MARKDOWN)))
        .or_else(|| markdown(&checkout?.join(WRITTEN)))
        .unwrap_or(Pages {
            folder: format!("(after `glassmpi book`) glassmpi-book/{MARKDOWN}"),
            ending: "md",
        })
}

/// Turns a page's path in the repository, perhaps with `#HEADING`, into its place on this machine.
pub fn locate(pointer: &str) -> String {
    let Pages { folder, ending } = nearest_pages();
    folder + &pointer.trim_start_matches(WRITTEN).replacen(".md", &format!(".{ending}"), 1)
}
