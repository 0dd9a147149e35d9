//! Our programs under the launchers that serve PMIx: Slurm's, PRRTE's and Open MPI's.
//!
//! `OPEN_MPI` names the prefix of an Open MPI 5, and `PMIX_6` that of a PMIx 6. `.ci/run` sets both.

use pretty_assertions::assert_eq;

use crate::cluster::on_cluster;
use crate::support::{Outcome, TIMEOUT};
use crate::{Bench, kill, run, start};

pub const PRTERUN: &str =
    r#""${OPEN_MPI:?}/bin/prterun" --allow-run-as-root --map-by :oversubscribe --bind-to none"#;
const MPIRUN: &str = r#""${OPEN_MPI:?}/bin/mpirun" --allow-run-as-root --oversubscribe"#;
const WITH_PMIX_6: &str = "GLASS_PMIX_LIBRARY=${PMIX_6:?}/lib/libpmix.so.2";

fn bench(programs: &[&str]) -> Bench {
    let bench = Bench::new();
    programs.iter().for_each(|it| bench.compile(&format!("tests/launcher/programs/{it}.c")));
    bench
}

/// The launcher's own files go in the test's folder.
fn shell(bench: &Bench, line: &str) -> Outcome {
    run(bench.pipeline(&format!("export TMPDIR=$PWD; {line}")))
}

#[test]
#[ignore = "needs Open MPI and PMIx 6"]
fn prterun_and_mpirun_start_our_programs() {
    let bench = bench(&["placed"]);
    for launcher in [PRTERUN, MPIRUN, &format!("{WITH_PMIX_6} {PRTERUN}")] {
        let outcome = shell(&bench, &format!("{launcher} -n 2 ./placed : -n 1 ./placed"));
        assert_eq!(outcome.succeeded().stdout, "3 ranks, 3 on the last host, in program 1\n");
    }
}

#[test]
#[ignore = "needs Open MPI"]
fn a_fault_ends_the_job_with_its_code() {
    let bench = bench(&["faulty"]);
    for (how, code) in [("abort", 7), ("exit", 3), ("segfault", 139), ("forget", 1)] {
        let outcome = shell(&bench, &format!("{MPIRUN} -n 3 ./faulty {how}"));
        assert_eq!(outcome.code(), Some(code), "{outcome}");
        bench.assert_nothing_is_left();
    }
}

#[test]
#[ignore = "needs Open MPI"]
fn ranks_do_not_outlive_the_launcher() {
    let bench = bench(&["stuck"]);
    // The shell stands between, so that it is not the death of their parent that ends them.
    let job = start(bench.pipeline(&format!("TMPDIR=$PWD exec {PRTERUN} -n 3 sh -c './stuck; :'")));
    (0..3).for_each(|rank| drop(job.await_errors(&format!("rank {rank} is ready"))));
    kill(job.child.id(), nix::sys::signal::SIGKILL);
    job.finish(TIMEOUT);
    bench.assert_nothing_is_left();
}

#[test]
#[ignore = "needs Open MPI"]
fn names_are_published_and_processes_spawned() {
    let bench = bench(&["directory", "lineage"]);
    shell(&bench, &format!("{PRTERUN} -n 2 ./directory")).succeeded();
    let outcome = shell(&bench, &format!("{PRTERUN} -n 1 ./lineage end end end"));
    assert_eq!(outcome.succeeded().stdout, "ready on this host\n".repeat(3));
}

#[test]
#[ignore = "needs root, openssh-server and Open MPI"]
fn prterun_spans_hosts() {
    let line = format!("{PRTERUN} --host host1:1,host2:2 -n 3 ./placed");
    assert_eq!(on_cluster("2", &line).stdout, "3 ranks, 2 on the last host, in program 0\n");
}

#[test]
#[ignore = "needs root, openssh-server, Slurm, libpmix-dev and PMIx 6"]
fn srun_starts_our_programs_with_their_locality() {
    let line = format!(
        "srun -K --mpi=pmix -N 2 --ntasks-per-node 3 -m cyclic ./placed
        {WITH_PMIX_6} srun -K --mpi=pmix -N 2 --ntasks-per-node 2 ./placed
        # The last rank comes to MPI_Finalize later than Slurm lets a fence last.
        SLURM_PMIX_TIMEOUT=2 srun -K --mpi=pmix -N 2 ./placed 6
        GLASS_MCA_btl_base_verbose=1 srun -K --mpi=pmix -N 2 --ntasks-per-node 2 ./everyone"
    );
    let outcome = on_cluster("--slurm 2", &line);
    let placed = |all, here| format!("{all} ranks, {here} on the last host, in program 0\n");
    assert_eq!(outcome.stdout, placed(6, 3) + &placed(4, 2) + &placed(2, 1) + "4 ranks met\n");
    for choice in ["sm: selected: it reaches rank 1,", "tcp: selected: it reaches rank 2,"] {
        assert!(outcome.stderr.contains(&format!("[rank 0] btl {choice}")), "{outcome}");
    }
}

#[test]
#[ignore = "needs root, openssh-server, Slurm and libpmix-dev"]
fn a_fault_under_srun_ends_the_step() {
    let line = r#"
        srun --mpi=pmix -N 2 -n 4 ./faulty abort > out || echo $?; settle 5
        srun -K --mpi=pmix -N 2 -n 4 ./faulty segfault > out || echo ended; settle 5
        GLASS_PMIX_LIBRARY=/missing.so srun --mpi=pmix -N 2 ./everyone || echo $?"#;
    let outcome = on_cluster("--slurm 2", line);
    assert_eq!(outcome.stdout, "7\nended\n1\n", "{outcome}");
    for text in ["rank 1 called MPI_Abort with code 7", "libpmix cannot be loaded (/missing.so"] {
        assert!(outcome.stderr.contains(text), "it did not say {text:?}:\n{outcome}");
    }
}

#[test]
#[ignore = "needs root, openssh-server, Slurm and libpmix-dev"]
fn a_program_typed_in_an_interactive_step_is_one_rank() {
    // `script` gives srun a terminal, which only the first task gets.
    let line = r#"
        echo './everyone >> out; ./everyone | cat >> out; mpiexec -n 3 ./everyone >> out < /dev/null
            srun --overlap --mpi=pmix -n 2 ./everyone >> out < /dev/null' > typed
        for mpi in none pmi2 pmix; do
            script -qec "srun --mpi=$mpi -n 4 --pty bash --norc -ic '! test -t 0 || . ./typed'" /dev/null >&2
        done < <(sleep 60 2> /dev/null); cat out"#;
    let outcome = on_cluster("--slurm 1", line);
    let expected = [1, 1, 3, 2].map(|ranks| format!("{ranks} ranks met\n")).concat().repeat(3);
    assert_eq!(outcome.stdout, expected, "{outcome}");
}
