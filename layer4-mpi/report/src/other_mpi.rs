//! Recognising another MPI among a program's libraries, and the one line that says what to do.
//!
//! Our `mpiexec` looks at its ranks from outside. Under any other launcher, or none, the library
//! looks at its own process.

use serde::{Deserialize, Serialize};

const STANDARD_ABI: &str = "libmpi_abi.so";
/// How the names of other MPIs' libraries begin.
const C: [&str; 4] = ["libmpi.so", "libmpich.so", "libmpi_cray", "libmpi_ibm"];
const FORTRAN: [&str; 3] = ["libmpifort.so", "libmpichfort.so", "libmpi_mpifh.so"];
/// Ours may have the same names. Our library reads the first, and its stand-ins for MPICH's need
/// the second.
const MARKS: [&str; 2] = ["GLASS_LAUNCHER_PIPE", "libglass_mpich"];

/// A program that has loaded an MPI library which is not ours.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OtherMpi {
    /// Its path, or only its name if the loader cannot find it.
    pub library: String,
    /// What is wrong, and the fix.
    pub line: String,
    /// It has loaded ours too.
    pub is_beside_ours: bool,
    /// Its calls are sure to reach one MPI with the other's handles. Otherwise it may well work.
    pub is_hopeless: bool,
}

/// Is this the path or name of any MPI's library for the standard ABI?
pub fn is_standard_abi(file: &str) -> bool {
    is_named(file, &[STANDARD_ABI])
}

/// Is it that of any MPI's library?
pub fn is_mpi(file: &str) -> bool {
    is_standard_abi(file) || is_named(file, &C) || is_named(file, &FORTRAN)
}

/// A file that we cannot read, such as one in a container, is not held against the program.
pub fn is_ours(library: &str) -> bool {
    library.starts_with('/') && glass_os::file_mentions(library, &MARKS).unwrap_or(true)
}

fn is_named(file: &str, starts: &[&str]) -> bool {
    starts.iter().any(|start| name(file).starts_with(start))
}

fn name(file: &str) -> &str {
    file.rsplit('/').next().unwrap_or(file)
}

impl OtherMpi {
    /// Looks among the `files` that `program` has loaded.
    pub fn among(program: &str, files: &[String], is_ours: impl Fn(&str) -> bool) -> Option<Self> {
        let mpis = files.iter().map(String::as_str).filter(|file| is_mpi(file));
        let (ours, theirs): (Vec<_>, Vec<_>) = mpis.partition(|file| is_ours(file));
        let first =
            |starts: &[&str]| theirs.iter().copied().filter(|it| is_named(it, starts)).min();
        let program = name(program);
        if ours.is_empty() {
            let library = first(&[STANDARD_ABI]).or(first(&C)).or(first(&FORTRAN))?;
            let line = format!("{program} {}", trouble_and_fix(program, library));
            let library = library.into();
            return Some(OtherMpi { library, line, is_beside_ours: false, is_hopeless: false });
        }
        let fortran = first(&FORTRAN);
        let library = fortran.or(first(&C)).or(first(&[STANDARD_ABI]))?;
        let fix = match fortran {
            Some(_) => {
                "Build its Fortran with Glass MPI's mpifort (with CMake: in a new build folder, \
                 with our bin first on PATH)"
            }
            None if is_mpich(library) => {
                "Build the part that needs it with Glass MPI's mpicc, or build all of it for MPICH \
                 and use `mpiexec --abi mpich`"
            }
            None => "Build the part that needs it with Glass MPI's mpicc",
        };
        let line = format!(
            "{program} loads two MPIs, Glass MPI and {library}, whose handles do not mix. {fix}"
        );
        let (library, is_hopeless) = (library.into(), fortran.is_some());
        Some(OtherMpi { library, line, is_beside_ours: true, is_hopeless })
    }
}

fn is_mpich(library: &str) -> bool {
    is_named(library, &["libmpi.so.12", "libmpich", "libmpifort.so.12"])
}

fn trouble_and_fix(program: &str, library: &str) -> String {
    let fix = if is_standard_abi(library) {
        "put the folder that our `mpicc -showme:libdirs` names first in LD_LIBRARY_PATH"
    } else if is_mpich(library) {
        "start it with `mpiexec --abi mpich`"
    } else if program.starts_with("python") {
        // That wheel has a module for MPICH and one for Open MPI, and takes whichever MPI it finds.
        "use mpi4py's wheel and `mpiexec --abi mpich`, or rebuild its packages with our mpicc"
    } else {
        "rebuild it with our mpicc; or use that MPI's own mpiexec"
    };
    let trouble = if !library.starts_with('/') {
        format!("needs {library}, which the loader cannot find")
    } else if is_standard_abi(library) || is_mpich(library) {
        format!("runs on another MPI, {library}")
    } else {
        format!("runs on another MPI, {library}, so each process may take itself for rank 0")
    };
    format!("{trouble}. To run it on Glass MPI, {fix}")
}
