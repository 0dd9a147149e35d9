//! A family of jobs ends as one, with or without a launcher at its head, and leaves no process.

use nix::sys::signal::Signal;
use pretty_assertions::assert_eq;

use crate::{Bench, PROMISE, kill, run, start, support};

fn bench() -> Bench {
    let bench = Bench::new();
    bench.compile("tests/launcher/programs/lineage.c");
    bench
}

#[test]
fn any_generations_failure_is_named_once_and_gives_the_exit_code() {
    let bench = bench();
    for (fates, code, cause) in [
        ("segfault end end", 139, "was killed by signal 11"),
        ("end end segfault", 139, "was killed by signal 11"),
        ("end late end", 3, "exited with code 3 after MPI_Finalize"),
    ] {
        let outcome = bench.mpiexec(&format!("-n 1 ./lineage {fates}")).failed_saying(&[cause]);
        assert_eq!(outcome.code(), Some(code), "{outcome}");
        assert_eq!(outcome.stderr.matches("rank 0 on host").count(), 1, "{outcome}");
        bench.assert_nothing_is_left();
    }
}

#[test]
fn a_signal_to_the_first_process_ends_every_generation() {
    let bench = bench();
    for launcher in ["mpiexec -n 1", ""] {
        for signal in [Signal::SIGINT, Signal::SIGKILL] {
            let job =
                start(bench.pipeline(&format!("echo $$; exec {launcher} ./lineage end end hang")));
            let output = job.await_output("ready", 3);
            kill(output.lines().next().unwrap(), signal);
            assert_ne!(job.finish(PROMISE).code(), Some(0));
            bench.assert_nothing_is_left();
        }
    }
}

#[test]
fn a_childs_crash_ends_a_parent_that_has_no_launcher() {
    let bench = bench();
    let job = start(bench.pipeline("exec ./lineage end segfault"));
    let outcome = job.finish(support::TIMEOUT);
    assert!(outcome.stderr.contains("was killed by signal 11"), "{outcome}");
    assert_eq!(outcome.code(), None, "{outcome}");
    bench.assert_nothing_is_left();
}

#[test]
fn the_host_hint_places_the_child() {
    let bench = bench();
    let flags = format!("{} -n 1 -H a,b -x CHILD_HOST=b ./lineage end end", bench.fake_ssh());
    let outcome = run(bench.command("mpiexec", &flags)).succeeded();
    assert_eq!(outcome.sorted_lines(), ["ready on a", "ready on b"]);
    bench.assert_nothing_is_left();
}
