//! `glassmpi exercise check`: builds the learner's file, runs the stages, and explains a failure.

use std::io::{self, Write};
use std::path::Path;
use std::time::Duration;
use std::{env, fs, thread};

use anyhow::{Result, ensure};

use super::attempt::{Attempt, Verdict};
use super::catalogue::{Exercise, Stage};
use super::compile::{self, Compiler};
use super::folder::{Folder, Progress};
use crate::shell;

/// Later errors mostly follow from the first.
const COMPILER_LINES: usize = 50;

pub struct Check<'a> {
    pub folder: &'a Folder,
    pub exercise: &'a Exercise,
    /// The one stage to run, if not all.
    pub only: Option<usize>,
    /// How the learner says `glassmpi exercise`.
    pub command: &'a str,
}

impl Check<'_> {
    /// Checks after every save, until it is interrupted.
    pub fn watch(&self) -> Result<u8> {
        let file = self.folder.file(self.exercise);
        loop {
            let checked = fs::read(&file).ok();
            self.once()?;
            writeln!(io::stdout(), "\nWatching {}. Ctrl-C ends this.", nearby(&file))?;
            // Some editors remove the file for a moment while they save it.
            while fs::read(&file).ok().is_none_or(|text| Some(text) == checked) {
                thread::sleep(Duration::from_millis(200));
            }
            writeln!(io::stdout(), "\n{:-<80}", "")?;
        }
    }

    /// Returns the exit code.
    pub fn once(&self) -> Result<u8> {
        let Check { folder, exercise, command, .. } = *self;
        folder.refresh()?;
        let (file, place) = (folder.file(exercise), folder.root.join(&exercise.name));
        let text = folder.text(exercise)?;
        let compiler = exercise.is_rust().then(|| Compiler::new(folder)).transpose()?;
        let attempt = Attempt {
            exercise,
            name: exercise.name.clone(),
            checker: place.join("build/checker"),
            place,
            commands: &folder.commands()?,
            compiler: compiler.as_ref(),
        };
        writeln!(io::stdout(), "{}: {}", nearby(&file), exercise.fact("# "))?;
        if !self.compiles(&attempt)? {
            return Ok(1);
        }

        let stages = attempt.stages()?;
        let count = stages.len();
        ensure!(
            self.only.is_none_or(|only| (1..=count).contains(&only)),
            "the stages of {} are numbered from 1 to {count}",
            exercise.name
        );
        let chosen =
            (1..).zip(&stages).filter(|(number, _)| self.only.is_none_or(|it| it == *number));
        let failure = attempt.run(chosen, |number, stage, verdict| {
            self.report(&attempt, (number, count), stage, verdict)
        })?;
        let failed = failure.map(|(number, _)| number - 1);
        if self.only.is_none() {
            let name = failed.map(|position| stages[position].name.clone());
            let progress =
                Progress { passed: failed.unwrap_or(count), stages: count, failed: name, text };
            folder.remember(exercise, &progress)?;
            if failed.is_none() {
                let name = &exercise.name;
                writeln!(
                    io::stdout(),
                    "\nSolved. To compare yours with ours: {command} solution {name}"
                )?;
            }
        }
        Ok(failed.is_some().into())
    }

    fn compiles(&self, attempt: &Attempt) -> Result<bool> {
        let built = match attempt.compiler {
            Some(compiler) => {
                let mut rustc = compiler.checker("rustc", &[attempt], &attempt.checker)?;
                rustc.arg("-g");
                compile::build(rustc)?
            }
            None => attempt.compile_c(&[])?,
        };
        let root = format!("{}/", self.folder.root.display());
        let said = built.output.replace(&root, &format!("{}/", nearby(&self.folder.root)));
        let mut out = io::stdout();
        said.lines().take(COMPILER_LINES).try_for_each(|line| writeln!(out, "{line}"))?;
        if !built.succeeded() {
            let file = &self.exercise.manifest.file;
            writeln!(
                out,
                "\n{file} does not compile, so no stage ran. Mend the first error first."
            )?;
            if self.exercise.is_rust() {
                writeln!(
                    out,
                    "An error in another file means that a name or a signature in {file} has changed.\n\
                     Reread: book/src/start/rust.md. `rustc --explain CODE` explains an error's code."
                )?;
            }
        }
        Ok(built.succeeded())
    }

    fn report(
        &self,
        attempt: &Attempt,
        (number, count): (usize, usize),
        stage: &Stage,
        verdict: &Verdict,
    ) -> Result<()> {
        let (mut out, command, name) = (io::stdout(), self.command, &self.exercise.name);
        let word = if verdict.is_ok() { "ok" } else { "FAILED" };
        writeln!(out, "{word:>6}  stage {number} of {count}: {}", stage.name)?;
        match verdict {
            Ok(output) => write!(out, "{output}")?,
            Err(why) => {
                writeln!(out, "\nThe rule: {}.\n{why}", stage.rule)?;
                writeln!(out, "Reread: book/src/{}", stage.reread)?;
                writeln!(out, "Repeat: {command} check {name} --stage {number}")?;
                if stage.run.is_none() {
                    let checker = shell::join([nearby(&attempt.checker)]);
                    writeln!(out, "Debug:  rust-gdb --args {checker} {name} {number}")?;
                }
                writeln!(out, "Stuck?  {command} hint {name}")?;
            }
        }
        Ok(())
    }
}

/// The path from the working folder, if it lies below that.
pub fn nearby(path: &Path) -> String {
    let here = env::current_dir().unwrap_or_default();
    match path.strip_prefix(here).unwrap_or(path).to_string_lossy() {
        path if path.is_empty() => ".".into(),
        path => path.into(),
    }
}
