//! The library that gdb can step through, and the very sources that it was built from.
//!
//! | This command | The library is |
//! |---|---|
//! | was built without `--release` | its own |
//! | came in a package | in the tree, under `lib/glassmpi` |
//! | any other | built on first use, and kept in the user's cache |

use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, UNIX_EPOCH};

use anyhow::{Context, Result, ensure};

use crate::os::Inheritance;
use crate::tree::{SONAME, Tree};
use crate::{files, repository};

pub struct Unoptimised {
    /// `None` if it is the library that this command carries.
    pub tree: Option<Tree>,
    pub sources: PathBuf,
}

impl Unoptimised {
    pub fn find_or_build() -> Result<Unoptimised> {
        if cfg!(debug_assertions) {
            return Ok(Unoptimised { tree: None, sources: own_sources()? });
        }
        let folder = match packaged() {
            Some(folder) => folder,
            None => cached()?,
        };
        Ok(Unoptimised { tree: Tree::at(&folder), sources: folder.join("source") })
    }

    /// Adds `library` to an installed tree. Without one, it copies that of this command's package.
    pub fn install(library: Option<PathBuf>, tree: &Tree) -> Result<()> {
        let library = library.or_else(|| Some(packaged()?.join("lib").join(SONAME)));
        library.map_or(Ok(()), |library| lay_out(&library, &place_in(tree)))
    }
}

/// The checkout that this command was built from, which may be gone or changed.
pub fn checkout() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).expect("the crate is two folders deep")
}

fn library_sources() -> impl Iterator<Item = (&'static str, &'static [u8])> {
    let is_code = |name: &str| !name.contains("/glassmpi/") && !name.contains("/tests/");
    repository::all().filter(move |(name, _)| name.starts_with("layer") && is_code(name))
}

/// A folder's name, which no other version of the library shares.
fn version() -> String {
    let mut hasher = DefaultHasher::new();
    library_sources().for_each(|file| file.hash(&mut hasher));
    repository::source("Cargo.lock").hash(&mut hasher);
    format!("unoptimised-{:016x}", hasher.finish())
}

fn place_in(tree: &Tree) -> PathBuf {
    tree.lib().join("glassmpi").join(version())
}

fn packaged() -> Option<PathBuf> {
    Some(place_in(&Tree::around_this_command()?)).filter(|folder| Tree::at(folder).is_some())
}

fn place_in_cache() -> Result<PathBuf> {
    Ok(files::cache()?.join(version()))
}

/// The checkout, unless it has changed since: its lines would then be the wrong ones.
fn own_sources() -> Result<PathBuf> {
    let is_same = |(name, text): (&str, &[u8])| {
        !name.ends_with(".rs") || fs::read(checkout().join(name)).is_ok_and(|now| now == text)
    };
    if library_sources().all(is_same) {
        return Ok(checkout().into());
    }
    let sources = place_in_cache()?.join("source");
    write_all(library_sources(), &sources)?;
    // gdb warns of a source that is younger than its library.
    for (name, _) in library_sources() {
        File::open(sources.join(name))?.set_modified(UNIX_EPOCH + Duration::from_secs(1))?;
    }
    Ok(sources)
}

fn write_all<'a>(mut all: impl Iterator<Item = (&'a str, &'a [u8])>, top: &Path) -> Result<()> {
    all.try_for_each(|(name, contents)| files::update(&top.join(name), contents, 0o644).map(drop))
}

/// The library goes last, so a folder that has it is complete.
fn lay_out(library: &Path, folder: &Path) -> Result<()> {
    let file = File::open(library).with_context(|| format!("cannot read {}", library.display()))?;
    write_all(library_sources(), &folder.join("source"))?;
    Tree::unpack(folder, file).map(drop)
}

fn cached() -> Result<PathBuf> {
    let folder = place_in_cache()?;
    if Tree::at(&folder).is_some() {
        return Ok(folder);
    }
    ensure!(
        Command::new("cargo").arg("--version").output().is_ok_and(|it| it.status.success()),
        "the debugger needs the unoptimised library, and there is no `cargo` to build it with. \
         Install Rust (https://rustup.rs), or a package of Glass MPI, which carries that library"
    );
    let lock = fs::create_dir_all(&folder).and_then(|()| File::create(folder.join("lock")));
    let lock = lock.with_context(|| {
        format!("cannot write in {}; set XDG_CACHE_HOME to a folder of yours", folder.display())
    })?;
    if lock.try_lock().is_err() {
        writeln!(io::stderr(), "Waiting for another glassmpi to build the unoptimised library.")?;
        lock.lock()?;
    }
    if Tree::at(&folder).is_none() {
        build(&folder)?;
    }
    Ok(folder)
}

/// An unfinished build is kept, so that the next try goes on from there.
fn build(folder: &Path) -> Result<()> {
    writeln!(
        io::stderr(),
        "Building the unoptimised library for the debugger, in {}.\nThis happens once, and takes a \
         minute or two.",
        folder.display()
    )?;
    let work = folder.join("build");
    write_all(repository::all(), &work)?;
    let mut cargo = Command::new("cargo");
    cargo.args(["rustc", "--locked", "--package", "glass-mpi", "--lib", "--crate-type", "cdylib"]);
    cargo.args(["--target", env!("GLASS_TARGET"), "--target-dir", "target"]);
    // These override the user's own settings. gdb reads many small units faster than a few large ones.
    for setting in ["opt-level=0", "debug=true", "strip=false", "codegen-units=256"] {
        cargo.args(["--config", &format!("profile.dev.{setting}")]);
    }
    cargo.env("CARGO_INCREMENTAL", "0").current_dir(&work).stdin(Stdio::null());
    Inheritance::default().pass_to(&mut cargo);
    let status = cargo.status().context("cannot start cargo")?;
    ensure!(status.success(), "the unoptimised library was not built (cargo's {status})");
    let library = work.join("target").join(env!("GLASS_TARGET")).join("debug/libglass_mpi.so");
    lay_out(&library, folder)?;
    fs::remove_dir_all(&work).with_context(|| format!("cannot remove {}", work.display()))
}
