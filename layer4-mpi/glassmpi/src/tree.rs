//! The installed tree: the commands, the header, the library and the manual. It can be moved as a whole.

use std::env;
use std::fs::{self, File};
use std::io::Read;
use std::path::{self, Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use crate::files::{link, write};
use crate::{book, debugger, manual, repository};

static LIBRARY: &[u8] = include_bytes!(env!("GLASS_LIBRARY"));
static HEADER: &[u8] = include_bytes!("../../include/mpi.h");
static COMPONENT_HEADER: &[u8] = include_bytes!("../../include/glass_component.h");

/// The name that the MPI standard's ABI gives to the library.
pub const SONAME: &str = "libmpi_abi.so.1";
pub const OTHER_NAMES: [&str; 8] =
    ["mpicc", "mpicxx", "mpic++", "mpifort", "mpif90", "mpif77", "mpiexec", "mpirun"];

/// `libmpi.so`, for `-lmpi`. Were it a link, mpi4py's wheel would load it in place of `libmpi.so.12`.
const LINKER_SCRIPT: &str = "/* GNU ld script of Glass MPI */\nINPUT(libmpi_abi.so.1)\n";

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

#[derive(Clone)]
pub struct Tree {
    prefix: PathBuf,
}

impl Tree {
    /// The tree that this command was installed in, if any.
    pub fn around_this_command() -> Option<Tree> {
        Tree::at(env::current_exe().ok()?.parent()?.parent()?)
    }

    /// The tree in this folder, if it has the header and the library.
    pub fn at(prefix: &Path) -> Option<Tree> {
        let tree = Tree { prefix: prefix.into() };
        (tree.lib().join(SONAME).exists() && tree.include().join("mpi.h").exists()).then_some(tree)
    }

    /// The installed tree, or else as much of one as a compiler needs, written into `scratch`.
    pub fn for_compiling(scratch: &Path) -> Result<Tree> {
        Tree::around_this_command().map_or_else(|| Tree::unpack(scratch, LIBRARY), Ok)
    }

    /// Writes the headers and a library.
    pub fn unpack(prefix: &Path, library: impl Read) -> Result<Tree> {
        let tree = Tree { prefix: path::absolute(prefix)? };
        ensure!(
            !tree.prefix.as_os_str().as_encoded_bytes().contains(&b':'),
            "programs could not find a library under {}, because a colon separates the folders of \
             a run path; choose a folder without one",
            tree.prefix.display()
        );
        write(&tree.include().join("mpi.h"), HEADER, 0o644)?;
        write(&tree.include().join("glass_component.h"), COMPONENT_HEADER, 0o644)?;
        write(&tree.lib().join(SONAME), library, 0o755)?;
        link(&tree.lib().join("libmpi_abi.so"), SONAME)?;
        write(&tree.lib().join("libmpi.so"), LINKER_SCRIPT.as_bytes(), 0o644)?;
        Ok(tree)
    }

    /// Writes the whole tree.
    pub fn install(prefix: &Path) -> Result<Tree> {
        refuse_another_mpi(prefix)?;
        let tree = Tree::unpack(prefix, LIBRARY)?;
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
        for (name, text) in debugger::SCRIPTS {
            write(&share.join(format!("{name}.py")), text.as_bytes(), 0o644)?;
        }
        let pkg_config = tree.pkg_config();
        write(&pkg_config.join("glassmpi.pc"), PKG_CONFIG.as_bytes(), 0o644)?;
        for name in ["mpi.pc", "mpi-c.pc", "mpi-cxx.pc"] {
            link(&pkg_config.join(name), "glassmpi.pc")?;
        }
        repository::refresh_sources(&share)?;
        book::install(&tree)?;
        Ok(tree)
    }

    /// Is this file the library that this command carries?
    pub fn is_our_library(file: &Path) -> bool {
        fs::read(file).is_ok_and(|contents| contents == LIBRARY)
    }

    /// Does this name, such as `mpicc`, lead to a `glassmpi`? In a wheel it is a program that says so.
    pub fn is_our_command(file: &Path) -> bool {
        file.canonicalize().or_else(|_| file.read_link()).is_ok_and(|it| it.ends_with("glassmpi"))
            || glass_os::file_mentions(&file.to_string_lossy(), &["reinstall Glass MPI"])
                .unwrap_or(false)
    }

    /// Did dpkg, pip or conda install it? They would not remove a file that we added.
    pub fn is_managed(&self) -> bool {
        self.lib().join("glassmpi/managed").exists()
    }

    /// The book's front page, which only the packages have.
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

    pub fn pkg_config(&self) -> PathBuf {
        self.lib().join("pkgconfig")
    }
}

/// Every MPI wants the same names, so installing into a shared prefix could destroy another.
fn refuse_another_mpi(prefix: &Path) -> Result<()> {
    let is_foreign_command =
        |file: &PathBuf| file.symlink_metadata().is_ok() && !Tree::is_our_command(file);
    let command =
        OTHER_NAMES.iter().map(|name| prefix.join("bin").join(name)).find(is_foreign_command);
    let header = Some(prefix.join("include/mpi.h"))
        .filter(|file| fs::read(file).is_ok_and(|text| !text.starts_with(b"/* Glass MPI")));
    let library = Some(prefix.join("lib/libmpi.so"))
        .filter(|file| fs::read(file).is_ok_and(|text| text != LINKER_SCRIPT.as_bytes()));
    if let Some(file) = command.or(header).or(library) {
        bail!(
            "{} belongs to another MPI; choose another prefix, or remove that MPI",
            file.display()
        );
    }
    Ok(())
}
