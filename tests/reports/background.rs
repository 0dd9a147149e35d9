//! The reports and the tools, beside the thread of `mpi_async_progress`.

use std::fs;

use pretty_assertions::assert_eq;

use crate::{Program, assert_report, assert_says, support};

const ON: &str = "-n 2 --mca mpi_async_progress 1";

#[test]
fn deadlocks_are_still_proved() {
    let program = Program::new("deadlocks", &[]);
    let scenes = ["all_send", "all_receive multiple", "idle_thread", "skipped_fence"];
    for btl in ["sm", "tcp"] {
        for outcome in program.run_together(&format!("{ON} --mca btl {btl},self"), scenes) {
            assert_report(&outcome, &["mpiexec: deadlock", "deadlocks.c:"]);
        }
    }
}

#[test]
fn a_job_that_will_go_on_is_left_alone() {
    let scenes = ["stale_news", "other_thread multiple", "slow_unlock"];
    let others = Program::new("deadlocks", &[]).run_together(ON, scenes);
    let in_a_callback = Program::new("background", &[]).run(ON, "slow_operator multiple");
    for outcome in others.into_iter().chain([in_a_callback]) {
        assert_eq!(outcome.succeeded().stderr, "");
    }
}

#[test]
fn a_rank_may_crash_exit_or_abort_while_its_thread_works() {
    let program = Program::new("background", &[]);
    let outcomes = program.run_together(ON, ["unmapped_buffer", "exits", "aborts"]);
    assert_report(&outcomes[0], &["the progress thread", "Check that each buffer exists"]);
    assert_eq!(outcomes.map(|it| it.code()), [139, 7, 9].map(Some));
}

#[test]
fn a_tool_follows_the_thread_or_is_refused() {
    let program = Program::new("background", &[]);
    let run = |flags| program.run(&format!("{ON} --mca btl tcp,self {flags}"), "overlap");
    for tool in ["--check", "--explain"] {
        assert_report(&run(tool), &[&format!("cannot be used with {tool}"), "async_progress 0"]);
    }
    run("--record order.json").succeeded();
    run("--replay order.json").succeeded();
    assert_says(&run("--profile").succeeded().stderr, &[program.line("the late send")]);
    run("--trace run.json").succeeded();
    let trace = fs::read_to_string(program.folder.path().join("run.json")).unwrap();
    assert!(trace.contains("receive the data"), "{trace}");
}

#[test]
#[ignore = "needs two cores"]
fn the_thread_of_a_bound_rank_gets_a_spare_processor() {
    let program = Program::new("background", &[]);
    fs::write(
        program.folder.path().join("one"),
        "rank 0=localhost slot=0\nrank 1=localhost slot=0",
    )
    .unwrap();
    let place =
        |flags: &str| program.run(&format!("{ON} --mca btl tcp,self {flags}"), "processors");
    assert_eq!(place("--oversubscribe --rankfile one").succeeded().stdout, "apart\n");
    assert_eq!(place("--cpu-set 0 --oversubscribe").succeeded().stdout, "with the rank\n");
    assert_eq!(place("").succeeded().stdout, "with the rank\n");
    for list in ["many", "8000"] {
        let outcome = support::run(program.command(ON, "overlap").env("GLASS_SPARE_CPUS", list));
        assert_report(&outcome, &["GLASS_SPARE_CPUS", list]);
    }
}
