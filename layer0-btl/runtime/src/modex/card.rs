//! What one rank tells all the others.

use std::collections::BTreeMap;

/// A rank's published facts, such as the address of each of its BTLs, by name.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Card {
    lines: BTreeMap<Vec<u8>, Vec<u8>>,
}

impl Card {
    pub(super) fn insert(&mut self, key: &str, value: &[u8]) {
        self.lines.insert(key.into(), value.into());
    }

    /// What the rank published under `key`.
    pub fn get(&self, key: &str) -> Option<&[u8]> {
        self.lines.get(key.as_bytes()).map(Vec::as_slice)
    }

    pub(crate) fn lines(&self) -> impl Iterator<Item = (&Vec<u8>, &Vec<u8>)> {
        self.lines.iter()
    }

    /// Keys and values in turn, each after its length.
    pub(crate) fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        for field in self.lines.iter().flat_map(|(key, value)| [key, value]) {
            bytes.extend((field.len() as u32).to_le_bytes());
            bytes.extend(field);
        }
        bytes
    }

    pub(super) fn from_bytes(mut bytes: &[u8]) -> Option<Card> {
        let mut card = Card::default();
        while !bytes.is_empty() {
            card.lines.insert(take_field(&mut bytes)?, take_field(&mut bytes)?);
        }
        Some(card)
    }
}

fn take_field(bytes: &mut &[u8]) -> Option<Vec<u8>> {
    let (length, rest) = bytes.split_first_chunk()?;
    let (field, rest) = rest.split_at_checked(u32::from_le_bytes(*length) as usize)?;
    *bytes = rest;
    Some(field.to_vec())
}

#[cfg(test)]
mod tests {
    use pretty_assertions::assert_eq;

    use super::*;

    #[test]
    fn a_card_survives_the_trip_and_a_cut_one_is_refused() {
        let mut card = Card::default();
        card.insert("btl_tcp", &[1, 2, 3]);
        let bytes = card.to_bytes();
        assert_eq!(Card::from_bytes(&bytes), Some(card));
        for cut in 1..bytes.len() {
            assert_eq!(Card::from_bytes(&bytes[..cut]), None);
        }
    }
}
