use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use pretty_assertions::assert_eq;

use crate::support::{OFI, Running, TIMEOUT};
use crate::{Scratch, assert_has_in_order, place_of};

#[test]
fn a_send_is_narrated_from_its_source_line_to_its_system_call() {
    for flags in [&[][..], &["-O2", "-no-pie"]] {
        let line = "mpiexec -n 2 --mca btl tcp,self --mca btl_tcp_max_send_size 512k --explain ./scenes loop 2";
        let told = Scratch::compiled_with(flags).run(line).succeeded().stderr;
        let header = format!("[0] {}: if (rank == 0) MPI_Send(large, bytes", place_of("MPI_Send("));
        assert_has_in_order(
            &told,
            &[
                &header,
                "\n[0]   mpi: MPI_Send(count=4, datatype=MPI_BYTE, dest=1, tag=0, comm=MPI_COMM_WORLD)",
                "\n[0]       pml: sends 4 bytes (tag 0) to rank 1, eager: it is within the eager limit of ",
                "\n[0]         bml: selects tcp: it reaches rank 1",
                "\n[0]           btl: tcp carries the envelope and 4 bytes to rank 1",
                "\n[0]             os: send() moves ",
                &header,
                "rendezvous: it is over the eager limit",
                "hears that rank 1 has matched the message",
                "tcp carries 1,048,576 bytes in ",
                "\n  rendezvous ",
                " pml/protocols.md",
            ],
        );
    }
}

#[test]
#[ignore = "needs libfabric"]
fn a_send_is_narrated_over_ofi() {
    let line = format!("mpiexec -n 2 {OFI} --explain-rank 0 ./scenes loop 2");
    assert_has_in_order(
        &Scratch::new().run(&line).succeeded().stderr,
        &[
            "pml: sends 4 bytes (tag 0) to rank 1, eager: it is within the eager limit of ",
            "ofi carries the envelope and 4 bytes to rank 1",
            "rendezvous: it is over the eager limit",
            "hears that rank 1 has matched the message",
            "ofi carries a fragment of 1,048,576 bytes",
        ],
    );
}

#[test]
fn a_collective_names_its_rule_and_the_programs_names_stay_text() {
    let line = "mpiexec -n 4 --mca coll ^sm --explain-rank 1 ./scenes tour";
    let told = Scratch::new().run(line).succeeded().stderr;
    assert_has_in_order(
        &told,
        &[
            "tuned offers priority 30",
            "coll: tuned runs this barrier with the algorithm recursive_doubling: ",
            "source=MPI_ANY_SOURCE, tag=5, comm=</script><img src=x onerror=alert(1)>\"\\ [2J)",
            "joins the posted queue",
            "coll: libnbc runs this bcast",
        ],
    );
}

#[test]
fn a_long_loop_is_counted_but_for_the_calls_that_differ() {
    let scratch = Scratch::new();
    let told =
        scratch.run("mpiexec -n 2 --explain-call send ./scenes loop 30000").succeeded().stderr;
    assert_has_in_order(
        &told,
        &["MPI_Send again", "over the eager limit", "(call 30,000 from this line"],
    );
    assert!(told.lines().count() < 80, "{told}");
    let counted =
        told.lines().find_map(|line| line.split_once("MPI_Send, ")?.1.strip_suffix(" more"));
    let counted: usize = counted.unwrap().replace(',', "").parse().unwrap();
    assert_eq!(counted + told.matches("mpi: MPI_Send(").count(), 30_000);

    let told = scratch.run("mpiexec -n 1 --explain ./scenes polls 1000").succeeded().stderr;
    assert_has_in_order(&told, &["nothing came, 996 more", "MPI_Iprobe, 1 more"]);
}

#[test]
fn filters_leave_only_what_was_asked_for() {
    let flags =
        "--explain-rank 1 --explain-call mpi_RECV,Sned --explain-depth mpi --explain-repeats 9";
    let told =
        Scratch::new().run(&format!("mpiexec -n 2 {flags} ./scenes loop 5")).succeeded().stderr;
    let lines = Vec::from_iter(told.lines().filter(|line| line.starts_with('[')));
    assert_eq!(lines.len(), 10, "{told}");
    assert!(
        lines.iter().all(|line| line.starts_with("[1]") && line.contains("MPI_Recv(")),
        "{told}"
    );
    assert_has_in_order(&told, &["no explained rank called Sned"]);
}

#[test]
fn a_call_that_waits_is_narrated_before_it_returns() {
    let scratch = Scratch::new();
    let mut shell = scratch.command("/bin/sh -c");
    let mpiexec = crate::support::prefix().join("bin/mpiexec");
    shell.arg("exec \"$0\" -n 2 --explain-rank 1 ./scenes hang 2>&1").arg(mpiexec);
    let job = Running::start(&mut shell);
    let told = job.await_output("(still waiting in this call)", 1);
    assert_has_in_order(&told, &["tag=99", "posted queue", "(still waiting"]);
    kill(Pid::from_raw(job.child.id() as i32), Signal::SIGINT).unwrap();
    assert_has_in_order(&job.finish(TIMEOUT).stdout, &["(it never returned"]);
}

#[test]
fn what_cannot_be_explained_says_why() {
    let scratch = Scratch::compiled_with(&["-g0"]);
    let told = scratch.run("mpiexec -n 2 --explain ./scenes loop 1").succeeded().stderr;
    assert_has_in_order(&told, &["[0] scenes+0x", ": MPI_Send", "compile with -g"]);
    assert_has_in_order(
        &scratch.run("mpiexec -n 1 --explain true").succeeded().stderr,
        &["nothing to explain"],
    );
    for (flags, complaint) in [
        ("--explain-rank 2", "the job has no rank 2"),
        ("--explain-rank 1-0", "not a list such as 0,2-5"),
        ("--explain-depth 3", "they are mpi, coll, pml, bml, btl, os"),
        ("--explain-repeats 0", "1 or more"),
        ("--trace ./scenes", "does not end in .json"),
        ("--trace nowhere/run.json", "cannot write nowhere/run.json"),
    ] {
        scratch.run(&format!("mpiexec -n 2 {flags} ./scenes loop 1")).failed_saying(&[complaint]);
    }
}
