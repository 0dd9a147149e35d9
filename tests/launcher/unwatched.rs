//! `--check`, `--trace` and `--explain` say so when ranks did not run on our library.

use crate::{Bench, run};

/// It has `./hello`, and in `other` a library that takes the place of ours.
fn bench() -> Bench {
    let bench = Bench::new();
    bench.compile("book/programs/hello.c");
    let source = crate::support::workspace().join("tests/launcher/programs/other_mpi.c");
    let line = format!("mkdir other; cc -shared -fPIC {source:?} -o other/libmpi_abi.so.1");
    run(bench.pipeline(&line)).succeeded();
    bench
}

#[test]
fn a_check_fails_and_names_the_library_that_took_our_place() {
    let bench = bench();
    for (job, ranks) in [
        ("-n 2 -x LD_LIBRARY_PATH=$PWD/other ./hello", "ranks 0, 1"),
        ("-n 2 sh -c 'SPEAK=1 LD_LIBRARY_PATH=other ./hello; true'", "ranks 0, 1"),
        ("-n 1 ./hello : -n 1 env SPEAK=1 LD_LIBRARY_PATH=other ./hello", "rank 1"),
    ] {
        let outcome = run(bench.pipeline(&format!("mpiexec --check {job}")));
        let loaded = format!("{ranks} loaded /");
        outcome.failed_saying(&[&loaded, "/other/libmpi_abi.so.1, which is not Glass MPI"]);
    }
}

#[test]
fn a_check_fails_for_ranks_that_never_start_or_skip_it() {
    let bench = bench();
    bench.mpiexec("--check -n 2 ./hello").succeeded();
    bench.mpiexec("--check -n 3 true").failed_saying(&["ranks 0-2 never called"]);
    let flags = "--check -n 1 ./hello : -n 1 env -u GLASS_CLI_MCA_mpi_check ./hello";
    bench.mpiexec(flags).failed_saying(&["rank 1 ran no checks"]);
}

#[test]
fn a_trace_or_an_explanation_of_nothing_is_a_warning() {
    let bench = Bench::new();
    for (flags, tool) in [("--trace run.json", "--trace"), ("--explain", "--explain")] {
        let outcome = bench.mpiexec(&format!("{flags} -n 1 true")).succeeded();
        assert!(outcome.stderr.contains(&format!("warning: {tool} did not see")), "{outcome}");
    }
}
