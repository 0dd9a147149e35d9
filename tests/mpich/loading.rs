//! Which library a program gets.

use pretty_assertions::assert_eq;

use crate::shell;

const TWO_ON_OURS: &str = "Glass MPI, 2 on this host\nGlass MPI, 2 on this host\n";

#[test]
#[ignore = "needs MPICH"]
fn no_run_path_or_wrapper_keeps_a_program_on_mpich() {
    for script in [
        "$CONDA/mpicc $HERE/which.c; mpiexec --abi mpich -n 2 ./a.out",
        "$DEBIAN/mpicc $HERE/which.c; mpiexec --abi mpich -n 2 sh -c 'env ./a.out; true'",
        "$CONDA/mpicc $HERE/which.c; GLASS_ABI=mpich LD_LIBRARY_PATH=$CONDA/prefix/lib mpiexec -n 2 ./a.out",
        // As Python loads a module.
        r#"$CONDA/mpicc -shared -fPIC -Dmain=start $HERE/which.c -o module.so
           echo '#include <dlfcn.h>
                 int main(int count, char **words) {
                     return ((int (*)(int, char **))dlsym(dlopen("./module.so", RTLD_NOW), "start"))(count, words); }' > host.c
           cc host.c -ldl; mpiexec --abi mpich -n 2 ./a.out"#,
        "cp -a \"$(dirname \"$(command -v mpiexec)\")/..\" 'a b'
         $CONDA/mpicc $HERE/which.c; 'a b'/bin/mpiexec --abi mpich -n 2 ./a.out",
    ] {
        let outcome = shell(script).succeeded();
        assert_eq!((&*outcome.stdout, &*outcome.stderr), (TWO_ON_OURS, ""), "{outcome}");
    }
}

#[test]
#[ignore = "needs MPICH"]
fn other_hosts_and_spawned_jobs_get_ours_too() {
    let script = r#"
        echo 'host=$1; shift; exec env -i ON=$host PATH="$PATH" sh -c "exec $*"' > agent
        $CONDA/mpicc $HERE/which.c
        mpiexec --abi mpich --mca plm_rsh_agent 'sh agent' -H localhost,a ./a.out b"#;
    assert_eq!(
        shell(script).succeeded().sorted_lines(),
        ["Glass MPI, 1 on b", "Glass MPI, 2 on a", "Glass MPI, 2 on this host"]
    );
}

#[test]
#[ignore = "needs MPICH"]
fn a_pmpi_tool_stays_in_front() {
    let build = r#"
        echo '#include <mpi.h>
              #include <stdio.h>
              int MPI_Finalize(void) { puts("seen"); return PMPI_Finalize(); }' > tool.c
        $CONDA/mpicc -shared -fPIC tool.c -o tool.so"#;
    for run in [
        "$CONDA/mpicc $HERE/which.c ./tool.so; mpiexec --abi mpich -n 1 ./a.out",
        "$CONDA/mpicc $HERE/which.c; mpiexec --abi mpich -n 1 -x LD_PRELOAD=./tool.so ./a.out",
    ] {
        let outcome = shell(&format!("{build}\n{run}")).succeeded();
        assert_eq!(outcome.stdout, "Glass MPI, 1 on this host\nseen\n");
    }
}

#[test]
#[ignore = "needs MPICH"]
fn whatever_mpich_exports_for_programs_is_there() {
    let script = r#"
        names() { nm -D --defined-only "$@" | awk 'NF == 3 { print $3 }' | sort -u; }
        ours=$(dirname "$(command -v mpiexec)")/../lib/glassmpi/mpich
        names "$ours"/libglass_mpich{,_fortran}.so > ours
        names $CONDA/prefix/lib/libmpi{,fort}.so $DEBIAN/prefix/lib/libmpich{,fort}.so > theirs
        grep -E '^(P?MPIX?_[A-Z][a-z]|p?mpix?r?_.*[^_]_$)' theirs > wanted
        test "$(wc -l < wanted)" -gt 3000
        comm -23 wanted ours"#;
    assert_eq!(shell(script).succeeded().stdout, "");
}

#[test]
#[ignore = "needs MPICH, gfortran and CMake"]
fn a_wrong_pairing_gets_one_line_with_the_fix() {
    let mixed = "cmake $HERE/mixed -DMPI_Fortran_COMPILER=$CONDA/mpifort > log; make > log";
    for (script, fix) in [
        ("$CONDA/mpicc $HERE/which.c; mpiexec -n 1 ./a.out", "`mpiexec --abi mpich`"),
        (&format!("{mixed}; ! mpiexec -n 2 ./mixed"), "with Glass MPI's mpifort"),
    ] {
        let outcome = shell(&format!("export FI_PROVIDER=tcp FI_TCP_IFACE=lo; {script}"));
        let outcome = outcome.succeeded();
        assert!(outcome.stderr.lines().count() == 1 && outcome.stderr.contains(fix), "{outcome}");
    }
}
