//! Many entries as one message, for processes whose launchers do not know each other.

use super::{Modex, ModexEntry, Peer, ProcessName};
use crate::{Error, Result};

impl Modex {
    /// The entries of `peers`, for another process's [`Modex::introduce_all`].
    pub fn bundle_entries(&self, peers: impl Iterator<Item = Peer>) -> Result<Vec<u8>> {
        let mut bundle = ModexEntry::default();
        for peer in peers {
            bundle.insert(&label(self.name_of(peer)), &self.entry(peer)?.to_bytes());
        }
        Ok(bundle.to_bytes())
    }

    /// Makes every process in `names` reachable, given a bundle that has their entries.
    pub fn introduce_all(&self, names: &[ProcessName], bundle: &[u8]) -> Result<()> {
        let bundle = ModexEntry::from_bytes(bundle).unwrap_or_default();
        for &name in names.iter().filter(|name| name.job != self.job) {
            let (peer, why) = (self.peer_named(name), "its modex entry was not passed on");
            self.keep_entry(peer, bundle.get(&label(name)).ok_or(Error::Protocol { peer, why })?)?;
        }
        Ok(())
    }
}

fn label(name: ProcessName) -> String {
    format!("{:x}.{}", name.job, name.rank)
}
