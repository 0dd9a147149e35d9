//! A crash names its line and its MPI call, and leaves other handlers alone.

use pretty_assertions::assert_eq;

use super::{Program, assert_report, support};

#[test]
fn a_crash_is_traced_to_its_line() {
    let program = Program::new("crashes", &[]);
    let at = |comment| format!("at {}", program.line(comment));
    let from = |comment| format!("called from {}", program.line(comment));
    let cases: [(&str, i32, &[&str]); 6] = [
        (
            "null_pointer",
            139,
            &[&at("the store"), "*nowhere = 1;", &from("the call of store"), "NULL"],
        ),
        (
            "short_buffer",
            139,
            &["inside MPI_Send(buf=0x", "count=100, datatype=MPI_INT", &from("the overlong send")],
        ),
        ("assertion", 134, &[&at("the assertion")]),
        ("trap", if cfg!(target_arch = "aarch64") { 133 } else { 132 }, &[&at("the trap")]),
        ("broken_heap", 134, &[&at("the allocation")]),
        ("recursion", 139, &[&at("the recursion"), "overflowed the stack"]),
    ];
    let outcomes = program.run_together("-n 2", cases.map(|it| it.0));
    for (outcome, (_, code, texts)) in outcomes.iter().zip(cases) {
        assert_report(outcome, &[&["rank 1 on host"], texts].concat());
        assert_eq!(outcome.code(), Some(code), "{outcome}");
    }
    assert!(outcomes[0].stdout.contains("half a line"), "{}", outcomes[0]);
}

#[test]
fn without_debug_information_it_says_to_add_it() {
    let outcome = Program::new("crashes", &["-g0"]).run("-n 2", "null_pointer");
    assert_report(&outcome, &["at crashes+0x", "compile with -g"]);
}

#[test]
fn other_handlers_and_other_processes_are_left_alone() {
    let program = Program::new("crashes", &[]);
    let handled = support::run(program.command("-n 2", "null_pointer").env("OWN_HANDLER", "1"));
    let turned_off = program.run("-n 2 --mca mpi_crash_reports 0", "null_pointer");
    for (outcome, code) in
        [(handled, 51), (turned_off, 139), (program.run("-n 2", "child_crashes"), 3)]
    {
        assert_eq!((outcome.code(), outcome.stderr.lines().count()), (Some(code), 1), "{outcome}");
    }
}

#[test]
#[ignore = "needs AddressSanitizer"]
fn a_sanitizer_keeps_its_handler() {
    let outcome = Program::new("crashes", &["-fsanitize=address"]).run("-n 2", "null_pointer");
    assert_report(&outcome, &["AddressSanitizer: SEGV"]);
}
