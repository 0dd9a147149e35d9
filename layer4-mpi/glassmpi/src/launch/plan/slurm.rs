//! The hosts of the Slurm allocation that we run in, as sbatch(1) describes its variables.

use std::{env, iter};

use anyhow::{Context, Result, ensure};

use super::hosts::Host;
use super::{MAX_RANKS, count};

#[derive(Default)]
pub struct Allocation {
    pub hosts: Vec<Host>,
    /// The names in Slurm's own letter case.
    names: Vec<String>,
}

impl Allocation {
    /// Empty outside Slurm.
    pub fn from_environment() -> Result<Allocation> {
        let Ok(nodes) = env::var("SLURM_JOB_NODELIST") else { return Ok(Allocation::default()) };
        let slots = env::var("SLURM_TASKS_PER_NODE").or(env::var("SLURM_JOB_CPUS_PER_NODE")).ok();
        Allocation::parse(&nodes, slots.as_deref()).with_context(|| {
            format!("cannot read Slurm's allocation of {nodes:?} with slots {slots:?}")
        })
    }

    fn parse(nodes: &str, slots: Option<&str>) -> Result<Allocation> {
        let names = expand(nodes)?;
        let mut runs = Vec::new();
        // `2(x3),1` means 2, 2, 2, 1.
        for run in slots.into_iter().flat_map(|slots| slots.split(',')) {
            let (slots, times) = run.trim_end_matches(')').split_once("(x").unwrap_or((run, "1"));
            runs.push(iter::repeat_n(count(slots)?, count(times)?));
        }
        let mut slots = runs.into_iter().flatten();
        let hosts =
            names.iter().map(|name| Host::new(name, slots.next())).collect::<Result<_>>()?;
        Ok(Allocation { hosts, names })
    }

    /// What Slurm calls `host`, if it is in the allocation.
    pub fn node_name(&self, host: &str) -> Option<&String> {
        self.names.iter().find(|name| name.eq_ignore_ascii_case(host))
    }
}

/// `n[08-10,12],gpu` means n08, n09, n10, n12, gpu.
fn expand(list: &str) -> Result<Vec<String>> {
    let mut names = Vec::new();
    let mut stems = vec![String::new()];
    let mut rest = list;
    loop {
        let (text, tail) = rest.split_at(rest.find([',', '[']).unwrap_or(rest.len()));
        stems.iter_mut().for_each(|stem| *stem += text);
        if let Some(tail) = tail.strip_prefix('[') {
            let (ranges, tail) = tail.split_once(']').context("a [ has no ]")?;
            let numbers = numbers(ranges)?;
            ensure!(names.len() + stems.len() * numbers.len() <= MAX_RANKS, "too many hosts");
            let grow = |stem| numbers.iter().map(move |number| format!("{stem}{number}"));
            stems = stems.into_iter().flat_map(grow).collect();
            rest = tail;
            continue;
        }
        names.append(&mut stems);
        let Some(tail) = tail.strip_prefix(',') else { return Ok(names) };
        (stems, rest) = (vec![String::new()], tail);
    }
}

fn numbers(ranges: &str) -> Result<Vec<String>> {
    let mut numbers = Vec::new();
    for range in ranges.split(',') {
        let (first, last) = range.split_once('-').unwrap_or((range, range));
        let (width, first, last) = (first.len(), first.parse::<u32>()?, last.parse::<u32>()?);
        ensure!(first <= last, "the range {range} runs backwards");
        ensure!(numbers.len() + ((last - first) as usize) < MAX_RANKS, "too many hosts");
        numbers.extend((first..=last).map(|number| format!("{number:0width$}")));
    }
    Ok(numbers)
}

#[cfg(test)]
mod tests {
    use pretty_assertions::assert_eq;

    use super::*;

    #[test]
    fn ranges_keep_their_zeros_and_may_come_twice_in_a_name() {
        assert_eq!(expand("n[08-10,12],gpu").unwrap(), ["n08", "n09", "n10", "n12", "gpu"]);
        assert_eq!(expand("r[1-2]n[9-10]x").unwrap(), ["r1n9x", "r1n10x", "r2n9x", "r2n10x"]);
    }

    #[test]
    fn slot_counts_repeat() {
        let hosts = Allocation::parse("n[1-4]", Some("2(x3),1")).unwrap().hosts;
        assert_eq!(Vec::from_iter(hosts.iter().flat_map(|host| host.slots)), [2, 2, 2, 1]);
    }

    #[test]
    fn random_text_is_refused_or_gives_a_bounded_list() {
        let pieces = ["n", "[", "]", "-", ",", "1", "07", "4000000000", "(x", ")"];
        let mut random = fastrand::Rng::with_seed(1);
        let mut text = || -> String {
            (0..random.usize(..9)).map(|_| random.choice(pieces).unwrap()).collect()
        };
        let parsed = (0..20_000).filter_map(|_| Allocation::parse(&text(), Some(&text())).ok());
        let sizes: Vec<_> = parsed.map(|allocation| allocation.hosts.len()).collect();
        assert!(!sizes.is_empty() && sizes.iter().all(|size| (1..=MAX_RANKS).contains(size)));
    }
}
