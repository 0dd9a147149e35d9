//! Each tool says of a program built for MPICH what it says of one built for us.

use pretty_assertions::assert_eq;

use crate::shell;

/// Runs `script` on both builds of one of the book's programs, as `./it`.
#[track_caller]
fn assert_alike(program: &str, script: &str, texts: &[&str]) {
    let [ours, theirs] = [("mpicc", "standard"), ("$CONDA/mpicc", "mpich")].map(|(mpicc, abi)| {
        let build =
            format!("cp \"$TOP\"/book/programs/{program}.c .; {mpicc} -g {program}.c -o it");
        let run = format!("({script}) 2>&1 | sed 's/0x[0-9a-f]*/ADDRESS/g'");
        shell(&format!("{build}; export GLASS_ABI={abi}; {run}")).succeeded().stdout
    });
    assert_eq!(ours, theirs);
    assert!(texts.iter().all(|text| theirs.contains(text)), "{texts:?}: {theirs}");
}

#[test]
#[ignore = "needs MPICH"]
fn reports_name_the_programs_lines() {
    assert_alike("head_to_head", "! mpiexec -n 2 ./it 1000000", &["deadlock", "head_to_head.c:"]);
    assert_alike("too_long", "! mpiexec -n 2 ./it", &["MPI_ERR_TRUNCATE", "too_long.c:"]);
    assert_alike("lucky_sum", "! mpiexec -n 2 --check ./it > /dev/null", &["lucky_sum.c:"]);
    let crash = "mpiexec -n 2 ./it 2> said || grep -o 'unset_pointer.c:.*' said";
    assert_alike("unset_pointer", crash, &["unset_pointer.c:"]);
}

#[test]
#[ignore = "needs MPICH"]
fn a_running_job_says_where_it_is() {
    let script = "mpiexec -n 3 ./it 2> /dev/null & trap 'kill $!' EXIT
        until glassmpi where $! 2>&1 | grep 'overshoot.c:13: MPI_Barrier'; do sleep 0.1; done";
    assert_alike("overshoot", script, &["comm=MPI_COMM_WORLD"]);
}

#[test]
#[ignore = "needs MPICH"]
fn a_run_is_explained_traced_and_profiled() {
    let explain = "mpiexec -n 2 --explain-rank 0 --explain-call send --explain-depth pml ./it";
    assert_alike("send", &format!("{explain} > /dev/null"), &["MPI_Send", "eager"]);
    for flag in ["--trace", "--profile-json"] {
        let sites = "grep -oE 'send.c:[0-9]+|\"line\":[0-9]+' run.json | sort -u";
        let script = format!("mpiexec -n 2 {flag} run.json ./it > log 2>&1; {sites}");
        assert_alike("send", &script, &[":12"]);
    }
}

#[test]
#[ignore = "needs MPICH"]
fn a_race_is_found_and_replayed() {
    let script = "mpiexec -n 3 --explore ./it > log 2>&1 || cat replay-1.json
        ! mpiexec -n 3 --replay replay-1.json ./it";
    assert_alike("first_come", script, &["\"source\":2", "deadlock", "first_come.c:14"]);
}

#[test]
#[ignore = "needs MPICH and gdb"]
fn the_debugger_steps_into_our_library() {
    let script = "printf '%s\\n' 'until 12' step layers 'mpi queues' continue |
        mpiexec -n 2 --debug 0 ./it 2>&1 | grep -oE 'MPI_Send +layer4.*|^main +send.c|Posted receives'";
    assert_alike("send", script, &["layer4-mpi/src/c/send.rs", "main", "Posted"]);
}
