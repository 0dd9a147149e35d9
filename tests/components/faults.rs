//! What goes wrong with a component is said by name, and ends the job.

use std::fs;

use crate::build::{Parts, TOTAL, assert_has, example, fixture};
use crate::support::{self, Outcome};

fn faulty(defines: &[&str]) -> Parts {
    Parts::new().with_c(&fixture("faulty.c"), defines)
}

/// The library's own answer, with no launcher to check the settings first.
fn alone(parts: &Parts, path: &str) -> Outcome {
    let mut program = std::process::Command::new(parts.program());
    support::run(program.env("GLASS_MCA_mca_base_component_path", path))
}

#[test]
fn a_wrong_description_is_refused_by_the_library_the_launcher_and_info() {
    for (define, why) in [
        ("-DVERSION=99", "built for interface version 99, and this Glass MPI has version 2"),
        ("-Dglass_mca_component=other", "it does not define glass_mca_component"),
        ("-DOTHERS=true", "its glass_mca_other_component must return NULL after the last"),
        ("-DFRAMEWORK=\"osc\"", "its framework is \"osc\"; it must be one of btl, mtl, coll"),
        ("-DNAME=\"My BTL\"", "its name is \"My BTL\"; use lower-case"),
        ("-DPARAM=\"speed\"", "\"speed\" must be in lower case and begin with btl_faulty_"),
        (
            "-DDEFAULT=\"fast\"",
            "btl_faulty_speed is \"fast\", from the default; it must be a whole",
        ),
    ] {
        let parts = faulty(&[define]);
        let said = [&format!("cannot load the component {}/faulty.so", parts.folder()), why];
        for outcome in [alone(&parts, parts.folder()), parts.share(&[]), parts.info(&[])] {
            outcome.failed_saying(&said);
        }
    }
}

#[test]
fn a_broken_rule_or_a_failure_names_the_component() {
    for (define, why) in [
        ("-DNAME=\"tcp\"", "a built-in component has its name"),
        ("-DARM=NULL", "its table lacks the function `arm`"),
        ("-DOPEN=host->fail(host, \"no adapter\")", "faulty.so): no adapter"),
        ("-DOPEN=GLASS_FAILED", "`open` failed, and did not say why"),
        ("-DOPEN=host->number(host, \"typo\")", "the parameter typo, which it does not declare"),
        ("-DOPEN=limits->bandwidth = 0", "a bandwidth above 0"),
        ("-DSEND=GLASS_BUFFERED", "`send` returned 1"),
        ("-DFROM=1000", "a fragment that nobody sent: from rank 1000"),
    ] {
        faulty(&[define]).share(&[]).failed_saying(&["faulty.so", why]);
    }
}

#[test]
fn a_btl_that_declines_leaves_the_job_to_the_others() {
    let parts = faulty(&["-DOPEN=host->decline(host, \"no adapter\")"]);
    let outcome = parts.share(&[("btl_base_verbose", "10")]).succeeded();
    assert_eq!(outcome.stdout, TOTAL);
    assert_has(&outcome.stderr, &["btl faulty: not selected: no adapter"]);
}

#[test]
fn a_component_of_the_first_version_is_loaded_and_a_file_may_hold_several() {
    let declines = "-DOPEN=host->decline(host, \"no adapter\")";
    let parts = faulty(&[declines, "-DVERSION=1", "-DOTHERS=number < 1"]);
    let outcome = parts.share(&[("btl_base_verbose", "10")]).succeeded();
    assert_has(&outcome.stderr, &["btl faulty: not selected", "btl second: not selected"]);
}

#[test]
fn a_component_adds_its_own_sentence_to_the_narration() {
    let parts = faulty(&[concat!(
        "-DOPEN=(host->explain(host, \"btl\", host->is_explained(host) ? \"looks for its adapter\" ",
        ": \"\"), host->decline(host, \"none\"))"
    )]);
    let mut mpiexec = support::command("mpiexec");
    mpiexec.args(["-n", "1", "--explain"]).args(parts.flags(&[])).arg(parts.program());
    assert_has(&support::run(&mut mpiexec).succeeded().stderr, &["btl: looks for its adapter\n"]);
}

#[test]
fn a_path_is_taken_as_people_type_it_or_refused_by_name() {
    let parts = Parts::new().with_c(&example("c/btl_dgram.c"), &[]);
    let folder = parts.folder();
    assert_eq!(alone(&parts, &format!(" {folder}/::{folder}: ")).succeeded().stdout, TOTAL);
    for wrong in [format!("{folder}/absent"), format!("{folder}/btl_dgram.so")] {
        alone(&parts, &wrong).failed_saying(&[
            &wrong,
            "mca_base_component_path",
            "must list folders",
        ]);
    }
    let copy = format!("{folder}/copy.so");
    fs::copy(format!("{folder}/btl_dgram.so"), &copy).unwrap();
    parts.info(&[]).failed_saying(&[&copy, "btl_dgram.so) has the same name"]);
    fs::write(&copy, "not a library").unwrap();
    parts.info(&[]).failed_saying(&[&copy, "keep only components in mca_base_component_path"]);
}

#[test]
fn a_mistyped_name_is_answered_with_the_loaded_one() {
    let parts = Parts::new().with_c(&example("c/btl_dgram.c"), &[]);
    let outcome = parts.share(&[("btl_dgram_eager_limt", "1")]).succeeded();
    assert_has(&outcome.stderr, &["The nearest is btl_dgram_eager_limit"]);
    parts.share(&[("btl", "dgarm,self")]).failed_saying(&["self, sm, tcp, dgram"]);
}

#[test]
fn a_panic_names_the_component_and_the_method() {
    // Each method starts with a line that panics if a variable names it.
    let mine = |mut source: String| {
        for method in ["open", "reach", "send", "progress", "query", "choose", "start"] {
            if let Some(at) = source.rfind(&format!("    fn {method}")) {
                let body = at + source[at..].find("{\n").unwrap() + 2;
                let check =
                    format!("assert!(std::env::var(\"PANIC\").unwrap() != {method:?}, \"oops\");");
                source.insert_str(body, &check);
            }
        }
        source
    };
    let btl = Parts::new().with_edited_rust("mined-btl", "btl-datagram", mine);
    let coll = Parts::new().with_edited_rust("mined-coll", "coll-relay", mine);
    for (parts, name, methods) in [
        (&btl, "btl datagram (", ["open", "reach", "send", "progress"]),
        (&coll, "coll relay (", ["open", "query", "choose", "start"]),
    ] {
        for method in methods {
            let mut mpiexec = support::command("mpiexec");
            mpiexec.env("PANIC", method).args(["-n", "2"]).args(parts.flags(&[("btl", "^sm")]));
            let said = format!("it panicked in `{method}`: oops");
            support::run(mpiexec.arg(parts.program())).failed_saying(&[name, &said, "src/lib.rs:"]);
        }
    }
}

#[test]
fn ranks_that_chose_different_pmls_are_told_so() {
    let parts = Parts::new().with_c(&example("c/mtl_post.c"), &[]);
    let program = parts.program();
    for ([first, second], said) in [
        ([("ob1", ""), ("cm", "soft")], "rank 1 has cm with the MTL soft and rank 0 has ob1"),
        ([("cm", "post"), ("cm", "soft")], "MTL soft and rank 0 has cm with the MTL post"),
    ] {
        let rank = |(pml, mtl)| {
            ["env".into(), format!("GLASS_MCA_pml={pml}"), format!("GLASS_MCA_mtl={mtl}")]
        };
        let mut mpiexec = support::command("mpiexec");
        mpiexec.args(parts.flags(&[])).args(["-n", "1"]).args(rank(first)).arg(&program);
        mpiexec.args([":", "-n", "1"]).args(rank(second)).arg(&program);
        support::run(&mut mpiexec).failed_saying(&["the ranks chose different PMLs", said]);
    }
    parts
        .share(&[("pml", "cm"), ("mtl", "^post,soft,ofi")])
        .failed_saying(&["the cm PML has no MTL"]);
}
