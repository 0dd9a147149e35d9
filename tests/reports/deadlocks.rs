//! Every true deadlock gets its report, and nothing else gets one.

use std::fs;

use pretty_assertions::assert_eq;

use super::{Program, Running, TIMEOUT, assert_report};
use crate::support::OFI;

const TRANSPORTS: [&str; 2] = ["--mca btl sm,self", "--mca btl tcp,self"];

#[test]
fn the_report_gives_each_call_the_cycle_and_the_cause() {
    check_reports(&TRANSPORTS);
}

#[test]
#[ignore = "needs libfabric"]
fn the_verdicts_are_the_same_over_ofi() {
    check_reports(&[OFI]);
    check_live_jobs(&[OFI]);
}

fn check_reports(transports: &[&str]) {
    let program = Program::new("deadlocks", &[]);
    let (send, receive) = (program.line("the large send"), program.line("the receive"));
    let cases: [(&str, &[&str]); 13] = [
        (
            "all_send",
            &[
                &format!("rank 0 at {send}: MPI_Send(buf=0x"),
                "count=262144, datatype=MPI_INT, dest=0, tag=5, comm=MPI_COMM_WORLD)",
                "waits for rank 1 to receive 1048576 bytes with tag 5",
                "rank 0 -> rank 1 -> rank 0",
                "over the eager limit",
            ],
        ),
        ("all_receive multiple", &[&format!("rank 1 at {receive}"), "to receive before it sends"]),
        ("idle_thread", &["to receive before it sends"]),
        ("wrong_tag", &["asks for tag 7, but the message that rank 0 sent it has tag 0"]),
        ("wrong_comm", &["receives on copy, but rank 0 sent its message on MPI_COMM_WORLD"]),
        ("wrong_collective", &["Rank 0 calls MPI_Barrier, but rank 1 calls MPI_Bcast"]),
        ("wrong_root", &["with root 1, but rank 1 with root 0"]),
        ("skipped_barrier", &["rank 1 is already in MPI_Finalize"]),
        ("wait_for_all", &["a message from rank 1 with tag 1", "rank 1 to receive 4 bytes"]),
        ("skipped_fence", &["rank 1 to make the same call on the window", "held in MPI_Recv"]),
        ("never_posted", &["rank 0 to call MPI_Win_post", "rank 0 is already in MPI_Finalize"]),
        ("crossed_locks", &["the lock on rank 1's part of the window", "Unlock before"]),
        ("probe_anyone", &["a message from any rank with any tag", "no rank is left to send"]),
    ];
    for transport in transports {
        let outcomes = program.run_together(&format!("-n 2 {transport}"), cases.map(|it| it.0));
        for (outcome, (_, texts)) in outcomes.iter().zip(cases) {
            assert_report(outcome, &[&["mpiexec: deadlock"], texts].concat());
        }
        assert_eq!(outcomes[0].sorted_lines(), ["unfinished line"; 2]);
    }
}

#[test]
fn a_large_job_gets_a_short_report_and_one_without_lines_gets_advice() {
    let outcome = Program::new("deadlocks", &["-g0"]).run("-n 20", "all_send");
    let texts = ["also at this line: ranks 1-19", "... -> rank 19 -> rank 0", "compile with -g"];
    assert_report(&outcome, &texts);
    assert!(outcome.stderr.lines().count() < 16, "{outcome}");
}

#[test]
fn the_proof_reaches_other_hosts() {
    let program = Program::new("deadlocks", &[]);
    // A stand-in for ssh, which starts each host's proxy here.
    fs::write(program.folder.path().join("agent"), "shift; exec sh -c \"$*\"").unwrap();
    let [stuck, slow] = ["all_receive", "stale_news"].map(|scene| {
        let mut mpiexec = program.command("--host a.invalid,b.invalid", scene);
        Running::start(mpiexec.env("GLASS_MCA_plm_rsh_agent", "sh agent"))
    });
    assert_report(&stuck.finish(TIMEOUT), &["rank 0 -> rank 1 -> rank 0"]);
    slow.finish(TIMEOUT).succeeded();
}

#[test]
fn a_job_that_will_go_on_is_left_alone() {
    check_live_jobs(&TRANSPORTS);
}

fn check_live_jobs(transports: &[&str]) {
    let program = Program::new("deadlocks", &[]);
    let scenes = [
        "stale_news",
        "polling",
        "other_thread multiple",
        "stopped_receiver",
        "accept_times_out",
        "slow_child",
        "slow_unlock",
    ];
    for transport in transports {
        for outcome in program.run_together(&format!("-n 2 {transport}"), scenes) {
            assert_eq!(outcome.succeeded().stderr, "");
        }
    }
}

#[test]
fn a_thread_that_may_yet_start_a_session_is_waited_for() {
    let outcome = Program::new("late_session", &[]).run("-n 2", "late_session");
    assert_eq!(outcome.succeeded().stderr, "");
}

#[test]
fn there_is_no_verdict_when_in_doubt_or_when_turned_off() {
    let program = Program::new("deadlocks", &[]);
    let jobs = [
        ("--mca mpi_deadlock_reports 0", "all_receive"),
        ("--mca mca_base_component_path .", "all_receive"),
        ("--mca pml cm", "all_receive"),
        ("", "idle_thread multiple"),
    ];
    let jobs = jobs.map(|(flags, scene)| {
        Running::start(&mut program.command(&format!("-n 2 --timeout 3 {flags}"), scene))
    });
    for outcome in jobs.map(|job| job.finish(TIMEOUT)) {
        outcome.failed_saying(&["at its timeout"]);
    }
}
