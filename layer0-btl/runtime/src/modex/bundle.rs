//! Many cards as one message, for processes whose launchers do not know each other.

use super::{Card, Modex, Peer, ProcessName};
use crate::{Error, Result};

impl Modex {
    /// The cards of `peers`, for another process's [`Modex::introduce_all`].
    pub fn bundle_cards(&self, peers: impl Iterator<Item = Peer>) -> Result<Vec<u8>> {
        let mut bundle = Card::default();
        for peer in peers {
            bundle.insert(&label(self.name_of(peer)), &self.card(peer)?.to_bytes());
        }
        Ok(bundle.to_bytes())
    }

    /// Makes every process in `names` reachable, given a bundle that has their cards.
    pub fn introduce_all(&self, names: &[ProcessName], bundle: &[u8]) -> Result<()> {
        let bundle = Card::from_bytes(bundle).unwrap_or_default();
        for &name in names.iter().filter(|name| name.job != self.job) {
            let (peer, why) = (self.peer_named(name), "its address card was not passed on");
            self.keep_card(peer, bundle.get(&label(name)).ok_or(Error::Protocol { peer, why })?)?;
        }
        Ok(())
    }
}

fn label(name: ProcessName) -> String {
    format!("{:x}.{}", name.job, name.rank)
}
