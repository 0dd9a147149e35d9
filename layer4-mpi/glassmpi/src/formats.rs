//! The versions of the files that we store. `tests/fit/stored` has samples, which every later
//! release must still open.

use anyhow::Result;
pub use glass_report::version::check;
use serde::Deserialize;
use serde::de::DeserializeOwned;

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
