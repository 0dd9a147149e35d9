//! `--profile`: from each rank's totals to one table by call site.

mod screen;
mod table;

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::PathBuf;

use anyhow::{Context, Result};
use glass_report::profile::Totals;
use serde::{Deserialize, Serialize};

use super::site::Sites;
use super::{Rank, Settings};

const FORMAT: &str = "glassmpi-profile";
/// Raise it when a reader would misread the file. Keys may be added without that.
const VERSION: u64 = 1;

/// What `--profile-json` writes. `book/src/tools/profile.md` describes it.
#[derive(Default, Serialize, Deserialize)]
pub struct Profile {
    format: String,
    version: u64,
    program: String,
    ranks: Vec<RankRow>,
    /// The costliest first.
    sites: Vec<SiteRow>,
}

#[derive(Serialize, Deserialize)]
struct RankRow {
    rank: Rank,
    seconds: f64,
    mpi_seconds: f64,
    waiting_seconds: f64,
}

/// A call site, as the user knows it.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Call {
    function: String,
    place: String,
    file: Option<String>,
    line: Option<u32>,
    through: Option<String>,
    callers: Vec<String>,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Sums {
    calls: u64,
    seconds: f64,
    bytes: u64,
    waiting_seconds: f64,
}

#[derive(Serialize, Deserialize)]
struct SiteRow {
    #[serde(flatten)]
    call: Call,
    #[serde(flatten)]
    sums: Sums,
    ranks: Vec<RankSums>,
    /// The longest first.
    waits: Vec<WaitRow>,
}

#[derive(Serialize, Deserialize)]
struct RankSums {
    rank: Rank,
    #[serde(flatten)]
    sums: Sums,
}

#[derive(Serialize, Deserialize)]
struct WaitRow {
    #[serde(flatten)]
    cause: Cause,
    seconds: f64,
    /// Each rank that waited, and for how many seconds.
    ranks: Vec<(Rank, f64)>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Cause {
    why: Why,
    for_rank: Option<Rank>,
    /// That rank's last call before it was delayed, and the call that it was late for.
    after: Option<Call>,
    until: Option<Call>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Why {
    /// The rank had not yet made the call that was needed.
    Late,
    /// The call never returned.
    Unfinished,
    /// Polls for something that never came, or a process of another job.
    Unknown,
}

pub struct Profiler {
    program: String,
    is_shown: bool,
    file: Option<PathBuf>,
    depth: usize,
    totals: BTreeMap<Rank, Totals>,
}

impl Profiler {
    pub fn new(settings: &Settings, program: &str) -> Result<Profiler> {
        let (file, depth) = (settings.profile_file.clone(), settings.profile_depth);
        // Better to hear now than after a long run.
        if let Some(path) = &file {
            File::create(path)
                .with_context(|| format!("--profile-json: cannot write {}", path.display()))?;
        }
        let (program, totals) = (program.into(), BTreeMap::new());
        Ok(Profiler { program, is_shown: settings.profiles, file, depth, totals })
    }

    pub fn take(&mut self, rank: Rank, totals: Totals) {
        self.totals.insert(rank, totals);
    }

    pub(super) fn profile(&self, sites: &Sites) -> Profile {
        let (ranks, sites) = table::rows(&self.totals, sites, self.depth);
        let (format, program) = (FORMAT.into(), self.program.clone());
        Profile { format, version: VERSION, program, ranks, sites }
    }

    /// The lines for standard error, and whether the file, if any, has been written.
    pub fn report(&self, profile: &Profile) -> (String, bool) {
        let screen = if self.is_shown { screen::draw(profile) } else { String::new() };
        let Some(path) = &self.file else { return (screen, true) };
        let json = serde_json::to_string(profile).expect("it is plain data");
        match fs::write(path, json + "\n") {
            Ok(()) => (screen, true),
            Err(cause) => {
                (format!("{screen}mpiexec: cannot write {}: {cause}\n", path.display()), false)
            }
        }
    }
}
