use std::fs;

use pretty_assertions::assert_eq;
use serde_json::{Value, json};

use crate::{Scratch, assert_has_in_order};

const SOURCE: &str = include_str!("late.c");

/// The line of `late.c` that ends with this comment.
pub fn line_of(comment: &str) -> usize {
    SOURCE.lines().position(|line| line.ends_with(&format!("// {comment}"))).unwrap() + 1
}

fn read(scratch: &Scratch) -> Value {
    serde_json::from_str(&scratch.read("profile.json")).unwrap()
}

fn sites<'a>(profile: &'a Value, comment: &str) -> Vec<&'a Value> {
    let sites = profile["sites"].as_array().unwrap().iter();
    sites.filter(|site| site["line"] == line_of(comment)).collect()
}

#[test]
fn a_wait_names_the_late_rank_and_its_lines() {
    check_waits(&["", "--mca coll ^sm", "--mca btl tcp,self --host one:2,two:2", "--mca pml cm"]);
}

#[test]
#[ignore = "needs libfabric"]
fn a_wait_names_the_late_rank_over_ofi() {
    check_waits(&[crate::support::OFI]);
}

fn check_waits(settings: &[&str]) {
    let scratch = Scratch::with("late.c", &[]);
    // A stand-in for ssh, run by `sh` so that it need not be executable.
    fs::write(scratch.path("agent"), "shift; exec sh -c \"exec $*\"").unwrap();
    for flags in settings {
        let mut mpiexec =
            scratch.command(&format!("mpiexec -n 4 {flags} --profile-json profile.json"));
        mpiexec.args(["--mca", "plm_rsh_agent", "sh agent", "./late", "waits"]);
        let (said, profile) = (crate::support::run(&mut mpiexec).succeeded(), read(&scratch));
        for (comment, ranks, late, after, until, bytes) in [
            ("waits for a sender", &[0][..], 1, "before the late send", "the late send", 24),
            (
                "waits for a receiver",
                &[1],
                2,
                "before the late receive",
                "the late receive",
                1 << 20,
            ),
            ("the collective", &[0, 1, 2], 3, "before the late arrival", "the collective", 4 * 16),
            (
                "polls",
                &[2],
                0,
                "before the send that is polled for",
                "the send that is polled for",
                4,
            ),
            (
                "probes",
                &[3],
                1,
                "before the send that is probed for",
                "the send that is probed for",
                0,
            ),
        ] {
            let site = sites(&profile, comment)[0];
            // On a busy machine, a full transport may add a wait with no lines.
            let waits = site["waits"].as_array().unwrap();
            let wait = waits.iter().find(|wait| !wait["after"].is_null());
            let wait = wait.unwrap_or_else(|| panic!("{flags}: {site:#}"));
            let waiters = Vec::from_iter(wait["ranks"].as_array().unwrap().iter().map(|it| &it[0]));
            assert_eq!(
                json!([
                    waiters,
                    wait["for_rank"],
                    wait["after"]["line"],
                    wait["until"]["line"],
                    site["bytes"]
                ]),
                json!([ranks, late, line_of(after), line_of(until), bytes]),
                "{flags}: {site:#}"
            );
            // Load can only lengthen the planted wait, but it can keep a poller from its core.
            let least = if comment == "polls" { 0.0 } else { 0.045 * ranks.len() as f64 };
            let [waited, all, time] =
                [&wait["seconds"], &site["waiting_seconds"], &site["seconds"]]
                    .map(|seconds| seconds.as_f64().unwrap());
            assert!(least < waited && waited <= all + 1e-9 && all <= time, "{flags}: {site:#}");
        }
        // Between hosts, this rests on all ranks leaving together, which load can upset.
        if !flags.contains("--host") {
            let wait = &sites(&profile, "the end")[0]["waits"][0];
            let cause = json!([wait["for_rank"], wait["after"]["line"]]);
            assert_eq!(cause, json!([2, line_of("before the late end")]), "{flags}: {wait:#}");
        }
        assert_has_in_order(&said.stderr, &["Profile of late: 4 ranks", "in MPI", "call site"]);
        assert!(said.stderr.lines().count() <= 30, "{said}");
    }
}

#[test]
fn callers_tell_sites_apart_if_asked_and_endless_stacks_lose_no_call() {
    let scratch = Scratch::with("late.c", &[]);
    let calls = |flags: &str, comment| {
        let line = format!("mpiexec -n 1 --profile-json profile.json {flags}");
        let (said, profile) = (scratch.run(&line).succeeded(), read(&scratch));
        assert_eq!(
            [&profile["format"], &profile["version"]],
            [&json!("glassmpi-profile"), &json!(1)]
        );
        let calls = sites(&profile, comment)
            .into_iter()
            .map(|it| (it["calls"].as_u64(), it["callers"].clone()));
        let mut calls = Vec::from_iter(calls);
        calls.sort_by_key(|it| it.0);
        (json!(calls), said.stderr)
    };
    let [thrice, five_times] = ["thrice", "five times"].map(|it| format!("late.c:{}", line_of(it)));
    let (split, screen) = calls("--profile-depth 2 ./late stacks 0", "in the wrapper");
    assert_eq!(split, json!([[3, [thrice]], [5, [five_times]]]));
    let row = format!("MPI_Comm_rank at late.c:{} < {thrice}\n", line_of("in the wrapper"));
    assert!(screen.contains(&row), "{screen}");
    assert_eq!(calls("./late stacks 0", "in the wrapper").0, json!([[8, []]]));
    assert_eq!(calls("./late stacks 13", "at the bottom").0, json!([[1 << 13, []]]));
}

#[test]
fn a_call_inside_a_library_is_counted_at_the_users_line() {
    let scratch = Scratch::with("late.c", &[]);
    let library = "#include <mpi.h>\nvoid save(void) { MPI_Barrier(MPI_COMM_SELF); }";
    let program = "#include <mpi.h>\nvoid save(void);\nint main(void) { MPI_Init(0, 0);\n\
                   for (int i = 0; i < 2; i++) save();\nsave();\nreturn MPI_Finalize(); }";
    fs::write(scratch.path("save.c"), library).unwrap();
    fs::write(scratch.path("user.c"), program).unwrap();
    scratch.run("mpicc -shared -fPIC save.c -o libsave.so").succeeded();
    scratch.run("mpicc -g user.c ./libsave.so -o user").succeeded();
    let said = scratch.run("mpiexec -n 1 --profile ./user").succeeded();
    for (calls, line) in [(2, 4), (1, 5)] {
        let row = format!(" {calls}         -  MPI_Barrier at user.c:{line}, inside save\n");
        assert!(said.stderr.contains(&row), "{said}");
    }
}

#[test]
fn a_job_that_deadlocks_has_a_profile() {
    let scratch = Scratch::with("late.c", &[]);
    let said = scratch.run("mpiexec -n 2 --profile ./late deadlock 0").failed_saying(&["deadlock"]);
    let site = format!("MPI_Recv at late.c:{}", line_of("for ever"));
    assert_has_in_order(&said.stderr, &[&site, "ranks 0,1 never returned from it"]);
}

#[test]
fn flags_that_make_no_sense_are_refused_before_anything_runs() {
    let scratch = Scratch::with("late.c", &[]);
    for (flags, complaint) in [
        ("--profile-json", "does not end in .json"),
        ("--profile-json no/such.json", "cannot write no/such.json"),
        ("--profile-depth 0", "1 or more"),
        ("--profile-json a.json --trace ./a.json", "the same file"),
        ("--trace-calls", "add --trace run.json"),
        ("--trace a.json --trace-time 3-2", "such as 2-2.5"),
        ("--trace a.json --trace-time 1", "such as 2-2.5"),
    ] {
        scratch.run(&format!("mpiexec -n 1 {flags} ./late stacks 0")).failed_saying(&[complaint]);
    }
    let said = scratch.run("mpiexec -n 1 --profile true").succeeded();
    assert!(said.stderr.contains("nothing to profile"), "{said}");
}
