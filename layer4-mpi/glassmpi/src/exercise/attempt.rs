//! One version of an exercise's file, and how its stages are run.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;
use std::{env, fs};

use anyhow::{Result, ensure};

use super::catalogue::{Exercise, Stage};
use super::compile::{self, COMPONENT, Compiler};
use super::process::{self, Finished};

/// The checker and the launcher each end a hang well before this, and can say more about it.
const LAST_RESORT: Duration = Duration::from_secs(60);
const JOB_SECONDS: &str = "15";
const SHOWN_LINES: usize = 60;

pub struct Attempt<'a> {
    pub exercise: &'a Exercise,
    /// The name by which the checker selects this attempt.
    pub name: String,
    /// The folder with the file.
    pub place: PathBuf,
    /// The program that runs the stages of `checks.rs`.
    pub checker: PathBuf,
    /// The folder with `mpicc` and `mpiexec`.
    pub commands: &'a Path,
    /// For an exercise in Rust.
    pub compiler: Option<&'a Compiler<'a>>,
}

/// What there is to show after a stage: its output if it passed, or else why it failed.
pub type Verdict = Result<String, String>;

impl Attempt<'_> {
    /// Finds the errors of a file in C, and its warnings.
    pub fn compile_c(&self, flags: &[&str]) -> Result<Finished> {
        let mut mpicc = Command::new(self.commands.join("mpicc"));
        mpicc.args(["-fsyntax-only", "-Wall", "-Wextra"]).args(flags);
        mpicc.arg(self.place.join(&self.exercise.manifest.file));
        compile::build(mpicc)
    }

    /// The stages of `checks.rs`, then those of `exercise.toml`.
    pub fn stages(&self) -> Result<Vec<Stage>> {
        let mut stages = Vec::new();
        if self.exercise.is_rust() {
            let listed = self.ask_checker(&[])?;
            ensure!(listed.succeeded(), "the stages could not be listed:\n{}", listed.output);
            for line in listed.output.lines() {
                let mut fields = line.split('\t').map(String::from);
                let [name, rule, reread] = [(); 3].map(|()| fields.next().unwrap_or_default());
                stages.push(Stage { name, rule, reread, ..Stage::default() });
            }
        }
        stages.extend_from_slice(&self.exercise.manifest.stages);
        Ok(stages)
    }

    /// Runs the stages with these numbers, up to the first that fails, and `report`s each.
    pub fn run<'s>(
        &self,
        stages: impl IntoIterator<Item = (usize, &'s Stage)>,
        mut report: impl FnMut(usize, &Stage, &Verdict) -> Result<()>,
    ) -> Result<Option<(usize, String)>> {
        fs::create_dir_all(self.place.join("build"))?;
        let mut component = self.compiler.filter(|_| self.exercise.given.contains_key(COMPONENT));
        for (number, stage) in stages {
            let verdict = match &stage.run {
                None => judge_checker(self.ask_checker(&[&number.to_string(), "--watchdog"])?),
                Some(line) => {
                    if let Some(compiler) = component.take() {
                        let built = compile::build(compiler.component("rustc", self)?)?;
                        ensure!(
                            built.succeeded(),
                            "the component did not build:\n{}",
                            built.output
                        );
                    }
                    judge_command(stage, line, self.shell(line)?)
                }
            };
            report(number, stage, &verdict)?;
            if let Err(why) = verdict {
                return Ok(Some((number, why)));
            }
        }
        Ok(None)
    }

    fn ask_checker(&self, arguments: &[&str]) -> Result<Finished> {
        let mut checker = Command::new(&self.checker);
        checker.arg(&self.name).args(arguments).current_dir(&self.place);
        process::run(checker, LAST_RESORT)
    }

    fn shell(&self, line: &str) -> Result<Finished> {
        let path = env::var_os("PATH").unwrap_or_default();
        let path =
            env::join_paths([self.commands.into()].into_iter().chain(env::split_paths(&path)))?;
        let mut bash = Command::new("bash");
        bash.args(["-e", "-o", "pipefail", "-c", line]).current_dir(&self.place);
        bash.env("PATH", path).env("MPIEXEC_TIMEOUT", JOB_SECONDS);
        process::run(bash, LAST_RESORT)
    }
}

fn judge_checker(ran: Finished) -> Verdict {
    let output = shorten(&ran.output, "");
    match ran.status {
        _ if ran.succeeded() => Ok(output),
        Some(status) if status.code().is_some() => Err(output),
        Some(status) => Err(format!(
            "{output}What went wrong: the check crashed ({status}). Look for a function that calls \
             itself without end, or a loop that fills memory.\n"
        )),
        None => Err(format!("{output}What went wrong: the check never ended.\n")),
    }
}

fn judge_command(stage: &Stage, line: &str, ran: Finished) -> Verdict {
    let missing = stage.expect.iter().find(|text| !ran.output.contains(*text));
    let forbidden = stage.forbid.iter().find(|text| ran.output.contains(*text));
    let mut story = format!("  $ {}\n", line.trim().replace('\n', "\n    "));
    story += &shorten(&ran.output, "  ");
    let why = match (ran.status, missing, forbidden) {
        (None, ..) => "the command never ended".into(),
        (Some(status), ..) if !status.success() => format!("the command failed ({status})"),
        (_, Some(text), _) => format!("expected to see {text:?} in the output above"),
        (.., Some(text)) => format!("the output above must not hold {text:?}"),
        _ => return Ok(if stage.show { story } else { String::new() }),
    };
    Err(format!("{story}What went wrong: {why}.\n"))
}

/// The last lines of `output`, each after `indent`.
fn shorten(output: &str, indent: &str) -> String {
    let skipped = output.lines().count().saturating_sub(SHOWN_LINES);
    let mut text = String::new();
    if skipped > 0 {
        let _ = writeln!(text, "{indent}(earlier lines are left out)");
    }
    text.extend(output.lines().skip(skipped).map(|line| format!("{indent}{line}\n")));
    text
}
