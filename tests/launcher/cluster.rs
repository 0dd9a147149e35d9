//! Real sshd, Slurm and Hydra, on hosts that `tests/cluster/with-hosts` makes.

use pretty_assertions::assert_eq;

use crate::support::{self, Outcome};
use crate::{Bench, run};

/// `settle` waits until no rank and no proxy is left on any host. `hang` leaves a job running.
const FUNCTIONS: &str = r#"
    settle() { timeout $1 sh -c 'while pgrep -x "faulty|glassmpi" > /dev/null; do sleep 0.1; done'; }
    hang() {
        rm -f out; mpiexec "$@" -H host1,host2 ./faulty ${HOW-hang} > out & job=$!
        until [ -s out ]; do kill -0 $job; sleep 0.1; done
    }"#;

/// Runs a shell line on the login host of a new cluster, with our test programs at hand.
pub fn on_cluster(flags: &str, line: &str) -> Outcome {
    let bench = Bench::new();
    for program in ["everyone", "faulty", "lineage", "placed", "sharing", "stuck"] {
        bench.compile(&format!("tests/launcher/programs/{program}.c"));
    }
    let mut shell = bench.pipeline(&format!("exec \"$0\" {flags} bash -euc \"$1\""));
    shell
        .arg(support::workspace().join("tests/cluster/with-hosts"))
        .arg(format!("{FUNCTIONS}\n{line}"));
    run(shell).succeeded()
}

#[test]
#[ignore = "needs root and openssh-server"]
fn ssh_starts_a_job_and_carries_its_streams() {
    let line = r#"
        mpiexec -H host1:2,host2 -l sh -c 'echo "$(hostname) $1"' sh "a 'b' \$c" | sort
        mpiexec -H localhost,host1:2,host2:2 ./everyone
        head -c 20M /dev/urandom > in; mpiexec -H host2 cat < in | cmp - in"#;
    let expected = "[0] host1 a 'b' $c\n[1] host1 a 'b' $c\n[2] host2 a 'b' $c\n5 ranks met\n";
    assert_eq!(on_cluster("2", line).stdout, expected);
}

#[test]
#[ignore = "needs root and openssh-server"]
fn sm_serves_within_a_host_tcp_between_hosts_and_han_on_top() {
    let line =
        "mpiexec -H host1:2,host2:2 --mca btl_base_verbose 1 --mca coll_base_verbose 20 ./sharing";
    let outcome = on_cluster("2", line);
    for text in [
        "[rank 0] btl sm: selected: it reaches rank 1,",
        "[rank 0] btl tcp: selected: it reaches rank 2,",
        "[rank 0] coll han: allreduce runs",
    ] {
        assert!(outcome.stderr.contains(text), "it did not say {text:?}:\n{outcome}");
    }
}

#[test]
#[ignore = "needs root and openssh-server"]
fn faults_over_ssh_end_the_job_on_every_host() {
    let line = r#"
        timeout 5 mpiexec -H host1,host2 ./faulty segfault > out || echo $?; settle 1
        timeout 5 mpiexec -H host1,host9 ./faulty hang || echo $?; settle 5
        hang; kill -KILL $job; settle 5
        hang; kill -KILL "$(pgrep -f '^ssh .* host2 ')"; wait $job || echo $?; settle 5
        hang --mca plm_base_timeout 3; ip link set to-host2 down; wait $job || echo $?; settle 5"#;
    let outcome = on_cluster("2", line);
    assert_eq!(outcome.stdout, "139\n1\n1\n1\n", "{outcome}");
    for text in [
        "rank 1 on host host2 was killed by signal 11",
        "could not start rank 1 on host host9",
        "host host2, which ran rank 1: `ssh` ended",
        "host host2, which ran rank 1: it has been silent for 3 seconds",
    ] {
        assert!(outcome.stderr.contains(text), "it did not say {text:?}:\n{outcome}");
    }
}

#[test]
#[ignore = "needs root and openssh-server"]
fn a_job_on_one_host_spawns_on_another() {
    let line = "mpiexec -n 1 -H host1,host2 -x CHILD_HOST=host2 ./lineage end end end | wc -l";
    assert_eq!(on_cluster("2", &format!("set -o pipefail; {line}")).stdout, "3\n");
}

#[test]
#[ignore = "needs root and openssh-server"]
fn sixteen_hosts_run_256_ranks() {
    let line = "mpiexec -H $(seq -s , -f host%g 16) -ppn 16 ./everyone";
    assert_eq!(on_cluster("16", line).stdout, "256 ranks met\n");
}

#[test]
#[ignore = "needs root, openssh-server and Slurm"]
fn slurm_starts_our_programs_and_mpiexec_uses_its_allocation() {
    let line = r#"
        srun -K --mpi=pmi2 -N 2 -n 4 ./everyone
        salloc -Q -N 2 -n 4 mpiexec ./everyone
        sbatch -Q --wait -N 2 --ntasks-per-node 2 -o out --wrap 'mpiexec -l hostname'; sort out
        head -c 2M /dev/urandom > in; salloc -Q -N 1 mpiexec -n 1 cat < in | cmp - in
        timeout 10 salloc -Q -N 2 mpiexec ./faulty abort > out || echo $?; settle 5
        timeout 10 srun -K --mpi=pmi2 -N 2 ./faulty segfault > out || echo ended; settle 5
        srun -N 2 ./everyone 2>&1 | grep -q -e --mpi=pmi2"#;
    let hosts = "[0] host1\n[1] host1\n[2] host2\n[3] host2\n";
    let outcome = on_cluster("--slurm 2", line);
    assert_eq!(outcome.stdout, format!("4 ranks met\n4 ranks met\n{hosts}7\nended\n"), "{outcome}");
}

#[test]
#[ignore = "needs root, openssh-server and MPICH's mpiexec.hydra"]
fn hydra_starts_our_programs() {
    let line = r#"
        mpiexec.hydra -hosts host1:2,host2:2 -n 4 ./everyone
        mpiexec.hydra -hosts host1,host2 -n 2 ./faulty abort > out || echo $?; settle 5"#;
    assert_eq!(on_cluster("2", line).stdout, "4 ranks met\n7\n");
}
