//! Saying where in the program something happened, and to which ranks.

use std::path::Path;

use glass_report::diagnosis::Site;

use crate::launch::message::Rank;
use crate::source::{SourceLine, Sources};

#[derive(Default)]
pub struct Places {
    sources: Sources,
    lacked_a_line: bool,
}

impl Places {
    pub fn line(&mut self, site: &Site) -> Option<SourceLine> {
        self.sources.line(Path::new(&*site.object), site.address)
    }

    /// As in `ring.c:12`, or `ring+0x11a4` without debug information.
    pub fn name(&mut self, site: Option<&Site>) -> String {
        let Some(site) = site else { return "an unknown place".into() };
        let line = self.line(site);
        self.lacked_a_line |= line.is_none();
        line.map_or_else(|| format!("{}+{:#x}", file_name(site), site.address), |it| it.to_string())
    }

    /// A line of advice, if any place named since the last time had no source line.
    pub fn advice(&mut self) -> &'static str {
        match std::mem::take(&mut self.lacked_a_line) {
            true => {
                "\n  To see source lines, compile with -g, as in `mpicc -g`; `glassmpi run` adds it."
            }
            false => "",
        }
    }
}

pub fn file_name(site: &Site) -> &str {
    site.object.rsplit('/').next().unwrap_or_default()
}

/// The program's own text must not steer the terminal.
pub fn printable(text: &str) -> String {
    text.replace(|letter: char| letter.is_control() && letter != '\n', " ")
}

/// As in `rank 3` or `ranks 0, 2-5`, for ranks in rising order.
pub fn name_ranks(ranks: &[Rank]) -> String {
    const MOST_RUNS: usize = 8;
    let mut runs = ranks.chunk_by(|one, next| one + 1 == *next);
    let name = |run: &[Rank]| match run {
        [first, _, .., last] => format!("{first}-{last}"),
        _ => Vec::from_iter(run.iter().map(Rank::to_string)).join(", "),
    };
    let list = Vec::from_iter(runs.by_ref().take(MOST_RUNS).map(name)).join(", ");
    match (ranks.len(), runs.map(<[Rank]>::len).sum::<usize>()) {
        (1, _) => format!("rank {list}"),
        (_, 0) => format!("ranks {list}"),
        (_, rest) => format!("ranks {list} and {rest} more"),
    }
}
