//! Finding a program on this host, and saying why it will not run.

use std::fs::File;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, io, iter};

use elf::ElfStream;
use elf::endian::AnyEndian;
use glass_report::other_mpi;
use nix::errno::Errno;
use nix::unistd::{AccessFlags, access};

use crate::compiler::Language;
use crate::launch::message::{Program, Variables};

// A shell's exit codes for the same troubles.
const CANNOT_EXECUTE: u8 = 126;
const NOT_FOUND: u8 = 127;

pub struct Refusal {
    pub why: String,
    pub exit_code: u8,
}

impl From<String> for Refusal {
    fn from(why: String) -> Refusal {
        Refusal { why, exit_code: 1 }
    }
}

/// A program whose file and folder exist here.
pub struct Found<'a> {
    program: &'a Program,
    environment: &'a Variables,
    file: PathBuf,
    folder: PathBuf,
}

impl<'a> Found<'a> {
    pub fn new(program: &'a Program, environment: &'a Variables) -> Result<Found<'a>, Refusal> {
        let launch_folder = Path::new(&program.launch_folder);
        let folder = match &program.folder {
            Some(folder) => launch_folder.join(folder),
            None => launch_folder.into(),
        };
        if !folder.is_dir() {
            let folder = folder.display();
            return Err(
                format!("there is no folder {folder} to run in; name one with -wdir").into()
            );
        }

        let name = Path::new(&program.command[0]);
        let mut variables = environment.iter().chain(&program.variables);
        let path = variables.rfind(|(name, _)| name == "PATH").map(|(_, value)| value.clone());
        let path = path.or_else(|| env::var_os("PATH")).unwrap_or_default();
        let is_bare = !name.as_os_str().as_encoded_bytes().contains(&b'/');
        let on_path = env::split_paths(&path).map(|entry| folder.join(entry).join(name));
        let on_path = on_path.filter(|file| is_bare && access(file, AccessFlags::X_OK).is_ok());
        // As in Open MPI, `mpiexec a.out` needs no `./`.
        let mut files = on_path.chain([folder.join(name), launch_folder.join(name)]);
        let Some(file) = files.find(|file| file.is_file()) else {
            let places = if is_bare { "on PATH or in" } else { "from" };
            let why = format!("the program {name:?} was not found {places} {}", folder.display());
            return Err(Refusal { why, exit_code: NOT_FOUND });
        };
        Ok(Found { program, environment, file: file.components().collect(), folder })
    }

    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.file);
        let name = Path::new(&self.program.command[0]);
        // A program that opens argv[0] must find itself from the folder that it runs in.
        if self.program.folder.is_none() || self.folder.join(name) == self.file {
            command.arg0(name);
        }
        command.args(&self.program.command[1..]).current_dir(&self.folder);
        command.envs(self.environment.iter().chain(&self.program.variables).cloned());
        if self.program.folder.is_some() {
            command.env("PWD", &self.folder);
        }
        command
    }

    /// The program, and any that it is given to run, as `valgrind` is. Each comes with a command that
    /// lists its libraries.
    pub fn listers(&self) -> Vec<(PathBuf, Command)> {
        let arguments = self.program.command[1..].iter().map(|word| self.folder.join(word));
        let is_program = |file: &PathBuf| file.is_file() && access(file, AccessFlags::X_OK).is_ok();
        let rank = self.command();
        let lister = |file: PathBuf| {
            let mut ldd = Command::new("ldd");
            ldd.arg(&file).current_dir(&self.folder);
            ldd.envs(rank.get_envs().filter_map(|(name, value)| Some((name, value?))));
            (file, ldd)
        };
        iter::once(self.file.clone()).chain(arguments.filter(is_program)).map(lister).collect()
    }

    pub fn refusal(&self, cause: &io::Error) -> Refusal {
        let file = self.file.display();
        let is_source = Language::of(&self.file).is_some();
        let advice = match Errno::from_raw(cause.raw_os_error().unwrap_or_default()) {
            Errno::EACCES if is_source => "compile it with mpicc first, or use `glassmpi run`",
            Errno::EACCES => "make it executable with `chmod +x`",
            Errno::ENOENT => {
                "the file is there, so its interpreter is not: check its #! line, and that it was \
                 not saved with Windows line endings"
            }
            Errno::EMFILE | Errno::ENFILE => {
                "the launcher needs five descriptors for each rank: raise `ulimit -n`"
            }
            Errno::EAGAIN | Errno::ENOMEM => "start fewer ranks here, or raise `ulimit -u`",
            _ => "check that it runs by itself on that host",
        };
        Refusal { why: format!("cannot run {file}: {cause}; {advice}"), exit_code: CANNOT_EXECUTE }
    }

    /// Is it linked to an MPI library that `mpicc` would not have given it?
    pub fn names_an_mpi(&self) -> bool {
        let is_unusual =
            |name: &String| other_mpi::is_mpi(name) && !other_mpi::is_standard_abi(name);
        needed_libraries(&self.file).is_some_and(|names| names.iter().any(is_unusual))
    }
}

fn needed_libraries(program: &Path) -> Option<Vec<String>> {
    let mut elf = ElfStream::<AnyEndian, _>::open_stream(File::open(program).ok()?).ok()?;
    let needed = elf.dynamic().ok()??.into_iter().filter(|it| it.d_tag == elf::abi::DT_NEEDED);
    let offsets: Vec<_> = needed.map(|entry| entry.d_val() as usize).collect();
    let (_, names) = elf.dynamic_symbol_table().ok()??;
    Some(offsets.into_iter().filter_map(|offset| names.get(offset).ok().map(Into::into)).collect())
}
