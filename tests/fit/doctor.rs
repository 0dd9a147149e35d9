//! `glassmpi doctor` on a sound machine, and on one with each fault.

use pretty_assertions::assert_eq;

use crate::support::{self, Outcome};
use crate::{assert_prints, shell};

fn doctor(script: &str) -> Outcome {
    shell(support::scratch(), script)
}

#[test]
fn a_sound_machine_passes_and_nothing_is_left() {
    let outcome = doctor("mkdir tmp; TMPDIR=$PWD/tmp glassmpi doctor; rmdir tmp").succeeded();
    let subjects = ["PATH", "Library", "C compiler", "TCP", "Shared memory"];
    assert_prints(&outcome, &subjects.map(|it| format!("ok    {it}")).each_ref().map(|it| &**it));
}

#[test]
fn missing_tools_are_named_with_what_to_install() {
    let outcome = doctor("PATH=${PATH%%:*} glassmpi doctor");
    let advice = ["apt install gcc", "apt install g++", "apt install gdb", "cargo install mdbook"];
    assert_prints(&outcome, &advice);
    assert_prints(&outcome, &["FAIL  C compiler", "note  gdb", "note  Rust"]);
    assert_eq!(outcome.code(), Some(1));
}

#[test]
fn another_mpi_that_comes_first_is_found() {
    let outcome = doctor(
        "mkdir other; touch other/mpirun other/libmpi_abi.so.1; chmod +x other/*
         PATH=$PWD/other:$PATH LD_LIBRARY_PATH=$PWD/other glassmpi doctor",
    );
    assert_prints(&outcome, &["other/mpirun belongs to another MPI", "export PATH="]);
    assert_prints(&outcome, &["FAIL  Library", "other/libmpi_abi.so.1 in place of ours"]);
    assert_eq!(outcome.code(), Some(1));
}

#[test]
#[ignore = "needs pkg-config"]
fn the_advice_for_pkg_config_works() {
    let outcome = doctor(
        r#"glassmpi install --prefix 'a b'; PATH="$PWD/a b/bin:$PATH"; export PKG_CONFIG_LIBDIR=$PWD
           printf 'libdir=/other\nName: a\nDescription: b\nVersion: 1\n' > mpi.pc
           glassmpi doctor | tee told; eval "$(grep PKG_CONFIG_PATH told)"; glassmpi doctor"#,
    );
    let told = ["note  pkg-config     it finds another MPI", "ok    pkg-config"];
    assert_prints(&outcome.succeeded(), &told);
}

#[test]
fn a_forbidden_system_call_is_a_note_with_its_cost() {
    for (call, note, cost) in [
        ("memfd_create", "note  Shared memory", "ranks will use TCP"),
        ("process_vm_readv", "note  Single copy", "stalls while its sender computes"),
    ] {
        let forbid = "cc \"$TOP/tests/launcher/programs/forbid.c\" -o forbid; ./forbid";
        let outcome = doctor(&format!("{forbid} {call} \"$(command -v glassmpi)\" doctor"));
        assert_prints(&outcome.succeeded(), &[note, cost]);
    }
}
