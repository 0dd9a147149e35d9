//! The profiling interface: the user's `MPI_Bcast` gets the program's calls, and only those.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};

use elf::ElfBytes;
use elf::abi::SHT_RELA;
use elf::endian::AnyEndian;
use pretty_assertions::assert_eq;
use tempfile::TempDir;

use crate::build::{TOTAL, example};
use crate::support;

fn share() -> PathBuf {
    support::workspace().join("book/programs/share.c")
}

fn profiler_library(folder: &Path) -> PathBuf {
    let library = folder.join("libcount.so");
    let built = support::compile(&example("pmpi/count_bcasts.c"), folder, &["-shared", "-fPIC"]);
    fs::rename(built, &library).unwrap();
    library
}

/// The allreduce is made to broadcast inside the library, which the profiler must not see.
fn counts_two(command: &[&OsStr]) {
    let mut mpiexec = support::command("mpiexec");
    mpiexec.args(["-n", "3", "--mca", "coll_tuned_allreduce_algorithm", "nonoverlapping"]);
    let outcome = support::run(mpiexec.args(command)).succeeded();
    assert_eq!(outcome.stdout, format!("{TOTAL}MPI_Bcast: 2 calls, 4004 bytes\n"));
}

#[test]
fn in_the_programs_own_file() {
    let folder = TempDir::new().unwrap();
    let texts = [example("pmpi/count_bcasts.c"), share()].map(|it| fs::read_to_string(it).unwrap());
    let source = folder.path().join("both.c");
    fs::write(&source, texts.concat()).unwrap();
    counts_two(&[support::compile(&source, folder.path(), &[]).as_ref()]);
}

#[test]
fn in_a_library_to_the_left_of_ours() {
    let folder = TempDir::new().unwrap();
    let library = profiler_library(folder.path());
    counts_two(&[support::compile(&share(), folder.path(), &[library.to_str().unwrap()]).as_ref()]);
}

#[test]
fn preloaded() {
    let folder = TempDir::new().unwrap();
    let preload = format!("LD_PRELOAD={}", profiler_library(folder.path()).display());
    let program = support::compile(&share(), folder.path(), &[]);
    counts_two(&["-x".as_ref(), preload.as_ref(), program.as_ref()]);
}

/// The MPI names that a library defines, and those that it has the dynamic linker look up.
fn mpi_names(library: &Path) -> [BTreeSet<String>; 2] {
    let bytes = fs::read(library).unwrap();
    let file = ElfBytes::<AnyEndian>::minimal_parse(&bytes).unwrap();
    let (symbols, names) = file.dynamic_symbol_table().unwrap().unwrap();
    let sections = file.section_headers().unwrap().iter().filter(|it| it.sh_type == SHT_RELA);
    let relocations = sections.flat_map(|section| file.section_data_as_relas(&section).unwrap());
    let looked_up = Vec::from_iter(relocations.map(|it| symbols.get(it.r_sym as usize).unwrap()));
    let defined = Vec::from_iter(symbols.iter().filter(|symbol| !symbol.is_undefined()));
    [defined, looked_up].map(|symbols| {
        let names = symbols.iter().map(|symbol| names.get(symbol.st_name as usize).unwrap());
        names.filter(|name| name.contains("MPI_")).map(String::from).collect()
    })
}

/// Only a name that is looked up can lead into someone else's function.
#[test]
fn no_path_in_the_library_leads_to_a_users_mpi_function() {
    let [defined, looked_up] = mpi_names(&support::prefix().join("lib/libmpi_abi.so.1"));
    assert_eq!(looked_up, BTreeSet::new());
    assert!(defined.contains("MPI_Bcast"));
    let twin = |name: &String| name.strip_prefix('P').map_or(format!("P{name}"), String::from);
    assert_eq!(BTreeSet::from_iter(defined.iter().map(twin)), defined);

    let folder = TempDir::new().unwrap();
    let [_, by_the_profiler] = mpi_names(&profiler_library(folder.path()));
    assert!(
        by_the_profiler.contains("PMPI_Bcast"),
        "the search must find a call where there is one"
    );
}
