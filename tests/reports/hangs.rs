//! `glassmpi where`, `--timeout` and Ctrl-C; ranks that are stuck while others run; jobs that only poll.

use std::fs;
use std::os::unix::process::CommandExt;

use nix::sys::signal::{Signal, killpg};
use nix::unistd::Pid;
use pretty_assertions::assert_eq;

use super::{Program, Running, TIMEOUT, assert_report, assert_says, support};

fn start(program: &Program, flags: &str, scene: &str) -> Running {
    // A stand-in for ssh, which starts each host's proxy here.
    fs::write(program.folder.path().join("agent"), "shift; exec setsid sh -c \"$*\"").unwrap();
    let mut mpiexec = program.command(flags, scene);
    Running::start(mpiexec.env("GLASS_MCA_plm_rsh_agent", "sh agent").process_group(0))
}

fn ask_where(job: &Running) -> String {
    let id = job.child.id().to_string();
    support::run(support::command("glassmpi").args(["where", &id])).succeeded().stdout
}

/// Asks until the answer has all of `texts`, since a rank may be on its way to its line.
#[track_caller]
fn await_where(job: &Running, texts: &[String]) {
    let mut answer = String::new();
    support::within(TIMEOUT, || {
        answer = ask_where(job);
        texts.iter().all(|text| answer.contains(text)).then_some(())
    });
    assert_says(&answer, texts);
}

fn let_it_end(program: &Program) {
    fs::write(program.folder.path().join("over"), "").unwrap();
}

/// What any report of the scene `everywhere` has.
fn places(program: &Program) -> Vec<String> {
    vec![
        format!("outside MPI at {}", program.line("the loop")),
        format!("called from {}", program.line("the call of compute")),
        format!("outside MPI at {}, inside sleep", program.line("the sleep")),
        format!("ranks 2, 3 at {}: MPI_Barrier(", program.line("the barrier")),
        "waits for ranks 0, 1 to make the same call on MPI_COMM_WORLD".into(),
    ]
}

#[test]
#[cfg_attr(not(target_arch = "x86_64"), ignore = "only there is a sleep resumed")]
fn where_and_ctrl_c_find_every_rank_near_and_far() {
    let program = Program::new("hangs", &[]);
    for hosts in ["", "--host a.invalid:2,b.invalid:2"] {
        let job = start(&program, &format!("-n 4 --mca mpi_where_after 1 {hosts}"), "everywhere");
        job.await_output("ready", 4);
        let alone = job.await_errors("rank 3 has waited for");
        assert_says(&alone, &["s in MPI_Barrier(comm=MPI_COMM_WORLD)", "addr2line -e "]);
        for _ in 0..2 {
            await_where(&job, &[places(&program), vec!["rank 0 running".into()]].concat());
        }
        killpg(Pid::from_raw(job.child.id() as i32), Signal::SIGINT).unwrap();
        let outcome = job.finish(TIMEOUT).failed_saying(&["Ctrl-C"]);
        assert_says(&outcome.stderr, &places(&program));
        assert_eq!(outcome.code(), Some(130));
    }
}

#[test]
fn a_timeout_says_where_each_rank_was() {
    let program = Program::new("hangs", &[]);
    let outcome = program.run("-n 4 --timeout 4", "everywhere").failed_saying(&["at its timeout"]);
    assert_says(&outcome.stderr, &places(&program));
}

#[test]
#[cfg(target_arch = "x86_64")]
fn where_disturbs_no_sleep_and_no_handler_and_survives_a_wrong_unwinding_table() {
    let program = Program::new("hangs", &[]);
    let job = start(&program, "-n 4", "light_sleepers");
    job.await_output("ready", 4);
    let lines = ["the nanosleep", "the poll", "the select", "the deadline"];
    for _ in 0..8 {
        await_where(&job, &lines.map(|comment| program.line(comment)));
    }
    let_it_end(&program);
    assert_eq!(job.finish(TIMEOUT).succeeded().stderr, "");

    let job = start(&program, "-n 1", "misdescribed");
    job.await_output("ready", 1);
    for _ in 0..2 {
        await_where(
            &job,
            &[format!("rank 0 running outside MPI at {}", program.line("the assembly"))],
        );
    }
}

#[test]
fn a_long_wait_survives_a_wrong_unwinding_table() {
    assert_eq!(
        Program::new("hangs", &[]).run("-n 2", "misdescribed_caller").succeeded().stderr,
        ""
    );
}

#[test]
fn where_refuses_a_process_that_is_in_no_job() {
    support::run(support::command("glassmpi").args(["where", "4000000000"]))
        .failed_saying(&["is not part of a job"]);
}

#[test]
fn ranks_that_are_stuck_are_reported_while_another_runs() {
    check_knots(["--mca btl sm,self", "--mca btl tcp,self"]);
}

#[test]
#[ignore = "needs libfabric"]
fn stuck_ranks_are_reported_over_ofi() {
    check_knots([support::OFI]);
}

fn check_knots<const N: usize>(transports: [&str; N]) {
    let program = Program::new("hangs", &[]);
    let cases = [
        ("knot_of_receives", "to receive before it sends"),
        ("knot_of_sends", "over the eager limit"),
        ("knot_with_a_barrier", "rank 1 is held in MPI_Recv"),
        ("knot_of_collectives", "mismatched collectives"),
    ];
    let jobs = transports.map(|transport| {
        cases.map(|(scene, cause)| (start(&program, &format!("-n 3 {transport}"), scene), cause))
    });
    for (job, cause) in jobs.as_flattened() {
        let report = job.await_errors("  See ");
        assert_says(&report, &["deadlock: ranks 0, 1 can never go on", "rank 0 -> rank 1", cause]);
    }
    let_it_end(&program);
    for (job, _) in jobs.into_iter().flatten() {
        assert_report(&job.finish(TIMEOUT), &["deadlock: every rank waits"]);
    }
}

#[test]
fn ranks_that_another_will_free_are_left_alone() {
    let program = Program::new("hangs", &[]);
    let scenes = ["any_source", "any_request", "half_an_exchange", "left_the_reduce"];
    for outcome in program.run_together("-n 3 --mca mpi_idle_notice 1", scenes) {
        assert_eq!(outcome.succeeded().stderr, "");
    }
}

#[test]
fn a_job_that_only_polls_or_has_no_proof_is_pointed_out_and_goes_on() {
    let program = Program::new("hangs", &[]);
    let notice = |flags: &str, scene: &str| {
        let job = start(&program, &format!("-n 2 --mca mpi_idle_notice 1 {flags}"), scene);
        (job.await_errors("  See "), job)
    };
    let test = format!("polling at {}: MPI_Test", program.line("the test"));
    assert_says(&notice("", "polls_a_mismatch").0, &[&*test, "from rank 0 with tag 4"]);
    for flags in ["--mca pml cm", "--mca mca_base_component_path ."] {
        assert_says(&notice(flags, "knot_of_receives").0, &["because rank 0 uses a component"]);
    }
    let (report, job) = notice("", "polls");
    let probe = format!("rank 0 polling at {}: MPI_Iprobe", program.line("the probe"));
    assert_says(&report, &["nothing has moved", &*probe, "from rank 1 with tag 3", "left running"]);
    let_it_end(&program);
    assert_eq!(job.finish(TIMEOUT).succeeded().stderr, report);
}

#[test]
fn a_job_that_polls_and_gets_on_is_left_alone() {
    let program = Program::new("hangs", &[]);
    let scenes = ["polls_between_work", "polls_between_barriers"];
    for outcome in program.run_together("-n 2 --mca mpi_idle_notice 1", scenes) {
        assert_eq!(outcome.succeeded().stderr, "");
    }
}
