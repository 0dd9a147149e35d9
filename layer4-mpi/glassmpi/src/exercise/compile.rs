//! Building exercises in Rust. Cargo builds the layers once; after that `rustc` alone is quicker,
//! and can put many attempts into one program.

use std::fmt::Write as _;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use super::attempt::Attempt;
use super::catalogue::Exercise;
use super::folder::{Folder, update};
use super::process::{self, Finished};

const CRATES: [&str; 6] =
    ["fastrand", "glass-btl", "glass-bml", "glass-pml", "glass-coll", "glass-exercise"];
pub const COMPONENT: &str = "component.rs";

/// A checker is built for the debugger. A component is timed beside the library's own, so it and the
/// layers under it are optimised if the library is.
#[derive(Clone, Copy, PartialEq)]
enum Profile {
    Debug,
    Release,
}

/// Compiles exercises against the layers. It exists only once they are built.
pub struct Compiler<'a> {
    folder: &'a Folder,
}

impl<'a> Compiler<'a> {
    pub fn new(folder: &'a Folder) -> Result<Compiler<'a>> {
        let compiler = Compiler { folder };
        compiler.build_layers(Profile::Debug)?;
        Ok(compiler)
    }

    fn build_layers(&self, profile: Profile) -> Result<()> {
        let mut cargo = Command::new("cargo");
        cargo.arg("build").args(CRATES.iter().flat_map(|name| ["--package", name]));
        cargo.args((profile == Profile::Release).then_some("--release"));
        cargo.current_dir(&self.folder.root).env("CARGO_TARGET_DIR", self.target());
        cargo.env("CARGO_BUILD_BUILD_DIR", self.target());
        if self.library(profile, "glass-exercise").exists() {
            cargo.arg("--quiet");
        } else {
            let how = if profile == Profile::Release { ", optimised for fair timings" } else { "" };
            writeln!(io::stderr(), "Building the library's layers{how}. This happens only once.")?;
        }
        let status = cargo.status().context(
            "this exercise is in Rust, and cargo cannot be started. Install Rust from https://rustup.rs",
        )?;
        ensure!(status.success(), "the library's layers did not build; cargo says why above");
        Ok(())
    }

    fn target(&self) -> PathBuf {
        self.folder.ours().join("target")
    }

    fn built(&self, profile: Profile) -> PathBuf {
        self.target().join(if profile == Profile::Release { "release" } else { "debug" })
    }

    fn library(&self, profile: Profile, name: &str) -> PathBuf {
        self.built(profile).join(format!("lib{}.rlib", name.replace('-', "_")))
    }

    /// The command that makes the program which runs the stages of all these attempts.
    pub fn checker(&self, tool: &str, attempts: &[&Attempt], program: &Path) -> Result<Command> {
        let (mut source, mut table) = (String::from("#![allow(dead_code)]\n"), String::new());
        for (number, attempt) in attempts.iter().enumerate() {
            let modules = modules(attempt.exercise, &attempt.place, false);
            writeln!(source, "mod attempt{number} {{\n{modules}}}")?;
            write!(table, "({:?}, attempt{number}::checks::stages), ", attempt.name)?;
        }
        writeln!(
            source,
            "fn main() -> std::process::ExitCode {{ glass_exercise::main(&[{table}]) }}"
        )?;
        self.rustc(tool, Profile::Debug, &source, program)
    }

    /// The command that makes `build/parts/NAME.so`.
    pub fn component(&self, tool: &str, attempt: &Attempt) -> Result<Command> {
        let source =
            format!("#![allow(dead_code)]\n{}", modules(attempt.exercise, &attempt.place, true));
        let library = attempt.place.join(format!("build/parts/{}.so", attempt.exercise.name));
        let profile = if cfg!(debug_assertions) { Profile::Debug } else { Profile::Release };
        if profile == Profile::Release {
            self.build_layers(profile)?;
        }
        let mut rustc = self.rustc(tool, profile, &source, &library)?;
        rustc.args(["--crate-type=cdylib", "-g"]);
        Ok(rustc)
    }

    fn rustc(&self, tool: &str, profile: Profile, source: &str, output: &Path) -> Result<Command> {
        let root = output.with_extension("rs");
        update(&root, source)?;
        let mut rustc = Command::new(tool);
        rustc.current_dir(&self.folder.root).args(["--edition=2024", "--crate-name=exercise"]);
        rustc.arg(root).arg("-o").arg(output).arg("-L").arg(self.built(profile).join("deps"));
        rustc.args((profile == Profile::Release).then_some("-Copt-level=3"));
        for name in CRATES {
            let library = self.library(profile, name);
            rustc.arg(format!("--extern={}={}", name.replace('-', "_"), library.display()));
        }
        Ok(rustc)
    }
}

/// Runs a compiler, which may take long on a busy machine but never hangs.
pub fn build(command: Command) -> Result<Finished> {
    process::run(command, std::time::Duration::from_secs(600))
}

/// Declares the exercise's files in `place` as sibling modules. The learner's is `yours`.
pub fn modules(exercise: &Exercise, place: &Path, with_component: bool) -> String {
    let given = exercise.given.keys().filter(|file| with_component || *file != COMPONENT);
    let given = given.filter_map(|file| Some((file, file.strip_suffix(".rs")?)));
    let declare = |(file, module)| format!("#[path = {:?}]\npub mod {module};\n", place.join(file));
    given.chain([(&exercise.manifest.file, "yours")]).map(declare).collect()
}
