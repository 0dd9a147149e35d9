//! The Fortran bindings: `mpif.h`, the modules and `libmpifort_abi`.
//!
//! A `.mod` file belongs to one compiler, so each has a folder of its own, such as `gfortran-12`.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs, thread};

use anyhow::{Context, Result, bail, ensure};
use glass_api::Api;
use glass_api::fortran::{self, Dialect, GENERATED};

use super::{Thin, Workshop};
use crate::compiler::{C, FORTRAN, Flags};
use crate::source::FORTRAN_GLUE;
use crate::tree::Tree;
use crate::{files, shell};

/// With this set, `install` leaves the bindings to the first `mpifort`.
pub const DEFER: &str = "GLASS_DEFER_FORTRAN";
const SONAME: &str = "libmpifort_abi.so.1";
const PKG_CONFIG: &str = "mpi-fort.pc";
/// The first version with `-fallow-argument-mismatch`, and the first that needs it.
const OLDEST_GFORTRAN: u32 = 10;
/// The first version that makes `BIND(C)` descriptors itself. Earlier ones left it to their library.
const GFORTRAN_THAT_BINDS_C: u32 = 12;

/// The user's Fortran compiler. The glue reads its array descriptors, so it must be one that we know.
struct Compiler {
    is_flang: bool,
    major_version: u32,
}

/// What `mpifort` adds to a command line. The bindings are built if they are not there yet.
pub fn flags(tree: &Tree) -> Result<Flags> {
    let compiler = Compiler::identify()?;
    let folder = compiler.thin().find_or_build(|shop| compiler.build(shop))?;
    let mut flags = Flags::of_library(tree);
    if folder.starts_with(tree.lib()) {
        flags.add_first(&folder, "mpifort_abi", true);
        if !tree.pkg_config().join(PKG_CONFIG).exists() {
            // The tree may be somebody else's, and the compiler does not need these.
            let _ = compiler.make_default(tree);
        }
    } else {
        // A cache may be emptied, and other hosts may not see it, so no program may need it to run.
        flags.add_first(&folder, "mpifort_static", false);
    }
    flags.compile_options.extend(compiler.options());
    Ok(flags)
}

/// The folder with the glue's source, once the bindings have been built.
pub fn sources() -> Result<PathBuf> {
    let folder = Compiler::identify()?.thin().find().context("the Fortran bindings are gone")?;
    Ok(folder.join(FORTRAN_GLUE))
}

/// Builds the bindings into a tree that is being installed, if there is a Fortran compiler.
pub fn install(tree: &Tree) -> Result<()> {
    let is_deferred = env::var_os(DEFER).is_some_and(|it| !it.is_empty());
    if is_deferred || version_query().output().is_err() {
        return Ok(());
    }
    let compiler = Compiler::identify()?;
    compiler.thin().install(tree, |shop| compiler.build(shop))?;
    compiler.make_default(tree)
}

/// Such as `gfortran-12`, or else why there can be no bindings.
pub fn compiler_name() -> Result<String> {
    Ok(Compiler::identify()?.name())
}

fn version_query() -> Command {
    let words = FORTRAN.compiler();
    let mut command = Command::new(&words[0]);
    command.args(&words[1..]).arg("--version").stdin(Stdio::null());
    command
}

impl Compiler {
    fn identify() -> Result<Compiler> {
        // If the user has named this wrapper as the compiler, it would call itself without end.
        const ASKING: &str = "GLASS_ASKS_FORTRAN_VERSION";
        ensure!(env::var_os(ASKING).is_none(), "the Fortran compiler is mpifort itself");
        let output = version_query().env(ASKING, "1").output();
        let output = output.map_err(|cause| FORTRAN.cannot_start(&cause))?;
        let text = String::from_utf8_lossy(&output.stdout);
        Compiler::described_by(text.lines().next().unwrap_or_default()).with_context(|| {
            format!(
                "the Fortran bindings need gfortran {OLDEST_GFORTRAN} or later, or LLVM's Flang, \
                 and `{}` is neither. Name one in the variable GLASS_FC",
                shell::join(FORTRAN.compiler())
            )
        })
    }

    /// As in `GNU Fortran (Debian 12.2.0-14) 12.2.0`, or `Debian flang-new version 19.1.7 (3)`.
    fn described_by(line: &str) -> Option<Compiler> {
        let is_flang = line.contains("flang");
        let (_, version) = match is_flang {
            true => line.split_once(" version ")?,
            false => line.strip_prefix("GNU Fortran")?.split_once(") ")?,
        };
        let major_version = version.split('.').next()?.parse().ok()?;
        (major_version >= OLDEST_GFORTRAN).then_some(Compiler { is_flang, major_version })
    }

    fn name(&self) -> String {
        format!("{}-{}", if self.is_flang { "flang" } else { "gfortran" }, self.major_version)
    }

    fn thin(&self) -> Thin {
        Thin::new(&self.name(), ())
    }

    /// With `mpif.h`, one file passes buffers of several types to the same procedure.
    fn options(&self) -> Option<&'static str> {
        (!self.is_flang).then_some("-fallow-argument-mismatch")
    }

    fn build(&self, shop: &Workshop) -> Result<()> {
        let (api, sources) = (Api::mpi(), shop.out.join(FORTRAN_GLUE));
        let mut glue = fortran::glue(&api, &Dialect::STANDARD);
        glue.extend(fortran::STANDARD_ABI.map(|(name, text)| (name.into(), text.into())));
        let binds_c = !self.is_flang && self.major_version >= GFORTRAN_THAT_BINDS_C;
        if binds_c {
            glue.extend(fortran::bind_c_glue(&api));
        }
        let modules =
            fortran::modules(&api, binds_c).map(|(name, text)| (String::from(name), text));
        for (name, text) in glue.iter().chain(&modules) {
            files::write(&sources.join(name), text.as_bytes(), 0o644)?;
        }
        files::write(&shop.out.join("mpif.h"), fortran::include_file(&api).as_bytes(), 0o644)?;

        let compile_c = |is_generated: bool| {
            let files = glue.iter().filter(|it| it.1.starts_with(GENERATED) == is_generated);
            let names = files.map(|it| &it.0).filter(|name| name.ends_with(".c"));
            let mut cc = shop.compiler(&C);
            // The generated functions are only calls, which optimising would hardly speed up.
            cc.args(["-c", "-g", "-fPIC", if is_generated { "-O0" } else { "-O2" }]);
            cc.args(self.is_flang.then_some("-DFLANG")).arg("-I").arg(shop.tree.include());
            let (from, to) = (shop.out.display(), shop.destination.display());
            cc.arg(format!("-fdebug-prefix-map={from}={to}"));
            shop.run(&C, cc.args(names.map(|name| sources.join(name))))
        };
        let compile_modules = || {
            modules.iter().try_for_each(|(name, _)| {
                let mut fc = shop.compiler(&FORTRAN);
                fc.args(["-c", "-O1", "-fPIC", "-J"]).arg(&shop.out).arg(sources.join(name));
                shop.run(&FORTRAN, &mut fc)
            })
        };
        thread::scope(|scope| {
            let generated = scope.spawn(|| compile_c(true));
            let rest = compile_modules().and_then(|()| compile_c(false));
            rest.and(generated.join().expect("it only runs a compiler"))
        })?;
        link(shop)
    }

    /// Puts this compiler's files where pkg-config, and a makefile that knows only the prefix, look.
    fn make_default(&self, tree: &Tree) -> Result<()> {
        let folder = format!("glassmpi/{}", self.name());
        for name in ["mpif.h", "mpi.mod", "mpi_f08.mod"] {
            files::link(&tree.include().join(name), &format!("../lib/{folder}/{name}"))?;
        }
        for name in [SONAME, "libmpifort_abi.so"] {
            files::link(&tree.lib().join(name), &format!("{folder}/{SONAME}"))?;
        }
        let text = format!(
            "libdir=${{pcfiledir}}/..\nfortrandir=${{libdir}}/{folder}\n\n\
             Name: Glass MPI for Fortran\nDescription: mpif.h, mpi and mpi_f08, for {}\n\
             Version: {}\nCflags: -I${{fortrandir}} {}\n\
             Libs: -L${{fortrandir}} -L${{libdir}} -Wl,-rpath,${{fortrandir}} -Wl,-rpath,${{libdir}} \
             -Wl,--enable-new-dtags -lmpifort_abi -lmpi_abi\n",
            self.name(),
            env!("CARGO_PKG_VERSION"),
            self.options().unwrap_or_default(),
        );
        files::write(&tree.pkg_config().join(PKG_CONFIG), text.as_bytes(), 0o644)
    }
}

/// The modules' objects need nothing from a Fortran compiler's own library, so `cc` links them.
fn link(shop: &Workshop) -> Result<()> {
    let paths = fs::read_dir(&shop.scratch)?.flatten().map(|entry| entry.path());
    let mut objects: Vec<PathBuf> =
        paths.filter(|it| it.extension() == Some("o".as_ref())).collect();
    objects.sort();
    let mut cc = shop.compiler(&C);
    cc.args(["-shared", "-pthread", "-o"]).arg(shop.out.join(SONAME)).args(&objects);
    // The loader may come here through the link in `lib`.
    cc.arg(format!("-Wl,-soname,{SONAME},--enable-new-dtags,-rpath,$ORIGIN/../..:$ORIGIN"));
    shop.run(&C, cc.arg("-L").arg(shop.tree.lib()).arg("-lmpi_abi"))?;
    files::link(&shop.out.join("libmpifort_abi.so"), SONAME)?;
    archive(&shop.out.join("libmpifort_static.a"), &objects)
}

fn archive(path: &Path, objects: &[PathBuf]) -> Result<()> {
    let output = Command::new("ar").arg("rcs").arg(path).args(objects).output();
    let output = output.context("cannot start `ar`; install binutils")?;
    if !output.status.success() {
        bail!("ar failed:\n{}", String::from_utf8_lossy(&output.stderr).trim_end());
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_compiler_is_known_by_its_first_line() {
        for (line, name) in [
            ("GNU Fortran (Debian 12.2.0-14+deb12u1) 12.2.0", Some("gfortran-12")),
            ("GNU Fortran (GCC) 11.4.1 20231218 (Red Hat 11.4.1-3)", Some("gfortran-11")),
            ("Debian flang-new version 19.1.7 (3~deb12u1)", Some("flang-19")),
            ("GNU Fortran (GCC) 8.5.0", None),
            ("ifx (IFX) 2025.0.4 20241205", None),
            ("", None),
        ] {
            assert_eq!(Compiler::described_by(line).map(|it| it.name()).as_deref(), name);
        }
    }
}
