//! `mpiexec --check` fails programs that pass without it, and passes correct ones.

use pretty_assertions::assert_eq;

use super::{Program, assert_report};
use crate::support::OFI;

#[test]
fn each_kind_of_luck_is_exposed_with_its_lines() {
    expose_luck("-n 2");
}

#[test]
#[ignore = "needs libfabric"]
fn luck_is_exposed_over_ofi() {
    expose_luck(&format!("-n 2 {OFI}"));
    let correct = Program::new("lucky", &[]).run(&format!("-n 2 --check {OFI}"), "correct");
    assert_eq!(correct.succeeded().stderr, "");
}

fn expose_luck(flags: &str) {
    let program = Program::new("lucky", &[]);
    let at = |rank, comment| format!("rank {rank} at {}", program.line(comment));
    let line = |comment| program.line(comment);
    let cases: [(&str, &[&str]); 16] = [
        ("both_send_first", &["deadlock", &program.line("the first send"), "ignore sends-wait"]),
        ("wrong_type", &["one type", &at(0, "the ints"), &at(1, "the floats"), "found 1 error"]),
        ("changed_buffer", &["buffer was changed", &program.line("the changed send")]),
        (
            "overlap",
            &["same memory", &program.line("the first user"), &program.line("the second user")],
        ),
        (
            "overlap_in_one_call",
            &["Use MPI_Sendrecv_replace", &line("the exchange"), &line("the started exchange")],
        ),
        ("never_waits", &["never completed", &at(0, "the forgotten send")]),
        ("never_receives", &["never received", &at(0, "the buffered send")]),
        ("wrong_operation", &["different calls", &at(0, "the bcast"), &at(1, "the reduce")]),
        ("wrong_root", &["different roots"]),
        ("wrong_operator", &["different operators"]),
        ("wrong_size", &["4 bytes where the other has 8"]),
        ("wrong_elements", &["different types"]),
        ("lone_collective", &["deadlock", &at(0, "the lone bcast"), "ignore collectives-wait"]),
        ("bcast_then_send", &["deadlock", "ignore collectives-wait"]),
        (
            "wrong_blocks",
            &[
                "different types",
                &line("the v form"),
                &line("the w form"),
                "4 bytes to rank 1, which expects 8",
            ],
        ),
        (
            "changed_in_flight",
            &[
                &line("the nonblocking bcast"),
                &line("the persistent sum"),
                &line("the persistent receive"),
            ],
        ),
    ];
    let scenes = cases.map(|it| it.0);
    for (unchecked, scene) in program.run_together(flags, scenes).into_iter().zip(scenes) {
        match scene {
            // The library notices these by itself, but only --check shows both sides.
            "wrong_size" | "wrong_blocks" => unchecked.failed_saying(&["MPI_ERR_TRUNCATE"]),
            _ => unchecked.succeeded(),
        };
    }
    let checked = program.run_together(&format!("{flags} --check"), scenes);
    for (outcome, (_, texts)) in checked.iter().zip(cases) {
        assert_report(outcome, texts);
    }
}

#[test]
fn a_job_that_aborts_still_gets_its_findings() {
    let program = Program::new("lucky", &[]);
    let [impatient, dying] =
        program.run_together("-n 2 --check", ["impatient", "changed_then_dies"]);
    let held = format!("rank 0 was held back at {}", program.line("the slow send"));
    assert_report(&impatient, &[&held, "--check-ignore sends-wait"]);
    assert_report(&dying, &["buffer was changed", &program.line("the last send"), "signal 6"]);
}

#[test]
fn a_known_finding_can_be_set_aside() {
    let program = Program::new("lucky", &[]);
    let run = |what: &str, scene| program.run(&format!("-n 2 --check-ignore {what}"), scene);
    let advised = format!("types@{}", program.line("the ints"));
    let other = run("race --check-ignore types@lucky.c:1", "wrong_type");
    assert_report(
        &other,
        &[&format!("--check-ignore {advised}"), "matched `race`", "found 1 error"],
    );
    for what in [&advised, "Types", "lucky.c", &program.line("the floats")] {
        assert_eq!(
            run(what, "wrong_type").succeeded().stderr,
            "mpiexec: --check set aside 1 finding\n"
        );
    }
    run("sends-wait", "both_send_first").succeeded();
    run("collectives-wait", "bcast_then_send").succeeded();
    assert_report(&run("collectives-wait", "lone_collective"), &["only 1 did"]);
    assert_report(&run("typs", "correct"), &["Did you mean `types`?"]);
    assert_report(&run("sends-wait@lucky.c:7", "correct"), &["whole job"]);
}

#[test]
fn one_sided_races_and_misused_epochs_are_found() {
    let program = Program::new("racy", &[]);
    let line = |comment| program.line(comment);
    let (put, get) =
        (format!("rank 0 at {}", line("the put")), format!("rank 1 at {}", line("the get")));
    let cases: [(&str, &[&str]); 13] = [
        (
            "put_and_get",
            &["bytes 12 to 15 of rank 2's", &put, &get, &line("the caller of the put")],
        ),
        ("in_one_post", &["calls race"]),
        ("shared_locks", &["calls race", "exclusive locks"]),
        ("lost_update", &["calls race", "found an error"]),
        ("no_flush", &["Flush between them"]),
        ("barrier_before_flush", &[&put, &get]),
        ("mixed_accumulates", &["not atomic"]),
        ("store_and_put", &["byte 20 of rank 2's", &put, "rank 2 stores there"]),
        ("changed_origin", &[&line("the changed put"), &line("the changed get")]),
        ("two_gets", &["same memory"]),
        ("no_last_fence", &["never completed", &put]),
        ("false_assertions", &["NOPUT is false", "NOSTORE is false", "NOPRECEDE has", "all must"]),
        ("wrong_target_type", &["origin_datatype and target_datatype"]),
    ];
    let outcomes = program.run_together("-n 3 --check", cases.map(|it| it.0));
    for (outcome, (_, texts)) in outcomes.iter().zip(cases) {
        assert_report(outcome, texts);
    }
    for window in ["", "-x ALLOCATE=1"] {
        let scenes = ["store_and_put", "store_and_get", "correct"];
        let [wrong, doubtful, correct] =
            program.run_together(&format!("-n 3 --check {window}"), scenes);
        assert_report(&wrong, &["rank 2 stores there"]);
        assert!(doubtful.succeeded().stderr.contains("--check has a warning"));
        assert_eq!(correct.succeeded().stderr, "");
    }
}

#[test]
#[cfg(target_arch = "x86_64")]
#[ignore = "needs perf_event_open"]
fn a_load_from_a_buffer_in_flight_is_found_with_its_line() {
    let program = Program::new("racy", &[]);
    let lines = ["the get", "the early read"].map(|comment| program.line(comment));
    assert_report(&program.run("-n 3 --check", "early_read"), &["was used", &lines[0], &lines[1]]);
}

#[test]
fn a_variable_must_fit_its_call() {
    for level in ["-O0", "-O2"] {
        let program = Program::new("misfit", &[level]);
        let [wrong, sign, correct] =
            program.run_together("-n 1 --check", ["wrong", "wrong_sign", "correct"]);
        let lines = [
            "the double",
            "the short array",
            "the pointer",
            "the global",
            "the member",
            "the block",
            "the field",
            "the structs",
        ];
        assert_report(
            &wrong,
            &lines.map(|comment| program.line(comment)).each_ref().map(String::as_str),
        );
        let texts = [
            "recvbuf is `total`, which holds `double`",
            "`three`, which has 8 bytes from there on, but the call names 12",
            "not its address",
            "`double` at byte 8",
            "`weights`, which has 16 bytes",
        ];
        assert_report(&wrong, &texts);
        assert!(sign.succeeded().stderr.contains("--check has a warning"));
        assert_eq!(correct.succeeded().stderr, "");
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
