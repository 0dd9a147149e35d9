//! Reading back what `--trace` wrote.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use crate::{About, Details, FORMAT, VERSION};

/// A browser would not open the page from a larger trace.
const LARGEST: u64 = 1 << 30;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Trace {
    pub trace_events: Vec<TraceEvent>,
    pub other_data: About,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct TraceEvent {
    pub pid: u64,
    pub tid: u64,
    /// Microseconds.
    pub ts: f64,
    pub dur: f64,
    pub cat: String,
    pub name: String,
    pub args: Details,
}

pub fn read(path: &Path) -> Result<Trace> {
    /// A later version's events may not fit ours, so this is read first.
    #[derive(Deserialize)]
    struct VersionOnly {
        #[serde(rename = "otherData", default)]
        about: Format,
    }
    #[derive(Default, Deserialize)]
    #[serde(default)]
    struct Format {
        format: String,
        version: u64,
    }
    let too_large =
        "it is over 1 GiB; trace with --trace-calls or a lower --trace-limit, or use Perfetto";
    let (file, mut bytes) = (File::open(path)?, Vec::new());
    ensure!(file.metadata()?.len() <= LARGEST, too_large);
    ensure!(file.take(LARGEST + 1).read_to_end(&mut bytes)? as u64 <= LARGEST, too_large);
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
    let not_ours = "it is not a whole trace from `mpiexec --trace`";
    let VersionOnly { about } = serde_json::from_slice(bytes).context(not_ours)?;
    ensure!(about.format == FORMAT, not_ours);
    glass_report::version::check(about.version, VERSION)?;
    serde_json::from_slice(bytes).context(not_ours)
}
