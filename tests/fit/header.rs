//! The headers give no warning in any C from C99 or any C++ from C++11.

use std::fmt::Write;
use std::fs;

use crate::{shell, support};

const C: [&str; 4] = ["c99", "c11", "c17", "c2x"];
const CXX: [&str; 5] = ["c++11", "c++14", "c++17", "c++20", "c++2b"];

/// A macro can warn only where it is used, so this uses each constant.
fn use_of_every_constant() -> String {
    let header = fs::read_to_string(support::prefix().join("include/mpi.h")).unwrap();
    let mut program =
        String::from("#include <mpi.h>\n#include <glass_component.h>\nint main(void) {\n");
    let is_constant = |name: &str| !name.contains(|it: char| it == '(' || it.is_lowercase());
    for definition in header.lines().filter_map(|line| line.strip_prefix("#define ")) {
        if let Some((name, _)) = definition.split_once(' ').filter(|(name, _)| is_constant(name)) {
            writeln!(program, "    (void){name};").unwrap();
        }
    }
    assert!(program.contains("(void)MPI_COMM_WORLD;"), "{program}");
    program + "}\n"
}

fn assert_clean(compiler: &str, language: &str, standards: &[&str]) {
    let folder = support::scratch();
    fs::write(folder.path().join("uses"), use_of_every_constant()).unwrap();
    for standard in standards {
        let flags = format!("-x {language} -std={standard} -Wall -Wextra -pedantic -Werror");
        shell(&folder, &format!("GLASS_CC={compiler} mpicc {flags} -fsyntax-only uses"))
            .succeeded();
    }
}

#[test]
fn as_c() {
    assert_clean("cc", "c", &C);
}

#[test]
#[ignore = "needs g++ and clang"]
fn as_cxx_and_with_clang() {
    assert_clean("g++", "c++", &CXX);
    assert_clean("clang", "c", &C);
    assert_clean("clang++", "c++", &CXX);
}
