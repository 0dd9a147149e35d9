//! Command lines from Open MPI's and MPICH's tutorials.

use nix::sys::signal::Signal;
use pretty_assertions::assert_eq;

use crate::support::TIMEOUT;
use crate::{Bench, kill, run, start};

#[test]
fn every_way_to_ask_for_three_ranks() {
    let bench = Bench::new();
    bench.write("hosts", "localhost:3");
    for flags in [
        "-n 3",
        "-machinefile hosts",
        "-np 3 --oversubscribe --allow-run-as-root",
        "--np=3",
        "-n3 --",
        "-N 3",
        "-ppn 3",
        "-H localhost:3",
        "-hosts localhost,127.0.0.1,localhost",
        "-n 3 -launcher ssh --bynode --rank-by core --bind-to-core",
        "--map-by ppr:3:node:OVERSUBSCRIBE --bind-to none",
    ] {
        let outcome =
            run(bench.sh(flags, "echo $PMI_RANK/$PMI_SIZE/$GLASS_LOCAL_SIZE")).succeeded();
        assert_eq!(outcome.sorted_lines(), ["0/3/3", "1/3/3", "2/3/3"], "{flags}");
    }
}

#[test]
fn several_programs_make_one_job_and_keep_their_own_settings() {
    let bench = Bench::new();
    bench.script("say", "#!/bin/sh\necho $PMI_RANK $1 $A $B $C $D ${PWD##*/}");
    let line =
        "-x A=1 -genv B 2 -genv=C=3 -n 1 -env D 4 -wdir /usr say x : -n 2 -wdir /etc ./say y";
    assert_eq!(
        bench.mpiexec(line).succeeded().sorted_lines(),
        ["0 x 1 2 3 4 usr", "1 y 1 2 3 etc", "2 y 1 2 3 etc"]
    );
}

#[test]
fn a_bad_command_line_says_what_is_wrong() {
    let bench = Bench::new();
    for (line, text) in [
        ("", "name a program"),
        ("-n 2 true :", "name a program"),
        ("-n", "-n must be followed by N"),
        ("-n 0 true", "from 1 to 65536"),
        ("-n ./a.out", "\"./a.out\" is not a whole number"),
        ("-n 65536 true : true", "at most 65536 ranks"),
        ("--tag-ouput true", "The nearest is --tag-output"),
        ("–np 2 true", "type it again with -"),
        ("--tag-output=1 true", "takes no value"),
        ("--bind-to cores true", "must be none, hwthread, core"),
        ("--map-by ppr:2 true", "ppr:N:UNIT"),
        ("--timeout soon true", "not a number of seconds"),
        ("-n 1 --stdin 1 true", "no rank 1"),
        ("-f missing true", "host file missing: No such file"),
        ("-f /dev/zero true", "limit of 1 MiB"),
    ] {
        bench.mpiexec(line).failed_saying(&[text]);
    }
}

#[test]
fn ranks_are_bound_only_on_request() {
    let bench = Bench::new();
    let script = "grep Cpus_allowed_list /proc/self/status | cut -f 2";
    let ours = run(bench.pipeline(script)).stdout;
    assert_eq!(run(bench.sh("-n 2", script)).stdout, ours.repeat(2));

    let bound = run(bench.sh("-n 2 --bind-to hwthread --report-bindings", script)).succeeded();
    let cpus: Vec<usize> = bound.stdout.lines().map(|line| line.parse().unwrap()).collect();
    assert_eq!(cpus[0] != cpus[1], ours.contains([',', '-']), "{bound}");
    assert!(bound.stderr.contains(&format!("is bound to processors [{}]", cpus[0])), "{bound}");

    let line = format!("taskset -c {} mpiexec printenv GLASS_LOCAL_CORES", cpus[0]);
    assert_eq!(run(bench.pipeline(&line)).stdout, "1\n");
}

#[test]
fn jobs_run_side_by_side_inside_one_another_and_one_after_another() {
    let bench = Bench::new();
    bench.compile("tests/launcher/programs/everyone.c");
    let line =
        "mpiexec -n 2 mpirun -n 3 ./everyone & mpiexec -n 2 sh -c './everyone; ./everyone'; wait";
    let outcome = run(bench.pipeline(line));
    let expected = ["2 ranks met", "2 ranks met", "3 ranks met", "3 ranks met"];
    assert_eq!(outcome.sorted_lines(), expected, "{outcome}");
}

#[test]
fn sigusr1_is_passed_on_and_nohup_is_heeded() {
    let bench = Bench::new();
    bench.script(
        "wait",
        "#!/bin/sh\ntrap 'kill $!; echo got; exit 0' USR1; sleep 100 & echo up; wait",
    );
    let job = start(bench.pipeline("exec nohup mpiexec -n 2 ./wait"));
    job.await_output("up", 2);
    kill(job.child.id(), Signal::SIGHUP);
    kill(job.child.id(), Signal::SIGUSR1);
    assert_eq!(job.finish(TIMEOUT).succeeded().sorted_lines(), ["got", "got", "up", "up"]);
}
