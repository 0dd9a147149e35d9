//! A program that ends up on another MPI, or on two, gets one line with the fix.

use pretty_assertions::assert_eq;

use crate::support::Outcome;
use crate::{Bench, run};

const HELLO: &str = "\"$TOP\"/book/programs/hello.c";

/// Runs `script` where `other/` has a stand-in for another MPI's library under this `name`.
fn with_library(name: &str, script: &str) -> Outcome {
    let bench = Bench::new();
    // It has the library for long enough to be seen: until the launcher has said so.
    let loader = "#include <dlfcn.h>\n#include <stdlib.h>\nint main(int argc, char **argv) {
        return !dlopen(argv[1], RTLD_NOW) || system(\"until [ -s said ]; do sleep 0.01; done\"); }";
    bench.write("loader.c", loader);
    let mut shell = bench.pipeline(&format!(
        "set -e; mkdir other
         cc -shared -fPIC \"$TOP\"/tests/launcher/programs/other_mpi.c -o other/{name}
         theirs=\"-Wl,--no-as-needed -Lother -l:{name} -Wl,-rpath,$PWD/other\"
         cc $(mpicc -showme:compile) {HELLO} $theirs -o theirs
         mpicc {HELLO} -Wl,--no-as-needed -lmpi_abi $theirs -o both
         {script}"
    ));
    shell.env("TOP", crate::support::workspace());
    run(shell)
}

#[track_caller]
fn assert_one_line(outcome: &Outcome, texts: &[&str]) {
    assert_eq!(outcome.stderr.lines().count(), 1, "{outcome}");
    assert!(texts.iter().all(|text| outcome.stderr.contains(text)), "{texts:?}: {outcome}");
}

#[test]
fn a_program_on_another_mpi_runs_with_one_warning() {
    let (abi, rebuild) = ("`mpiexec --abi mpich`", "rebuild it with our mpicc");
    for (name, script, fix) in [
        ("libmpi.so.12", "SPEAK=1 mpiexec -n 3 ./theirs", abi),
        ("libmpich.so.12", "SPEAK=1 mpiexec -n 3 sh -c './theirs; true'", abi),
        ("libmpi.so.40", "mpiexec -n 3 ./theirs", rebuild),
        ("libmpi.so.40", "mpiexec -n 3 env ./theirs", rebuild),
        ("libmpi_abi.so.1", "SPEAK=1 mpiexec -n 3 ./theirs", "first in LD_LIBRARY_PATH"),
    ] {
        let outcome = with_library(name, script).succeeded();
        assert_one_line(
            &outcome,
            &["theirs runs on another MPI, /", &format!("other/{name}"), fix],
        );
        assert_eq!(outcome.stdout.lines().count(), 3, "{outcome}");
    }
}

#[test]
fn one_that_is_loaded_late_and_never_greets_is_seen_too() {
    let script =
        "cc loader.c -ldl -o python; mpiexec -n 2 ./python other/libmpi.so.40 2>said; cat said >&2";
    let outcome = with_library("libmpi.so.40", script).succeeded();
    assert_one_line(&outcome, &["python runs on another MPI", "rank 0", "mpi4py's wheel"]);
}

#[test]
fn one_that_is_missing_is_named_with_the_fix() {
    with_library("libmpi.so.12", "rm -r other; mpiexec -n 2 ./theirs")
        .failed_saying(&["theirs needs libmpi.so.12", "`mpiexec --abi mpich`"]);
}

#[test]
fn another_mpis_fortran_beside_our_c_stops_the_job() {
    for script in ["mpiexec -n 3 ./both", "mpiexec -n 3 sh -c './both; true'", "./both"] {
        let outcome = with_library("libmpifort.so.12", script);
        assert_one_line(&outcome, &["both loads two MPIs", "libmpifort.so.12", "mpifort ("]);
        assert!(outcome.code() != Some(0) && outcome.stdout.is_empty(), "{outcome}");
    }
}

#[test]
fn a_second_mpi_that_may_be_idle_is_a_warning() {
    for script in ["mpiexec --check -n 3 ./both", "./both"] {
        let outcome = with_library("libmpi.so.40", script).succeeded();
        assert_one_line(&outcome, &["warning: both loads two MPIs", "libmpi.so.40", "mpicc"]);
    }
}

#[test]
fn a_handle_of_mpichs_is_called_one() {
    let bench = Bench::new();
    let call = "int size; MPI_Init(0, 0); MPI_Type_size((MPI_Datatype)0x4c00041b, &size);";
    bench.write("main.c", &format!("#include <mpi.h>\nint main(void) {{ {call} }}"));
    run(bench.pipeline("mpicc main.c && ./a.out")).failed_saying(&["from MPICH's mpi.h; rebuild"]);
}
