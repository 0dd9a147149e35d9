//! What has started this process: a launcher, an MPI program, or a mere wrapper such as a shell?

use std::path::{Path, PathBuf};
use std::{fs, iter};

use crate::library::{file_mentions, mapped_code};

/// `PF_FORKNOEXEC`, among the flags in `/proc/PID/stat`: the process still runs its parent's program.
const ONLY_FORKED: u64 = 0x40;
/// A file that can start MPI, from C or Fortran, has one of these in its table of symbols.
const STARTERS: [&str; 4] = ["MPI_Init", "MPI_Session_init", "mpi_init", "mpi_session_init"];

/// Does an MPI program stand between this one and the launcher? Each process below the launcher
/// started with `variable`, a `NAME=VALUE`.
pub fn is_below_an_mpi_program(variable: &str) -> bool {
    let (mut process, mut is_this_program) = ("self".to_owned(), true);
    while let Some(Stat { parent, flags, .. }) = Stat::of(&process) {
        is_this_program &= flags & ONLY_FORKED != 0;
        let environment = fs::read(format!("/proc/{parent}/environ")).unwrap_or_default();
        let variables = || environment.split(|&byte| byte == 0);
        if !variables().any(|it| it == variable.as_bytes()) {
            break;
        }
        let has_preloads = variables().any(|it| it.strip_prefix(b"LD_PRELOAD=") > Some(&[]));
        if !is_this_program && is_mpi_program(&parent, has_preloads) {
            return true;
        }
        process = parent;
    }
    false
}

/// The file of the library `name` that the nearest ancestor to have one has loaded.
pub fn ancestors_library(name: &str) -> Option<String> {
    let parent_of = |process: &str| Some(Stat::of(process)?.parent);
    let mut files = iter::successors(parent_of("self"), |it| parent_of(it))
        .flat_map(|process| mapped_code(&process));
    files.find(|file| file.rsplit('/').next().is_some_and(|it| it.starts_with(name)))
}

/// Is this process a command that was typed in `shell`, or part of one? Only an interactive shell
/// has a terminal, and gives a command a process group apart from its own.
pub fn is_typed_in(shell: u32) -> bool {
    Stat::of("self").is_some_and(|it| it.has_terminal && it.group != shell.to_string())
}

/// What tells the socket that a process, as `/proc` names it, has open at `descriptor`.
pub fn socket_of(process: &str, descriptor: u32) -> Option<PathBuf> {
    let link = fs::read_link(format!("/proc/{process}/fd/{descriptor}")).ok()?;
    link.to_str()?.starts_with("socket:").then_some(link)
}

/// From `/proc/PID/stat`.
struct Stat {
    parent: String,
    group: String,
    has_terminal: bool,
    flags: u64,
}

impl Stat {
    fn of(process: &str) -> Option<Stat> {
        let stat = fs::read(format!("/proc/{process}/stat")).ok()?;
        // The program's name comes first, in brackets, and may hold anything.
        let rest = str::from_utf8(stat.rsplit(|&byte| byte == b')').next()?).ok()?;
        let fields = Vec::from_iter(rest.split_whitespace());
        let [_, parent, group, _, terminal, _, flags, ..] = fields[..] else { return None };
        let (parent, group) = (parent.into(), group.into());
        Some(Stat { parent, group, has_terminal: terminal != "0", flags: flags.parse().ok()? })
    }
}

/// To have the library is not enough: `mpicc` may have built a wrapper, and `LD_PRELOAD` puts
/// profilers and translators, which name `MPI_Init`, into every shell.
fn is_mpi_program(process: &str, has_preloads: bool) -> bool {
    let is_binding = |file: &String| {
        let name = Path::new(file).file_name().unwrap_or_default().to_string_lossy();
        name.starts_with("libmpi") || name.starts_with("libglass")
    };
    let (bindings, others): (Vec<_>, Vec<_>) =
        mapped_code(process).into_iter().partition(is_binding);
    let program = format!("/proc/{process}/exe");
    let mut callers = [&program].into_iter().chain(others.iter().filter(|_| !has_preloads));
    !bindings.is_empty() && callers.any(|file| file_mentions(file, &STARTERS).unwrap_or(false))
}
