//! Which ranks share a host, and the two smaller communicators that follow from it.

use std::collections::HashMap;
use std::rc::Rc;

use glass_pml::Buffer;

use crate::{Algorithm, Call, Collectives, Communicator, Team, algorithms};

/// The purposes of the two [parts](Communicator::part).
const WITHIN_HOST: u64 = 2;
const ACROSS_HOSTS: u64 = 3;

/// Where a rank is: hosts are numbered by their lowest rank, and a host's ranks in rank order.
#[derive(Clone, Copy)]
pub struct Place {
    pub host: usize,
    /// The host's leader has local rank 0.
    pub local_rank: usize,
}

pub struct Layout {
    /// The ranks on each host.
    pub hosts: Vec<Vec<usize>>,
    /// Each rank's place.
    pub places: Vec<Place>,
    /// Does each host have consecutive ranks? Then going host by host keeps rank order.
    pub keeps_rank_order: bool,
    /// The ranks of this host.
    pub within: Rc<Collectives>,
    /// The leaders, if this rank is one.
    pub across: Option<Rc<Collectives>>,
}

impl Layout {
    /// The ranks tell each other their hosts, which takes each of them only `lg p` messages.
    pub async fn discover(team: &Team<'_>) -> Result<Layout, &'static str> {
        let modex = &team.communicator().progress.runtime().modex;
        let here = modex.host_of(modex.me()).expect("a rank knows its own host").to_ne_bytes();
        let all = Buffer::scratch(here.len() * team.size());
        let call = Call::Allgather { send: Some(Buffer::from_bytes(&here)), recv: all.clone() };
        algorithms::start(team, &call, &Algorithm::Bruck.because("")).await;
        Layout::new(team.communicator(), all.to_vec().as_chunks().0)
    }

    /// For a call that may not wait for other ranks: reads every rank's host from the modex.
    pub fn look_up(whole: &Communicator) -> Result<Layout, &'static str> {
        let modex = &whole.progress.runtime().modex;
        let hosts = whole.members.peers().map(|peer| modex.host_of(peer).map(u64::to_ne_bytes));
        let hosts: Result<Vec<_>, _> = hosts.collect();
        // Such a rank cannot be sent to either, so the job is about to end.
        Layout::new(whole, &hosts.or(Err("a rank's modex entry cannot be read"))?)
    }

    // ANCHOR: layout
    fn new(whole: &Communicator, host_ids: &[[u8; 8]]) -> Result<Layout, &'static str> {
        let (mut numbers, mut hosts, mut places) = (HashMap::new(), Vec::<Vec<_>>::new(), vec![]);
        for (rank, id) in host_ids.iter().enumerate() {
            let host = *numbers.entry(id).or_insert(hosts.len());
            hosts.resize_with(numbers.len(), Vec::new);
            places.push(Place { host, local_rank: hosts[host].len() });
            hosts[host].push(rank);
        }
        if hosts.len() == 1 {
            return Err(super::ONE_HOST);
        }
        if hosts.len() == whole.size() {
            return Err("each rank has a host to itself");
        }
        let part = |purpose, ranks: &[usize], rank| {
            let members = ranks.iter().map(|&rank| whole.members.peer(rank)).collect();
            Collectives::new(whole.part(purpose, members, rank))
        };
        let Place { host, local_rank } = places[whole.rank];
        let leaders = Vec::from_iter(hosts.iter().map(|ranks| ranks[0]));
        let within = part(WITHIN_HOST, &hosts[host], local_rank);
        let across = (local_rank == 0).then(|| part(ACROSS_HOSTS, &leaders, host));
        let keeps_rank_order = places.is_sorted_by_key(|place| place.host);
        Ok(Layout { hosts, places, keeps_rank_order, within, across })
    }
    // ANCHOR_END: layout

    /// One step among this host's ranks.
    pub async fn within_host(&self, team: &Team<'_>, call: Call) {
        self.within.step_of(team, &call).await;
    }

    /// One step among the leaders. The other ranks skip it.
    pub async fn across_hosts(&self, team: &Team<'_>, call: Call) {
        if let Some(across) = &self.across {
            across.step_of(team, &call).await;
        }
    }
}
