//! The Fortran bindings: programs, reports, build systems, and where the bindings get built.

#[path = "../support/mod.rs"]
mod support;

use std::process::Command;
use std::{env, fs, iter};

use pretty_assertions::assert_eq;
use support::Outcome;

/// Runs a script in a copy of `project/`, with our `bin` first on `PATH`. `$HERE` is this folder, and
/// `$STRICT` makes gfortran a linter.
fn shell(script: &str) -> Outcome {
    let (folder, path) = (support::scratch(), env::var_os("PATH").unwrap());
    let path = iter::once(support::prefix().join("bin")).chain(env::split_paths(&path));
    let mut bash = Command::new("bash");
    bash.args(["-euo", "pipefail", "-c", &format!("cp \"$HERE\"/project/* .; {script}")]);
    bash.current_dir(&folder).env_clear().env("PATH", env::join_paths(path).unwrap());
    bash.env("HERE", support::workspace().join("tests/fortran"));
    bash.env("STRICT", "-g -Wall -Wextra -Werror")
        .env("XDG_CACHE_HOME", folder.path().join("cache"));
    support::run(bash.env("GLASS_MCA_mca_base_param_files", "/dev/null"))
}

#[track_caller]
fn assert_greets(script: &str) {
    let outcome = shell(script).succeeded();
    assert_eq!(outcome.stdout.lines().last(), Some("2 ranks of Fortran"), "{outcome}");
}

#[test]
#[ignore = "needs gfortran"]
fn array_sections_act_as_contiguous_copies() {
    for module in ["-DF08", "-UF08"] {
        shell(&format!("mpifort $STRICT {module} \"$HERE/sections.F90\"; mpiexec -n 2 ./a.out"))
            .succeeded();
    }
}

#[test]
#[ignore = "needs gfortran"]
fn a_program_in_the_oldest_style() {
    // Buffers of several types earn a warning that has no switch.
    shell("mpif77 -O2 \"$HERE/old.f\"; mpiexec -n 2 ./a.out").succeeded();
}

#[test]
#[ignore = "needs gfortran"]
fn attributes_statuses_and_tools_cross_between_languages() {
    let script = r#"mpicc $STRICT -c -o c.o "$HERE/languages.c"
                    mpif90 $STRICT "$HERE/languages.f90" c.o; mpiexec -n 2 ./a.out"#;
    shell(script).succeeded();
}

#[test]
#[ignore = "needs gfortran"]
fn every_procedure_of_the_modules_is_in_the_library() {
    let script = r#"cd "$(mpifort -showme:libdirs | cut -d' ' -f1)"; export LC_ALL=C
        declared() {
            sed -nE '/abstract/,/end interface/d; s/^ *(subroutine|function) (P?MPI_\w+).*/\L\2_/p
                s/.*name="(\w+)".*/\1/p' fortran-glue/mpi*.f90 | sort -u
        }
        declared | wc -l; comm -23 <(declared) <(nm -D --defined-only -j libmpifort_abi.so | sort)"#;
    let outcome = shell(script).succeeded();
    let (declared, missing) = outcome.stdout.split_once('\n').unwrap();
    assert!(declared.parse::<usize>().unwrap() > 1800 && missing.is_empty(), "{outcome}");
}

#[test]
#[ignore = "needs gfortran"]
fn reports_show_fortran_lines() {
    let source =
        fs::read_to_string(support::workspace().join("tests/fortran/mistakes.f90")).unwrap();
    let scenes = [
        ("deadlock", ""),
        ("error", ""),
        ("crash", ""),
        ("check", "--check"),
        ("profile", "--profile"),
    ];
    for (scene, flag) in scenes {
        let script =
            format!("FFLAGS=$STRICT glassmpi run -n 2 {flag} \"$HERE/mistakes.f90\" {scene}");
        let outcome = shell(&script);
        let line = source.lines().position(|it| it.ends_with(&format!("! {scene}"))).unwrap() + 1;
        let report = &outcome.stderr;
        assert!(report.contains(&format!("mistakes.f90:{line}")), "{outcome}");
        assert!(!report.contains("mpi.c:") && !report.contains("_f08"), "{outcome}");
    }
}

#[test]
#[ignore = "needs gfortran"]
fn run_leaves_no_module_behind() {
    assert_greets("FFLAGS=$STRICT glassmpi run -n 2 hello.f90; test ! -e greetings.mod");
}

#[test]
#[ignore = "needs gfortran, cmake and ninja"]
fn cmake() {
    assert_greets("cmake -G Ninja -B build; cmake --build build; mpiexec -n 2 build/hello");
}

#[test]
#[ignore = "needs gfortran and meson"]
fn meson() {
    assert_greets("meson setup build; meson compile -C build; mpiexec -n 2 build/hello");
}

#[test]
#[ignore = "needs gfortran and pkg-config"]
fn install_builds_what_pkg_config_names_and_it_can_be_moved() {
    assert_greets(
        "glassmpi install --prefix first; mv first second
         PKG_CONFIG_PATH=$PWD/second/lib/pkgconfig pkg-config --cflags --libs mpi-fort |
             xargs gfortran hello.f90
         second/bin/mpiexec -n 2 ./a.out",
    );
}

/// As in a tree that is read-only, which root could write to all the same.
#[test]
#[ignore = "needs gfortran"]
fn a_program_outlives_the_cache_that_a_package_builds_in() {
    let script = r#"GLASS_DEFER_FORTRAN=1 glassmpi install --prefix p
        mkdir -p p/lib/glassmpi; touch p/lib/glassmpi/managed
        p/bin/mpifort -c hello.f90 & p/bin/mpifort -g "$HERE/mistakes.f90"; wait $!
        p/bin/mpifort -o hello hello.o; p/bin/mpiexec -n 2 ./a.out error || true
        rm -r cache/glassmpi/gfortran-*; p/bin/mpiexec -n 2 ./hello"#;
    let outcome = shell(script).succeeded();
    assert!(outcome.stdout.ends_with("2 ranks of Fortran\n"), "{outcome}");
    let report = &outcome.stderr;
    assert!(report.contains("mistakes.f90:") && !report.contains("mpi.c:"), "{outcome}");
}

#[test]
fn without_a_compiler_the_wrapper_says_what_to_install() {
    for command in ["mpifort hello.f90", "mpif77 -show", "glassmpi run hello.f90"] {
        shell(&format!("GLASS_FC=no-such-compiler {command}"))
            .failed_saying(&["`no-such-compiler` was not found", "apt install gfortran"]);
    }
    for wrong in ["cc", "mpifort"] {
        shell(&format!("GLASS_FC={wrong} mpifort hello.f90")).failed_saying(&["is neither"]);
    }
    let outcome = shell("GLASS_FC=no-such-compiler glassmpi install --prefix p").succeeded();
    assert_eq!(outcome.stderr, "");
}
