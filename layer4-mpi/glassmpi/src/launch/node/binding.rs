//! Tying ranks to processors, which happens only when the user asks.

use std::collections::{BTreeMap, BTreeSet};

use nix::sched::CpuSet;
use serde::{Deserialize, Serialize};

use super::Slots;
use crate::launch::in_turns;
use crate::launch::message::Rank;
use crate::os::{self, Unit};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Binding {
    pub to: Option<Unit>,
    /// How many units each rank gets, if not one.
    pub width: Option<usize>,
    /// Consecutive ranks go to different units of this kind.
    pub spread_over: Option<Unit>,
    /// Once the places are chosen, ranks get them in the order of their processors.
    pub in_order: bool,
    pub report: bool,
    /// No rank runs outside these, unless it has slots of its own.
    pub within: Option<Slots>,
    /// Ranks get those in the order in which they were typed.
    pub follows_list: bool,
    pub by_rank: BTreeMap<Rank, Slots>,
    /// Slots count hardware threads, and not cores.
    pub by_thread: bool,
}

type Cpus = Vec<usize>;

impl Binding {
    /// The processors of each of this host's `ranks`, if it is bound.
    pub(super) fn places(&self, ranks: &[Rank]) -> Result<Vec<Option<Cpus>>, (Rank, String)> {
        let dealt = self.dealt(ranks.len()).map_err(|why| (ranks[0], why))?;
        let place = |(nth, rank): (usize, &Rank)| match self.by_rank.get(rank) {
            Some(slots) => slots.cpus(self.by_thread).map(Some).map_err(|why| (*rank, why)),
            None => Ok(dealt.get(nth).cloned()),
        };
        ranks.iter().enumerate().map(place).collect()
    }

    /// How many processors ranks with these `places` have between them.
    pub(super) fn cores(&self, places: &[Option<Cpus>]) -> usize {
        let is_confined = self.within.is_some() || !self.by_rank.is_empty();
        if !is_confined || places.contains(&None) {
            return os::cores();
        }
        BTreeSet::from_iter(places.iter().flatten().flatten()).len().min(os::cores())
    }

    /// For a progress thread: the processors that the job may use, and that none of these `places`
    /// has. A rank that is not bound may be on any, and then there are none.
    pub(super) fn spare(&self, places: &[Option<Cpus>]) -> Cpus {
        if places.contains(&None) {
            return Cpus::new();
        }
        let taken = BTreeSet::from_iter(places.iter().flatten().flatten());
        let allowed = match &self.within {
            Some(slots) => slots.cpus(self.by_thread).unwrap_or_default(),
            None => Unit::HardwareThread.groups().unwrap_or_default().concat(),
        };
        allowed.into_iter().filter(|cpu| !taken.contains(cpu)).collect()
    }

    fn dealt(&self, ranks: usize) -> Result<Vec<Cpus>, String> {
        let within = self.within.as_ref().map(|slots| slots.cpus(self.by_thread)).transpose()?;
        let Some(unit) = self.to else {
            return Ok(within.map_or(Vec::new(), |it| vec![it; ranks]));
        };
        let groups = |unit: Unit| {
            unit.groups().map_err(|cause| format!("cannot list the processors to bind to: {cause}"))
        };
        let mut units = groups(unit)?;
        if let Some(within) = within {
            units.iter_mut().for_each(|cpus| cpus.retain(|cpu| within.contains(cpu)));
            units.retain(|cpus| !cpus.is_empty());
        }
        if let Some(list) = self.within.as_ref().filter(|_| self.follows_list) {
            units = list.one_by_one(self.by_thread)?;
        }
        let regions = self.spread_over.map(groups).transpose()?.unwrap_or_default();
        let places = deal(units, self.width.unwrap_or(1), &regions)?;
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
