//! Programs built against real MPICHs, under `mpiexec --abi mpich`. conda-forge's is the newest, and
//! is found by its `mpiexec.hydra`. Debian's has other names, and modules that Debian's gfortran reads.

mod calls;
mod fortran;
mod loading;
#[path = "../support/mod.rs"]
mod support;
mod tools;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use support::{Outcome, Running, TIMEOUT};

/// Has `conda/` and `debian/`, each with an `mpicc`, an `mpifort` and a link `prefix`.
static COMPILERS: LazyLock<PathBuf> = LazyLock::new(|| {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("mpich");
    let script = r#"
        write() { "$TOP"/tests/mpich/compilers "$1" "$2"; ln -sfn "$1" "$2/prefix"; }
        hydra=$(command -v mpiexec.hydra)
        write "${hydra%/bin/*}" mpich/conda
        write "$("$TOP"/tests/mpich/debian)" mpich/debian
        mpiexec --abi mpich -n 1 true"#;
    // The last line compiles the libraries.
    Running::start(&mut bash(folder.parent().unwrap(), script)).finish(5 * TIMEOUT).succeeded();
    folder
});

fn bash(folder: &Path, script: &str) -> Command {
    let (ours, others) = (support::prefix().join("bin"), std::env::var("PATH").unwrap());
    let mut bash = support::command("/bin/bash");
    bash.args(["-euo", "pipefail", "-c", script]).current_dir(folder);
    bash.env("PATH", format!("{}:{others}", ours.display())).env("TOP", support::workspace());
    bash
}

/// Runs a script in a new folder, with our `bin` first on `PATH`. `$CONDA` and `$DEBIAN` have the
/// two MPICHs' compilers, `$HERE` is this folder and `$TOP` the top of the repository.
fn shell(script: &str) -> Outcome {
    let folder = support::scratch();
    let mut bash = bash(folder.path(), script);
    bash.env("CONDA", COMPILERS.join("conda")).env("DEBIAN", COMPILERS.join("debian"));
    support::run(bash.env("HERE", support::workspace().join("tests/mpich")))
}
