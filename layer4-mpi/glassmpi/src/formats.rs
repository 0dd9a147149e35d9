//! The versions of the files that we store. `tests/fit/stored` has samples, which every later
//! release must still open.

use anyhow::{Result, ensure};
use serde::Deserialize;
use serde::de::DeserializeOwned;

/// Refuses a version that this release does not know.
pub fn check(version: u64, newest: u64) -> Result<()> {
    ensure!(version > 0, "it has version 0, but versions start at 1");
    ensure!(
        version <= newest,
        "it has version {version}, and this command reads up to {newest}; install a newer Glass MPI"
    );
    Ok(())
}

/// Reads a TOML file whose version is its `format`. That comes first, since a newer file may have
/// keys that we would take for mistakes.
pub fn read_toml<T: DeserializeOwned>(text: &str, newest: u64) -> Result<T> {
    #[derive(Deserialize)]
    struct VersionOnly {
        format: u64,
    }
    check(toml::from_str::<VersionOnly>(text)?.format, newest)?;
    Ok(toml::from_str(text)?)
}
