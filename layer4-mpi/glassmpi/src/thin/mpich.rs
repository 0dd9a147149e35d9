//! MPICH's libraries, over ours.
//!
//! The loader takes a library that is preloaded for any other of the same name, whatever a program's
//! run path says. But it also searches a preloaded one first, ahead of a PMPI tool that the program
//! links. So those with MPICH's names are empty, and only need [`TRANSLATION`] or [`FORTRAN_GLUE`],
//! which then come after all that the program names itself.

use std::ffi::OsString;
use std::path::PathBuf;
use std::{env, fs, thread};

use anyhow::{Context, Result};
use glass_api::Api;
use glass_api::mpich::Mpich;

use super::{Thin, Workshop};
use crate::compiler::C;
use crate::tree::{SONAME, Tree};

/// With the value `mpich`, it has a launcher put its ranks on these libraries.
pub const VARIABLE: &str = "GLASS_ABI";
/// Tells the translation which file is our library.
pub const LIBRARY_VARIABLE: &str = "GLASS_ABI_LIBRARY";
const TRANSLATION: &str = "libglass_mpich.so";
const FORTRAN_GLUE: &str = "libglass_mpich_fortran.so";
/// MPICH's and Intel MPI's, then Debian's.
const NAMES: [&str; 4] =
    ["libmpi.so.12", "libmpifort.so.12", "libmpich.so.12", "libmpichfort.so.12"];

fn thin() -> Thin {
    Thin::new("mpich", ())
}

/// Builds them into a tree if `prebuild`, or copies them if this command's own tree has them.
pub fn install(tree: &Tree, prebuild: bool) -> Result<()> {
    let Some(built) = thin().find_in_tree() else {
        return if prebuild { thin().install(tree, build) } else { Ok(()) };
    };
    thin().install(tree, |workshop| {
        for file in fs::read_dir(built)? {
            let file = file?;
            fs::copy(file.path(), workshop.out.join(file.file_name()))?;
        }
        Ok(())
    })
}

/// What a rank needs in its environment. `given` looks up what it would have had.
pub fn variables(given: impl Fn(&str) -> Option<OsString>) -> Result<Vec<(OsString, OsString)>> {
    let folder = thin().find_or_build(build)?;
    let library = Tree::for_compiling(&folder)?.lib().join(SONAME);
    let after_given = |name: &str, ours: OsString| {
        let given = given(name).filter(|it| !it.is_empty());
        (name.into(), Vec::from_iter(given.into_iter().chain([ours])).join(":".as_ref()))
    };
    let mut variables = vec![
        (LIBRARY_VARIABLE.into(), library.into()),
        // mpi4py would open the MPI in its environment by its path, to ask which ABI that has.
        ("MPI4PY_LIBMPI".into(), folder.join(NAMES[0]).into()),
        // AddressSanitizer refuses to start behind any preloaded library, even an empty one.
        after_given("ASAN_OPTIONS", "verify_asan_link_order=0".into()),
    ];
    let mut preloaded = NAMES.map(|name| folder.join(name));
    // A space ends a path in LD_PRELOAD, so then the loader must search for them.
    if folder.as_os_str().as_encoded_bytes().contains(&b' ') {
        preloaded = NAMES.map(unique_name);
        variables.push(after_given("LD_LIBRARY_PATH", folder.into()));
    }
    let preloaded = env::join_paths(preloaded).context("the folder's name has a colon in it")?;
    variables.push(after_given("LD_PRELOAD", preloaded));
    Ok(variables)
}

/// A name that no run path leads elsewhere.
fn unique_name(name: &str) -> PathBuf {
    format!("libglass_as_{name}").into()
}

fn build(workshop: &Workshop) -> Result<()> {
    let api = Api::mpi();
    let mpich = Mpich::new(&api);
    let (c, fortran) = (mpich.sources(), mpich.fortran_sources());
    workshop.write("mpich/mpi.h", &mpich.header())?;
    c.iter().chain(&fortran).try_for_each(|(name, text)| workshop.write(name, text))?;
    workshop.write("empty.c", "typedef int nothing;\n")?;

    link(workshop, TRANSLATION, &compile(workshop, &c)?, &[])?;
    link(workshop, FORTRAN_GLUE, &compile(workshop, &fortran)?, &[TRANSLATION])?;
    for name in NAMES {
        let needs = if name.contains("fort") { FORTRAN_GLUE } else { TRANSLATION };
        link(workshop, name, &["empty.c".into()], &[needs])?;
        fs::copy(workshop.out.join(name), workshop.out.join(unique_name(name)))?;
    }
    Ok(())
}

/// Compiles the `.c` files side by side, and returns the objects' names.
fn compile(workshop: &Workshop, sources: &[(String, String)]) -> Result<Vec<String>> {
    let compile_one = |unit: &String| {
        let (mut cc, object) = (workshop.compiler(&C), format!("{unit}.o"));
        // With lines, a debugger steps through to our library.
        cc.args(["-c", "-fPIC", "-O1", "-g1", "-Impich", unit, "-o", &object]);
        workshop.run(&C, &mut cc).map(|()| object)
    };
    let units = sources.iter().map(|it| &it.0).filter(|name| name.ends_with(".c"));
    thread::scope(|scope| {
        let compilers = Vec::from_iter(units.map(|unit| scope.spawn(move || compile_one(unit))));
        compilers.into_iter().map(|it| it.join().expect("it only runs a compiler")).collect()
    })
}

fn link(workshop: &Workshop, name: &str, inputs: &[String], needs: &[&str]) -> Result<()> {
    let mut cc = workshop.compiler(&C);
    cc.args(["-shared", "-fPIC", "-pthread", "-o"]).arg(workshop.out.join(name)).args(inputs);
    // The second folder is for a copy in the tree's `lib`, where mpi4py looks.
    cc.arg(format!("-Wl,-soname,{name},--enable-new-dtags,-rpath,$ORIGIN:$ORIGIN/glassmpi/mpich"));
    cc.args(["-ldl", "-Wl,--no-as-needed"]).args(needs.iter().map(|it| workshop.out.join(it)));
    workshop.run(&C, &mut cc)
}
