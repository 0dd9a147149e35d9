//! MPICH's three Fortran bindings.

use pretty_assertions::assert_eq;

use crate::shell;

const RUN: &str = "mpiexec --abi mpich -n 2 ./a.out";

#[test]
#[ignore = "needs MPICH and gfortran"]
fn each_binding_works() {
    for build in [
        "$CONDA/mpifort $HERE/older.F90",
        "$DEBIAN/mpifort $HERE/older.F90",
        "$DEBIAN/mpifort -DMODULE $HERE/older.F90",
        "$DEBIAN/mpifort $HERE/modern.f90",
    ] {
        assert_eq!(shell(&format!("{build}; {RUN}")).succeeded().stdout, "done\ndone\n");
    }
}

#[test]
#[ignore = "needs MPICH and gfortran"]
fn reports_name_fortran_lines_and_missing_extensions() {
    let build = "$DEBIAN/mpifort -g $HERE/modern.f90 -Wl,-z,now";
    shell(&format!("{build}; {RUN} hang")).failed_saying(&["deadlock", "modern.f90:", "MPI_Recv"]);
    shell(&format!("{build}; {RUN} revoke")).failed_saying(&["called MPIX_Comm_revoke, an ext"]);
}
