//! `glassmpi tune`: which algorithms beat the library's own choices on this machine?
//!
//! The command launches a [`job`]. Each [`rank`] is this same program, and has the library time its
//! algorithms. Their [`timings`] become [`rules`] and a [`plot`].

mod job;
mod plot;
mod rank;
mod rules;
#[cfg(test)]
mod tests;
mod timings;

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::{self, Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use clap::{CommandFactory, Parser};
use glass_coll::{Operation, catalogue, specimens};
use glass_report::tune::{Job, Plan, Point};
use glass_runtime::mca::Kind;
use nix::sys::signal::SigSet;

pub use self::rank::run_as_rank;
use self::timings::Timings;
use crate::launch::Options;
use crate::{files, shell, units};

const MAX_BYTES: i64 = 256 << 20;

/// Time the collective algorithms, and write rules for those that beat the library's choice
#[derive(Parser)]
#[command(
    name = "glassmpi tune",
    after_help = "All other flags are mpiexec's, such as -n, --host and --mca. Give those that your \
                  jobs use. Without them there is a rank for each core."
)]
struct Arguments {
    /// The rules file to write
    #[arg(short, long, value_name = "RULES")]
    output: PathBuf,
    /// The plot to write [default: RULES, ending in .svg]
    #[arg(long, value_name = "FILE")]
    svg: Option<PathBuf>,
    /// Also write every candidate's time at every size
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
    #[command(flatten)]
    scope: Scope,
}

// What to measure.
#[derive(clap::Args)]
struct Scope {
    /// The operations to time
    #[arg(long, value_name = "OP,...", value_delimiter = ',', value_parser = operation,
          default_value = "barrier,bcast,reduce,allreduce,gather,scatter,allgather,alltoall,reduce_scatter_block,scan")]
    ops: Vec<Operation>,
    /// The longest buffer of a rank, up to 256m
    #[arg(long, value_name = "SIZE", default_value = "4m", value_parser = size)]
    max_bytes: usize,
    /// The time to plan for; a busy machine can take longer
    #[arg(long, value_name = "SECONDS", default_value = "20", value_parser = seconds)]
    seconds: f64,
}

pub fn tune(arguments: Vec<OsString>) -> Result<()> {
    let (own, mut for_mpiexec) = sort_flags(arguments);
    let flags = Arguments::try_parse_from(own)?;
    let program = flags.scope.rank_command()?;
    for_mpiexec.extend(program.clone());
    let Some(options) = Options::read("glassmpi tune", for_mpiexec.clone())? else { return Ok(()) };
    let first = &options.sections[0].command;
    ensure!(
        *first == program && options.sections.len() == 1,
        "{:?} is not a flag, and tune takes no program; try --help",
        first[0]
    );
    let rules_path = destination(&flags.output)?;
    let plot_name = flags.svg.unwrap_or_else(|| flags.output.with_extension("svg"));
    let plot_path = destination(&plot_name)?;
    let csv_path = flags.csv.as_deref().map(destination).transpose()?;
    ensure!(
        rules_path != plot_path
            && csv_path.iter().all(|it| ![&rules_path, &plot_path].contains(&it)),
        "two outputs would share a file; give -o, --svg and --csv different names"
    );
    if cfg!(debug_assertions) {
        eprintln!("warning: this build is not optimised; tune with the build that your jobs use");
    }

    let timings = job::run(&for_mpiexec)?;
    // From here on, Ctrl-C would only leave a draft behind.
    SigSet::all().thread_block()?;
    let csv = csv_path.map(|path| (path, timings.to_csv()));
    let others =
        [(plot_path, plot::draw(&timings)), (rules_path.clone(), rules::to_json(&timings))];
    for (path, text) in csv.into_iter().chain(others) {
        files::write(&path, text.as_bytes(), 0o644)?;
    }
    Ok(io::stdout().write_all(summary(&timings, &rules_path, &plot_name).as_bytes())?)
}

/// This command's own words, and `mpiexec`'s, which no argument library can read.
fn sort_flags(arguments: Vec<OsString>) -> (Vec<OsString>, Vec<OsString>) {
    let command = Arguments::command();
    let longs = command.get_arguments().filter_map(|it| it.get_long()).map(|it| format!("--{it}"));
    let names = Vec::from_iter(longs.chain(["-o", "-h", "--help"].map(String::from)));
    let (mut own, mut others) = (vec![OsString::from(command.get_name())], Vec::new());
    let mut words = arguments.into_iter();
    while let Some(word) = words.next() {
        let text = word.to_string_lossy().into_owned();
        if names.contains(&text) {
            own.extend([word].into_iter().chain(words.next()));
        } else if text.split_once('=').is_some_and(|(name, _)| names.iter().any(|it| it == name)) {
            own.push(word);
        } else {
            others.push(word);
        }
    }
    (own, others)
}

impl Scope {
    fn rank_command(&self) -> Result<Vec<OsString>> {
        let mut operations = Vec::new();
        for name in self.ops.iter().map(|operation| operation.name().to_owned()) {
            operations.extend((!operations.contains(&name)).then_some(name));
        }
        let plan = Plan { operations, max_bytes: self.max_bytes, seconds: self.seconds };
        Ok(vec![env::current_exe()?.into(), "tune-rank".into(), plan.to_word().into()])
    }
}

/// The full path of an output, with links followed. It is refused now rather than after the run.
fn destination(name: &Path) -> Result<PathBuf> {
    let find = || {
        let path = fs::canonicalize(name).or_else(|_| path::absolute(name))?;
        let is_folder = name.as_os_str().as_encoded_bytes().ends_with(b"/");
        ensure!(!is_folder && (path.is_file() || !path.exists()), "it is not an ordinary file");
        tempfile::tempfile_in(path.parent().context("it has no folder")?)?;
        Ok(path)
    };
    find().with_context(|| format!("cannot write {}", name.display()))
}

fn describe(job: &Job) -> String {
    format!("{} on {}", units::counted(job.ranks, "rank"), units::counted(job.hosts, "host"))
}

fn summary(timings: &Timings, rules_path: &Path, plot: &Path) -> String {
    let size = |point: &Point| units::bytes(point.bytes as u128);
    let Job { rounds, cut_short, .. } = &timings.job;
    let mut text = format!("Timed {}, in {rounds} rounds.\n", describe(&timings.job));
    let mut has_rules = false;
    for points in timings.by_operation() {
        let (operation, rules) = (&points[0].operation, rules::find(points));
        has_rules |= !rules.is_empty();
        text += &format!("\n{operation}\n");
        for rule in &rules {
            let ((first, last), gains) = (rule.ends(), rule.gains());
            let sizes = match rule.points {
                [only] => size(only),
                _ => format!("{} to {}", size(first), size(last)),
            };
            let mut beaten = Vec::from_iter(rule.points.iter().map(|it| it.default.name()));
            beaten.dedup();
            let (winner, beaten) = (&rule.winner.algorithm, beaten.join(", "));
            let (least, most) = gains.into_inner();
            text += &format!(
                "  {sizes}: {winner} is {least:.2} to {most:.2} times as fast as {beaten}\n"
            );
        }
        if rules.is_empty() {
            text += "  nothing clearly beats the default\n";
        }
        if cut_short.contains(operation) {
            let last = size(&points[points.len() - 1]);
            text += &format!("  there was no time for sizes above {last}; raise --seconds\n");
        }
    }
    let (plot, rules_path) = (plot.display(), shell::join([rules_path]));
    text += &format!("\nThe plot is in {plot}. ");
    text + &match has_rules {
        true => format!(
            "To use the rules:\n  mpiexec --mca coll_tuned_dynamic_rules_filename {rules_path} ...\n"
        ),
        false => format!("There are no rules in {rules_path}, so you need not use it.\n"),
    }
}

fn operation(text: &str) -> Result<Operation, String> {
    let has_choice = |operation: &Operation| !catalogue(*operation).is_empty();
    crate::explain::operation(text.trim()).ok().filter(has_choice).ok_or_else(|| {
        let known = Operation::ALL.iter().copied().filter(has_choice).map(Operation::name);
        format!(
            "the operations with a choice of algorithm are {}",
            Vec::from_iter(known).join(", ")
        )
    })
}

fn size(text: &str) -> Result<usize, &'static str> {
    let bytes = Kind::Int(specimens::ELEMENT as i64, MAX_BYTES).parse(text).map(|it| it as usize);
    bytes.or(Err("give a size from 8 to 256m, such as 64k"))
}

fn seconds(text: &str) -> Result<f64, &'static str> {
    let number = text.parse().ok().filter(|number| (0.01..=1e6).contains(number));
    number.ok_or("give a number from 0.01 to 1e6, with no unit")
}
