//! Which of our files a real run executes, by callgrind's count of instructions for each source line.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::time::Duration;

use crate::support::{self, Running};

const RUNS: [&str; 4] = ["-n 2", "-n 4", "-n 2 --mca btl tcp,self", "-n 4 --mca btl tcp,self"];
const CALLGRIND: &str = "valgrind --quiet --tool=callgrind --instr-atstart=no --collect-atstart=no \
                         --compress-strings=no --compress-pos=no --callgrind-out-file=counts.%p";

/// For each lap of `warm.c`, the files with code that it runs, from the top of the repository.
pub fn warm_files() -> [BTreeSet<String>; 3] {
    let folder = support::scratch();
    let source = support::workspace().join("tests/book/spine/warm.c");
    let program = support::compile(&source, folder.path(), &[]);
    for flags in RUNS {
        let mut mpiexec = support::command("mpiexec");
        mpiexec.args(flags.split(' ')).args(CALLGRIND.split(' ')).arg(&program);
        Running::start(mpiexec.current_dir(&folder)).finish(Duration::from_secs(600)).succeeded();
    }
    ["1", "2", "3"].map(|lap| {
        let files = fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().path());
        let dumps = files.filter(|file| file.extension().is_some_and(|end| end == lap));
        dumps.flat_map(|dump| executed_files(&fs::read_to_string(dump).unwrap())).collect()
    })
}

/// In callgrind's format, `fl=`, `fi=` and `fe=` name the file of the lines of costs that follow.
fn executed_files(counts: &str) -> BTreeSet<String> {
    let (mut executed, mut file, mut previous) = (BTreeSet::new(), None, "");
    for line in counts.lines() {
        if let Some(("fl" | "fi" | "fe", path)) = line.split_once('=') {
            file = Path::new(path).strip_prefix(support::workspace()).ok().and_then(Path::to_str);
        }
        // A cost is `LINE COUNT`, where line 0 is the compiler's own. After `calls=` it is the callee's.
        let mut numbers = line.split(' ').map(|word| word.parse().unwrap_or(0_u64));
        if numbers.all(|number| number > 0) && !previous.starts_with("calls=") {
            executed.extend(file.filter(|file| file.starts_with("layer")));
        }
        previous = line;
    }
    executed.into_iter().map(String::from).collect()
}
