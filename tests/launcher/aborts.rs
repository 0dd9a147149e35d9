//! `MPI_Abort` and fatal errors end the job whatever locks are held, and flush what they can.

use std::fs;

use crate::{Bench, Outcome, run};

const ABORTED: &str = "glassmpi: rank 1 called MPI_Abort with code 42\n";
/// Each scene of `programs/aborts.c`, with its exit status and message.
const SCENES: [(&str, i32, &str); 15] = [
    ("locked-input", 42, ABORTED),
    ("locked-output", 42, ABORTED),
    ("full-pipe", 42, ABORTED),
    ("broken-pipe", 42, ABORTED),
    ("locked-malloc", 42, ABORTED),
    ("handler-in-a-call", 42, ABORTED),
    ("threads-beside-a-call", 42, ABORTED),
    ("operator", 42, ABORTED),
    ("fatal-error", 4, "MPI_Send on rank 1: tag is -5"),
    ("malloc-bad-rank", 6, "dest is 9, but MPI_COMM_WORLD has 2 ranks"),
    ("malloc-bad-handle", 5, "comm is MPI_COMM_NULL"),
    ("malloc-bad-count", 2, "count is -1"),
    ("malloc-bad-key", 31, "key is NULL"),
    ("malloc-raised", 16, "the program raised error code 16"),
    ("reentry", 16, "a signal handler called MPI"),
];

/// `check_output` also gets the message that the scene should have printed.
fn play_each(launcher: &str, check_output: impl Fn(&Outcome, &str)) {
    let bench = Bench::new();
    bench.compile("tests/launcher/programs/aborts.c");
    // A trace of the call allocates before the call can fail.
    let can_play = |scene: &str| !(launcher.contains("--trace") && scene.starts_with("malloc-"));
    for (scene, status, message) in SCENES.into_iter().filter(|scene| can_play(scene.0)) {
        let outcome = run(bench.pipeline(&format!("exec {launcher} -n 2 ./aborts {scene}")));
        assert_eq!(outcome.code(), Some(status), "{outcome}");
        assert_eq!(fs::read_to_string(bench.path("log")).unwrap(), "logged", "{outcome}");
        check_output(&outcome, message);
        bench.assert_nothing_is_left();
    }
}

fn has_all_of_the_output(outcome: &Outcome, message: &str) {
    assert!(outcome.stdout.contains("printed"), "{outcome}");
    assert_eq!(outcome.stderr.matches(message).count(), 1, "{outcome}");
    assert!(outcome.stderr.contains("aborted the job"), "{outcome}");
}

#[test]
fn under_our_launcher() {
    play_each("mpiexec", has_all_of_the_output);
}

#[test]
fn while_the_job_is_traced() {
    play_each("mpiexec --trace trace.json", has_all_of_the_output);
}

/// Hydra may drop the output that it has not read when it hears of an abort.
#[test]
#[ignore = "needs MPICH's mpiexec.hydra"]
fn under_hydra() {
    play_each("mpiexec.hydra", |_, _| ());
}
