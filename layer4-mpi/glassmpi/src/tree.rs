//! The installed tree: the commands, the header, the library and the manual. It can be moved as a whole.

use std::fs::{self, File, Permissions};
use std::io::{self, Read};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{self, Path, PathBuf};
use std::{env, process};

use anyhow::{Context, Result, ensure};

use crate::{debugger, manual};

static LIBRARY: &[u8] = include_bytes!(env!("GLASS_LIBRARY"));
static HEADER: &[u8] = include_bytes!("../../include/mpi.h");
static COMPONENT_HEADER: &[u8] = include_bytes!("../../include/glass_component.h");
/// The files of the repository that exercises and components in Rust build on.
pub static SOURCES: &[(&str, &[u8])] = &include!(concat!(env!("OUT_DIR"), "/sources.rs"));

/// The name that the MPI standard's ABI gives to the library.
pub const SONAME: &str = "libmpi_abi.so.1";
pub const OTHER_NAMES: [&str; 5] = ["mpicc", "mpicxx", "mpic++", "mpiexec", "mpirun"];

const PKG_CONFIG: &str = concat!(
    "prefix=${pcfiledir}/../..
includedir=${prefix}/include
libdir=${prefix}/lib

Name: Glass MPI
Description: The Message Passing Interface, on the MPI 5.0 standard ABI
Version: ",
    env!("CARGO_PKG_VERSION"),
    "
Cflags: -I${includedir}
Libs: -L${libdir} -Wl,-rpath,${libdir} -Wl,--enable-new-dtags -lmpi_abi
"
);

pub struct Tree {
    prefix: PathBuf,
}

impl Tree {
    /// The tree that this command was installed in, if any.
    pub fn around_this_command() -> Option<Tree> {
        let tree = Tree { prefix: env::current_exe().ok()?.parent()?.parent()?.into() };
        (tree.lib().join(SONAME).exists() && tree.include().join("mpi.h").exists()).then_some(tree)
    }

    /// Writes what a compiler needs: the header and the library.
    pub fn unpack(prefix: &Path) -> Result<Tree> {
        let tree = Tree { prefix: path::absolute(prefix)? };
        ensure!(
            !tree.prefix.as_os_str().as_encoded_bytes().contains(&b':'),
            "programs could not find a library under {}, because a colon separates the folders of \
             a run path; choose a folder without one",
            tree.prefix.display()
        );
        write(&tree.include().join("mpi.h"), HEADER, 0o644)?;
        write(&tree.include().join("glass_component.h"), COMPONENT_HEADER, 0o644)?;
        write(&tree.lib().join(SONAME), LIBRARY, 0o755)?;
        link(&tree.lib().join("libmpi_abi.so"), SONAME)?;
        Ok(tree)
    }

    /// Writes the whole tree.
    pub fn install(prefix: &Path) -> Result<Tree> {
        let tree = Tree::unpack(prefix)?;
        // Unlike a path, this stays right if the command is replaced while it runs.
        let command = File::open("/proc/self/exe").context("cannot read this command")?;
        write(&tree.bin().join("glassmpi"), command, 0o755)?;
        for name in OTHER_NAMES {
            link(&tree.bin().join(name), "glassmpi")?;
        }
        for (name, contents) in manual::files() {
            write(&tree.prefix.join("share").join(name), &*contents, 0o644)?;
        }
        for (name, target) in manual::LINKS {
            link(&tree.prefix.join("share").join(name), target)?;
        }
        let share = tree.prefix.join("share/glassmpi");
        write(&share.join(debugger::SCRIPT_NAME), debugger::SCRIPT.as_bytes(), 0o644)?;
        let pkg_config = tree.lib().join("pkgconfig");
        write(&pkg_config.join("glassmpi.pc"), PKG_CONFIG.as_bytes(), 0o644)?;
        for name in ["mpi.pc", "mpi-c.pc", "mpi-cxx.pc"] {
            link(&pkg_config.join(name), "glassmpi.pc")?;
        }
        for &(name, contents) in SOURCES {
            let path = share.join("source").join(name);
            // Cargo would rebuild every component after a new date.
            if fs::read(&path).ok().as_deref() != Some(contents) {
                write(&path, contents, 0o644)?;
            }
        }
        Ok(tree)
    }

    /// Is this file the library that this command carries?
    pub fn is_our_library(file: &Path) -> bool {
        fs::read(file).is_ok_and(|contents| contents == LIBRARY)
    }

    /// The book's front page, which only the tarball and the Debian package have.
    pub fn built_book(&self) -> Option<PathBuf> {
        self.prefix.join("share/doc/glassmpi/html/index.html").canonicalize().ok()
    }

    pub fn prefix(&self) -> &Path {
        &self.prefix
    }

    pub fn bin(&self) -> PathBuf {
        self.prefix.join("bin")
    }

    pub fn include(&self) -> PathBuf {
        self.prefix.join("include")
    }

    pub fn lib(&self) -> PathBuf {
        self.prefix.join("lib")
    }
}

pub fn write(path: &Path, mut contents: impl Read, mode: u32) -> Result<()> {
    replace(path, |draft| {
        io::copy(&mut contents, &mut File::create_new(draft)?)?;
        fs::set_permissions(draft, Permissions::from_mode(mode))
    })
}

fn link(path: &Path, target: &str) -> Result<()> {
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
