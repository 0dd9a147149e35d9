//! The learner's folder. It holds copies, so nothing done in it can touch the library or its tests.
//!
//! ```text
//! Cargo.toml      lets an editor understand the exercises
//! NAME/           the file to edit, read-only files to consult, and build/
//! .glassmpi/      the layers' sources, the commands, the progress made, and the format
//! ```

use std::env;
use std::fmt::Write as _;
use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::{self, Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::catalogue::Exercise;
use super::{compile, package};
use crate::book::nearest_pages;
use crate::observer::Pages;
use crate::tree::Tree;
use crate::{files, formats, shell};

pub const USUAL_NAME: &str = "my-exercises";
const OURS: &str = ".glassmpi";
/// The file that marks a folder as ours, and holds the version of its layout and its progress.
const MARK: &str = ".glassmpi/format";
const FORMAT: u64 = 1;
/// How a brief's link to a chapter begins.
const LINK: &str = "](../../book/src/";
/// The file that marks a folder as handed out without the solutions.
pub const HANDOUT: &str = ".glassmpi/handout";
/// A clone must still be a folder of exercises.
const IGNORED: &str =
    "/.glassmpi/*\n!/.glassmpi/format\n!/.glassmpi/handout\n/mpi\n/target\nbuild\n";

pub struct Folder {
    pub root: PathBuf,
}

/// How the last check of an exercise went.
#[derive(Deserialize, Serialize)]
pub struct Progress {
    pub passed: usize,
    pub stages: usize,
    pub failed: Option<String>,
    /// The learner's file, as it was checked.
    pub text: String,
}

impl Folder {
    /// The folder that was named, which must be there, or else the nearest one at or above the
    /// working folder.
    pub fn find(named: Option<&Path>) -> Result<Option<Folder>> {
        let is_one = |root: &PathBuf| root.join(MARK).exists();
        if let Some(named) = named {
            let root = Some(path::absolute(named)?).filter(is_one).with_context(|| {
                let named = shell::join([named]);
                format!(
                    "{named} holds no exercises; make it with `glassmpi exercise start {named}`"
                )
            })?;
            return Folder::open(root).map(Some);
        }
        let here = env::current_dir()?;
        let mut candidates = here.ancestors().flat_map(|up| [up.into(), up.join(USUAL_NAME)]);
        candidates.find(is_one).map(Folder::open).transpose()
    }

    /// A newer release's folder is refused, since refreshing it would undo what that wrote.
    fn open(root: PathBuf) -> Result<Folder> {
        let check = || {
            anyhow::Ok(formats::check(
                fs::read_to_string(root.join(MARK))?.trim().parse()?,
                FORMAT,
            )?)
        };
        check().with_context(|| format!("cannot use the exercises in {}", root.display()))?;
        Ok(Folder { root })
    }

    /// Makes the folder, or adds what it lacks. The learner's files stay as they are.
    pub fn create(root: &Path) -> Result<Folder> {
        let is_ours = root.join(MARK).exists();
        ensure!(
            is_ours || files::is_new_or_empty(root),
            "{} has other files in it; name a new or empty folder",
            root.display()
        );
        let root = path::absolute(root)?;
        let folder = if is_ours { Folder::open(root)? } else { Folder { root } };
        folder.refresh()?;
        Ok(folder)
    }

    /// Brings all that is ours up to date with this command.
    pub fn refresh(&self) -> Result<()> {
        let all = Exercise::all()?;
        let mut editor = String::from("#![allow(dead_code)]\n");
        for (number, exercise) in all.iter().enumerate().filter(|(_, it)| it.is_rust()) {
            let modules = compile::modules(exercise, &self.root.join(&exercise.name), true);
            writeln!(editor, "mod exercise{number} {{\n{modules}}}")?;
        }
        update(&self.root.join(MARK), format!("{FORMAT}\n"))?;
        update(&self.root.join(".gitignore"), IGNORED)?;
        package::write(&self.root, &editor)?;
        // Earlier releases built the layers in each folder.
        let _ = fs::remove_dir_all(self.ours().join("target"));
        all.iter().try_for_each(|exercise| self.lay_out(exercise, &self.root.join(&exercise.name)))
    }

    /// Writes an exercise's files into `place`, and the starter if the learner's file is missing.
    pub fn lay_out(&self, exercise: &Exercise, place: &Path) -> Result<()> {
        let link = self.link_to_book();
        for (name, text) in &exercise.given {
            update(&place.join(name), text.replace(LINK, &link))?;
        }
        super::stack::lay_out(exercise, place)?;
        let file = place.join(&exercise.manifest.file);
        if fs::read_to_string(&file).is_ok_and(|text| exercise.is_old_starter(&text)) {
            return files::write(&file, exercise.starter.as_bytes(), 0o644);
        }
        match File::create_new(&file).and_then(|mut new| new.write_all(exercise.starter.as_bytes()))
        {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => Ok(()),
            outcome => outcome.with_context(|| format!("cannot write {}", file.display())),
        }
    }

    /// What [`LINK`] becomes here. With no Markdown to lead to, it is plain text that names the page.
    fn link_to_book(&self) -> String {
        let in_handout = "mpi/share/glassmpi/source/book/markdown/";
        let Pages { folder, ending } = nearest_pages();
        if self.root.with_file_name("book").join("src/SUMMARY.md").exists() {
            LINK.into()
        } else if self.root.join(HANDOUT).exists() && self.root.join(in_handout).exists() {
            format!("](../{in_handout}")
        } else if ending == "md" && folder.starts_with('/') && !folder.contains([' ', '(', ')']) {
            format!("]({folder}/")
        } else {
            "] (book/src/".into()
        }
    }

    pub fn ours(&self) -> PathBuf {
        self.root.join(OURS)
    }

    /// Where `glassmpi`, `mpicc` and `mpiexec` are. A command that is not installed installs itself.
    pub fn commands(&self) -> Result<PathBuf> {
        if let Some(tree) = Tree::around_this_command() {
            return Ok(tree.bin());
        }
        let (prefix, stamp) = (self.ours().join("mpi"), self.ours().join("mpi/built"));
        let built = format!("{:?}", fs::metadata("/proc/self/exe")?.modified()?);
        if fs::read_to_string(&stamp).ok().as_ref() != Some(&built) {
            Tree::install(&prefix)?;
            update(&stamp, built)?;
        }
        Ok(prefix.join("bin"))
    }

    pub fn file(&self, exercise: &Exercise) -> PathBuf {
        self.root.join(&exercise.name).join(&exercise.manifest.file)
    }

    /// The learner's file as [`Progress`] records it.
    pub fn text(&self, exercise: &Exercise) -> Result<String> {
        let file = self.file(exercise);
        let bytes = fs::read(&file).with_context(|| format!("cannot read {}", file.display()))?;
        Ok(String::from_utf8_lossy(&bytes).into())
    }

    pub fn progress(&self, exercise: &Exercise) -> Option<Progress> {
        serde_json::from_slice(&fs::read(self.record(exercise)).ok()?).ok()
    }

    pub fn remember(&self, exercise: &Exercise, progress: &Progress) -> Result<()> {
        update(&self.record(exercise), serde_json::to_vec(progress)?)
    }

    fn record(&self, exercise: &Exercise) -> PathBuf {
        self.ours().join("progress").join(format!("{}.json", exercise.name))
    }
}

/// Writes a file that the learner is not to edit.
pub fn update(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    files::update(path, contents, 0o444).map(drop)
}
