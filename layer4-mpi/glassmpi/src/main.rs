//! The `glassmpi` command. Under the names `mpicc`, `mpifort`, `mpiexec` and their like it is
//! a compiler wrapper or the launcher. It carries the library, the headers and the repository
//! inside itself (see `build.rs`), so this one file is a whole installation.
//!
//! | To see | Read |
//! |---|---|
//! | How a program is compiled | [`compiler`], and the [`tree`] that `install` writes, with its [`manual`] |
//! | How ranks start, find each other and end | [`launch`], over the system calls in [`os`] |
//! | Both in one step | [`run`], the shortest way through |
//! | `--explain` and `--trace` | [`observer`], and [`view`], which draws a trace |
//! | `--debug` and the book's walks | [`debugger`] and [`walk`] |
//! | What the library would choose, and what it should | [`info`], [`explain`] and [`tune`] |
//! | What a learner is handed | [`book`] and [`exercise`], from the carried [`repository`] |
//! | What is wrong with a machine | [`doctor`] |
//!
//! The rest serves several of those: [`files`], [`formats`], [`parameters`], [`shell`], [`source`]
//! and [`units`].
//!
//! A subcommand's module has a `Arguments`, which is its flags, and one function that [`act`] calls.
//! Errors rise to [`main`], which prints them and exits with 1. Scripts depend on flags, variables,
//! exit codes and stored formats, so those are only ever added to.

mod book;
mod compiler;
mod debugger;
mod doctor;
mod exercise;
mod explain;
mod files;
mod formats;
mod info;
mod launch;
mod manual;
mod os;
mod parameters;
mod repository;
mod run;
mod thin;
mod tree;
mod tune;
mod walk;

use std::env;
use std::ffi::OsString;
use std::io::{self, ErrorKind, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;
use glass_narration::{shell, units};
use glass_observer::{self as observer, source, view};

use crate::tree::Tree;

const VERSION: &str = concat!("Glass MPI ", env!("CARGO_PKG_VERSION"));
/// The exit code of any command in a pipeline whose reader has left.
const BROKEN_PIPE: u8 = 128 + libc::SIGPIPE as u8;

/// An MPI you can see through.
#[derive(Parser)]
#[command(name = "glassmpi", version)]
enum Action {
    /// Compile a C, C++ or Fortran file and launch it, as in `run -n 4 ring.c`
    #[command(disable_help_flag = true)]
    Run {
        /// Flags for mpiexec, the file, and its arguments
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        arguments: Vec<OsString>,
    },
    /// Write mpicc, mpifort, mpiexec, mpi.h and the library into a folder
    Install {
        /// The folder that gets bin, include and lib
        #[arg(long, value_name = "DIR")]
        prefix: PathBuf,
        /// An unoptimised build of the library to add for the debugger, as the packages do
        #[arg(long, value_name = "FILE")]
        debug_library: Option<PathBuf>,
        /// Compile the libraries for `mpiexec --abi mpich` now, and not when they are first needed
        #[arg(long)]
        prebuild: bool,
    },
    /// Check that this machine has what Glass MPI needs, and say what to mend
    Doctor,
    /// Write the book into a folder, with its programs and the source that it walks through
    Book(book::Arguments),
    /// List the components and their parameters
    Info(info::Arguments),
    /// Draw a trace from `mpiexec --trace` as one web page
    View(view::Arguments),
    /// Show what a collective would do, with no launch, as in `explain bcast --ranks 8 --bytes 1k`
    Explain(explain::Arguments),
    /// Time the collective algorithms and write a rules file, as in `tune -o rules.json`
    #[command(disable_help_flag = true)]
    Tune {
        /// Its own flags, and flags for mpiexec
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        arguments: Vec<OsString>,
    },
    /// Say where each rank of a running job is, and what it waits for
    Where {
        /// The process id of the job's mpiexec, or of a rank, if you have several jobs
        pid: Option<u32>,
    },
    /// Open the debugger on a chapter's stops, as in `walk send`
    Walk(walk::Arguments),
    /// Hand out and check the book's exercises, as in `exercise check btl`
    Exercise(exercise::Arguments),
    /// What mdBook runs on the pages, when `book` builds them
    #[command(hide = true)]
    BookPreprocessor,
    /// The launcher's proxy on another host
    #[command(hide = true)]
    Proxy,
    /// The launcher of a job that another job has spawned
    #[command(hide = true)]
    Spawned,
    /// The launcher that a singleton starts in order to spawn
    #[command(hide = true)]
    Serve,
    /// A rank of the job that `tune` launches
    #[command(hide = true)]
    TuneRank { plan: String },
}

fn main() -> ExitCode {
    let mut arguments = env::args_os();
    let path = PathBuf::from(arguments.next().unwrap_or_default());
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    // Beside other MPIs, Debian has names such as `mpicc.glassmpi`.
    let result = match name.trim_end_matches(".glassmpi") {
        "mpicc" => compiler::wrap(&compiler::C, arguments.collect()),
        "mpicxx" | "mpic++" | "mpiCC" => compiler::wrap(&compiler::CXX, arguments.collect()),
        "mpifort" | "mpif90" | "mpif77" => compiler::wrap(&compiler::FORTRAN, arguments.collect()),
        "mpiexec" | "mpirun" => launch::mpiexec(arguments.collect()),
        _ => Action::try_parse().map_err(Into::into).and_then(act),
    };
    ExitCode::from(result.unwrap_or_else(|error| complain(&name, &error)))
}

/// Returns the exit code.
fn complain(name: &str, error: &anyhow::Error) -> u8 {
    // Help and the version come this way too.
    if let Some(usage) = error.downcast_ref::<clap::Error>() {
        let _ = usage.print();
        return usage.use_stderr().into();
    }
    // A reader such as `head` closes the pipe when it has enough, which is no error.
    if error.downcast_ref::<io::Error>().is_some_and(|io| io.kind() == ErrorKind::BrokenPipe) {
        return BROKEN_PIPE;
    }
    let _ = writeln!(io::stderr(), "{name}: {error:#}");
    1
}

/// Returns the exit code.
fn act(action: Action) -> Result<u8> {
    match action {
        Action::Run { arguments } => run::run(arguments),
        Action::Install { prefix, debug_library, prebuild } => {
            let tree = Tree::install(&prefix)?;
            debugger::Unoptimised::install(debug_library, &tree)?;
            thin::mpich::install(&tree, prebuild)?;
            if let Err(why) = thin::fortran::install(&tree) {
                writeln!(io::stderr(), "Fortran is left out: {why:#}")?;
            }
            let bin = shell::join([tree.bin()]);
            writeln!(io::stdout(), "Installed {VERSION}. To use it:\n  export PATH={bin}:$PATH")?;
            Ok(0)
        }
        Action::Doctor => doctor::examine(),
        Action::Book(flags) => book::hand_out(&flags).map(|()| 0),
        Action::BookPreprocessor => Ok(glass_book::preprocess().map(|()| 0)?),
        Action::Info(flags) => info::print(&flags).map(|()| 0),
        Action::View(flags) => view::view(&flags).map(|()| 0),
        Action::Explain(flags) => explain::print(&flags).map(|()| 0),
        Action::Tune { arguments } => tune::tune(arguments).map(|()| 0),
        Action::TuneRank { plan } => tune::run_as_rank(&plan).map(|()| 0),
        Action::Walk(flags) => walk::walk(&flags),
        Action::Exercise(flags) => exercise::act(&flags),
        Action::Where { pid } => launch::ask_where(pid).map(|()| 0),
        Action::Proxy => launch::proxy(),
        Action::Spawned => launch::spawned(),
        Action::Serve => launch::serve(),
    }
}
