//! Writing files so that nobody sees half of one.

use std::fs::{self, File, Permissions};
use std::io::{self, Read};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{self, Path, PathBuf};
use std::{env, process};

use anyhow::{Context, Result};
use tempfile::TempDir;

pub fn write(path: &Path, mut contents: impl Read, mode: u32) -> Result<()> {
    replace(path, |draft| {
        io::copy(&mut contents, &mut File::create_new(draft)?)?;
        fs::set_permissions(draft, Permissions::from_mode(mode))
    })
}

/// Writes a file only if it differs, since a new date would cause a rebuild. Returns whether it was
/// written.
pub fn update(path: &Path, contents: impl AsRef<[u8]>, mode: u32) -> Result<bool> {
    let differs = fs::read(path).ok().as_deref() != Some(contents.as_ref());
    if differs {
        write(path, contents.as_ref(), mode)?;
    }
    Ok(differs)
}

pub fn link(path: &Path, target: &str) -> Result<()> {
    replace(path, |draft| symlink(target, draft))
}

/// Renames a finished draft into place, so that a job using the old file is not disturbed.
fn replace(path: &Path, make: impl FnOnce(&Path) -> io::Result<()>) -> Result<()> {
    let draft = path.with_file_name(format!(".glassmpi-{}", process::id()));
    path.parent()
        .map_or(Ok(()), fs::create_dir_all)
        .and_then(|()| make(&draft))
        .and_then(|()| fs::rename(&draft, path))
        .inspect_err(|_| drop(fs::remove_file(&draft)))
        .with_context(|| format!("cannot write {}", path.display()))
}

pub fn is_new_or_empty(folder: &Path) -> bool {
    fs::read_dir(folder).map_or(true, |mut entries| entries.next().is_none())
}

/// Where this user keeps what we build once. It may not exist yet.
pub fn cache() -> Result<PathBuf> {
    let cache = env::var_os("XDG_CACHE_HOME").filter(|it| !it.is_empty()).map(PathBuf::from);
    let cache = cache.or_else(|| Some(env::home_dir()?.join(".cache")));
    let cache =
        cache.context("there is no home folder; set XDG_CACHE_HOME to a folder of yours")?;
    Ok(path::absolute(cache.join("glassmpi"))?)
}

/// A folder to compile in. Make it before [`crate::os::guarded`] forks, so that whichever process
/// outlives the other removes it.
pub fn scratch() -> Result<TempDir> {
    TempDir::with_prefix("glassmpi-")
        .context("cannot make a folder to compile in; set TMPDIR to one that you can write to")
}
