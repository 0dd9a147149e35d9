//! The lines of an entry that say where a rank runs.

use std::cell::Cell;
use std::env;

use glass_os as os;

use super::{Modex, ModexEntry, Peer, digest};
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

/// The size of the blocks of ranks in [`Modex::compare_bindings`].
const BINDINGS_COMPARED: usize = 16;

pub(crate) fn info() -> ComponentInfo {
    ComponentInfo { framework: "modex", name: "base", params: vec![SIMULATED_HOSTS] }
}

#[derive(Default)]
pub(super) struct Host {
    id: u64,
    ranks: Option<usize>,
    crowded: Cell<bool>,
    /// This rank is bound to fewer cores than its machine has ranks.
    is_bound: bool,
    has_whole_job: bool,
}

impl Host {
    pub fn new(id: u64, ranks: Option<usize>, crowded: bool) -> Host {
        Host { id, ranks, crowded: crowded.into(), ..Host::default() }
    }
}

impl Modex {
    pub(crate) fn describe_host(&mut self, params: &Params) -> Result<()> {
        let pretend_hosts = params.size(&SIMULATED_HOSTS)?;
        let id = digest((os::host_identity(), self.me.index() * pretend_hosts / self.size));
        let ranks = self.ranks_on_this_machine();
        let (affinity, sharers) = (os::affinity(), ranks.unwrap_or(self.size));
        let has_launcher = self.store.borrow().descriptor().is_some();
        let is_bound = has_launcher && (1..sharers).contains(&cores_in(&affinity));
        // A launcher that binds each rank to one core has not put them all on that core.
        let cores = if is_bound { os::cores_if_unbound } else { os::cores };
        let crowded = (sharers > number("GLASS_LOCAL_CORES").unwrap_or_else(cores)).into();
        let has_whole_job = ranks == Some(self.size) && pretend_hosts == 1;
        self.host = Host { id, ranks, crowded, is_bound, has_whole_job };
        self.put("host", &id.to_le_bytes());
        if is_bound {
            self.put("cores", &affinity);
        }
        self.put("name", os::host_name().as_bytes());
        self.put("kind", kind().as_bytes());
        Ok(())
    }

    fn ranks_on_this_machine(&self) -> Option<usize> {
        let has_no_launcher = self.store.borrow().descriptor().is_none();
        if has_no_launcher {
            return Some(self.size);
        }
        // Under PMIx, the variables below may be those of the step that started the launcher.
        if let Some(pmix) = self.store.borrow_mut().pmix() {
            return pmix.local_size();
        }
        // Ours, then Hydra's, then Slurm's.
        let on_one_node = (number("SLURM_STEP_NUM_NODES") == Some(1)).then_some(self.size);
        let in_step =
            || tasks_on_node(&env::var("SLURM_STEP_TASKS_PER_NODE").ok()?, number("SLURM_NODEID")?);
        number("GLASS_LOCAL_SIZE").or(number("MPI_LOCALNRANKS")).or(on_one_node).or_else(in_step)
    }

    /// Finds out whether bound ranks share their cores, though the machine has enough. Call it when
    /// every rank has published. Each reads only the entries of its own block of ranks, so that the
    /// start of a job stays linear.
    pub fn compare_bindings(&self) {
        if !self.host.is_bound || self.is_crowded() {
            return;
        }
        let first = self.me.index() / BINDINGS_COMPARED * BINDINGS_COMPARED;
        let block = (first..self.size.min(first + BINDINGS_COMPARED)).map(|rank| Peer(rank as u32));
        let entries = block.filter(|&peer| self.is_local(peer)).flat_map(|peer| self.entry(peer));
        let entries = Vec::from_iter(entries);
        let masks = Vec::from_iter(entries.iter().filter_map(|entry| entry.get("cores")));
        self.host.crowded.set(masks.len() > cores_between(&masks));
    }

    /// A number that the processes of one host, and only they, have in common.
    pub fn host_of(&self, peer: Peer) -> Result<u64> {
        if peer == self.me {
            return Ok(self.host.id);
        }
        let id = self.entry(peer)?.get("host").and_then(|id| id.try_into().ok());
        id.map(u64::from_le_bytes)
            .ok_or(Error::Protocol { peer, why: "its modex entry names no host" })
    }

    /// Does `peer` run on this host?
    pub fn is_local(&self, peer: Peer) -> bool {
        self.host_of(peer) == Ok(self.host.id)
    }

    /// The name of `peer`'s host, for messages.
    pub fn host_name_of(&self, peer: Peer) -> String {
        let entry = self.entry(peer).unwrap_or_default();
        String::from_utf8_lossy(entry.get("name").unwrap_or(b"an unknown host")).into()
    }

    /// How many of the job's ranks run on this machine, if the launcher said.
    pub fn local_size(&self) -> Option<usize> {
        self.host.ranks
    }

    /// Has the launcher said that the whole job is on this host? Asking fetches no entry.
    pub fn is_one_host(&self) -> bool {
        self.host.has_whole_job
    }

    /// Do this machine's ranks outnumber the cores that they have between them? Ranks may answer
    /// differently, so those that must agree take the answer of one.
    pub fn is_crowded(&self) -> bool {
        self.host.crowded.get()
    }
}

/// Bytes cross the wire as they lie in memory, so both ends must lay them out alike.
pub(super) fn check_compatible(peer: Peer, entry: &ModexEntry) -> Result<()> {
    let theirs = String::from_utf8_lossy(entry.get("kind").unwrap_or_default());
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

fn cores_in(mask: &[u8]) -> usize {
    mask.iter().map(|byte| byte.count_ones() as usize).sum()
}

/// How many cores are in at least one of these affinity masks.
fn cores_between(masks: &[&[u8]]) -> usize {
    let bytes = masks.iter().map(|mask| mask.len()).max().unwrap_or(0);
    let union =
        |at| masks.iter().filter_map(|mask| mask.get(at)).fold(0, |all, byte: &u8| all | byte);
    cores_in(&Vec::from_iter((0..bytes).map(union)))
}

/// Reads a list of Slurm's, in which `2(x3),1` means two tasks on each of three nodes, and then one.
fn tasks_on_node(list: &str, mut node: usize) -> Option<usize> {
    for item in list.split(',') {
        let (tasks, nodes) = item.trim_end_matches(')').split_once("(x").unwrap_or((item, "1"));
        match node.checked_sub(nodes.parse().ok()?) {
            Some(later) => node = later,
            None => return tasks.parse().ok().filter(|&tasks| tasks > 0),
        }
    }
    None
}

fn number(variable: &str) -> Option<usize> {
    env::var(variable).ok()?.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_node_finds_its_own_count_in_the_list_of_a_slurm_step() {
        let counts = [0, 2, 3, 4, 5, 6].map(|node| tasks_on_node("2(x3),1,16(x2)", node));
        assert_eq!(counts, [Some(2), Some(2), Some(1), Some(16), Some(16), None]);
        assert_eq!(["", "many", "2(x)", "0"].map(|list| tasks_on_node(list, 0)), [None; 4]);
    }

    #[test]
    fn a_core_that_two_ranks_share_counts_once() {
        assert_eq!(cores_between(&[&[0b01], &[0b10], &[0, 0b1]]), 3);
        assert_eq!(cores_between(&[&[0b01], &[0b01], &[0b11]]), 2);
    }

    #[test]
    fn a_peer_of_another_architecture_is_refused_by_name() {
        let mut entry = ModexEntry::default();
        entry.insert("kind", kind().as_bytes());
        assert!(check_compatible(Peer(1), &entry).is_ok());
        entry.insert("kind", b"s390x, big-endian, wire version 1");
        let message = check_compatible(Peer(1), &entry).unwrap_err().to_string();
        assert!(message.contains("rank 1: it is \"s390x, big-endian"), "{message}");
    }
}
