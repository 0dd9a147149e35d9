//! Each build system finds us by `PATH` alone, and builds programs that run.

use pretty_assertions::assert_eq;

use crate::{shell, support};

const GREETING: &str = concat!("2 ranks of Glass MPI ", env!("CARGO_PKG_VERSION"));

/// Runs `script` in a copy of the project, and counts the jobs that ran on our library.
fn good_jobs(script: &str) -> usize {
    let script = format!("cp \"$TOP\"/tests/fit/project/* .; {script}");
    let outcome = shell(support::scratch(), &script).succeeded();
    outcome.stdout.lines().filter(|line| *line == GREETING).count()
}

#[test]
#[ignore = "needs cmake, ninja and g++"]
fn cmake() {
    assert_eq!(good_jobs("cmake -G Ninja -B build; cmake --build build --target run"), 2);
}

#[test]
#[ignore = "needs meson and g++"]
fn meson() {
    let script = "meson setup build; meson compile -C build
                  mpiexec -n 2 build/hello_c; mpiexec -n 2 build/hello_cpp";
    assert_eq!(good_jobs(script), 2);
}

#[test]
#[ignore = "needs autoconf and make"]
fn autoconf() {
    assert_eq!(good_jobs("autoconf; ./configure CC=mpicc; make; mpiexec -n 2 ./hello"), 1);
}

#[test]
#[ignore = "needs pkg-config"]
fn pkg_config_given_the_file() {
    let script = r#"pkg-config --cflags --libs "$(mpicc -showme:libdirs)/pkgconfig/mpi.pc" |
                    xargs cc hello.c; mpiexec -n 2 ./a.out"#;
    assert_eq!(good_jobs(script), 1);
}

#[test]
fn lmpi_links_the_standard_abi() {
    let script = r#"lib=$(mpicc -showme:libdirs)
                    cc hello.c $(mpicc -showme:compile) -L"$lib" -Wl,-rpath,"$lib" -lmpi
                    [ "$(readelf -d a.out | grep -o 'libmpi.*\.so[.0-9]*')" = libmpi_abi.so.1 ]
                    mpiexec -n 2 ./a.out; mpicc hello.c -lmpi; mpiexec -n 2 ./a.out"#;
    assert_eq!(good_jobs(script), 2);
}

#[test]
fn the_wrappers_answer_with_one_dash_or_two() {
    let questions = ["command", "compile", "link", "incdirs", "libdirs", "libs", "version"];
    for wrapper in ["mpicc", "mpicxx"] {
        for question in questions {
            let [one, two] = ["-", "--"].map(|dashes| {
                shell(".", &format!("{wrapper} {dashes}showme:{question}")).succeeded().stdout
            });
            assert!(one.len() > 1 && one == two, "{wrapper} {question}: {one:?} and {two:?}");
        }
    }
}

#[test]
fn the_commands_answer_to_debians_names() {
    let script = "for name in mpicc.glassmpi mpirun.glassmpi; do ln -s \"$(command -v glassmpi)\" $name; done
                  ./mpicc.glassmpi hello.c; ./mpirun.glassmpi -n 2 ./a.out";
    assert_eq!(good_jobs(script), 1);
}
