//! `mpicc` and `mpicxx`: the system's compiler, told where the header and the library are.

use std::ffi::{OsStr, OsString};
use std::io::{self, ErrorKind, Write};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, iter};

use anyhow::{Context, Result, anyhow, bail, ensure};

use crate::os::Inheritance;
use crate::tree::Tree;
use crate::{VERSION, shell};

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
}

pub const C: Language = Language {
    name: "C",
    compiler: "cc",
    debian_package: "gcc",
    variables: ["GLASS_CC", "OMPI_CC", "MPICH_CC"],
    flags_variable: "CFLAGS",
};

pub const CXX: Language = Language {
    name: "C++",
    compiler: "c++",
    debian_package: "g++",
    variables: ["GLASS_CXX", "OMPI_CXX", "MPICH_CXX"],
    flags_variable: "CXXFLAGS",
};

impl Language {
    /// `None` if the file is not named like a source.
    pub fn of(file: &Path) -> Option<&'static Language> {
        match file.extension()?.to_str()? {
            "c" => Some(&C),
            "cc" | "cpp" | "cxx" | "C" => Some(&CXX),
            _ => None,
        }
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
        let mut compiler = self.command(tree, &arguments);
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
    pub fn command(&self, tree: &Tree, arguments: &[OsString]) -> Command {
        // `mpicc -v` has nothing to link, and a library on the line would make it try.
        let has_input =
            arguments.iter().any(|word| word == "-" || !word.as_encoded_bytes().starts_with(b"-"));
        let line = self.line(tree, arguments, has_input);
        let mut command = Command::new(&line[0]);
        command.args(&line[1..]);
        command
    }

    fn line(&self, tree: &Tree, arguments: &[OsString], may_link: bool) -> Vec<OsString> {
        let mut line = [self.compiler(), compile_flags(tree), arguments.to_vec()].concat();
        if may_link && !arguments.iter().any(|word| NO_LINK.iter().any(|flag| word == flag)) {
            line.extend(link_flags(tree));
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
        return Err(language.cannot_start(&language.command(&tree, &arguments).exec()));
    };
    arguments.remove(at);
    let answer = match &*question {
        "show" | "showme" | "link-info" | "link_info" => {
            shell::join(language.line(&tree, &arguments, true))
        }
        "compile-info" | "compile_info" => shell::join(language.line(&tree, &arguments, false)),
        "showme:command" => shell::join(language.compiler()),
        "showme:compile" | "show-compile-info" => shell::join(compile_flags(&tree)),
        "showme:link" | "show-link-info" => shell::join(link_flags(&tree)),
        "showme:incdirs" => shell::join([tree.include()]),
        "showme:libdirs" => shell::join([tree.lib()]),
        "showme:libs" => "mpi_abi".into(),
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

fn compile_flags(tree: &Tree) -> Vec<OsString> {
    vec![joined("-I", tree.include())]
}

fn link_flags(tree: &Tree) -> Vec<OsString> {
    let lib = tree.lib();
    // The compiler cuts a -Wl argument at commas, and CMake cuts one at spaces.
    let run_path = if lib.to_string_lossy().contains([',', ' ']) {
        vec!["-Xlinker".into(), "-rpath".into(), "-Xlinker".into(), lib.clone().into()]
    } else {
        vec![joined("-Wl,-rpath,", lib.clone())]
    };
    // New tags make it a RUNPATH, which LD_LIBRARY_PATH can override to swap in another MPI.
    let rest = ["-Wl,--enable-new-dtags".into(), "-lmpi_abi".into()];
    iter::once(joined("-L", lib)).chain(run_path).chain(rest).collect()
}

fn joined(flag: &str, folder: PathBuf) -> OsString {
    [flag.into(), folder.into_os_string()].into_iter().collect()
}
