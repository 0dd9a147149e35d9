//! Telling an MPI program that has started this process from a mere wrapper, such as a shell.

use std::fs;
use std::path::Path;

use crate::library::{file_mentions, mapped_code};

/// `PF_FORKNOEXEC`, among the flags in `/proc/PID/stat`: the process still runs its parent's program.
const ONLY_FORKED: u64 = 0x40;
/// A file that can start MPI, from C or Fortran, has one of these in its table of symbols.
const STARTERS: [&str; 4] = ["MPI_Init", "MPI_Session_init", "mpi_init", "mpi_session_init"];

/// Does an MPI program stand between this one and the launcher? Each process below the launcher
/// started with `variable`, a `NAME=VALUE`.
pub(crate) fn is_below_an_mpi_program(variable: &str) -> bool {
    let (mut process, mut is_this_program) = ("self".to_owned(), true);
    while let Some((parent, flags)) = parent_and_flags(&process) {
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

fn parent_and_flags(process: &str) -> Option<(String, u64)> {
    let stat = fs::read(format!("/proc/{process}/stat")).ok()?;
    // The program's name comes first, in brackets, and may hold anything.
    let mut fields = str::from_utf8(stat.rsplit(|&byte| byte == b')').next()?).ok()?.split(' ');
    Some((fields.nth(2)?.into(), fields.nth(4)?.parse().ok()?))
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
