//! The lines of a card that say where a rank runs.

use std::env;

use glass_os as os;

use super::{Card, Modex, Peer, digest};
use crate::mca::{ComponentInfo, Kind, Param, Params};
use crate::{Error, Result};

const SIMULATED_HOSTS: Param = Param {
    name: "modex_simulated_hosts",
    default: "1",
    kind: Kind::Int(1, 1 << 20),
    level: 7,
    help: "Deal the ranks, in blocks, to this many pretend hosts that share no memory.",
};

/// Raise it when a header or a shared-memory layout changes.
const WIRE_VERSION: u32 = 2;

pub(crate) fn info() -> ComponentInfo {
    ComponentInfo { framework: "modex", name: "base", params: vec![SIMULATED_HOSTS] }
}

#[derive(Default)]
pub(super) struct Host {
    id: u64,
    ranks: Option<usize>,
    crowded: bool,
    has_whole_job: bool,
}

impl Host {
    pub fn new(id: u64, ranks: Option<usize>, crowded: bool) -> Host {
        Host { id, ranks, crowded, has_whole_job: false }
    }
}

impl Modex {
    pub(crate) fn describe_host(&mut self, params: &Params) -> Result<()> {
        let pretend_hosts = params.size(&SIMULATED_HOSTS)?;
        let id = digest((os::host_identity(), self.me.index() * pretend_hosts / self.size));
        let ranks = self.ranks_on_this_machine();
        let cores = number("GLASS_LOCAL_CORES").unwrap_or_else(os::cores);
        let has_whole_job = ranks == Some(self.size) && pretend_hosts == 1;
        self.host = Host { id, ranks, crowded: ranks.unwrap_or(self.size) > cores, has_whole_job };
        self.put("host", &id.to_le_bytes());
        self.put("name", os::host_name().as_bytes());
        self.put("kind", kind().as_bytes());
        Ok(())
    }

    fn ranks_on_this_machine(&self) -> Option<usize> {
        let has_no_launcher = self.store.borrow().descriptor().is_none();
        if has_no_launcher {
            return Some(self.size);
        }
        // Ours, then Hydra's, then Slurm's.
        let on_one_node = (number("SLURM_STEP_NUM_NODES") == Some(1)).then_some(self.size);
        number("GLASS_LOCAL_SIZE").or(number("MPI_LOCALNRANKS")).or(on_one_node)
    }

    /// A number that the processes of one host, and only they, have in common.
    pub fn host_of(&self, peer: Peer) -> Result<u64> {
        if peer == self.me {
            return Ok(self.host.id);
        }
        let id = self.card(peer)?.get("host").and_then(|id| id.try_into().ok());
        id.map(u64::from_le_bytes).ok_or(Error::Protocol { peer, why: "its card names no host" })
    }

    /// Does `peer` run on this host?
    pub fn is_local(&self, peer: Peer) -> bool {
        self.host_of(peer) == Ok(self.host.id)
    }

    /// The name of `peer`'s host, for messages.
    pub fn host_name_of(&self, peer: Peer) -> String {
        let card = self.card(peer).unwrap_or_default();
        String::from_utf8_lossy(card.get("name").unwrap_or(b"an unknown host")).into()
    }

    /// How many of the job's ranks run on this machine, if the launcher said.
    pub fn local_size(&self) -> Option<usize> {
        self.host.ranks
    }

    /// This rank's place among them. Where the launcher does not say, ranks are taken to come in blocks.
    pub fn local_rank(&self) -> Option<usize> {
        let said = ["GLASS_LOCAL_RANK", "MPI_LOCALRANKID"].into_iter().find_map(number);
        said.unwrap_or(self.me.index()).checked_rem(self.host.ranks?)
    }

    /// Has the launcher said that the whole job is on this host? Asking fetches no card.
    pub fn is_one_host(&self) -> bool {
        self.host.has_whole_job
    }

    /// Do ranks outnumber cores on this machine? Ranks on different hosts may answer differently.
    pub fn is_crowded(&self) -> bool {
        self.host.crowded
    }
}

/// Bytes cross the wire as they lie in memory, so both ends must lay them out alike.
pub(super) fn check_compatible(peer: Peer, card: &Card) -> Result<()> {
    let theirs = String::from_utf8_lossy(card.get("kind").unwrap_or_default());
    if theirs == kind() {
        return Ok(());
    }
    let why = format!(
        "it is {theirs:?} and this rank is {:?}; run every rank on one architecture, with one \
         version of Glass MPI",
        kind()
    );
    Err(Error::Unreachable { peer, why })
}

fn kind() -> String {
    let order = if cfg!(target_endian = "little") { "little" } else { "big" };
    format!("{}, {order}-endian, wire version {WIRE_VERSION}", env::consts::ARCH)
}

fn number(variable: &str) -> Option<usize> {
    env::var(variable).ok()?.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_peer_of_another_architecture_is_refused_by_name() {
        let mut card = Card::default();
        card.insert("kind", kind().as_bytes());
        assert!(check_compatible(Peer(1), &card).is_ok());
        card.insert("kind", b"s390x, big-endian, wire version 1");
        let message = check_compatible(Peer(1), &card).unwrap_err().to_string();
        assert!(message.contains("rank 1: it is \"s390x, big-endian"), "{message}");
    }
}
