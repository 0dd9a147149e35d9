//! Compiles each `tests/programs/AREA/NAME.c` with `mpicc`, and runs it over `sm` and over `tcp`.
//! Those of `pt2pt` and `threads` run again under the `cm` PML, as `cm/AREA/NAME`. Ignored tests run
//! each program again with no trick (`plain/`), with all forced on (`every-trick/`), and with each
//! one alone (`one-trick/PARAMETER/`), so that no code is tested only on the machines that choose it.
//! With `BRIEF=1`, each program runs on one rank count, and only those of `pt2pt` over `tcp`.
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

use glass_runtime::tuning::{self, Trick};
use libtest_mimic::{Arguments, Trial};
use support::program;

const SM: [&str; 3] = ["--mca", "btl", "sm,self"];
const TCP: [&str; 3] = ["--mca", "btl", "tcp,self"];

fn main() -> ExitCode {
    let mut trials = Vec::new();
    for (name, source) in program::all() {
        let skips_tcp = program::is_brief() && !name.starts_with("pt2pt/");
        let btls: &[[&str; 3]] = if skips_tcp { &[SM] } else { &[SM, TCP] };
        let over_both =
            |flags: &[&'static str]| Vec::from_iter(btls.iter().map(|btl| [btl, flags].concat()));
        let is_ignored = program::is_ignored(&source);
        let trial =
            |prefix: &str, settings| trial(format!("{prefix}{name}"), source.clone(), settings);
        trials.push(trial("", over_both(&[])).with_ignored_flag(is_ignored));
        if name.starts_with("pt2pt/") || name.starts_with("threads/") {
            trials.push(
                trial("cm/", over_both(&["--mca", "pml", "cm"])).with_ignored_flag(is_ignored),
            );
        }
        if is_ignored {
            continue;
        }
        let mut tuned = vec![
            trial("plain/", over_both(&only([]))),
            trial("every-trick/", vec![only(tuning::tricks())]),
        ];
        for trick in tuning::tricks() {
            let btl = if trick.param.name.starts_with("btl_tcp_") { TCP } else { SM };
            let flags = [btl.into(), only([trick])].concat();
            tuned.push(trial(&format!("one-trick/{}/", trick.param.name), vec![flags]));
        }
        trials.extend(tuned.into_iter().map(|trial| trial.with_ignored_flag(true)));
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

/// The flags that force these tricks on, and all others off.
fn only(tricks: impl IntoIterator<Item = &'static Trick>) -> Vec<&'static str> {
    let forced = tricks.into_iter().flat_map(|trick| ["--mca", trick.param.name, trick.on]);
    ["--mca", "tuning", "plain"].into_iter().chain(forced).collect()
}

fn trial(name: String, source: PathBuf, settings: Vec<Vec<&'static str>>) -> Trial {
    Trial::test(name, move || {
        program::check(&source, &settings);
        Ok(())
    })
}
