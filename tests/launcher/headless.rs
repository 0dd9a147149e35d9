//! Ranks whose main thread has exited, which leaves `/proc/PID` nearly empty.

use pretty_assertions::assert_eq;

use crate::Bench;
use crate::support::Outcome;

/// Runs a scene with the main thread gone before `MPI_Init`, and gone after it.
fn outcomes(flags: &str, scene: &str) -> [Outcome; 2] {
    let bench = Bench::new();
    bench.compile("tests/launcher/programs/headless.c");
    ["early", "late"].map(|when| bench.mpiexec(&format!("{flags} ./headless {when} {scene}")))
}

#[test]
fn they_wake_each_other_in_messages_collectives_and_windows() {
    for btl in ["sm,self", "tcp,self"] {
        for outcome in outcomes(&format!("-n 4 --mca btl {btl}"), "talk") {
            assert_eq!(outcome.succeeded().stdout, format!("{}\n", 4 * 4 * (0..16).sum::<i32>()));
        }
    }
}

#[test]
#[ignore = "needs process_vm_readv"]
fn a_receiver_fetches_from_one() {
    for outcome in outcomes("-n 2 --mca btl sm,self", "fetch") {
        assert_eq!(outcome.succeeded().stdout, "7\n");
    }
}

#[test]
fn their_deadlock_is_reported_with_its_place() {
    for outcome in outcomes("-n 2", "deadlock") {
        outcome.failed_saying(&["deadlock", "headless.c:"]);
    }
}
