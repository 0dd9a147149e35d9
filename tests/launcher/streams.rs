//! Standard input and output, on this host and through a proxy.

use std::io::Write;
use std::process::Stdio;

use nix::sys::signal::Signal;
use pretty_assertions::assert_eq;

use crate::support::TIMEOUT;
use crate::{Bench, PROMISE, kill, run, start};

/// Flags for three ranks here, and for three on other hosts.
fn near_and_far(bench: &Bench) -> [String; 2] {
    ["-n 3".into(), format!("{} -H a,b:2", bench.fake_ssh())]
}

#[test]
fn a_large_binary_input_reaches_rank_0_and_comes_back_unchanged() {
    let bench = Bench::new();
    let mut bytes = vec![0; 3 << 20];
    fastrand::Rng::with_seed(1).fill(&mut bytes);
    std::fs::write(bench.path("in"), bytes).unwrap();
    for flags in near_and_far(&bench) {
        run(bench.pipeline(&format!("cat in | mpiexec {flags} cat | cmp - in"))).succeeded();
    }
}

#[test]
fn input_goes_to_the_rank_that_is_named_and_need_not_be_read() {
    let bench = Bench::new();
    for flags in near_and_far(&bench) {
        let line = format!(
            "echo a | mpiexec {flags} -l --stdin 2 cat && echo b | mpiexec {flags} --stdin none cat \
             && yes | mpiexec {flags} true"
        );
        assert_eq!(run(bench.pipeline(&line)).succeeded().stdout, "[2] a\n");
    }
}

#[test]
fn a_prompt_appears_before_its_answer_is_typed() {
    let bench = Bench::new();
    for flags in near_and_far(&bench) {
        let script = "[ $PMI_RANK = 0 ] || exit 0; printf 'Name? '; read -r name; echo Hello $name";
        let mut mpiexec = bench.sh(&flags, script);
        mpiexec.stdin(Stdio::piped());
        let mut job = start(mpiexec);
        job.await_output("Name? ", 1);
        job.child.stdin.take().unwrap().write_all(b"Ada\n").unwrap();
        assert_eq!(job.finish(TIMEOUT).succeeded().stdout, "Name? Hello Ada\n");
    }
}

#[test]
fn long_lines_from_many_ranks_pass_a_slow_reader_whole() {
    let bench = Bench::new();
    let script = r#"#!/bin/sh
        line=$(head -c 100000 /dev/zero | tr '\0' "$PMI_RANK")
        for _ in 1 2 3 4 5 6 7 8; do echo "$line"; echo "$line" >&2; done"#;
    bench.script("shout", script);
    for flags in near_and_far(&bench) {
        let line = format!("mpiexec {flags} ./shout 2>&1 | {{ sleep 0.3; cat; }}");
        let outcome = run(bench.pipeline(&line));
        let expected = ["0", "1", "2"].map(|rank| vec![rank.repeat(100_000); 16]).concat();
        assert!(outcome.sorted_lines() == expected, "lines were torn or lost with {flags}");
    }
}

#[test]
fn lines_are_labelled_in_either_style() {
    let bench = Bench::new();
    let outcome = run(bench.sh("-n 2 --tag-output", "echo a; echo b >&2")).succeeded();
    assert_eq!(outcome.sorted_lines(), ["[1,0]<stdout>: a", "[1,1]<stdout>: a"]);
    assert!(outcome.stderr.contains("[1,1]<stderr>: b\n"), "{outcome}");
    assert_eq!(run(bench.sh("-n 2 -l", "printf a")).sorted_lines(), ["[0] a", "[1] a"]);
}

#[test]
fn head_ends_the_job_in_silence() {
    let bench = Bench::new();
    for flags in near_and_far(&bench) {
        let line = format!("{{ mpiexec {flags} yes 'a longer line'; echo $? >&2; }} | head -n 2");
        let outcome = run(bench.pipeline(&line));
        assert_eq!(outcome.stdout, "a longer line\n".repeat(2));
        assert_eq!(outcome.stderr, "141\n");
        bench.assert_nothing_is_left();
    }
}

#[test]
fn a_full_disk_is_an_error() {
    let line = "mpiexec -n 1 echo a > /dev/full";
    run(Bench::new().pipeline(line)).failed_saying(&["cannot write the job's output"]);
}

#[test]
fn a_reader_that_has_stalled_does_not_keep_a_signal_from_ending_the_job() {
    let bench = Bench::new();
    let line = "mkfifo stalled; exec mpiexec -n 1 sh -c 'head -c 200000 /dev/zero; echo full >&2; \
                exec yes' 2>&1 1<> stalled";
    let job = start(bench.pipeline(line));
    job.await_output("full", 1);
    kill(job.child.id(), Signal::SIGTERM);
    assert_eq!(job.finish(PROMISE).code(), Some(143));
    bench.assert_nothing_is_left();
}
