//! Tying ranks to processors, which happens only when the user asks.

use nix::sched::CpuSet;
use serde::{Deserialize, Serialize};

use crate::launch::in_turns;
use crate::launch::message::Rank;
use crate::os::Unit;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Binding {
    pub to: Option<Unit>,
    /// How many units each rank gets, if not one.
    pub width: Option<usize>,
    /// Consecutive ranks go to different units of this kind.
    pub spread_over: Option<Unit>,
    /// Once the places are chosen, ranks get them in the order of their processors.
    pub in_order: bool,
    pub report: bool,
}

type Cpus = Vec<usize>;

impl Binding {
    /// The processors for each of this host's `ranks`; none if they are unbound.
    pub(super) fn places(&self, ranks: usize) -> Result<Vec<Cpus>, String> {
        let Some(unit) = self.to else { return Ok(Vec::new()) };
        let groups = |unit: Unit| {
            unit.groups().map_err(|cause| format!("cannot list the processors to bind to: {cause}"))
        };
        let regions = self.spread_over.map(groups).transpose()?.unwrap_or_default();
        let places = deal(groups(unit)?, self.width.unwrap_or(1), &regions)?;
        let mut places = Vec::from_iter(places.into_iter().cycle().take(ranks));
        if self.in_order {
            places.sort();
        }
        Ok(places)
    }
}

fn deal(mut units: Vec<Cpus>, width: usize, regions: &[Cpus]) -> Result<Vec<Cpus>, String> {
    let region_of = |cpus: &Cpus| regions.iter().position(|region| region.contains(&cpus[0]));
    units.sort_by_key(region_of);
    let places: Vec<Cpus> = units.chunks_exact(width).map(<[Cpus]>::concat).collect();
    if places.is_empty() {
        let count = units.len();
        return Err(format!("each rank is to be bound to {width} units, but there are {count}"));
    }
    Ok(in_turns(places.chunk_by(|one, next| region_of(one) == region_of(next))))
}

pub(super) fn mask(cpus: &[usize]) -> CpuSet {
    let mut mask = CpuSet::new();
    for &cpu in cpus {
        mask.set(cpu).expect("the number came from a CpuSet");
    }
    mask
}

pub(super) fn describe(rank: Rank, cpus: Option<&Cpus>) -> String {
    let host = glass_os::host_name();
    match cpus {
        Some(cpus) => format!("rank {rank} on host {host} is bound to processors {cpus:?}"),
        None => format!("rank {rank} on host {host} is not bound"),
    }
}

#[cfg(test)]
mod tests {
    use pretty_assertions::assert_eq;

    use super::*;

    #[test]
    fn two_sockets_of_two_cores_of_two_threads() {
        let cores = || vec![vec![0, 4], vec![1, 5], vec![2, 6], vec![3, 7]];
        let sockets = [vec![0, 1, 4, 5], vec![2, 3, 6, 7]];
        assert_eq!(deal(cores(), 1, &[]).unwrap(), cores());
        assert_eq!(deal(cores(), 1, &sockets).unwrap(), [[0, 4], [2, 6], [1, 5], [3, 7]]);
        assert_eq!(deal(cores(), 2, &sockets).unwrap(), [[0, 4, 1, 5], [2, 6, 3, 7]]);
        assert!(deal(cores(), 5, &[]).unwrap_err().ends_with("but there are 4"));
    }
}
