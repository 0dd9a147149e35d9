//! Containers and hosts that allow little. A job takes a slower path or says what it lacks.

use pretty_assertions::assert_eq;

use crate::support::Outcome;
use crate::{Bench, run};

fn bench() -> Bench {
    let bench = Bench::new();
    bench.compile("tests/launcher/programs/sharing.c");
    bench
}

/// The BTL that rank 0 chose for rank 1, in a good run under `btl_base_verbose`.
#[track_caller]
fn transport(outcome: Outcome) -> String {
    assert_eq!(outcome.stdout, "all correct\n", "{outcome}");
    let lines = outcome.succeeded().stderr;
    let choice = |line: &str| {
        let rest = line.strip_prefix("[rank 0] btl ")?;
        Some(rest.split_once(": selected: it reaches rank 1")?.0.into())
    };
    lines.lines().find_map(choice).unwrap_or(lines)
}

const VERBOSE: &str = "-n 3 --mca btl_base_verbose 1";

#[test]
fn a_forbidden_system_call_gives_a_slower_path() {
    let bench = bench();
    bench.compile("tests/launcher/programs/forbid.c");
    for (call, btl) in [
        ("process_vm_readv", "sm"),
        ("membarrier", "sm"),
        ("memfd_create", "tcp"),
        ("fallocate", "tcp"),
    ] {
        assert_eq!(transport(bench.mpiexec(&format!("{VERBOSE} ./forbid {call} ./sharing"))), btl);
    }
    let only_sm = bench.mpiexec("-n 2 --mca btl sm,self ./forbid fallocate ./sharing");
    only_sm.failed_saying(&["no BTL leads to other ranks", "No space left"]);
}

#[test]
fn shared_memory_that_runs_out_is_a_message_and_no_signal() {
    let bench = bench();
    bench.compile("tests/launcher/programs/forbid.c");
    let full = bench.mpiexec("-n 3 ./forbid growth ./sharing");
    let limited = run(bench.sh("-n 3", "ulimit -f 128; exec ./sharing"));
    for (outcome, cause) in [(full, "No space left"), (limited, "`ulimit -f` is too low")] {
        assert_eq!(outcome.failed_saying(&[cause, "--mca btl ^sm"]).code(), Some(1));
    }
    let advised = bench.mpiexec(&format!("{VERBOSE} --mca btl ^sm ./forbid growth ./sharing"));
    assert_eq!(transport(advised), "tcp");
}

#[test]
fn a_closed_proc_entry_gives_tcp_or_a_message() {
    let bench = bench();
    assert_eq!(transport(bench.mpiexec(&format!("{VERBOSE} ./sharing start"))), "tcp");
    for when in ["init", "meeting"] {
        let outcome = bench.mpiexec(&format!("-n 3 ./sharing {when}"));
        outcome.failed_saying(&["Permission denied", "--mca btl ^sm"]);
    }
}

#[test]
#[ignore = "needs user namespaces"]
fn ranks_in_namespaces_of_their_own_share_memory() {
    let bench = bench();
    bench.compile("tests/launcher/programs/neighbours.c");
    // With no address randomisation, a fetch from the wrong process would succeed.
    for wrapper in ["unshare -U", "unshare -Ur", "unshare -Urpf", "unshare -Urpf --mount-proc"] {
        let run =
            |flags, program| bench.mpiexec(&format!("{flags} setarch -R {wrapper} {program}"));
        assert_eq!(transport(run(VERBOSE, "./sharing")), "sm", "{wrapper}");
        for flags in ["-n 3 --mca btl sm,self", "-n 3 --mca btl tcp,self"] {
            assert_eq!(run(flags, "./neighbours").succeeded().stdout, "3 share memory\n");
        }
    }
    let mixed = bench.mpiexec("-n 2 ./neighbours : -n 2 unshare -Urpf ./neighbours");
    assert_eq!(mixed.succeeded().stdout, "2 share memory\n");
}

#[test]
fn a_rank_that_can_share_no_memory_is_alone_in_its_shared_communicator() {
    let bench = Bench::new();
    bench.compile("tests/launcher/programs/forbid.c");
    bench.compile("tests/launcher/programs/neighbours.c");
    let outcome = bench.mpiexec("-n 1 ./forbid memfd_create ./neighbours : -n 2 ./neighbours");
    assert_eq!(outcome.succeeded().stdout, "1 share memory\n");
}

#[test]
fn at_any_descriptor_limit_a_job_works_or_names_the_limit() {
    let bench = Bench::new();
    bench.compile("tests/launcher/programs/everyone.c");
    for btl in ["sm,tcp,self", "tcp,self"] {
        let run_under = |limit| {
            let script = format!("ulimit -n {limit}; exec ./everyone");
            run(bench.sh(&format!("-n 4 --mca btl {btl}"), &script))
        };
        let failed = |outcome: &Outcome| outcome.code() != Some(0);
        let failures = (5..24).map(run_under).take_while(failed);
        let count = Vec::from_iter(failures.map(|it| it.failed_saying(&["ulimit -n"]))).len();
        assert!((1..19).contains(&count), "{count} limits were too low for {btl}");
    }
}

#[test]
fn a_program_may_use_up_the_descriptors_that_are_left() {
    let bench = Bench::new();
    bench.compile("tests/launcher/programs/greedy.c");
    run(bench.sh("-n 2 --mca btl tcp,self", "ulimit -n 64; exec ./greedy")).succeeded();
}

#[test]
fn binding_stays_within_the_cpuset() {
    let last = "$(grep Cpus_allowed_list /proc/self/status | grep -o '[0-9]*$')";
    for unit in ["none", "hwthread", "core", "socket"] {
        let show = "grep Cpus_allowed_list /proc/self/status";
        let line =
            format!("taskset -c {last} sh -c '{show}; mpiexec -n 2 --bind-to {unit} {show}'");
        let masks = run(Bench::new().pipeline(&line)).succeeded().stdout;
        assert_eq!(masks, masks.split_inclusive('\n').next().unwrap().repeat(3), "{unit}");
    }
}

/// Runs a shell line with mounts of its own, at the root of its own view of the control groups.
pub fn in_container(bench: &Bench, line: &str) -> Outcome {
    let mut shell = bench.pipeline("exec unshare --mount --cgroup sh -ec \"$0\"");
    shell.arg(line);
    run(shell)
}

#[test]
#[ignore = "needs root"]
fn a_full_dev_shm_changes_nothing() {
    let line = format!(
        "mount -t tmpfs -o size=4k,nr_inodes=1 tmpfs /dev/shm; exec mpiexec {VERBOSE} ./sharing"
    );
    assert_eq!(transport(in_container(&bench(), &line)), "sm");
}

/// The files are stand-ins, for both versions of control groups.
#[test]
#[ignore = "needs root"]
fn a_quota_of_one_processor_gives_one_slot() {
    let line = "mount -t tmpfs tmpfs /sys/fs/cgroup; cd /sys/fs/cgroup; mkdir cpu
        echo cpu > cgroup.controllers; echo 100000 100000 > cpu.max
        echo 100000 | tee cpu/cpu.cfs_quota_us > cpu/cpu.cfs_period_us
        exec mpiexec printenv PMI_SIZE GLASS_LOCAL_CORES";
    assert_eq!(in_container(&Bench::new(), line).succeeded().stdout, "1\n1\n");
}

#[test]
fn a_rank_of_another_architecture_is_refused_at_the_start() {
    let bench = Bench::new();
    bench.compile("book/programs/hello.c");
    let entry = hex::encode(b"\x04\0\0\0kind\x05\0\0\0s390x");
    let script = format!(
        "#!/bin/bash\nprintf 'cmd=%s\\n' 'init pmi_version=1' 'put key=glass-0-0 value={entry}' \
         barrier_in >&$PMI_FD; exec sleep 100"
    );
    bench.script("mainframe", &script);
    let outcome = bench.mpiexec("-n 1 ./mainframe : -n 1 ./hello");
    outcome.failed_saying(&["MPI_Init on rank 1", "rank 0: it is \"s390x\"", "one architecture"]);
}
