//! Compiles each `tests/programs/AREA/NAME.c` with `mpicc`, and runs it over `sm` and over `tcp`.
//! Those of `pt2pt` and `threads` run again under the `cm` PML, as `cm/AREA/NAME`.
//!
//! The comment at the top of a program says what it checks, and then how to run it:
//!
//! | Line | Meaning |
//! |---|---|
//! | `// ranks: 1 2 5` | Run once with each of these rank counts. |
//! | `// flags: --mca NAME VALUE` | More `mpiexec` flags. Each such line is a run of its own. |
//! | `// fails: TEXT` | The job must exit non-zero, with the text of each such line on standard error. |
//! | `// cflags: -ldl` | More compiler flags. |
//! | `// timeout: 120` | Seconds that one run may take, in place of 60. |
//! | `// ignore: needs 5 GiB` | Run only when ignored tests are asked for. |

mod support;

use std::path::PathBuf;
use std::process::ExitCode;

use libtest_mimic::{Arguments, Trial};
use support::program;

fn main() -> ExitCode {
    let mut trials = Vec::new();
    for (name, source) in program::all() {
        if name.starts_with("pt2pt/") || name.starts_with("threads/") {
            trials.push(trial(format!("cm/{name}"), source.clone(), &["--mca", "pml", "cm"]));
        }
        trials.push(trial(name, source, &[]));
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

fn trial(name: String, source: PathBuf, flags: &'static [&str]) -> Trial {
    let is_ignored = program::is_ignored(&source);
    let test = move || {
        let over = |btl| [&["--mca", "btl", btl], flags].concat();
        program::check(&source, &[over("sm,self"), over("tcp,self")]);
        Ok(())
    };
    Trial::test(name, test).with_ignored_flag(is_ignored)
}
