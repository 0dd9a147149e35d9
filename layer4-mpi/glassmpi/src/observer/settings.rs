//! What the `--explain` and `--trace` flags ask for.

use std::ops::RangeInclusive;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::{Layer, Rank};

#[derive(Debug)]
pub struct Settings {
    pub(super) explain: Option<Filter>,
    pub(super) trace: Option<PathBuf>,
    pub(super) trace_limit: u64,
}

/// Which calls to narrate. An empty list allows all.
#[derive(Clone, Debug)]
pub struct Filter {
    pub(super) ranks: Vec<RangeInclusive<Rank>>,
    pub(super) calls: Vec<String>,
    pub(super) depth: Layer,
    /// How many calls from one site are narrated even if they go the same way.
    pub(super) repeats: u64,
}

/// What a node needs to know in order to give its ranks journals.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Recording {
    ranks: Vec<RangeInclusive<Rank>>,
    /// The most events that the job is to keep. It is `None` under `--explain`, where records are
    /// read promptly and a rank waits rather than drop one.
    pub limit: Option<u64>,
}

impl Default for Settings {
    fn default() -> Settings {
        Settings { explain: None, trace: None, trace_limit: 500_000 }
    }
}

impl Settings {
    /// Turns narration on.
    pub fn explain(&mut self) -> &mut Filter {
        let (ranks, calls) = Default::default();
        self.explain.get_or_insert(Filter { ranks, calls, depth: Layer::Os, repeats: 3 })
    }

    pub fn trace_to(&mut self, path: PathBuf) -> Result<()> {
        // If the user left out the file's name, this word is the program, which must not be
        // overwritten.
        let is_json = path.extension().is_some_and(|end| end.eq_ignore_ascii_case("json"));
        ensure!(is_json, "{path:?} does not end in .json; name the file to write, as in run.json");
        self.trace = Some(path);
        Ok(())
    }

    pub fn limit_trace(&mut self, events: &str) -> Result<()> {
        self.trace_limit = positive(events)?;
        Ok(())
    }

    pub fn recording(&self) -> Option<Recording> {
        let ranks = match (&self.trace, &self.explain) {
            (None, None) => return None,
            (None, Some(filter)) => filter.ranks.clone(),
            (Some(_), _) => Vec::new(),
        };
        Some(Recording { ranks, limit: self.explain.is_none().then_some(self.trace_limit) })
    }
}

impl Filter {
    pub fn add_ranks(&mut self, list: &str) -> Result<()> {
        for item in list.split(',') {
            let (first, last) = item.split_once('-').unwrap_or((item, item));
            let range = first.trim().parse().ok().zip(last.trim().parse().ok());
            let range = range.map(|(first, last)| first..=last).filter(|range| !range.is_empty());
            self.ranks
                .push(range.with_context(|| format!("{list:?} is not a list such as 0,2-5"))?);
        }
        Ok(())
    }

    pub fn add_calls(&mut self, list: &str) -> Result<()> {
        for name in list.split(',').map(str::trim) {
            ensure!(!name.is_empty(), "{list:?} is not a list such as MPI_Send,MPI_Recv");
            self.calls.push(name.into());
        }
        Ok(())
    }

    pub fn set_depth(&mut self, word: &str) -> Result<()> {
        let names = Layer::ALL.map(Layer::name).join(", ");
        self.depth = Layer::named(word).with_context(|| {
            format!("there is no layer {word:?}; from the top, they are {names}")
        })?;
        Ok(())
    }

    pub fn set_repeats(&mut self, word: &str) -> Result<()> {
        self.repeats = positive(word)?;
        Ok(())
    }

    pub(super) fn allows_rank(&self, rank: Rank) -> bool {
        includes(&self.ranks, rank)
    }
}

impl Recording {
    pub fn includes(&self, rank: Rank) -> bool {
        includes(&self.ranks, rank)
    }
}

fn includes(ranks: &[RangeInclusive<Rank>], rank: Rank) -> bool {
    ranks.is_empty() || ranks.iter().any(|range| range.contains(&rank))
}

/// Case, `MPI_` and the `_c` of a large-count form do not matter.
pub fn is_same_call(one: &str, other: &str) -> bool {
    let [one, other] = [one, other].map(str::to_ascii_lowercase);
    let [one, other] =
        [&one, &other].map(|it| it.trim_start_matches("mpi_").trim_end_matches("_c"));
    one == other
}

fn positive(word: &str) -> Result<u64> {
    let number = word.trim().parse().ok().filter(|&number| number > 0);
    number.with_context(|| format!("{word:?} is not a whole number of 1 or more"))
}
