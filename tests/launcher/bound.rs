//! Ranks that someone else has bound judge their host by the cores that they have between them.

use pretty_assertions::assert_eq;

use crate::{Bench, run};

/// What each rank does when rank `r` is bound to the `cores[r]`th core, and learns the size of its
/// host only from `variables`.
fn behaviour(cores: &[usize], variables: &str) -> Vec<String> {
    let bench = Bench::new();
    bench.compile("tests/launcher/programs/yielder.c");
    let allowed = allowed_cores();
    let cores = Vec::from_iter(cores.iter().map(|&nth| allowed[nth].to_string()));
    let script = format!(
        "#!/bin/bash\ncores=({})\nunset GLASS_LOCAL_CORES GLASS_LOCAL_SIZE MPI_LOCALNRANKS\n\
         {variables} exec taskset -c ${{cores[PMI_RANK]}} ./yielder",
        cores.join(" ")
    );
    bench.script("bind", &script);
    let line = format!("mpiexec --oversubscribe -n {} ./bind | sort -u", cores.len());
    run(bench.pipeline(&line)).succeeded().stdout.lines().map(String::from).collect()
}

fn allowed_cores() -> Vec<usize> {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let list = status.lines().find_map(|line| line.strip_prefix("Cpus_allowed_list:")).unwrap();
    let range = |item: &str| {
        let (first, last) = item.split_once('-').unwrap_or((item, item));
        first.parse().unwrap()..=last.parse().unwrap()
    };
    list.trim().split(',').flat_map(range).collect()
}

#[test]
fn ranks_that_share_a_core_yield_it() {
    assert_eq!(behaviour(&[0, 0], "MPI_LOCALNRANKS=2"), ["yields"]);
    assert_eq!(behaviour(&[0, 0, 0], "SLURM_STEP_NUM_NODES=1"), ["yields"]);
}

#[test]
fn a_rank_that_is_alone_on_its_slurm_node_spins() {
    let step = "SLURM_STEP_TASKS_PER_NODE='1(x5)' SLURM_NODEID=$PMI_RANK";
    assert_eq!(behaviour(&[0; 5], step), ["spins"]);
}

#[test]
#[ignore = "needs two cores"]
fn ranks_with_a_core_each_spin() {
    assert_eq!(behaviour(&[0, 1], "MPI_LOCALNRANKS=2"), ["spins"]);
    assert_eq!(behaviour(&[1, 0], "SLURM_STEP_NUM_NODES=1"), ["spins"]);
    assert_eq!(behaviour(&[0, 1, 0], "MPI_LOCALNRANKS=3"), ["yields"]);
}
