//! What one rank tells all the others.

/// A rank's published facts, such as the address of each of its BTLs, by name.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ModexEntry {
    /// Keys and values in turn, each after its length. A rank may hold one for each of thousands of peers.
    bytes: Vec<u8>,
}

impl ModexEntry {
    pub(super) fn insert(&mut self, key: &str, value: &[u8]) {
        let others = self.lines().filter(|line| line.0 != key.as_bytes());
        let mut bytes = Vec::new();
        for field in others.chain([(key.as_bytes(), value)]).flat_map(|(key, value)| [key, value]) {
            bytes.extend((field.len() as u32).to_le_bytes());
            bytes.extend(field);
        }
        self.bytes = bytes;
    }

    /// What the rank published under `key`.
    pub fn get(&self, key: &str) -> Option<&[u8]> {
        self.lines().find(|line| line.0 == key.as_bytes()).map(|(_, value)| value)
    }

    pub(crate) fn lines(&self) -> impl Iterator<Item = (&[u8], &[u8])> {
        let mut rest = &self.bytes[..];
        std::iter::from_fn(move || take_line(&mut rest))
    }

    pub(crate) fn to_bytes(&self) -> Vec<u8> {
        self.bytes.clone()
    }

    pub(super) fn from_bytes(bytes: &[u8]) -> Option<ModexEntry> {
        let mut rest = bytes;
        while !rest.is_empty() {
            take_line(&mut rest)?;
        }
        Some(ModexEntry { bytes: bytes.to_vec() })
    }
}

fn take_line<'a>(bytes: &mut &'a [u8]) -> Option<(&'a [u8], &'a [u8])> {
    Some((take_field(bytes)?, take_field(bytes)?))
}

fn take_field<'a>(bytes: &mut &'a [u8]) -> Option<&'a [u8]> {
    let (length, rest) = bytes.split_first_chunk()?;
    let (field, rest) = rest.split_at_checked(u32::from_le_bytes(*length) as usize)?;
    *bytes = rest;
    Some(field)
}

#[cfg(test)]
mod tests {
    use pretty_assertions::assert_eq;

    use super::*;

    #[test]
    fn an_entry_survives_the_trip_and_a_cut_one_is_refused() {
        let mut entry = ModexEntry::default();
        entry.insert("btl_tcp", &[1, 2, 3]);
        let bytes = entry.to_bytes();
        assert_eq!(ModexEntry::from_bytes(&bytes), Some(entry));
        for cut in 1..bytes.len() {
            assert_eq!(ModexEntry::from_bytes(&bytes[..cut]), None);
        }
    }
}
