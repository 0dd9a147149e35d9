//! The words that a narration may use, and where the book explains them.

use std::fmt::Write;

/// A copy of the book's pages.
pub struct Pages {
    /// Where they are.
    pub folder: String,
    /// `md` or `html`.
    pub ending: &'static str,
}

/// The word, what it means, and its chapter.
const TERMS: [(&str, &str, &str); 27] = [
    ("mpi", "layer 4: checks the arguments, and looks up the handles", "api/handles"),
    ("coll", "layer 3: turns a collective into messages", "coll/selection"),
    ("pml", "layer 2: pairs each message with its receive", "pml/matching"),
    ("bml", "layer 1: chooses a transport for each peer", "bml/choosing"),
    ("btl", "layer 0: a transport, which moves bytes", "btl/interface"),
    ("os", "the kernel, where a rank that waits goes to sleep", "pml/progress"),
    ("priority", "the highest is asked first, and may pass a call on", "coll/selection"),
    ("tuned", "the coll component that picks an algorithm by size", "coll/decisions"),
    ("libnbc", "the coll component for nonblocking calls", "coll/nonblocking"),
    ("han", "the coll component that works host by host", "coll/hierarchy"),
    ("sm runs", "a collective done in shared memory, with no messages", "coll/shared-memory"),
    ("ob1", "the PML that matches messages itself", "pml/matching"),
    ("cm", "the PML that leaves matching to the network", "pml/cm"),
    ("envelope", "a message's sender, tag and communicator", "pml/matching"),
    ("posted queue", "receives that wait for their messages", "pml/matching"),
    ("unexpected queue", "messages that wait for their receives", "pml/matching"),
    ("eager", "the data leaves at once, whether or not it is awaited", "pml/protocols"),
    ("eager limit", "the size of the largest eager message", "pml/protocols"),
    ("rendezvous", "the data is taken only when a receive has matched it", "pml/protocols"),
    ("clear to send", "the receiver's answer in a rendezvous", "pml/protocols"),
    ("credit", "how much more a sender may send eagerly", "pml/flow-control"),
    ("exclusivity", "of the BTLs that reach a peer, the highest serves", "bml/choosing"),
    ("fragments", "the pieces that a BTL carries", "btl/interface"),
    ("self carries", "the BTL from a rank to itself", "btl/interface"),
    ("sm carries", "the BTL through shared memory", "btl/sm"),
    ("tcp", "the BTL through sockets", "btl/tcp"),
    ("doorbell", "a pipe that wakes a sleeping rank", "btl/sm"),
];

/// Which terms have been used.
#[derive(Default)]
pub struct Terms([bool; TERMS.len()]);

impl Terms {
    pub fn notice(&mut self, line: &str) {
        let words =
            format!(" {} ", line.replace(|it: char| !it.is_alphanumeric() && it != '_', " "));
        for (is_used, (term, ..)) in self.0.iter_mut().zip(TERMS) {
            *is_used = *is_used || words.contains(&format!(" {term} "));
        }
    }

    pub fn glossary(&self, Pages { folder, ending }: Pages) -> String {
        let mut text = String::new();
        for (_, (term, meaning, chapter)) in self.0.iter().zip(TERMS).filter(|it| *it.0) {
            // Components of different frameworks can have the same name, so the verb after it is
            // matched too.
            let term = term.trim_end_matches(" carries");
            let _ = writeln!(text, "  {term:<17} {meaning:<56} {chapter}.{ending}");
        }
        match text.is_empty() {
            true => text,
            false => format!("\nThe words above, and their chapters in {folder}:\n{text}"),
        }
    }
}

#[test]
fn every_term_has_its_chapter() {
    for (.., chapter) in TERMS {
        let page = format!("{}/../../book/src/{chapter}.md", env!("CARGO_MANIFEST_DIR"));
        assert!(std::path::Path::new(&page).is_file(), "{page}");
    }
}
