//! Compiles each `tests/programs/AREA/NAME.c` with `mpicc`, and runs it over `sm` and over `tcp`.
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

use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use libtest_mimic::{Arguments, Trial};
use support::{PATIENCE, Running};

fn main() -> ExitCode {
    let areas = entries(&support::workspace().join("tests/programs"));
    let files = areas.iter().filter(|area| area.is_dir()).flat_map(|area| entries(area));
    let trials = files.filter(|file| file.extension().is_some_and(|end| end == "c")).map(trial);
    libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit_code()
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> =
        fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths
}

fn trial(source: PathBuf) -> Trial {
    let area = source.parent().and_then(Path::file_name).unwrap().display();
    let name = format!("{area}/{}", source.file_stem().unwrap().display());
    let header = Header(fs::read_to_string(&source).unwrap());
    let is_ignored = !header.values("ignore").is_empty();
    let test = move || {
        check(&source, &header);
        Ok(())
    };
    Trial::test(name, test).with_ignored_flag(is_ignored)
}

fn check(source: &Path, header: &Header) {
    let rank_counts = header.words("ranks");
    assert!(!rank_counts.is_empty(), "{} needs a `// ranks:` line", source.display());
    let timeout = header.words("timeout").first().map(|seconds| seconds.parse().unwrap());
    let timeout = timeout.map_or(PATIENCE, Duration::from_secs);
    let failure = header.values("fails");
    let mut flag_sets = header.values("flags");
    if flag_sets.is_empty() {
        flag_sets.push("");
    }

    let folder = support::scratch();
    let program = support::compile(source, folder.path(), &header.words("cflags"));
    for ranks in rank_counts {
        for btl in ["sm,self", "tcp,self"] {
            for flags in &flag_sets {
                let mut mpiexec = support::command("mpiexec");
                mpiexec.args(["-n", ranks, "--mca", "btl", btl]).args(flags.split_whitespace());
                mpiexec.arg(&program).current_dir(&folder);
                let outcome = Running::start(&mut mpiexec).finish(timeout);
                if failure.is_empty() {
                    outcome.succeeded();
                } else {
                    outcome.failed_saying(&failure);
                }
            }
        }
    }
}

/// A program's text, for the sake of the comment at its top.
struct Header(String);

impl Header {
    fn values(&self, key: &str) -> Vec<&str> {
        let comment = self.0.lines().map_while(|line| line.strip_prefix("//"));
        let value = |line| str::trim(line).strip_prefix(key)?.strip_prefix(':');
        comment.filter_map(value).map(str::trim).collect()
    }

    fn words(&self, key: &str) -> Vec<&str> {
        self.values(key).into_iter().flat_map(str::split_whitespace).collect()
    }
}
