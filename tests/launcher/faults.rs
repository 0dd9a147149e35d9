//! A fault ends the job in time, with one message and its exit code, and leaves no process.

use std::fs;
use std::os::unix::process::CommandExt;

use nix::sys::signal::Signal;
use pretty_assertions::assert_eq;

use crate::{Bench, PROMISE, kill, run, start};

/// Ranks that ignore polite signals, each with a child in a session of its own.
const STUBBORN: &str = "trap '' TERM INT; setsid sleep 100 & echo ready $PPID; sleep 100";

fn each_death_is_named(bench: &Bench, flags: &str, host: &str) {
    bench.compile("tests/launcher/programs/faulty.c");
    for (how, code, cause) in [
        ("segfault", 139, "was killed by signal 11 (SIGSEGV"),
        ("kill", 137, "was killed by signal 9 (SIGKILL"),
        ("exit", 3, "exited with code 3 without calling MPI_Finalize"),
        ("forget", 1, "exited with code 0 without calling MPI_Finalize"),
        ("early", 1, "exited before MPI_Init"),
        ("abort", 7, "aborted the job"),
    ] {
        let job = start(bench.command("mpiexec", &format!("{flags} ./faulty {how}")));
        job.await_output("last words", 1);
        let message = format!("mpiexec: rank 1 on host {host} {cause}");
        let outcome = job.finish(PROMISE).failed_saying(&[&message]);
        assert_eq!(outcome.code(), Some(code), "{outcome}");
        assert_eq!(outcome.stderr.matches("mpiexec:").count(), 1, "{outcome}");
        bench.assert_nothing_is_left();
    }
}

#[test]
fn a_rank_dies_over_shared_memory() {
    each_death_is_named(&Bench::new(), "-n 3", &glass_os::host_name());
}

#[test]
fn a_rank_dies_over_tcp() {
    each_death_is_named(&Bench::new(), "-n 3 --mca btl tcp,self", &glass_os::host_name());
}

#[test]
fn a_rank_dies_on_another_host() {
    let bench = Bench::new();
    each_death_is_named(&bench, &format!("{} -H a,b:2 --mca btl tcp,self", bench.fake_ssh()), "b");
}

#[test]
fn a_failure_after_finalize_lets_the_others_finish() {
    let bench = Bench::new();
    bench.compile("book/programs/ring.c");
    let script = "./ring > /dev/null; [ $PMI_RANK = 0 ] || exit 5; sleep 0.4; echo saved";
    let outcome = run(bench.sh("-n 2", script)).failed_saying(&["rank 1", "after MPI_Finalize"]);
    assert_eq!((outcome.code(), &*outcome.stdout), (Some(5), "saved\n"));
}

#[test]
fn a_program_that_cannot_run_is_named_once() {
    let bench = Bench::new();
    bench.write("plain", "");
    bench.write("ring.c", "");
    bench.script("windows", "#!/bin/sh\r\ntrue\r\n");
    for (arguments, code, text) in [
        ("./missing", 127, "\"./missing\" was not found"),
        ("sleep 100 : missing", 127, "rank 4 on host"),
        ("./plain", 126, "chmod +x"),
        ("ring.c", 126, "glassmpi run"),
        ("./windows", 126, "Windows line endings"),
        ("-wdir missing true", 1, "there is no folder"),
    ] {
        let outcome = bench.mpiexec(&format!("-n 4 {arguments}")).failed_saying(&[text]);
        assert_eq!((outcome.code(), outcome.stderr.lines().count()), (Some(code), 1), "{outcome}");
        bench.assert_nothing_is_left();
    }
}

#[test]
fn ctrl_c_ends_stubborn_ranks_near_and_far() {
    let bench = Bench::new();
    let mut mpiexec = bench.sh(&format!("{} -H localhost", bench.fake_ssh()), STUBBORN);
    mpiexec.args([":", "-H", "a", "sh", "-c", STUBBORN]).process_group(0);
    let job = start(mpiexec);
    job.await_output("ready", 2);
    kill(format!("-{}", job.child.id()), Signal::SIGINT);
    assert_eq!(job.finish(PROMISE).failed_saying(&["Ctrl-C"]).code(), Some(130));
    bench.assert_nothing_is_left();
}

#[test]
fn killing_the_launcher_leaves_nothing() {
    let bench = Bench::new();
    let job = start(bench.sh(&format!("{} -H localhost,a", bench.fake_ssh()), STUBBORN));
    job.await_output("ready", 2);
    assert!(bench.processes().len() >= 6);
    kill(job.child.id(), Signal::SIGKILL);
    bench.assert_nothing_is_left();
}

#[test]
fn killing_the_ranks_parent_leaves_nothing() {
    let bench = Bench::new();
    let job = start(bench.sh("-n 1", STUBBORN));
    kill(job.await_output("\n", 1).trim_start_matches("ready"), Signal::SIGKILL);
    job.finish(PROMISE).failed_saying(&["the launcher was killed"]);
    bench.assert_nothing_is_left();
}

/// Both processes of the launcher or of a proxy die at once, so neither can end the ranks.
#[test]
fn ranks_behind_a_wrapper_do_not_outlive_the_launcher_or_a_proxy() {
    let bench = Bench::new();
    bench.compile("tests/launcher/programs/orphan.c");
    for flags in ["-n 3".into(), format!("{} -H a:3", bench.fake_ssh())] {
        let script = "echo $PPID > worker; cut -d' ' -f4 /proc/$PPID/stat > guard; ./orphan; true";
        let job = start(bench.sh(&flags, script));
        job.await_output("ready", 3);
        let pids = ["guard", "worker"].map(|name| fs::read_to_string(bench.path(name)).unwrap());
        pids.iter().for_each(|pid| kill(pid, Signal::SIGSTOP));
        pids.iter().rev().for_each(|pid| kill(pid, Signal::SIGKILL));
        bench.assert_nothing_is_left();
    }
}

#[test]
fn a_good_job_leaves_nothing_either() {
    let bench = Bench::new();
    let flags = format!("{} -H localhost,a", bench.fake_ssh());
    // The second keeps the ranks' output open.
    for script in ["setsid sleep 100 > /dev/null 2>&1 &", "sleep 100 &"] {
        start(bench.sh(&flags, script)).finish(PROMISE).succeeded();
        assert_eq!(bench.processes(), [""; 0]);
    }
}

#[test]
fn a_missing_host_is_named_with_what_ssh_said() {
    let bench = Bench::new();
    let job = start(bench.sh(&format!("{} -H a,nowhere", bench.fake_ssh()), "exec sleep 100"));
    job.finish(PROMISE).failed_saying(&["rank 1 on host nowhere", "Could not resolve hostname"]);
    bench.assert_nothing_is_left();
    let flags = "--mca plm_rsh_agent ./missing -H a true";
    bench.mpiexec(flags).failed_saying(&["cannot run `./missing` to reach host a"]);
}

#[test]
fn a_dropped_connection_ends_the_job() {
    let bench = Bench::new();
    let job = start(bench.sh(&format!("{} -H a,b", bench.fake_ssh()), STUBBORN));
    job.await_output("ready", 2);
    kill(fs::read_to_string(bench.path("b.pid")).unwrap(), Signal::SIGKILL);
    job.finish(PROMISE).failed_saying(&["lost the connection to host b, which ran rank 1"]);
    bench.assert_nothing_is_left();
}

#[test]
fn a_silent_host_ends_the_job_at_the_stated_timeout() {
    let bench = Bench::new();
    let flags = format!("{} --mca plm_base_timeout 2 -H a", bench.fake_ssh());
    let job = start(bench.sh(&flags, "echo $PPID; exec sleep 100"));
    kill(job.await_output("\n", 1), Signal::SIGSTOP);
    job.finish(PROMISE * 2).failed_saying(&["host a", "silent for 2 seconds"]);
    bench.assert_nothing_is_left();
}

#[test]
fn a_timeout_comes_from_the_flag_or_the_variable() {
    let bench = Bench::new();
    let mut by_variable = bench.command("mpiexec", "-n 2 sleep 100");
    by_variable.env("MPIEXEC_TIMEOUT", "0.1");
    for outcome in [bench.mpiexec("--timeout 0.1 -n 2 sleep 100"), run(by_variable)] {
        assert_eq!(outcome.failed_saying(&["timeout of 0.1 s"]).code(), Some(110));
    }
    bench.assert_nothing_is_left();
}

#[test]
fn a_low_descriptor_limit_is_raised_or_explained() {
    let bench = Bench::new();
    let outcome = run(bench.pipeline("ulimit -Sn 30; mpiexec -n 20 sh -c 'ulimit -n'")).succeeded();
    assert_eq!(outcome.stdout, "30\n".repeat(20));
    run(bench.pipeline("ulimit -n 30; mpiexec -n 20 sleep 100")).failed_saying(&["ulimit -n"]);
    bench.assert_nothing_is_left();
}

#[test]
fn nonsense_on_the_pmi_socket_ends_the_job() {
    let bench = Bench::new();
    let mut mpiexec = bench.command("mpiexec", "-n 1 bash -c");
    mpiexec.arg("echo hello >&$PMI_FD; exec sleep 100");
    run(mpiexec).failed_saying(&["rank 0", "misused the PMI_FD socket"]);
}

#[test]
fn a_program_under_a_foreign_launcher_says_how_to_start_it() {
    let bench = Bench::new();
    bench.compile("book/programs/hello.c");
    for (environment, cause) in [
        ("OMPI_COMM_WORLD_SIZE=4", "an mpirun of Open MPI's"),
        ("SLURM_STEP_NUM_TASKS=4", "srun without --mpi=pmi2"),
        ("PMIX_RANK=1 GLASS_PMIX_LIBRARY=./missing.so", "libpmix cannot be loaded (./missing.so: "),
    ] {
        let outcome = run(bench.pipeline(&format!("{environment} ./hello")));
        assert_eq!(outcome.failed_saying(&[cause, "mpiexec -n N PROGRAM"]).stdout, "");
    }
    let alone = run(bench.pipeline("SLURM_STEP_NUM_TASKS=1 ./hello")).succeeded();
    assert_eq!(alone.stdout, "Hello from rank 0 of 1\n");
}
