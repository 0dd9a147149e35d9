//! What job scripts written for other launchers ask for: files of output, places, and wrappers.

use std::fs;

use nix::sys::signal::Signal;
use pretty_assertions::assert_eq;

use crate::support::TIMEOUT;
use crate::{Bench, kill, run, start};

const SPEAK: &str = "echo out $OMPI_COMM_WORLD_RANK/$OMPI_COMM_WORLD_SIZE; printf err >&2";
/// As Python's `subprocess` does, and then a file takes the socket's number.
const WRAPPER: &str = r#"#!/bin/bash
    (for fd in {3..40}; do eval "exec $fd>&-"; done; eval "exec $PMI_FD</dev/null"; exec "$@")"#;

fn read(bench: &Bench, file: &str) -> String {
    fs::read_to_string(bench.path(file)).unwrap_or_else(|cause| panic!("{file}: {cause}"))
}

#[test]
fn each_rank_gets_files_in_either_dialect() {
    let bench = Bench::new();
    bench.write("h1.log", "from an earlier run\n");
    for (flags, out, err, is_shown) in [
        ("--output-filename a%r", "a%r/1/rank.1/stdout", "a%r/1/rank.1/stderr", true),
        ("--output-filename b/c:nojobid,nocopy", "b/c/rank.1/stdout", "b/c/rank.1/stderr", false),
        ("--output file=d:NOCOPY", "d.1.1.out", "d.1.1.err", false),
        ("-outfile-pattern h%r.log -errfile-pattern=e/%g-%r%%", "h1.log", "e/0-1%", false),
    ] {
        let outcome = run(bench.sh(&format!("-n 2 {flags}"), SPEAK)).succeeded();
        assert_eq!([read(&bench, out), read(&bench, err)], ["out 1/2\n", "err"], "{flags}");
        assert_eq!(outcome.stdout.lines().count(), if is_shown { 2 } else { 0 }, "{outcome}");
    }
    run(bench.sh("-n 2 -l -outfile all -errfile all", "echo a; echo b >&2")).succeeded();
    assert_eq!(run(bench.pipeline("sort all")).stdout, "[0] a\n[0] b\n[1] a\n[1] b\n");
    for (flags, why) in [
        ("-outfile h1.log/x", "cannot write output to h1.log/x"),
        ("-outfile /dev/full", "/dev/full: No space left"),
        ("-outfile a%q", "% comes before"),
        ("--output-filename a:nocpy", "nocopy or nojobid"),
        ("--output xml", "must be tag, timestamp"),
    ] {
        run(bench.sh(&format!("-n 1 {flags}"), SPEAK)).failed_saying(&[why]);
    }
}

#[test]
fn output_is_merged_in_order_stamped_or_quiet() {
    let bench = Bench::new();
    let merged = run(bench.sh("-n 1 --merge-stderr-to-stdout", "echo 1; echo 2 >&2; echo 3"));
    assert_eq!((&*merged.stdout, &*merged.stderr), ("1\n2\n3\n", ""));

    for (flags, tag) in [("--timestamp-output", ""), ("--output tag,timestamp", "[1,0]")] {
        let line = run(bench.sh(&format!("-n 1 {flags}"), "date +%Y")).stdout;
        let year = line.trim_end().rsplit(' ').next().unwrap();
        assert!(
            line.starts_with('[') && line.ends_with(&format!(" {year}]{tag}<stdout>: {year}\n")),
            "{line}"
        );
    }
    let quiet = run(bench.sh("-q -n 1 --mca no_such_name 1", "exit 3"));
    assert_eq!((quiet.code(), &*quiet.stderr), (Some(3), ""));
    bench.mpiexec("-q ./absent").failed_saying(&["was not found"]);
}

#[test]
fn a_rank_file_or_a_cpu_set_places_the_ranks() {
    let bench = Bench::new();
    let script =
        "echo $PMI_RANK ${ON:-here} $(grep Cpus_allowed_list /proc/self/status | cut -f 2)";
    let lines = |flags: &str| {
        let outcome = run(bench.sh(&format!("{} {flags}", bench.fake_ssh()), script)).succeeded();
        outcome.sorted_lines().join("; ")
    };
    let [core, all] =
        ["--bind-to core", ""].map(|flags| lines(&format!("-n 1 {flags}"))[7..].to_string());
    bench.write(
        "ranks",
        "# ours\r\nrank 1 = +n1 slot=*\r\n\r\nRank 0=localhost\tslot=0:0 // x\r\nrank 2=A slot=0",
    );
    for flags in ["--rankfile ranks", "--map-by rankfile:FILE=ranks"] {
        assert_eq!(
            lines(&format!("-H A,b {flags}")),
            format!("0 here {core}; 1 b {all}; 2 A {core}")
        );
    }
    for flags in ["--cpu-set 0", "--cpu-list 0 --bind-to socket", "--map-by :PE-LIST=0"] {
        assert_eq!(lines(&format!("-n 2 {flags}")), format!("0 here {core}; 1 here {core}"));
    }
    if core != all {
        let backwards = lines("-n 2 --cpu-list 1,0 --bind-to cpu-list:ordered");
        assert!(backwards.ends_with(&format!("1 here {core}")), "{backwards}");
    }
    bench.write("twice", "rank 0=localhost\nrank 0=localhost");
    for (flags, why) in [
        ("-H A,b -n 4 -rf ranks", "no line for rank 3"),
        ("-rf ranks", "+n1 counts among 1"),
        ("-rf twice", "line 2: rank 0 comes twice"),
        ("--cpu-set 99999", "are numbered 0 to"),
        ("--cpu-set 1-", "is not a list of cores"),
    ] {
        bench.mpiexec(&format!("{} {flags} true", bench.fake_ssh())).failed_saying(&[why]);
    }
}

#[test]
fn a_wrapper_may_close_the_descriptors_and_a_ranks_child_is_a_job_of_its_own() {
    let bench = Bench::new();
    bench.compile("tests/launcher/programs/caller.c");
    bench.script("wrap", WRAPPER);
    // Neither makes a wrapper an MPI program, though each brings the library into it.
    bench.write(
        "linked.c",
        "int system(const char *); int main(int c, char **v) { return system(v[1]); }",
    );
    bench.write(
        "profiler.c",
        "int PMPI_Init(void *, void *); int MPI_Init(void *c, void *v) { return PMPI_Init(c, v); }",
    );
    let line = "mpicc -Wl,--no-as-needed linked.c -o linked && mpicc -shared -fPIC profiler.c -o profiler.so";
    run(bench.pipeline(line)).succeeded();
    for (script, of_one, of_two) in [
        ("./wrap ./caller; ./caller; ./wrap ./caller", 0, 6),
        ("./caller ./caller", 6, 2),
        ("./wrap ./caller './wrap ./caller'", 6, 2),
        ("FORK=1 ./caller", 0, 2),
        ("./linked ./caller", 0, 2),
        ("LD_PRELOAD=./profiler.so sh -c './caller ./caller; true'", 6, 2),
    ] {
        let flags = format!("{} -H localhost,a --trace run.json", bench.fake_ssh());
        let outcome = run(bench.sh(&flags, script)).succeeded();
        let expected = [vec!["job of 1"; of_one], vec!["job of 2"; of_two]].concat();
        assert_eq!(outcome.sorted_lines(), expected, "{outcome}");
    }
}

#[test]
fn behind_such_a_wrapper_a_rank_still_reports_and_ends_with_the_launcher() {
    let bench = Bench::new();
    bench.script("wrap", WRAPPER);
    let receive = "MPI_Recv(0, 0, MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE)";
    bench.write(
        "stuck.c",
        &format!("#include <mpi.h>\nint main(void) {{ MPI_Init(0, 0); {receive}; }}"),
    );
    run(bench.pipeline("mpicc stuck.c && mpiexec -n 2 ./wrap ./a.out"))
        .failed_saying(&["mpiexec: deadlock"]);

    bench.compile("tests/launcher/programs/saver.c");
    let job = start(bench.sh("-n 2", "echo launcher $PPID; ./wrap ./saver 2>&1"));
    let said = job.await_output("up", 2);
    // With both of the launcher's processes gone, only the lifeline is left to end the ranks.
    kill(job.child.id(), Signal::SIGSTOP);
    kill(said.lines().find_map(|line| line.strip_prefix("launcher ")).unwrap(), Signal::SIGKILL);
    kill(job.child.id(), Signal::SIGKILL);
    job.finish(TIMEOUT);
    bench.assert_nothing_is_left();
}

#[test]
fn ssh_gets_the_name_as_typed_and_the_users_own_timeout() {
    let bench = Bench::new();
    let ssh = r#"#!/bin/bash
        case "$*" in *"-G Slow") echo connecttimeout 60;; *"-G "*) echo connecttimeout none;;
        *) echo "${*:1:$#-1}" >> ssh.log; eval "exec ${!#}";; esac"#;
    bench.script("ssh", ssh);
    let me = run(bench.pipeline("id -un")).stdout.trim().to_string();
    let hosts =
        format!("Slow\nBig port=2222\nBIG\n{me}@LocalHost\nlocalhost user={me}\nx{me}@localhost");
    bench.write("hosts", &hosts);
    let outcome = run(bench.sh("--mca plm_rsh_agent ./ssh -f hosts", "echo $GLASS_LOCAL_SIZE"));
    assert_eq!(outcome.succeeded().sorted_lines(), ["1", "1", "2", "2", "2", "2"]);
    let other = format!("-o ConnectTimeout=4 -T -x x{me}@localhost");
    let expected = ["-T -x Slow", &other, "-p 2222 -o ConnectTimeout=4 -T -x Big"];
    assert_eq!(run(bench.pipeline("cat ssh.log")).sorted_lines(), expected);
}
