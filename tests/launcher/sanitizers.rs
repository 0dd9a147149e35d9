//! The compiler's sanitizers find nothing to report in correct threaded programs.

use crate::{Bench, support};

const RUNS: [(&str, &[&str]); 2] = [
    (
        "launcher/programs/threaded",
        &["-n 2 --mca btl sm,self", "-n 2 --mca btl tcp,self", "-n 2 --trace trace.json"],
    ),
    (
        "programs/threads/beside_the_main_thread",
        &["-n 1 -x LEVEL=funneled", "-n 1 -x LEVEL=multiple"],
    ),
];

fn sanitize(flag: &str) {
    let bench = Bench::new();
    for (name, runs) in RUNS {
        let source = support::workspace().join(format!("tests/{name}.c"));
        let program = support::compile(&source, bench.0.path(), &[flag]);
        for flags in runs {
            let outcome = support::run(bench.command("mpiexec", flags).arg(&program));
            assert!(!outcome.stderr.contains("Sanitizer"), "{outcome}");
            outcome.succeeded();
        }
    }
}

#[test]
#[ignore = "needs libtsan"]
fn no_races() {
    sanitize("-fsanitize=thread");
}

#[test]
#[ignore = "needs libasan"]
fn no_bad_accesses_and_no_leaks() {
    sanitize("-fsanitize=address");
}
