//! `glassmpi info`, and the checking of `--mca`.

use pretty_assertions::assert_eq;

use crate::{Bench, run};

#[test]
fn a_parameter_is_listed_as_ompi_info_would() {
    let line = "glassmpi info --all | grep '\"coll_' | grep priority";
    let outcome = run(Bench::new().pipeline(line)).succeeded();
    let expected = "MCA coll tuned: parameter \"coll_tuned_priority\" (current value: \"30\", \
                    data source: default, level: 6 tuner/all, type: int)";
    assert!(outcome.stdout.lines().any(|line| line.trim() == expected), "{outcome}");
}

#[test]
fn components_are_listed_and_parameters_only_on_request() {
    let bench = Bench::new();
    let brief = run(bench.command("glassmpi", "info")).succeeded().stdout;
    assert!(brief.contains("MCA btl: tcp") && !brief.contains(": parameter \""), "{brief}");
    let one = run(bench.command("glassmpi", "info --param btl tcp")).succeeded().stdout;
    assert!(one.contains("\"btl_tcp_eager_limit\"") && !one.contains("\"btl_sm_"), "{one}");
    run(bench.command("glassmpi", "info --param btl tpc")).failed_saying(&["no component btl tpc"]);
}

#[test]
fn the_strongest_source_wins_and_is_shown() {
    let bench = Bench::new();
    bench.write("file", "btl = sm\n");
    for (variables, flags, shown) in [
        ("", "", "\"sm\", data source: file (file:1)"),
        ("OMPI_MCA_btl=tcp", "", "\"tcp\", data source: environment (OMPI_MCA_btl)"),
        ("GLASS_MCA_btl=tcp", "--mca btl ^sm", "\"^sm\", data source: command line"),
    ] {
        let line =
            format!("GLASS_MCA_mca_base_param_files=file {variables} glassmpi info -a {flags}");
        let outcome = run(bench.pipeline(&line)).succeeded();
        assert!(outcome.stdout.contains(&format!("\"btl\" (current value: {shown}")), "{outcome}");
    }
}

#[test]
fn an_unknown_name_gets_one_warning_with_the_nearest() {
    let outcome = Bench::new().mpiexec("-n 3 --mca btl_tcp_eagre_limit 1k true").succeeded();
    assert_eq!(outcome.stderr.matches("The nearest is btl_tcp_eager_limit").count(), 1);
}

#[test]
fn a_bad_value_is_refused_before_anything_starts() {
    let bench = Bench::new();
    for (setting, valid) in
        [("btl tpc,self", "self, sm, tcp"), ("btl_sm_single_copy maybe", "true")]
    {
        let outcome =
            bench.mpiexec(&format!("--mca {setting} echo started")).failed_saying(&[valid]);
        assert_eq!(outcome.stdout, "");
    }
}

#[test]
fn open_mpi_recipes_do_no_harm() {
    let bench = Bench::new();
    bench.compile("tests/launcher/programs/everyone.c");
    for recipe in [
        "--mca btl ^openib",
        "-mca pml ob1 -mca btl vader,self",
        "--mca pml ucx --mca coll ^hcoll,ml",
        "--mca btl_vader_single_copy_mechanism none --mca oob_tcp_if_include lo",
    ] {
        let outcome = bench.mpiexec(&format!("-n 2 {recipe} ./everyone")).succeeded();
        assert_eq!(outcome.stdout, "2 ranks met\n");
    }
}

#[test]
fn a_component_that_we_lack_gets_one_line_that_names_its_stand_in() {
    let bench = Bench::new();
    bench.compile("tests/launcher/programs/everyone.c");
    let only_line = |outcome: crate::support::Outcome, words: [&str; 2]| {
        let said = outcome.succeeded().stderr;
        assert!(said.lines().count() == 1 && words.iter().all(|it| said.contains(it)), "{said}");
    };
    for (flags, words) in [
        ("pml ucx", ["pml \"ucx\"", "uses ob1"]),
        ("mtl psm2", ["mtl \"psm2\"", "uses the ob1 PML"]),
        ("mtl ofi", ["mtl \"ofi\"", "--mca pml cm"]),
        ("mtl psm2 --mca pml cm", ["mtl \"psm2\"", "uses soft"]),
        ("mtl soft", ["mtl \"soft\"", "--mca pml cm"]),
        ("btl openib,self", ["btl \"openib\"", "uses self, sm, tcp"]),
        ("coll basic,HCOLL", ["coll \"hcoll\"", "tuned"]),
        ("osc ucx", ["osc \"ucx\"", "its own one-sided calls"]),
    ] {
        only_line(bench.mpiexec(&format!("-n 3 --mca {flags} ./everyone")), words);
    }
    let mut no_launcher = bench.pipeline("OMPI_MCA_pml=yalla ./everyone");
    only_line(crate::support::run(&mut no_launcher), ["OMPI_MCA_pml", "uses ob1"]);

    let exclusions = "--mca btl ^openib --mca pml ^ucx --mca mtl ^ofi --mca osc ^ucx";
    assert_eq!(bench.mpiexec(&format!("-n 2 {exclusions} ./everyone")).succeeded().stderr, "");
}
