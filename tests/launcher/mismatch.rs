//! Counts that differ between the ranks of a collective end the job, with no deadlock report to help.

use std::env;

use crate::support::{Outcome, Running, TIMEOUT};
use crate::{Bench, run};

const RULE: &str = "must describe the same data on every rank";
const NO_REPORTS: &str = "mpiexec --mca mpi_deadlock_reports 0";
const SETTINGS: [&str; 4] = [
    "",
    "GLASS_MCA_btl=tcp,self",
    "GLASS_MCA_modex_simulated_hosts=2",
    "GLASS_MCA_pml=cm GLASS_MCA_coll=^sm",
];
/// These jobs mostly sleep.
const AT_ONCE: usize = 12;

/// Runs `programs/mismatch.c` with each seed. `SEEDS=N` asks for more of them.
fn matrix(launcher: &str, seeds: impl Iterator<Item = usize>, argument: &str) -> Vec<Outcome> {
    let bench = Bench::new();
    bench.compile("tests/launcher/programs/mismatch.c");
    let more = env::var("SEEDS").map_or(0, |count| count.parse().unwrap());
    let start = |&seed: &usize| {
        let (settings, ranks) = (SETTINGS[seed % 5 % 4], [4, 5, 2, 4, 3, 6, 5][seed % 7]);
        let line = format!("{settings} exec {launcher} -n {ranks} ./mismatch {seed} {argument}");
        Running::start(&mut bench.pipeline(&line))
    };
    let finish = |jobs: Vec<Running>| jobs.into_iter().map(|job| job.finish(TIMEOUT));
    let seeds = Vec::from_iter(seeds.chain(1000..1000 + more));
    seeds.chunks(AT_ONCE).flat_map(|seeds| finish(seeds.iter().map(start).collect())).collect()
}

#[test]
fn every_operation_in_every_form_ends_with_the_cause() {
    let outcomes = matrix(NO_REPORTS, 0..36, "").into_iter().map(|it| it.failed_saying(&[RULE]));
    assert!(outcomes.filter(|it| it.stderr.contains("on this rank and")).count() > 0);
}

/// Hydra may drop the output that it has not read when it hears of an abort, so it goes to a file.
#[test]
#[ignore = "needs MPICH's mpiexec.hydra"]
fn under_hydra() {
    let hydra = r#"sh -c 'mpiexec.hydra $0 $1 sh -c "exec $2 $3 2>> $3.log" || ! cat $3.log >&2'"#;
    matrix(hydra, 36..72, "").into_iter().for_each(|it| drop(it.failed_saying(&[RULE])));
}

#[test]
fn a_late_rank_is_no_mismatch() {
    for outcome in matrix(NO_REPORTS, (0..36).step_by(3).map(|it| it + it / 9 % 3), "late") {
        assert_eq!(outcome.succeeded().stderr, "");
    }
}

#[test]
fn the_message_has_both_sizes() {
    let bench = Bench::new();
    bench.compile("tests/launcher/programs/mismatch_far_ahead.c");
    let outcome = run(bench.pipeline(&format!("{NO_REPORTS} -n 4 ./mismatch_far_ahead")));
    outcome
        .failed_saying(&["this bcast can never end", "1000000 bytes on this rank and 8 on rank"]);
}
