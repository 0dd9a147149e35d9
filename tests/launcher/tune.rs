//! `glassmpi tune`, with real ranks. Which rules it finds depends on timing, so no test asks.

use std::fs;

use nix::sys::signal::Signal;
use pretty_assertions::assert_eq;

use crate::{Bench, PROMISE, kill, run, start, support};

fn files(bench: &Bench) -> Vec<String> {
    let entries = fs::read_dir(&bench.0).unwrap().flatten();
    let mut names = Vec::from_iter(entries.map(|it| it.file_name().into_string().unwrap()));
    names.sort();
    names
}

#[test]
fn a_tiny_run_times_every_operation_and_writes_a_file_that_the_library_loads() {
    let bench = Bench::new();
    let ops = "barrier,bcast,reduce,allreduce,gather,scatter,allgather,allgatherv,alltoall,\
               alltoallv,reduce_scatter,reduce_scatter_block,scan,MPI_Exscan,bcast";
    // An old file that the settings name is neither read nor in the way.
    bench.write("rules.json", "broken");
    let rules = "--mca coll_tuned_dynamic_rules_filename rules.json";
    let flags =
        format!("tune -n 3 --ops {ops} -o rules.json -l {rules} --csv=t.csv --seconds 0.01");
    let said = run(bench.command("glassmpi", &flags)).succeeded().stdout;
    assert!(said.starts_with("Timed 3 ranks on 1 host, in 7 rounds."), "{said}");
    assert_eq!(files(&bench), ["rules.json", "rules.svg", "t.csv"]);
    assert_eq!(fs::read_to_string(bench.path("rules.svg")).unwrap().matches("<g ").count(), 14);
    let table = fs::read_to_string(bench.path("t.csv")).unwrap();
    for row in ["barrier,0,default,sm flags,", "\nallreduce,8,ring,tuned ring,"] {
        assert!(table.contains(row), "{table}");
    }
    assert!(!table.contains("two_proc") && !table.contains("dissemination"), "{table}");
    bench.compile("book/programs/coll_bcast.c");
    bench.mpiexec(&format!("-n 3 {rules} coll_bcast")).succeeded();
}

#[test]
fn an_interrupted_or_failed_run_leaves_nothing_and_keeps_the_old_file() {
    for (signal, hits_a_rank) in [(Signal::SIGINT, false), (Signal::SIGKILL, true)] {
        let bench = Bench::new();
        let old = bench.write("rules.json", "old");
        let tune = start(bench.command("glassmpi", "tune -n 2 -o rules.json --seconds 600"));
        let rank = support::within(PROMISE * 6, || a_rank_under(tune.child.id())).unwrap();
        kill(if hits_a_rank { rank } else { tune.child.id() }, signal);
        let outcome = tune.finish(PROMISE * 2);
        assert_ne!(outcome.code(), Some(0));
        assert_eq!(outcome.stderr.contains("nothing was written"), hits_a_rank);
        bench.assert_nothing_is_left();
        assert_eq!(files(&bench), ["rules.json"]);
        assert_eq!(fs::read_to_string(old).unwrap(), "old");
    }
}

/// Below the command are the launcher's two processes, and then the ranks.
fn a_rank_under(pid: u32) -> Option<u32> {
    (0..3).try_fold(pid, |pid, _| {
        let children = fs::read_to_string(format!("/proc/{pid}/task/{pid}/children")).ok()?;
        children.split_whitespace().next()?.parse().ok()
    })
}

#[test]
fn bad_input_is_named() {
    let bench = Bench::new();
    for (flags, cause) in [
        ("-n 2", "--output <RULES>"),
        ("-o r --ops gatherv", "with a choice of algorithm are allgather, "),
        ("-o r --max-bytes 1g", "from 8 to 256m"),
        ("-o r --seconds nan", "from 0.01"),
        ("-o r --hots a", "there is no flag --hots"),
        ("-o r -n 2 ./a.out", "tune takes no program"),
        ("-o missing/r", "cannot write missing/r"),
        ("-o .", "not an ordinary file"),
        ("-o r.svg", "different names"),
        ("-o r -n 1", "give -n 2 or more"),
        ("-o r -n 2 --mca coll ^tuned", "only the component tuned reads rules"),
    ] {
        run(bench.command("glassmpi", &format!("tune {flags}"))).failed_saying(&[cause]);
    }
    assert_eq!(files(&bench), [""; 0]);
}
