//! `mpiexec --check` fails programs that pass without it, and passes correct ones.

use pretty_assertions::assert_eq;

use super::{Program, assert_report};

#[test]
fn each_kind_of_luck_is_exposed_with_its_lines() {
    let program = Program::new("lucky", &[]);
    let at = |rank, comment| format!("rank {rank} at {}", program.line(comment));
    let cases: [(&str, &[&str]); 12] = [
        ("both_send_first", &["deadlock", &at(1, "the first send"), "Under --check"]),
        ("wrong_type", &["one type", &at(0, "the ints"), &at(1, "the floats"), "found 1 error"]),
        ("changed_buffer", &["buffer was changed", &program.line("the changed send")]),
        (
            "overlap",
            &["same memory", &program.line("the first user"), &program.line("the second user")],
        ),
        ("never_waits", &["never completed", &at(0, "the forgotten send")]),
        ("never_receives", &["never received", &at(0, "the buffered send")]),
        ("wrong_operation", &["different calls", &at(0, "the bcast"), &at(1, "the reduce")]),
        ("wrong_root", &["different roots"]),
        ("wrong_operator", &["different operators"]),
        ("wrong_size", &["4 bytes where the other has 8"]),
        ("wrong_elements", &["different types"]),
        ("lone_collective", &["only 1 did", &at(0, "the lone bcast")]),
    ];
    let scenes = cases.map(|it| it.0);
    for (unchecked, scene) in program.run_together("-n 2", scenes).into_iter().zip(scenes) {
        match scene {
            // The library notices this one by itself, but only --check shows both sides.
            "wrong_size" => unchecked.failed_saying(&["MPI_ERR_TRUNCATE"]),
            _ => unchecked.succeeded(),
        };
    }
    for (outcome, (_, texts)) in program.run_together("-n 2 --check", scenes).iter().zip(cases) {
        assert_report(outcome, texts);
    }
}

#[test]
fn a_correct_program_passes_and_a_leak_is_only_a_warning() {
    let program = Program::new("lucky", &[]);
    let warning =
        "mpiexec: warning: ranks 0, 1 never freed 1 communicator, 1 datatype, which is legal\n";
    for transport in ["sm,self", "tcp,self"] {
        let flags = format!("-n 2 --check --mca btl {transport}");
        let outcomes = program.run_together(&flags, ["correct", "correct multiple", "leak"]);
        assert_eq!(outcomes.map(|outcome| outcome.succeeded().stderr), ["", "", warning]);
    }
}

#[test]
fn messages_are_checked_under_cm_too() {
    let scenes = ["wrong_type", "never_receives", "correct"];
    let [wrong, lost, correct] =
        Program::new("lucky", &[]).run_together("-n 2 --check --mca pml cm", scenes);
    assert_report(&wrong, &["one type"]);
    assert_report(&lost, &["never received"]);
    assert_eq!(correct.succeeded().stderr, "");
}

#[test]
#[ignore = "needs AddressSanitizer"]
fn a_short_buffer_is_caught_at_the_call() {
    let program = Program::new("lucky", &["-fsanitize=address"]);
    let [short, correct] = program.run_together("-n 2 --check", ["short_buffers", "correct"]);
    let lines = ["the roomy receive", "the gather"].map(|comment| program.line(comment));
    assert_report(
        &short,
        &["names 16 bytes, but AddressSanitizer finds only 12", &lines[0], &lines[1]],
    );
    correct.succeeded();
}
