//! What the `--explain`, `--trace` and `--profile` flags ask for.

use std::ops::{Range, RangeInclusive};
use std::path::{self, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use glass_report::journal::Scope;
use serde::{Deserialize, Serialize};

use super::{Layer, Rank};

pub(super) const ALL_THE_TIME: Range<u64> = 0..u64::MAX;

/// What `mpiexec`'s flags ask of the tools.
#[derive(Debug)]
pub struct Settings {
    pub(super) explain: Option<Filter>,
    pub(super) trace: Option<PathBuf>,
    /// Its `events` are those of the whole job.
    pub(super) scope: Scope,
    pub(super) profiles: bool,
    pub(super) profile_file: Option<PathBuf>,
    pub(super) profile_depth: usize,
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
    /// The ranks that are narrated, if any are.
    narrated: Option<Vec<RangeInclusive<Rank>>>,
    /// Its `events` are those of the whole job.
    pub trace: Option<Scope>,
    /// A trace holds a profile too.
    pub has_profile: bool,
}

impl Default for Settings {
    fn default() -> Settings {
        let scope = Scope { events: 500_000, is_calls_only: false, time: ALL_THE_TIME };
        let (explain, trace, profiles, profile_file) = Default::default();
        Settings { explain, trace, scope, profiles, profile_file, profile_depth: 1 }
    }
}

impl Settings {
    /// Turns narration on.
    pub fn explain(&mut self) -> &mut Filter {
        let (ranks, calls) = Default::default();
        self.explain.get_or_insert(Filter { ranks, calls, depth: Layer::Os, repeats: 3 })
    }

    /// `--trace`.
    pub fn trace_to(&mut self, path: PathBuf) -> Result<()> {
        self.trace = Some(json_file(path)?);
        Ok(())
    }

    /// `--trace-limit`.
    pub fn limit_trace(&mut self, events: &str) -> Result<()> {
        self.scope.events = positive(events)?;
        Ok(())
    }

    /// `--trace-calls`.
    pub fn trace_only_calls(&mut self) {
        self.scope.is_calls_only = true;
    }

    /// `--trace-time`.
    pub fn trace_between(&mut self, text: &str) -> Result<()> {
        let nanoseconds = |word: &str, default| match word.trim() {
            "" => Some(default),
            word => {
                Duration::try_from_secs_f64(word.parse().ok()?).ok()?.as_nanos().try_into().ok()
            }
        };
        let time = text.split_once('-').and_then(|(from, to)| {
            Some(nanoseconds(from, ALL_THE_TIME.start)?..nanoseconds(to, ALL_THE_TIME.end)?)
        });
        self.scope.time = time.filter(|time| !time.is_empty()).with_context(|| {
            format!("{text:?} is not a stretch of seconds, such as 2-2.5, or 60- for the rest")
        })?;
        Ok(())
    }

    /// `--profile`.
    pub fn profile(&mut self) {
        self.profiles = true;
    }

    /// `--profile-json`.
    pub fn profile_to(&mut self, path: PathBuf) -> Result<()> {
        (self.profiles, self.profile_file) = (true, Some(json_file(path)?));
        Ok(())
    }

    /// `--profile-depth`.
    pub fn set_profile_depth(&mut self, word: &str) -> Result<()> {
        (self.profiles, self.profile_depth) = (true, positive(word)? as usize);
        Ok(())
    }

    /// Refuses flags that make no sense together.
    pub(super) fn check(&self) -> Result<()> {
        let narrowing = [
            ("--trace-calls", self.scope.is_calls_only),
            ("--trace-time", self.scope.time != ALL_THE_TIME),
        ];
        for (flag, is_given) in narrowing {
            ensure!(!is_given || self.trace.is_some(), "{flag} needs a file: add --trace run.json");
        }
        let [trace, profile] = [&self.trace, &self.profile_file]
            .map(|file| file.as_ref().and_then(|file| path::absolute(file).ok()));
        let are_apart = trace.is_none() || trace != profile;
        ensure!(are_apart, "--trace and --profile-json name the same file; give each its own");
        Ok(())
    }

    /// The flag of a tool that is on.
    pub fn tool(&self) -> Option<&'static str> {
        let tools = [
            ("--explain", self.explain.is_some()),
            ("--trace", self.trace.is_some()),
            ("--profile", self.profiles),
        ];
        tools.into_iter().find_map(|(flag, is_on)| is_on.then_some(flag))
    }

    /// `None` if no tool is on.
    pub fn recording(&self) -> Option<Recording> {
        self.tool().map(|_| Recording {
            narrated: self.explain.as_ref().map(|filter| filter.ranks.clone()),
            trace: self.trace.as_ref().map(|_| self.scope.clone()),
            has_profile: self.profiles || self.trace.is_some(),
        })
    }
}

/// If the user left out the file's name, this word is the program, which must not be overwritten.
fn json_file(path: PathBuf) -> Result<PathBuf> {
    let is_json = path.extension().is_some_and(|end| end.eq_ignore_ascii_case("json"));
    ensure!(is_json, "{path:?} does not end in .json; name the file to write, as in run.json");
    Ok(path)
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
    /// Does `--explain` cover this rank?
    pub fn narrates(&self, rank: Rank) -> bool {
        self.narrated.as_ref().is_some_and(|ranks| includes(ranks, rank))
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
