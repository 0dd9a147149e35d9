//! valgrind finds nothing to report in correct programs.

use crate::{Bench, support};

const VALGRIND: &str = "valgrind -q --leak-check=full --error-exitcode=99";

fn memcheck(flags: &str, programs: &[&str]) {
    let bench = Bench::new();
    for line in programs {
        let (program, argument) = line.split_once(' ').map_or((*line, None), |(a, b)| (a, Some(b)));
        let source = support::workspace().join(format!("tests/{program}.c"));
        let mut mpiexec = bench.command("mpiexec", &format!("{flags} {VALGRIND}"));
        mpiexec.arg(support::compile(&source, bench.0.path(), &[])).args(argument);
        let outcome = support::run(&mut mpiexec);
        assert!(!outcome.stderr.contains("=="), "{outcome}");
        outcome.succeeded();
    }
}

#[test]
#[ignore = "needs valgrind"]
fn over_shared_memory() {
    let programs = [
        "launcher/programs/recycling",
        "programs/coll/reductions",
        "programs/pt2pt/cancel_and_free",
        "programs/session/with_world",
    ];
    memcheck("-n 2 --mca btl sm,self", &programs);
}

#[test]
#[ignore = "needs valgrind"]
fn over_tcp() {
    let programs = ["launcher/programs/recycling zeroed", "programs/pt2pt/modes"];
    memcheck("-n 2 --mca btl tcp,self", &programs);
}
