//! The JSON format of Open MPI 6. Its manual's own example has a trailing comma, so that is allowed,
//! and so are comments.
//!
//! ```text
//! { "rule_file_version": 3, "module": "tuned", "collectives": {
//!     "bcast": [ { "comm_size_min": 4, "rules": [ { "msg_size_max": 65535, "alg": "binomial" } ] } ]
//! } }
//! ```

use std::ops::RangeInclusive;

use glass_runtime::mca::nearest;
use jsonc_parser::ast::{ObjectProp, Value};
use jsonc_parser::common::Ranged;

use super::{Entry, Flaw, Group, Rules, Spread, algorithm, excerpt, number};
use crate::Operation;

pub(super) fn parse(text: &str, rules: &mut Rules) -> Result<(), Flaw> {
    let parsed = jsonc_parser::parse_to_ast(text, &Default::default(), &Default::default())
        .map_err(|error| Flaw(error.line_display(), format!("bad JSON: {}", error.kind())))?;
    let root = parsed.value.ok_or_else(|| Flaw(1, "the file has only comments".into()))?;
    let newlines = Vec::from_iter(text.match_indices('\n').map(|(at, _)| at));
    let root = Node { value: &root, name: "the file", newlines: &newlines };

    // A later version may have fields that we would take for mistakes.
    if let Some(version) = root.field("rule_file_version")
        && version.number()? > 3
    {
        return Err(version.flaw("must be at most 3"));
    }
    root.allow(&["collectives", "rule_file_version", "module", "$schema"])?;
    if let Some(module) = root.field("module")
        && !module.word()?.eq_ignore_ascii_case("tuned")
    {
        return Err(module.flaw("must be \"tuned\""));
    }
    for groups in root.required("collectives")?.fields()? {
        let operation = Operation::named(groups.name)
            .ok_or_else(|| groups.unknown(Operation::ALL.iter().map(|known| known.name())))?;
        let parsed = groups.list()?.map(|node| group(operation, node)).collect::<Result<_, _>>()?;
        rules.add(operation, parsed, groups.line())?;
    }
    Ok(())
}

fn group(operation: Operation, node: Node) -> Result<Group, Flaw> {
    node.allow(&["comm_size_min", "comm_size_max", "comm_rank_distribution", "rules"])?;
    let spread = match node.field("comm_rank_distribution") {
        None => None,
        Some(spread) => match spread.word()?.to_ascii_lowercase().as_str() {
            "any" => None,
            "single-node" => Some(Spread::SingleNode),
            "one-per-node" => Some(Spread::OnePerNode),
            _ => return Err(spread.flaw("must be any, single-node or one-per-node")),
        },
    };
    let entries = node.required("rules")?.list()?.map(|node| entry(operation, node));
    let entries = entries.collect::<Result<_, _>>()?;
    Ok(Group { ranks: node.range("comm_size_min", "comm_size_max")?, spread, entries })
}

fn entry(operation: Operation, node: Node) -> Result<Entry, Flaw> {
    node.allow(&["msg_size_min", "msg_size_max", "alg", "faninout", "seg_size", "reqs"])?;
    let named = node.required("alg")?;
    Ok(Entry {
        bytes: node.range("msg_size_min", "msg_size_max")?,
        algorithm: algorithm(operation, named.word()?, named.line())?,
        fanout: node.number_or("faninout", 0)?,
        segment: node.number_or("seg_size", 0)?,
        requests: node.number_or("reqs", 0)?,
        line: named.line(),
    })
}

/// A JSON value that knows its name and its line.
#[derive(Clone, Copy)]
struct Node<'a> {
    value: &'a Value<'a>,
    name: &'a str,
    newlines: &'a [usize],
}

impl<'a> Node<'a> {
    fn fields(self) -> Result<impl Iterator<Item = Node<'a>>, Flaw> {
        let object =
            self.value.as_object().ok_or_else(|| self.flaw("must be an object, in { }"))?;
        let node = move |field: &'a ObjectProp| Node {
            value: &field.value,
            name: field.name.as_str(),
            ..self
        };
        Ok(object.properties.iter().map(node))
    }

    fn list(self) -> Result<impl Iterator<Item = Node<'a>>, Flaw> {
        let array = self.value.as_array().ok_or_else(|| self.flaw("must be a list, in [ ]"))?;
        Ok(array.elements.iter().map(move |value| Node { value, name: "a rule", ..self }))
    }

    /// Refuses a field that is misspelt or repeated, which would otherwise go unheeded.
    fn allow(self, names: &[&'static str]) -> Result<(), Flaw> {
        let mut seen = vec![false; names.len()];
        for field in self.fields()? {
            match names.iter().position(|name| name.eq_ignore_ascii_case(field.name)) {
                Some(known) if seen[known] => return Err(field.flaw("is given twice")),
                Some(known) => seen[known] = true,
                None if field.name.to_ascii_lowercase().contains("comment") => {}
                None => return Err(field.unknown(names.iter().copied())),
            }
        }
        Ok(())
    }

    fn field(self, name: &str) -> Option<Node<'a>> {
        self.fields().ok()?.find(|field| field.name.eq_ignore_ascii_case(name))
    }

    fn required(self, name: &str) -> Result<Node<'a>, Flaw> {
        self.field(name).ok_or_else(|| self.flaw(&format!("needs a field \"{name}\"")))
    }

    fn word(self) -> Result<&'a str, Flaw> {
        match self.value {
            Value::StringLit(text) => Ok(text.value.trim()),
            // Scripts that compute their sizes write 1024.0.
            Value::NumberLit(number) => Ok(number.value.strip_suffix(".0").unwrap_or(number.value)),
            _ => Err(self.flaw("must be a number or a string")),
        }
    }

    fn number(self) -> Result<usize, Flaw> {
        match self.word()? {
            word if ["inf", "infinity"].contains(&&*word.to_ascii_lowercase()) => Ok(usize::MAX),
            word => number(word, self.name, self.line()),
        }
    }

    fn number_or(self, name: &str, default: usize) -> Result<usize, Flaw> {
        self.field(name).map_or(Ok(default), Node::number)
    }

    fn range(self, min: &str, max: &str) -> Result<RangeInclusive<usize>, Flaw> {
        let range = self.number_or(min, 0)?..=self.number_or(max, usize::MAX)?;
        match self.field(max) {
            Some(end) if range.is_empty() => Err(end.flaw(&format!("is below {min}"))),
            _ => Ok(range),
        }
    }

    fn line(self) -> usize {
        1 + self.newlines.partition_point(|&at| at < self.value.start())
    }

    fn flaw(self, predicate: &str) -> Flaw {
        Flaw(self.line(), format!("{} {predicate}", self.name))
    }

    fn unknown(self, known: impl Iterator<Item = &'static str>) -> Flaw {
        let name = excerpt(self.name);
        let meant = nearest(name.trim_matches('"'), known).unwrap_or_default();
        Flaw(self.line(), format!("{name} is unknown here; the nearest name is \"{meant}\""))
    }
}
