//! `glassmpi explain`: its flags, its picture and its errors. The book checks its usual output.

use std::fs;

use pretty_assertions::assert_eq;

use crate::{Bench, run};

fn row(bench: &Bench, flags: &str, start: &str) -> String {
    let output = run(bench.command("glassmpi", &format!("explain {flags}"))).succeeded().stdout;
    let line = output.lines().find(|line| line.starts_with(start)).expect(&output);
    Vec::from_iter(line.split_whitespace()).join(" ")
}

#[test]
fn the_flags_set_the_costs_and_the_algorithm() {
    let bench = Bench::new();
    let reduce = "MPI_Reduce --ranks 4 --bytes 1000 --algorithm Pipeline --arithmetic 0.1";
    for costs in ["--latency 5 --bandwidth 1", "--hosts 1 --local-latency 5 --local-bandwidth 1"] {
        let row = row(&bench, &format!("{reduce} {costs}"), "* pipeline");
        assert_eq!(row, "* pipeline 3 3 2.93 KiB 48 us");
    }
    let flags = "bcast --ranks 4 --mca coll_tuned_bcast_linear_max_ranks 4";
    assert_eq!(row(&bench, flags, "*"), "* 30 tuned takes it, and runs basic_linear");
}

#[test]
fn a_run_that_was_cut_short_says_so() {
    let row = row(&Bench::new(), "scan --ranks 16384 --patience 0", "* recursive_doubling");
    assert!(row.ends_with("us cut short") && row.matches('>').count() == 4, "{row}");
}

#[test]
fn the_picture_has_an_arrow_for_each_message() {
    let bench = Bench::new();
    let path = bench.0.path().join("a.svg");
    row(&bench, &format!("barrier --ranks 8 --svg {}", path.display()), "The picture is in");
    assert_eq!(fs::read_to_string(path).unwrap().matches("<line ").count(), 8 * 3);
}

#[test]
fn bad_input_is_named() {
    let bench = Bench::new();
    for (flags, cause) in [
        ("broadcast --ranks 4", "the operations are allgather, "),
        ("bcast --ranks 100000", "1 to 16384 ranks"),
        ("bcast --ranks 4 --bytes -1", "such as 100, 64k"),
        ("bcast --ranks 4 --bandwidth 0", "from 1e-9"),
        ("bcast --ranks 4 --latency nan", "from 0 to"),
        ("bcast --ranks 4 --algorithm ring", "it has basic_linear, chain"),
        ("gatherv --ranks 4 --algorithm 1", "only one algorithm"),
        ("bcast --ranks 4 --mca coll_tuned_priority high", "coll_tuned_priority"),
        ("bcast --ranks 4 --svg missing/a.svg", "cannot write missing/a.svg"),
    ] {
        run(bench.command("glassmpi", &format!("explain {flags}"))).failed_saying(&[cause]);
    }
}
