//! `mpicc`, `mpicxx` and `mpifort`: the system's compiler, told where the header and the library are.

use std::ffi::{OsStr, OsString};
use std::io::{self, ErrorKind, Write};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, anyhow, bail, ensure};

use crate::os::Inheritance;
use crate::tree::Tree;
use crate::{VERSION, shell, thin};

/// With one of these the compiler stops before it links.
const NO_LINK: [&str; 6] = ["-c", "-S", "-E", "-M", "-MM", "-fsyntax-only"];

pub struct Language {
    name: &'static str,
    compiler: &'static str,
    debian_package: &'static str,
    /// Not `CC`: build systems set that to the wrapper itself.
    variables: [&'static str; 3],
    /// The variable that holds the user's own flags for `glassmpi run`.
    pub flags_variable: &'static str,
    our_flags: fn(&Tree) -> Result<Flags>,
}

pub const C: Language = Language {
    name: "C",
    compiler: "cc",
    debian_package: "gcc",
    variables: ["GLASS_CC", "OMPI_CC", "MPICH_CC"],
    flags_variable: "CFLAGS",
    our_flags: |tree| Ok(Flags::of_library(tree)),
};

pub const CXX: Language = Language {
    name: "C++",
    compiler: "c++",
    debian_package: "g++",
    variables: ["GLASS_CXX", "OMPI_CXX", "MPICH_CXX"],
    flags_variable: "CXXFLAGS",
    our_flags: |tree| Ok(Flags::of_library(tree)),
};

pub const FORTRAN: Language = Language {
    name: "Fortran",
    compiler: "gfortran",
    debian_package: "gfortran",
    variables: ["GLASS_FC", "OMPI_FC", "MPICH_FC"],
    flags_variable: "FFLAGS",
    our_flags: thin::fortran::flags,
};

impl Language {
    /// `None` if the file is not named like a source.
    pub fn of(file: &Path) -> Option<&'static Language> {
        match file.extension()?.to_str()? {
            "c" => Some(&C),
            "cc" | "cpp" | "cxx" | "C" => Some(&CXX),
            _ => crate::source::is_fortran(file).then_some(&FORTRAN),
        }
    }

    pub fn is_fortran(&self) -> bool {
        self.name == FORTRAN.name
    }

    /// Makes a program to run or to debug, in `folder`. `more` are further flags and files.
    pub fn build(
        &self,
        tree: &Tree,
        source: &Path,
        more: impl IntoIterator<Item = impl Into<OsString>>,
        folder: &Path,
    ) -> Result<PathBuf> {
        fs::metadata(source).with_context(|| format!("cannot read {}", source.display()))?;
        fs::create_dir(folder)?;
        let program = folder.join(source.file_stem().unwrap_or_default());
        let mut arguments = vec!["-g".into(), "-o".into(), program.clone().into(), source.into()];
        arguments.extend(more.into_iter().map(Into::into));
        arguments.extend(["-lm", "-pthread"].map(OsString::from));
        if self.is_fortran() {
            // Or the program's own modules would be left in the user's folder.
            arguments.push(joined("-J", folder));
        }
        let mut compiler = self.command(tree, &arguments)?;
        Inheritance::default().pass_to(compiler.env("TMPDIR", folder));
        let status = compiler.status().map_err(|cause| self.cannot_start(&cause))?;
        ensure!(status.success(), "{} did not compile", source.display());
        Ok(program)
    }

    /// The compiler, which may be several words, as in `ccache gcc`.
    pub fn compiler(&self) -> Vec<OsString> {
        let mut choices = self.variables.iter().filter_map(|name| env::var(name).ok());
        let chosen = choices.find(|choice| !choice.trim().is_empty());
        chosen.as_deref().unwrap_or(self.compiler).split_whitespace().map(Into::into).collect()
    }

    /// The compiler with the user's arguments and ours.
    pub fn command(&self, tree: &Tree, arguments: &[OsString]) -> Result<Command> {
        // `mpicc -v` has nothing to link, and a library on the line would make it try.
        let has_input =
            arguments.iter().any(|word| word == "-" || !word.as_encoded_bytes().starts_with(b"-"));
        let line = self.line(&(self.our_flags)(tree)?, arguments, has_input);
        let mut command = Command::new(&line[0]);
        command.args(&line[1..]);
        Ok(command)
    }

    fn line(&self, flags: &Flags, arguments: &[OsString], may_link: bool) -> Vec<OsString> {
        let mut line = [self.compiler(), flags.to_compile(), arguments.to_vec()].concat();
        if may_link && !arguments.iter().any(|word| NO_LINK.iter().any(|flag| word == flag)) {
            line.extend(flags.to_link());
        }
        line
    }

    /// The error for a compiler that would not start.
    pub fn cannot_start(&self, cause: &io::Error) -> anyhow::Error {
        let Language { name, debian_package, variables: [variable, ..], .. } = self;
        let compiler = shell::join(self.compiler());
        if cause.kind() != ErrorKind::NotFound {
            return anyhow!("cannot start the {name} compiler `{compiler}`: {cause}");
        }
        anyhow!(
            "the {name} compiler `{compiler}` was not found. Install one (on Debian or Ubuntu: \
             `sudo apt install {debian_package}`), or name yours in the variable {variable}"
        )
    }
}

/// Becomes the compiler, unless the arguments only ask what it would be told.
pub fn wrap(language: &Language, mut arguments: Vec<OsString>) -> Result<u8> {
    let tree = Tree::around_this_command().context(
        "there is no include/mpi.h and lib/libmpi_abi.so.1 beside this command's folder. Run \
         `glassmpi install --prefix DIR` and use the wrapper in DIR/bin",
    )?;
    let found = arguments.iter().enumerate().find_map(|(at, word)| Some((at, question(word)?)));
    let Some((at, question)) = found else {
        return Err(language.cannot_start(&language.command(&tree, &arguments)?.exec()));
    };
    arguments.remove(at);
    let flags = (language.our_flags)(&tree)?;
    let answer = match &*question {
        "show" | "showme" | "link-info" | "link_info" => {
            shell::join(language.line(&flags, &arguments, true))
        }
        "compile-info" | "compile_info" => shell::join(language.line(&flags, &arguments, false)),
        "showme:command" => shell::join(language.compiler()),
        "showme:compile" | "show-compile-info" => shell::join(flags.to_compile()),
        "showme:link" | "show-link-info" => shell::join(flags.to_link()),
        "showme:incdirs" => shell::join(flags.include_folders),
        "showme:libdirs" => shell::join(flags.library_folders),
        "showme:libs" => flags.libraries.join(" "),
        "showme:version" => format!("{VERSION} (Language: {})", language.name),
        _ => bail!(
            "-{question} is not known; after -showme: comes command, compile, link, incdirs, \
             libdirs, libs or version"
        ),
    };
    writeln!(io::stdout(), "{answer}")?;
    Ok(0)
}

/// The argument without its dashes, if it is meant for the wrapper: Open MPI's, then MPICH's.
fn question(argument: &OsStr) -> Option<String> {
    let word = argument.to_str()?.strip_prefix('-')?.trim_start_matches('-');
    let is_ours = word.starts_with("showme")
        || ["show", "show-compile-info", "show-link-info"].contains(&word)
        || ["compile-info", "link-info"].contains(&&*word.replace('_', "-"));
    is_ours.then(|| word.into())
}

/// What a wrapper adds to the user's command line.
pub struct Flags {
    include_folders: Vec<PathBuf>,
    pub compile_options: Vec<&'static str>,
    library_folders: Vec<PathBuf>,
    run_path: Vec<PathBuf>,
    libraries: Vec<&'static str>,
}

impl Flags {
    pub fn of_library(tree: &Tree) -> Flags {
        Flags {
            include_folders: vec![tree.include()],
            compile_options: Vec::new(),
            library_folders: vec![tree.lib()],
            run_path: vec![tree.lib()],
            libraries: vec!["mpi_abi"],
        }
    }

    /// Adds a library that is built on ours, and has its headers beside it.
    pub fn add_first(&mut self, folder: &Path, library: &'static str, is_shared: bool) {
        self.include_folders.insert(0, folder.into());
        self.library_folders.insert(0, folder.into());
        self.libraries.insert(0, library);
        if is_shared {
            self.run_path.insert(0, folder.into());
        }
    }

    fn to_compile(&self) -> Vec<OsString> {
        let folders = self.include_folders.iter().map(|folder| joined("-I", folder));
        folders.chain(self.compile_options.iter().map(Into::into)).collect()
    }

    fn to_link(&self) -> Vec<OsString> {
        let mut line = Vec::from_iter(self.library_folders.iter().map(|it| joined("-L", it)));
        for folder in &self.run_path {
            // The compiler cuts a -Wl argument at commas, and CMake cuts one at spaces.
            if folder.to_string_lossy().contains([',', ' ']) {
                line.extend(["-Xlinker".into(), "-rpath".into(), "-Xlinker".into(), folder.into()]);
            } else {
                line.push(joined("-Wl,-rpath,", folder));
            }
        }
        // New tags make it a RUNPATH, which LD_LIBRARY_PATH can override to swap in another MPI.
        line.push("-Wl,--enable-new-dtags".into());
        line.extend(self.libraries.iter().map(|name| format!("-l{name}").into()));
        line
    }
}

fn joined(flag: &str, folder: &Path) -> OsString {
    [flag.as_ref(), folder.as_os_str()].into_iter().collect()
}
