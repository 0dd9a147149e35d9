//! Thin libraries over ours, for other languages and ABIs. Each is generated from the API
//! description and compiled when it is first needed, so that who needs none waits for none.
//!
//! | This command's tree | The library is in |
//! |---|---|
//! | has it, or can be written | `lib/glassmpi/NAME` |
//! | is read-only or a package manager's, or there is none | the user's cache, as `NAME-VERSION` |

pub mod fortran;
pub mod mpich;

use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use nix::unistd::{AccessFlags, access, gethostname};

use crate::compiler::Language;
use crate::os::Inheritance;
use crate::tree::Tree;
use crate::{files, repository};

/// The file in a finished folder that says what it was built from.
const STAMP: &str = "version";
/// The generators, and the recipes that compile what they write.
const INPUTS: [&str; 2] = ["layer4-mpi/api/", "layer4-mpi/glassmpi/src/thin/"];

pub struct Thin {
    name: String,
    version: String,
}

/// Where a recipe works.
pub struct Workshop {
    /// Has `mpi.h` and the library. It is gone after the build, so no run path may name it.
    pub tree: Tree,
    /// For sources and objects. Compilers run here.
    pub scratch: PathBuf,
    /// What is put here is kept.
    pub out: PathBuf,
    /// What `out` will be renamed to.
    pub destination: PathBuf,
}

impl Thin {
    /// `key` is whatever else the result depends on, such as a compiler's version.
    pub fn new(name: &str, key: impl Hash) -> Thin {
        let mut hasher = DefaultHasher::new();
        let is_input = |path: &str| INPUTS.iter().any(|folder| path.starts_with(folder));
        repository::all().filter(|(path, _)| is_input(path)).for_each(|it| it.hash(&mut hasher));
        (key, env!("GLASS_TARGET")).hash(&mut hasher);
        Thin { name: name.into(), version: format!("{:016x}", hasher.finish()) }
    }

    /// Its folder, if it has been built.
    pub fn find(&self) -> Option<PathBuf> {
        self.find_in_tree().or_else(|| self.place_in_cache().ok().filter(|it| self.is_in(it)))
    }

    pub fn find_in_tree(&self) -> Option<PathBuf> {
        Some(self.place_in(&Tree::around_this_command()?)).filter(|folder| self.is_in(folder))
    }

    /// Its folder, which `recipe` fills if nobody has yet.
    pub fn find_or_build(&self, recipe: impl FnOnce(&Workshop) -> Result<()>) -> Result<PathBuf> {
        if let Some(folder) = self.find() {
            return Ok(folder);
        }
        let tree = Tree::around_this_command().filter(|tree| !tree.is_managed());
        let in_tree = tree.map(|tree| self.place_in(&tree));
        let folder = match in_tree.filter(|folder| can_make(folder)) {
            Some(folder) => folder,
            None => self.place_in_cache()?,
        };
        self.build_in(&folder, recipe).map(|()| folder)
    }

    /// Builds it into a tree that is being installed.
    pub fn install(&self, tree: &Tree, recipe: impl FnOnce(&Workshop) -> Result<()>) -> Result<()> {
        self.build_in(&self.place_in(tree), recipe)
    }

    pub fn place_in(&self, tree: &Tree) -> PathBuf {
        tree.lib().join("glassmpi").join(&self.name)
    }

    fn place_in_cache(&self) -> Result<PathBuf> {
        Ok(files::cache()?.join(format!("{}-{}", self.name, self.version)))
    }

    fn is_in(&self, folder: &Path) -> bool {
        fs::read_to_string(folder.join(STAMP)).is_ok_and(|stamp| stamp == self.version)
    }

    fn build_in(&self, folder: &Path, recipe: impl FnOnce(&Workshop) -> Result<()>) -> Result<()> {
        let parent = folder.parent().expect("it is in a tree or the cache");
        let beside = |ending: &str| parent.join(format!(".{}.{ending}", self.name));
        let lock = fs::create_dir_all(parent).and_then(|()| File::create(beside("lock")));
        let lock = lock.with_context(|| {
            format!("cannot write in {}; set XDG_CACHE_HOME to a folder of yours", parent.display())
        })?;
        // Some shared file systems have no locks. Each host then builds a draft of its own.
        let _ = lock.lock();
        if self.is_in(folder) {
            return Ok(());
        }
        // Build systems read what a compiler wrapper prints.
        if io::stderr().is_terminal() {
            writeln!(io::stderr(), "Building {}. This happens once.", folder.display())?;
        }
        let draft = beside(&gethostname()?.to_string_lossy());
        let _ = fs::remove_dir_all(&draft);
        let outcome = Workshop::in_folder(&draft, folder).and_then(|workshop| {
            recipe(&workshop)?;
            files::write(&workshop.out.join(STAMP), self.version.as_bytes(), 0o644)?;
            if !self.is_in(folder) {
                let _ = fs::rename(folder, draft.join("outdated"));
                fs::rename(&workshop.out, folder)?;
            }
            Ok(())
        });
        let _ = fs::remove_dir_all(&draft);
        if self.is_in(folder) {
            let _ = fs::remove_file(beside("lock"));
            return Ok(());
        }
        outcome.with_context(|| format!("cannot build {}", folder.display()))
    }
}

fn can_make(folder: &Path) -> bool {
    let existing = folder.ancestors().skip(1).find(|it| it.exists());
    existing.is_some_and(|it| access(it, AccessFlags::W_OK).is_ok())
}

impl Workshop {
    fn in_folder(draft: &Path, destination: &Path) -> Result<Workshop> {
        let (scratch, out) = (draft.join("scratch"), draft.join("out"));
        [&scratch, &out].into_iter().try_for_each(fs::create_dir_all)?;
        Ok(Workshop {
            tree: Tree::for_compiling(&scratch)?,
            scratch,
            out,
            destination: destination.into(),
        })
    }

    /// Writes a source into the scratch folder.
    pub fn write(&self, name: &str, text: &str) -> Result<()> {
        files::write(&self.scratch.join(name), text.as_bytes(), 0o644)
    }

    /// The user's compiler, with no flags yet.
    pub fn compiler(&self, language: &Language) -> Command {
        let words = language.compiler();
        let mut command = Command::new(&words[0]);
        command.args(&words[1..]).current_dir(&self.scratch).stdin(Stdio::null());
        Inheritance::default().pass_to(command.env("TMPDIR", &self.scratch));
        command
    }

    /// Runs a compiler, and shows what it says only if it fails.
    pub fn run(&self, language: &Language, compiler: &mut Command) -> Result<()> {
        let output = compiler.output().map_err(|cause| language.cannot_start(&cause))?;
        let complaint = String::from_utf8_lossy(&output.stderr);
        ensure!(output.status.success(), "the compiler failed:\n{}", complaint.trim_end());
        Ok(())
    }
}
