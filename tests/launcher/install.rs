//! `glassmpi install`, `glassmpi run` and the compiler wrappers.

use std::fs;
use std::process::Command;

use nix::sys::signal::Signal;
use pretty_assertions::assert_eq;

use crate::{Bench, kill, run, start, support};

const RING: [&str; 3] = [
    "rank 0 got token 3 back from rank 2",
    "rank 1 got token 1 from rank 0",
    "rank 2 got token 2 from rank 1",
];

fn with_ring() -> Bench {
    let bench = Bench::new();
    fs::copy(support::workspace().join("book/programs/ring.c"), bench.path("ring.c")).unwrap();
    bench
}

/// `glassmpi run` as cargo builds it, outside any tree, with `tmp` for its temporary files.
fn run_uninstalled(bench: &Bench, arguments: &str) -> Command {
    fs::create_dir_all(bench.path("tmp")).unwrap();
    let mut glassmpi = bench.command(env!("CARGO_BIN_EXE_glassmpi"), &format!("run {arguments}"));
    glassmpi.env("TMPDIR", bench.path("tmp"));
    glassmpi
}

fn files_left(bench: &Bench) -> usize {
    fs::read_dir(bench.path("tmp")).unwrap().count()
}

#[test]
fn a_tree_works_after_a_move_to_an_awkward_place() {
    let bench = with_ring();
    let line = r#"set -e; glassmpi install --prefix first > /dev/null; mv first 'a b,c'
        PATH="$PWD/a b,c/bin:$PATH"
        mpicc -c ring.c; mpicc ring.o -o ring; mpirun -n 3 ./ring
        eval "$(mpicc -show ring.c -o shown)"; mpirun -n 3 ./shown
        readelf -d ring | grep -F '(RUNPATH)' | grep -qF 'a b,c/lib'"#;
    let outcome = run(bench.pipeline(line)).succeeded();
    assert_eq!(outcome.sorted_lines(), RING.map(|line| [line; 2]).concat());
    assert_eq!(outcome.stderr, "");
}

#[test]
fn a_prefix_that_cannot_work_is_refused() {
    let bench = Bench::new();
    bench.write("file", "");
    run(bench.command("glassmpi", "install --prefix file")).failed_saying(&["cannot write"]);
    run(bench.command("glassmpi", "install --prefix a:b")).failed_saying(&["colon"]);
}

#[test]
fn installing_replaces_our_older_files_but_never_another_mpis() {
    let bench = Bench::new();
    for theirs in ["bin/mpirun", "include/mpi.h", "lib/libmpi.so"] {
        let line = format!(
            "mkdir -p p/bin p/include p/lib; echo theirs > p/{theirs}; glassmpi install --prefix p"
        );
        run(bench.pipeline(&line)).failed_saying(&[theirs, "belongs to another MPI"]);
        let left = run(bench.pipeline("find p ! -type d -exec cat {} +; rm -r p")).succeeded();
        assert_eq!(left.stdout, "theirs\n");
    }
    let line = "set -e; glassmpi install --prefix p; cd p/share/glassmpi
        touch source/old.rs; printf '\\nold.rs' >> source.list
        glassmpi install --prefix ../..; test ! -e source/old.rs";
    run(bench.pipeline(line)).succeeded();
}

#[test]
fn the_wrappers_answer_build_systems() {
    let bench = Bench::new();
    let ask = |name, line| {
        let mut wrapper = bench.command(name, line);
        wrapper.env("GLASS_CC", "ccache gcc").env("GLASS_CXX", "g++");
        let prefix = support::prefix().to_str().unwrap();
        run(wrapper).succeeded().stdout.replace(prefix, "P").replace('"', "")
    };
    assert_eq!(ask("mpicc", "-showme:compile"), "-IP/include\n");
    assert_eq!(ask("mpicc", "-show -c a.c"), "ccache gcc -IP/include -c a.c\n");
    let link = ask("mpicxx", "--showme:link");
    assert!(link.starts_with("-LP/lib ") && link.ends_with(" -lmpi_abi\n"), "{link}");
    assert_eq!(ask("mpic++", "-show"), format!("g++ -IP/include {link}"));
    assert!(ask("mpicc", "--showme:version").contains(env!("CARGO_PKG_VERSION")));
    run(bench.command("mpicc", "-showme:nothing")).failed_saying(&["compile, link"]);
    run(bench.command("mpicc", "-v")).succeeded();
}

#[test]
#[ignore = "needs pkg-config and a C++ compiler"]
fn pkg_config_and_mpicxx_build_programs_that_run() {
    let bench = with_ring();
    let mut shell = bench.pipeline(
        "cc ring.c $(pkg-config --cflags --libs glassmpi) && mpiexec -n 3 ./a.out && \
         cp ring.c ring.cpp && glassmpi run -n 3 ring.cpp && mpicxx ring.cpp && mpiexec -n 3 ./a.out",
    );
    shell.env("PKG_CONFIG_PATH", support::prefix().join("lib/pkgconfig"));
    assert_eq!(run(shell).succeeded().sorted_lines(), RING.map(|line| [line; 3]).concat());
}

#[test]
fn run_compiles_launches_and_leaves_no_file() {
    let bench = with_ring();
    for flags in ["-n 3", "--mca btl tcp,self -np 3"] {
        let outcome = run(run_uninstalled(&bench, &format!("{flags} ring.c"))).succeeded();
        assert_eq!((outcome.sorted_lines(), files_left(&bench)), (RING.to_vec(), 0));
    }
}

#[test]
fn run_passes_arguments_on_and_tidies_up_even_when_killed() {
    let bench = Bench::new();
    let text = "#include <stdio.h>\n#include <unistd.h>\n\
                int main(int n, char **words) { while (--n) puts(words[n]); pause(); }";
    bench.write("echo.c", text);
    let job = start(run_uninstalled(&bench, "-n 1 echo.c -n -- --help"));
    job.await_output("--help\n--\n-n\n", 1);
    assert_eq!(files_left(&bench), 1);
    kill(job.child.id(), Signal::SIGKILL);
    bench.assert_nothing_is_left();
    assert_eq!(files_left(&bench), 0);
}

#[test]
fn run_says_why_it_cannot_compile() {
    let bench = Bench::new();
    bench.write("bad.c", "int main(void) { return oops; }");
    run(run_uninstalled(&bench, "bad.c")).failed_saying(&["oops", "bad.c did not compile"]);
    run(run_uninstalled(&bench, "missing.c")).failed_saying(&["cannot read missing.c"]);
    for mut command in [run_uninstalled(&bench, "bad.c"), bench.command("mpicc", "bad.c")] {
        command.env("PATH", "/missing");
        run(command).failed_saying(&["C compiler `cc` was not found", "apt install gcc"]);
    }
    assert_eq!(files_left(&bench), 0);
}
