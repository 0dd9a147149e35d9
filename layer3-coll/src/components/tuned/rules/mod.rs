//! Open MPI's rules files: for each operation, a table from (ranks, bytes) to an algorithm.

mod classic;
mod json;

use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::RangeInclusive;

use glass_btl::{Error, Result};
use glass_runtime::mca::{Kind, read_text};

use crate::algorithms::catalogue;
use crate::{Algorithm, Basis, Call, Choice, Communicator, Operation};

/// A whole rules file.
pub(super) struct Rules {
    /// By the operation's number. The first group that suits a communicator is the only one used.
    groups: Vec<Vec<Group>>,
}

/// The rules for some communicators.
#[derive(Hash)]
struct Group {
    ranks: RangeInclusive<usize>,
    /// `None` suits any.
    spread: Option<Spread>,
    entries: Vec<Entry>,
}

/// The rule for some sizes.
struct Entry {
    bytes: RangeInclusive<usize>,
    /// `None` leaves the call to the fixed rules.
    algorithm: Option<Algorithm>,
    fanout: usize,
    segment: usize,
    requests: usize,
    line: usize,
}

/// How a communicator's ranks lie on hosts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Spread {
    SingleNode,
    OnePerNode,
    Mixed,
}

/// What is wrong with a file, and on which line.
struct Flaw(usize, String);

impl Rules {
    pub fn read(path: &str) -> Result<Rules> {
        let refuse = |why| Error::Setting(format!("collective rules file {path}: {why}"));
        Rules::parse(&read_text(path.as_ref()).map_err(refuse)?)
            .map_err(|Flaw(line, why)| refuse(format!("line {line}: {why}")))
    }

    fn parse(text: &str) -> Result<Rules, Flaw> {
        let mut rules = Rules { groups: Operation::ALL.iter().map(|_| Vec::new()).collect() };
        match text.trim_start().starts_with(['{', '[', '/']) {
            true => json::parse(text, &mut rules)?,
            false => classic::parse(text, &mut rules)?,
        }
        Ok(rules)
    }

    fn add(&mut self, operation: Operation, groups: Vec<Group>, line: usize) -> Result<(), Flaw> {
        match std::mem::replace(&mut self.groups[operation as usize], groups).is_empty() {
            true => Ok(()),
            false => Err(Flaw(line, format!("{operation} already has rules; merge the two sets"))),
        }
    }

    /// The file's choice for this call, if it makes one.
    pub fn choose(&self, call: &Call, ranks: usize, spread: Spread) -> Option<Choice> {
        let group = self.groups[call.operation() as usize].iter().find(|group| {
            group.ranks.contains(&ranks) && group.spread.is_none_or(|wanted| wanted == spread)
        })?;
        let size = size_in_rules(call, ranks);
        let entry = group.entries.iter().find(|entry| entry.bytes.contains(&size))?;
        let mut choice = entry.algorithm?.because("the rules file says so");
        choice.rule.basis = Basis::Line(entry.line);
        let is_windowed = choice.algorithm == Algorithm::LinearSync;
        let fanout = if is_windowed { entry.requests } else { entry.fanout };
        Some(Choice { fanout, segment: entry.segment, ..choice })
    }

    pub fn mention(&self, operation: Operation) -> bool {
        !self.groups[operation as usize].is_empty()
    }

    pub fn mind_hosts(&self) -> bool {
        self.groups.iter().flatten().any(|group| group.spread.is_some())
    }

    /// The same for two files that differ only in layout and comments.
    pub fn digest(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        self.groups.hash(&mut hasher);
        hasher.finish()
    }
}

impl Hash for Entry {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        let algorithm = self.algorithm.map(Algorithm::name);
        (&self.bytes, algorithm, self.fanout, self.segment, self.requests).hash(hasher);
    }
}

impl Spread {
    /// It reads every member's modex entry, so it is worked out only for a file that asks.
    pub fn of(communicator: &Communicator) -> Result<Spread> {
        let modex = &communicator.progress.runtime().modex;
        let hosts = communicator.members.peers().map(|peer| modex.host_of(peer));
        Ok(match hosts.collect::<Result<BTreeSet<_>>>()?.len() {
            1 => Spread::SingleNode,
            hosts if hosts == communicator.size() => Spread::OnePerNode,
            _ => Spread::Mixed,
        })
    }
}

/// A call's size in a rules file. It is Open MPI's, so that a file means here what it means there.
pub fn size_in_rules(call: &Call, ranks: usize) -> usize {
    match call {
        Call::Allgather { .. }
        | Call::Alltoall { .. }
        | Call::Gather { .. }
        | Call::Scatter { .. } => call.bytes(ranks) * ranks,
        Call::Scan(operands) | Call::Exscan(operands) => operands.op.element_size() * ranks,
        _ => call.bytes(ranks),
    }
}

/// An algorithm by name or number, as its forcing parameter takes them.
fn algorithm(operation: Operation, word: &str, line: usize) -> Result<Option<Algorithm>, Flaw> {
    let known = || [None].into_iter().chain(catalogue(operation).iter().copied().map(Some));
    let name = |algorithm: Option<Algorithm>| algorithm.map_or("ignore", Algorithm::name);
    let found = match word.parse() {
        Ok(number) => known().nth(number),
        Err(_) => known().find(|&known| name(known).eq_ignore_ascii_case(word)),
    };
    found.ok_or_else(|| {
        let valid =
            known().enumerate().map(|(number, known)| format!("{} ({number})", name(known)));
        let (valid, word) = (Vec::from_iter(valid).join(", "), excerpt(word));
        Flaw(line, format!("{operation} has no algorithm {word}; it has {valid}"))
    })
}

/// A number as parameters take them: decimal or hex, perhaps with k, m or g.
fn number(word: &str, what: &str, line: usize) -> Result<usize, Flaw> {
    let value = Kind::Int(0, i64::MAX).parse(word).ok().and_then(|value| value.try_into().ok());
    value.ok_or_else(|| {
        Flaw(line, format!("{what} must be a whole number, 0 or more, not {}", excerpt(word)))
    })
}

/// A user's word, quoted, and cut short enough for a message.
fn excerpt(word: &str) -> String {
    format!("{:?}", word.chars().take(40).collect::<String>())
}
