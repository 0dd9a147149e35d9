//! A job whose ranks all wait, seen from outside: what it spends, and what it shows to others.

use std::fs;
use std::thread::sleep;
use std::time::Duration;

use pretty_assertions::assert_eq;

use crate::support::{self, Running, TIMEOUT};
use crate::{Bench, run, start};

/// A job in which rank 1 pauses and the others wait for it, and the `/proc` entry of one rank.
fn waiting_job(bench: &Bench, flags: &str, rank: u32) -> (Running, String) {
    let script = format!("[ $PMI_RANK != {rank} ] || echo /proc/$$; exec ./faulty hang");
    let job = start(bench.sh(flags, &script));
    job.await_output("last words", 1);
    let output = job.await_output("/proc/", 1);
    let entry = output.lines().find(|line| line.starts_with("/proc/")).unwrap().to_string();
    let state_and_times = || {
        let stat = fs::read_to_string(format!("{entry}/stat")).unwrap();
        [2, 13, 14].map(|field| stat.split(' ').nth(field).unwrap().to_string())
    };
    let is_asleep = || {
        let before = state_and_times();
        sleep(Duration::from_millis(300));
        (before[0] == "S" && before == state_and_times()).then_some(())
    };
    support::within(TIMEOUT, is_asleep).expect("a waiting rank must sleep");
    (job, entry)
}

fn bench() -> Bench {
    let bench = Bench::new();
    bench.compile("tests/launcher/programs/faulty.c");
    bench
}

#[test]
fn a_waiting_rank_sleeps_and_spends_nothing_on_peers_that_it_never_meets() {
    let bench = bench();
    for btl in ["sm,tcp,self", "tcp,self"] {
        let [few, many] = [2, 16].map(|ranks| {
            let (_job, entry) = waiting_job(&bench, &format!("-n {ranks} --mca btl {btl}"), 0);
            let regions = fs::read_to_string(format!("{entry}/maps")).unwrap();
            (
                fs::read_dir(format!("{entry}/fd")).unwrap().count(),
                regions.matches("memfd:").count(),
            )
        });
        assert_eq!(few, many, "descriptors and shared regions over {btl}");
    }
}

#[test]
fn no_command_line_holds_more_than_the_user_typed() {
    let bench = bench();
    let flags = format!("{} -H localhost,a", bench.fake_ssh());
    let job = start(bench.command("mpiexec", &format!("{flags} ./faulty hang")));
    job.await_output("last words", 1);
    let bin = support::prefix().join("bin/").display().to_string();
    let readable = |line: &String| line.replace(&bin, "").replace('\0', " ").replace("./", "");
    let lines = std::collections::BTreeSet::from_iter(bench.processes().iter().map(readable));
    let launcher = "mpiexec --mca plm_rsh_agent agent -H localhost,a faulty hang ";
    assert_eq!(Vec::from_iter(lines), ["faulty hang ", "glassmpi proxy ", launcher]);
}

#[test]
#[ignore = "needs root"]
fn only_its_own_user_can_open_a_ranks_shared_memory() {
    let bench = bench();
    let (_job, entry) = waiting_job(&bench, "-n 2", 0);
    let is_region = |path: &std::path::PathBuf| {
        fs::read_link(path).is_ok_and(|target| target.to_string_lossy().contains("memfd:"))
    };
    let mut descriptors = fs::read_dir(format!("{entry}/fd")).unwrap().map(|it| it.unwrap().path());
    let read = format!("head -c 0 {}", descriptors.find(is_region).unwrap().display());
    run(bench.pipeline(&read)).succeeded();
    let as_nobody = format!("setpriv --reuid 65534 --regid 65534 --clear-groups {read}");
    run(bench.pipeline(&as_nobody)).failed_saying(&["Permission denied"]);
}
