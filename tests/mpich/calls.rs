//! What C's calls do.

use std::path::Path;
use std::process::Command;

use pretty_assertions::assert_eq;

use crate::{COMPILERS, shell, support};

/// Between them they pass each kind of handle, constant, array, status and callback.
const PROGRAMS: &str = "
    attr/callbacks attr/windows coll/neighbors comm/inter datatype/decoding datatype/operators
    errors/handlers group/sets io/forms pt2pt/buffered pt2pt/completion pt2pt/generalized
    pt2pt/probe rma/requests session/alone spawn/family tool/performance topo/graphs";

#[test]
#[ignore = "needs MPICH"]
fn our_own_programs_pass_when_built_for_mpich() {
    let compile = |source: &Path, folder: &Path, flags: &[&str]| {
        let (mut mpicc, program) = (Command::new(COMPILERS.join("conda/mpicc")), folder.join("it"));
        support::run(mpicc.arg(source).args(flags).args(["-lm", "-o"]).arg(&program)).succeeded();
        program
    };
    for name in PROGRAMS.split_whitespace() {
        let source = support::workspace().join(format!("tests/programs/{name}.c"));
        support::program::check_with(compile, &source, &[vec!["--abi", "mpich"]]);
    }
}

#[test]
#[ignore = "needs MPICH"]
fn each_constant_has_the_value_in_mpichs_header() {
    let script = r#"
        grep -v '^#' "$TOP"/layer4-mpi/api/mpich/constants.txt | xargs -n 2 | grep -v ' variable$' > pairs
        { echo '#include <mpi.h>'
          sed -E 's/(.*) (.*)/_Static_assert((int)(long)(\1) == (int)(\2), "\1");/' pairs; } > all.c
        $CONDA/mpicc -w -fsyntax-only all.c
        wc -l < pairs"#;
    assert!(shell(script).succeeded().stdout.trim().parse::<u32>().unwrap() > 300);
}

#[test]
#[ignore = "needs MPICH"]
fn what_only_mpich_has_works_or_fails_by_name() {
    let run = "$CONDA/mpicc -w $HERE/extensions.c -Wl,-z,now; mpiexec --abi mpich -n 2 ./a.out";
    assert_eq!(shell(run).succeeded().stdout, "done\ndone\n");
    let outcome = shell(&format!("{run} fatal"));
    outcome.failed_saying(&["called MPIX_Comm_revoke, an extension of MPICH's"]);
}
