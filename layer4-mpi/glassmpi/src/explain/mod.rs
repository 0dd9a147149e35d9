//! `glassmpi explain`: asks [`glass_coll::model`] about one call, and presents the answer.

mod picture;
mod report;

use std::fs;
use std::io::{self, Write};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use glass_coll::model::{self, Costs, Link, Question};
use glass_coll::{Algorithm, Operation, catalogue};
use glass_runtime::mca::Kind;

use crate::parameters;

const MICROSECONDS_PER_SECOND: f64 = 1e6;
const GIGABYTE: f64 = 1e9;

#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
pub struct Arguments {
    /// A blocking collective, such as bcast or MPI_Allreduce
    #[arg(value_name = "OP", value_parser = operation)]
    operation: Operation,
    /// How many ranks call it, up to 16384
    #[arg(short = 'n', long, value_name = "N")]
    ranks: usize,
    /// The call's count in bytes, such as 100, 64k or 1MiB: one rank's block, if each has one
    #[arg(long, value_name = "SIZE", default_value = "8", value_parser = size)]
    bytes: usize,
    /// Deal the ranks, in blocks, to N hosts [default: one rank to a host]
    #[arg(long, value_name = "N")]
    hosts: Option<usize>,
    /// Force this algorithm, by name or number
    #[arg(long, value_name = "NAME")]
    algorithm: Option<String>,
    /// Also draw the messages in this file
    #[arg(long, value_name = "FILE")]
    svg: Option<PathBuf>,
    #[command(flatten)]
    mca: parameters::McaFlag,
    /// Microseconds that any message takes between hosts
    #[arg(long, value_name = "US", value_parser = amount,
          default_value_t = Costs::DEFAULT.network.latency * MICROSECONDS_PER_SECOND)]
    latency: f64,
    /// Gigabytes a second on a host's network link
    #[arg(long, value_name = "GB/S", value_parser = rate,
          default_value_t = Costs::DEFAULT.network.bandwidth / GIGABYTE)]
    bandwidth: f64,
    /// Microseconds that any message takes within a host
    #[arg(long, value_name = "US", value_parser = amount,
          default_value_t = Costs::DEFAULT.local.latency * MICROSECONDS_PER_SECOND)]
    local_latency: f64,
    /// Gigabytes a second between two ranks of a host
    #[arg(long, value_name = "GB/S", value_parser = rate,
          default_value_t = Costs::DEFAULT.local.bandwidth / GIGABYTE)]
    local_bandwidth: f64,
    /// Gigabytes a second that a rank combines in a reduction
    #[arg(long, value_name = "GB/S", value_parser = rate,
          default_value_t = Costs::DEFAULT.arithmetic / GIGABYTE)]
    arithmetic: f64,
    /// Cut algorithms with very many messages short, to answer in about this time
    #[arg(long, value_name = "SECONDS", value_parser = amount,
          default_value_t = Question::PATIENCE.as_secs_f64())]
    patience: f64,
}

pub fn print(arguments: &Arguments) -> Result<()> {
    let question = arguments.question()?;
    let answer = model::explain(&question)?;
    let mut text = report::write(&question, &answer);
    if let Some(path) = &arguments.svg {
        fs::write(path, picture::draw(&question, &answer))
            .with_context(|| format!("cannot write {}", path.display()))?;
        text += &format!("\nThe picture is in {}.\n", path.display());
    }
    Ok(io::stdout().write_all(text.as_bytes())?)
}

impl Arguments {
    fn question(&self) -> Result<Question> {
        let link = |latency, bandwidth| Link {
            latency: latency / MICROSECONDS_PER_SECOND,
            bandwidth: bandwidth * GIGABYTE,
        };
        let forced = self.algorithm.as_deref().map(|name| algorithm(self.operation, name));
        Ok(Question {
            operation: self.operation,
            ranks: self.ranks,
            hosts: self.hosts.unwrap_or(self.ranks),
            bytes: self.bytes,
            algorithm: forced.transpose()?,
            params: self.mca.load()?,
            costs: Costs {
                network: link(self.latency, self.bandwidth),
                local: link(self.local_latency, self.local_bandwidth),
                arithmetic: self.arithmetic * GIGABYTE,
            },
            patience: Duration::from_secs_f64(self.patience),
        })
    }
}

pub fn operation(text: &str) -> Result<Operation, String> {
    let name = text.to_ascii_lowercase();
    Operation::named(name.strip_prefix("mpi_").unwrap_or(&name)).ok_or_else(|| {
        let known = Operation::ALL.iter().filter(|it| !it.is_neighborhood()).map(|it| it.name());
        format!("the operations are {}", Vec::from_iter(known).join(", "))
    })
}

fn algorithm(operation: Operation, name: &str) -> Result<Algorithm> {
    let known = catalogue(operation);
    ensure!(!known.is_empty(), "{operation} has only one algorithm, so leave out --algorithm");
    let is_meant = |&(number, it): &(usize, &Algorithm)| {
        it.name().eq_ignore_ascii_case(name) || name.parse() == Ok(number)
    };
    (1..).zip(known).find(is_meant).map(|(_, &found)| found).ok_or_else(|| {
        let names = Vec::from_iter(known.iter().map(|it| it.name())).join(", ");
        anyhow!("{operation} has no algorithm {name:?} to force; it has {names}")
    })
}

fn size(text: &str) -> Result<usize, &'static str> {
    let bytes = Kind::Int(0, Question::MAX_BYTES as i64).parse(text).map(|bytes| bytes as usize);
    bytes.or(Err("give a whole number, such as 100, 64k, 1MiB or 2g, of at most 1024g"))
}

fn amount(text: &str) -> Result<f64, &'static str> {
    let number = text.parse().ok().filter(|number| (0.0..=1e9).contains(number));
    number.ok_or("give a number from 0 to 1e9, with no unit")
}

fn rate(text: &str) -> Result<f64, &'static str> {
    amount(text)
        .ok()
        .filter(|&rate| rate >= 1e-9)
        .ok_or("give a number from 1e-9 to 1e9, with no unit")
}
