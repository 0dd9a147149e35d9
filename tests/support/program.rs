//! The C programs of `tests/programs`, each run as the comment at its top says.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::{Running, TIMEOUT};

/// Every program, in order, with its `AREA/NAME`.
pub fn all() -> Vec<(String, PathBuf)> {
    let areas = entries(&super::workspace().join("tests/programs"));
    let files = areas.iter().filter(|area| area.is_dir()).flat_map(|area| entries(area));
    let named = |source: PathBuf| {
        let area = source.parent().and_then(Path::file_name).unwrap().display();
        (format!("{area}/{}", source.file_stem().unwrap().display()), source)
    };
    files.filter(|file| file.extension().is_some_and(|end| end == "c")).map(named).collect()
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> =
        fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths
}

pub fn is_ignored(source: &Path) -> bool {
    !Header::of(source).values("ignore").is_empty()
}

/// With `BRIEF=1`, for an emulator, a program runs on the first of its rank counts above 1.
pub fn is_brief() -> bool {
    std::env::var_os("BRIEF").is_some()
}

/// Compiles a program, and runs it as its comment says, once under each of `settings`.
pub fn check(source: &Path, settings: &[Vec<&str>]) {
    check_with(super::compile, source, settings);
}

/// The same, with another compiler. It gets the source, a folder and flags, and gives the program.
pub fn check_with(
    compile: impl Fn(&Path, &Path, &[&str]) -> PathBuf,
    source: &Path,
    settings: &[Vec<&str>],
) {
    let header = Header::of(source);
    let mut rank_counts = header.words("ranks");
    assert!(!rank_counts.is_empty(), "{} needs a `// ranks:` line", source.display());
    if is_brief() {
        rank_counts = vec![rank_counts.iter().find(|&&count| count != "1").unwrap_or(&"1")];
    }
    let timeout = header.words("timeout").first().map(|seconds| seconds.parse().unwrap());
    let timeout = timeout.map_or(TIMEOUT, Duration::from_secs);
    let failure = header.values("fails");
    let mut flag_sets = header.values("flags");
    if flag_sets.is_empty() {
        flag_sets.push("");
    }

    let folder = super::scratch();
    let program = compile(source, folder.path(), &header.words("cflags"));
    for ranks in rank_counts {
        for setting in settings {
            for flags in &flag_sets {
                let mut mpiexec = super::command("mpiexec");
                mpiexec.args(["-n", ranks]).args(setting).args(flags.split_whitespace());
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
    fn of(source: &Path) -> Header {
        Header(fs::read_to_string(source).unwrap())
    }

    fn values(&self, key: &str) -> Vec<&str> {
        let comment = self.0.lines().map_while(|line| line.strip_prefix("//"));
        let value = |line| str::trim(line).strip_prefix(key)?.strip_prefix(':');
        comment.filter_map(value).map(str::trim).collect()
    }

    fn words(&self, key: &str) -> Vec<&str> {
        self.values(key).into_iter().flat_map(str::split_whitespace).collect()
    }
}
