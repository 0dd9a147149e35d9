//! The learner's folder. It holds copies, so nothing done in it can touch the library or its tests.
//!
//! ```text
//! Cargo.toml      builds the layers, and lets an editor understand the exercises
//! NAME/           the file to edit, read-only files to consult, and build/
//! .glassmpi/      the layers' sources and their build, the commands, and the progress made
//! ```

use std::env;
use std::fmt::Write as _;
use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::{self, Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::catalogue::Exercise;
use super::compile;
use crate::tree::{self, SOURCES, Tree};

pub const USUAL_NAME: &str = "my-exercises";
const OURS: &str = ".glassmpi";

const PACKAGE: &str = r#"# Written by `glassmpi exercise`, which undoes any change.
[package]
name = "exercises"
edition = "2024"

[workspace]
exclude = [".glassmpi"]

[dependencies]
fastrand = "2"
glass-bml.path = ".glassmpi/source/layer1-bml"
glass-btl.path = ".glassmpi/source/layer0-btl"
glass-coll.path = ".glassmpi/source/layer3-coll"
glass-exercise.path = ".glassmpi/source/exercises/kit"
glass-pml.path = ".glassmpi/source/layer2-pml"

[profile.dev]
debug = "line-tables-only"
incremental = false

[lib]
path = ".glassmpi/editor.rs"
"#;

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
    pub text: Vec<u8>,
}

impl Folder {
    /// The folder that was named, or else the nearest one at or above the working folder.
    pub fn find(named: Option<&Path>) -> Result<Folder> {
        let is_one = |root: &PathBuf| root.join(OURS).join("editor.rs").exists();
        if let Some(named) = named {
            let root = Some(path::absolute(named)?).filter(is_one).with_context(|| {
                let named = crate::shell::join([named]);
                format!(
                    "{named} holds no exercises; make it with `glassmpi exercise start {named}`"
                )
            })?;
            return Ok(Folder { root });
        }
        let here = env::current_dir()?;
        let mut candidates = here.ancestors().flat_map(|up| [up.into(), up.join(USUAL_NAME)]);
        let root = candidates.find(is_one).context(
            "there is no folder of exercises here. Make one with `glassmpi exercise start`, or name \
             yours with --folder",
        )?;
        Ok(Folder { root })
    }

    /// Makes the folder, or adds what it lacks. The learner's files stay as they are.
    pub fn create(root: &Path) -> Result<Folder> {
        let folder = Folder { root: path::absolute(root)? };
        let is_free = fs::read_dir(root).map_or(true, |mut entries| entries.next().is_none());
        ensure!(
            is_free || folder.ours().join("editor.rs").exists(),
            "{} has other files in it; name a new or empty folder",
            root.display()
        );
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
        update(&self.ours().join("editor.rs"), editor)?;
        update(&self.root.join("Cargo.toml"), PACKAGE)?;
        update(&self.root.join(".gitignore"), "/.glassmpi\n/target\nbuild\n")?;
        self.refresh_sources()?;
        all.iter().try_for_each(|exercise| self.lay_out(exercise, &self.root.join(&exercise.name)))
    }

    fn refresh_sources(&self) -> Result<()> {
        let (source, list) = (self.ours().join("source"), self.ours().join("source.list"));
        let names = Vec::from_iter(SOURCES.iter().map(|&(name, _)| name));
        // A file left by an older version could clash with the module that replaced it.
        let older = fs::read_to_string(&list).unwrap_or_default();
        for name in older.lines().filter(|name| !names.contains(name)) {
            let _ = fs::remove_file(source.join(name));
        }
        update(&list, names.join("\n"))?;
        for &(name, contents) in SOURCES {
            let path = source.join(name);
            // Cargo prunes the learner's copy, so only a new original replaces it.
            if update(&path, contents)? && name == "Cargo.lock" {
                tree::write(&self.root.join(name), contents, 0o644)?;
            }
        }
        Ok(())
    }

    /// Writes an exercise's files into `place`, and the starter if the learner's file is missing.
    pub fn lay_out(&self, exercise: &Exercise, place: &Path) -> Result<()> {
        // A brief's links to chapters work only if this folder is at the top of a checkout.
        let link = "](../../book/src/";
        let has_book = self.root.with_file_name("book").join("src/SUMMARY.md").exists();
        for (name, text) in &exercise.given {
            update(
                &place.join(name),
                text.replace(link, if has_book { link } else { "] (book/src/" }),
            )?;
        }
        let file = place.join(&exercise.manifest.file);
        match File::create_new(&file).and_then(|mut new| new.write_all(exercise.starter.as_bytes()))
        {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => Ok(()),
            outcome => outcome.with_context(|| format!("cannot write {}", file.display())),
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

    pub fn progress(&self, exercise: &Exercise) -> Option<Progress> {
        serde_json::from_slice(&fs::read(self.record(exercise)).ok()?).ok()
    }

    pub fn remember(&self, exercise: &Exercise, progress: &Progress) -> Result<()> {
        update(&self.record(exercise), serde_json::to_vec(progress)?).map(drop)
    }

    fn record(&self, exercise: &Exercise) -> PathBuf {
        self.ours().join("progress-1").join(format!("{}.json", exercise.name))
    }
}

/// Writes a read-only file if it differs, since a new date would cause a rebuild. Did it differ?
pub fn update(path: &Path, contents: impl AsRef<[u8]>) -> Result<bool> {
    let differs = fs::read(path).ok().as_deref() != Some(contents.as_ref());
    if differs {
        tree::write(path, contents.as_ref(), 0o444)?;
    }
    Ok(differs)
}
