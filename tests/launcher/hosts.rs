//! Many hosts, with stand-ins for ssh and srun that run everything here.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;

use pretty_assertions::assert_eq;

use crate::{Bench, run, support};

#[test]
fn each_host_gets_one_connection_and_its_own_ranks() {
    let bench = Bench::new();
    bench.write("hosts", "# two dialects\r\na slots=2\r\nb:1\r\nlocalhost\r\n");
    let flags = format!("{} --hostfile hosts -x TOKEN=hidden", bench.fake_ssh());
    let script = "echo $PMI_RANK ${ON:-here} $GLASS_LOCAL_RANK/$GLASS_LOCAL_SIZE $TOKEN";
    assert_eq!(
        run(bench.sh(&flags, script)).succeeded().sorted_lines(),
        ["0 a 0/2 hidden", "1 a 1/2 hidden", "2 b 0/1 hidden", "3 here 0/1 hidden"]
    );
    let glassmpi = support::prefix().join("bin/glassmpi");
    let expected = ["a", "b"].map(|host| format!("{host} {} proxy", glassmpi.display()));
    assert_eq!(run(bench.pipeline("tr -d '\"' < agent.log")).sorted_lines(), expected);
}

#[test]
fn arguments_the_environment_and_the_folder_arrive_intact() {
    let bench = Bench::new();
    let words: [&[u8]; 6] = [b"a b", b"", b"\"it's\"", b"$(touch oops); *", b"-n\n\\", b"\xff"];
    let flags = format!("{} -H a", bench.fake_ssh());
    let mut mpiexec = bench.sh(&flags, "printf '%s|' \"$@\" \"$WORD\" > got");
    mpiexec.arg("sh").args(words.map(OsStr::from_bytes)).env("WORD", "x 'y' $z");
    run(mpiexec).succeeded();
    let expected = [&words.join(&b'|')[..], b"|x 'y' $z|"].concat();
    assert_eq!(fs::read(bench.path("got")).unwrap(), expected);
}

#[test]
fn ranks_on_several_hosts_make_one_job() {
    let bench = Bench::new();
    bench.compile("tests/launcher/programs/everyone.c");
    let line = format!("{} -H localhost:2,a:2,b ./everyone", bench.fake_ssh());
    assert_eq!(bench.mpiexec(&line).succeeded().stdout, "5 ranks met\n");
}

#[test]
fn a_host_without_glass_mpi_is_told_of_prefix() {
    let bench = Bench::new();
    let outcome = bench.mpiexec(&format!("{} -H a --prefix /missing true", bench.fake_ssh()));
    outcome.failed_saying(&["rank 0 on host a", "/missing/bin/glassmpi", "--prefix"]);
}

#[test]
fn a_job_can_spawn_on_another_host_after_a_reinstall() {
    let bench = Bench::new();
    bench.compile("tests/launcher/programs/lineage.c");
    let (install, ssh) = ("glassmpi install --prefix own > /dev/null", bench.fake_ssh());
    let script = format!("{install}; CHILD_HOST=a exec ./lineage end end");
    let line = format!("{install}; own/bin/mpiexec {ssh} -n 1 sh -c '{script}'");
    let outcome = run(bench.pipeline(&line)).succeeded();
    assert_eq!(outcome.sorted_lines(), ["ready on a", "ready on this host"]);
}

#[test]
fn a_variable_may_name_the_host_file() {
    let bench = Bench::new();
    bench.write("hosts", "a\na\nb\n");
    for variable in ["HYDRA_HOST_FILE", "PBS_NODEFILE"] {
        let mut mpiexec = bench.sh(bench.fake_ssh(), "echo $PMI_RANK $ON");
        mpiexec.env(variable, "hosts");
        assert_eq!(run(mpiexec).succeeded().sorted_lines(), ["0 a", "1 a", "2 b"]);
    }
}

#[test]
fn a_slurm_allocation_is_used_through_srun() {
    let bench = Bench::new();
    let srun =
        "#!/bin/sh\nuntil [ $1 = --nodelist ]; do shift; done; export ON=$2; shift 2; exec \"$@\"";
    bench.script("srun", srun);
    let line = "PATH=$PWD:$PATH SLURM_JOB_NODELIST='N[08-10]' SLURM_TASKS_PER_NODE='1(x2),2' \
                SLURMD_NODENAME=N08 mpiexec sh -c 'echo $PMI_RANK ${ON:-here}'";
    let outcome = run(bench.pipeline(line)).succeeded();
    assert_eq!(outcome.sorted_lines(), ["0 here", "1 N09", "2 N10", "3 N10"]);
}
