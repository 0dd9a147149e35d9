//! Windows on one host, when the target computes, the kernel refuses to copy, or memory is short.

use pretty_assertions::assert_eq;

use crate::confined::in_container;
use crate::{Bench, run};

const REFUSED: &str = "at its next call\n";

fn bench(programs: &[&str]) -> Bench {
    let bench = Bench::new();
    programs.iter().for_each(|name| bench.compile(&format!("tests/{name}.c")));
    bench
}

#[test]
#[ignore = "needs process_vm_readv"]
fn accesses_complete_while_their_target_computes() {
    let bench = bench(&["launcher/programs/computing"]);
    // The second has every access offered and taken back, and a rank that sleeps in between.
    let offers = "--mca mpi_win_ask_above 0 --mca mpi_win_crowded_ask_above 0";
    for flags in ["", &format!("{offers} --mca pml_base_sleep_after 0"), "--mca tuning plain"] {
        let outcome = bench.mpiexec(&format!("-n 2 {flags} ./computing"));
        assert_eq!(outcome.succeeded().stdout, "while it computed\n", "{flags}");
    }
}

#[test]
fn where_copies_are_refused_accesses_complete_at_the_targets_next_call() {
    let bench = bench(&["launcher/programs/computing", "launcher/programs/forbid"]);
    let (read, write) = ("./forbid process_vm_readv", "./forbid process_vm_writev");
    for wrapper in [read, write, &format!("{read} {write}")] {
        let outcome = bench.mpiexec(&format!("-n 2 {wrapper} ./computing"));
        assert_eq!(outcome.succeeded().stdout, REFUSED, "{wrapper}");
    }
}

#[test]
fn ranks_that_may_copy_and_ranks_that_may_not_share_a_window() {
    let bench = bench(&["launcher/programs/forbid"]);
    for name in ["atomics", "datatypes", "memory", "requests"] {
        bench.compile(&format!("tests/programs/rma/{name}.c"));
        let refused = format!("./forbid process_vm_readv ./forbid process_vm_writev ./{name}");
        let ranks = if name == "datatypes" { 1 } else { 2 };
        bench.mpiexec(&format!("-n {ranks} ./{name} : -n 1 {refused}")).succeeded();
    }
}

#[test]
fn a_shared_window_that_cannot_be_had_is_an_error_and_no_signal() {
    let bench = bench(&["launcher/programs/windows_of"]);
    let said = bench.mpiexec("-n 2 ./windows_of 64 1000000000 1").succeeded().stdout;
    assert!(said.starts_with("64: made\n") && said.ends_with("\n1: made\n"), "{said}");
    assert!(said.contains("are free; make it smaller"), "{said}");
    let limited = run(bench.sh("-n 2", "ulimit -f 65536; exec ./windows_of 256"));
    assert!(limited.succeeded().stdout.contains("`ulimit -f` is too low"));
}

/// The files are stand-ins, for both versions of control groups.
#[test]
#[ignore = "needs root"]
fn a_shared_window_must_fit_in_its_control_group() {
    let line = "mount -t tmpfs tmpfs /sys/fs/cgroup; g=/sys/fs/cgroup; mkdir $g/memory
        echo $((100 << 20)) | tee $g/memory.max > $g/memory/memory.limit_in_bytes
        echo $((60 << 20)) | tee $g/memory.current > $g/memory/memory.usage_in_bytes
        printf '%s 20971520\\n' inactive_file total_inactive_file |
            tee $g/memory.stat > $g/memory/memory.stat
        exec mpiexec -n 2 ./windows_of 64 50 8";
    let said = in_container(&bench(&["launcher/programs/windows_of"]), line).succeeded().stdout;
    assert!(said.contains("only 61931520 are free"), "{said}");
    assert!(said.ends_with("\n50: made\n8: made\n"), "{said}");
}
