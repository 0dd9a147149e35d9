//! Ranks that say where they are by themselves: on a signal, or after a time.

use std::fs;

use crate::cluster::on_cluster;
use crate::support::{Outcome, TIMEOUT};
use crate::{Bench, run, start};

/// What the ranks of `programs/stuck.c` say on a signal.
const PLACES: [&str; 5] = [
    "rank 0 has waited for ",
    " s in MPI_Recv(",
    "rank 1 is polling in MPI_Test(",
    "rank 2 is running outside MPI\n  called from: addr2line -e ",
    "waits for a message from rank 2",
];

#[track_caller]
fn assert_says(outcome: &Outcome, texts: &[&str]) {
    for text in texts {
        assert!(outcome.stderr.contains(text), "it did not say {text:?}:\n{outcome}");
    }
}

/// Sends `signal` to each rank of `./stuck`, waits for each of `texts`, and lets the job end.
fn signal_the_ranks(launcher: &str, argument: &str, signal: &str, texts: &[&str]) -> Outcome {
    let bench = Bench::new();
    bench.compile("tests/launcher/programs/stuck.c");
    let rank = format!("echo $$ >> pids; exec ./stuck {argument}");
    let job = start(bench.pipeline(&format!("exec {launcher} -n 3 sh -c '{rank}'")));
    (0..3).for_each(|rank| drop(job.await_errors(&format!("rank {rank} is ready"))));
    run(bench.pipeline(&format!("sleep 0.5; kill -s {signal} $(cat pids)"))).succeeded();
    texts.iter().for_each(|text| drop(job.await_errors(text)));
    fs::write(bench.path("go"), "").unwrap();
    job.finish(TIMEOUT).succeeded()
}

#[test]
fn each_rank_answers_the_chosen_signal_and_the_programs_handler_still_runs() {
    let launcher = "mpiexec --mca mpi_where_on_signal usr1";
    let outcome = signal_the_ranks(launcher, "handles", "USR1", &PLACES);
    assert_eq!(outcome.stderr.matches("the program's handler ran").count(), 3, "{outcome}");
}

#[test]
fn a_signal_that_cannot_serve_is_refused() {
    let bench = Bench::new();
    bench.compile("book/programs/hello.c");
    let outcome = bench.mpiexec("--mca mpi_where_on_signal KILL -n 1 ./hello");
    outcome.failed_saying(&["mpi_where_on_signal", "one of URG, USR1"]);
}

#[test]
#[ignore = "needs MPICH's mpiexec.hydra"]
fn under_hydra_urg_asks_unless_the_program_uses_it() {
    signal_the_ranks("mpiexec.hydra", "", "URG", &PLACES);
    let outcome = signal_the_ranks("mpiexec.hydra", "handles", "URG", &["handler ran"]);
    assert!(!outcome.stderr.contains("glassmpi:"), "{outcome}");
}

#[test]
#[ignore = "needs root, openssh-server, Slurm and libpmix-dev"]
fn under_slurm_scancel_asks_and_so_does_a_time() {
    let line = r#"
        await() { until [ "$(grep -c "$1" said)" -ge "$2" ]; do kill -0 $job; sleep 0.1; done; }
        for mpi in pmi2 pmix; do
            rm -f go; : > said
            GLASS_MCA_mpi_where_after=1 srun -K --mpi=$mpi -N 2 -n 3 ./stuck 2> said & job=$!
            await 'glassmpi: rank' 2; scancel --signal=URG "$(squeue -h -t running -o %i)"
            await 'glassmpi: rank' 5; touch go; wait $job; cat said >&2
        done"#;
    let outcome = on_cluster("--slurm 2", line);
    assert_says(&outcome, &PLACES);
    assert_eq!(outcome.stderr.matches("rank 1 has polled for ").count(), 2, "{outcome}");
}
