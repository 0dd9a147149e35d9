//! An envelope has 128 bits, and a provider matches on a tag of 64 or fewer.
//!
//! ```text
//!   a message     │ 0 │ context: 13 │ source: 18 │ MPI tag: 32 │
//!   control       │ 1 │ 0                                      │
//!   a piece       │ 1 │ the number that its receiver gave it   │
//! ```
//!
//! Each field of a message's tag is mixed with a hash of the context. So a receive without wildcards
//! compares 63 bits that depend on the context, and not only 13.

use super::fabric::Filter;
use crate::{Envelope, Pattern};

/// Where the fields are, for one provider.
#[derive(Clone, Copy, Debug)]
pub struct Tags {
    /// The bit that marks what is not a message.
    internal: u64,
    source_field: u64,
    tag_field: u64,
}

impl Tags {
    /// For a provider that matches on so many `bits`.
    pub fn new(bits: u32) -> Tags {
        let tag_bits = bits / 2;
        let source_bits = (bits - 1 - tag_bits) * 3 / 5;
        let source_field = ((1 << source_bits) - 1) << tag_bits;
        Tags { internal: 1 << (bits - 1), source_field, tag_field: (1 << tag_bits) - 1 }
    }

    // ANCHOR: tags
    pub fn of(&self, Envelope { context, source, tag }: Envelope) -> u64 {
        let source = u64::from(source) << self.tag_field.count_ones() & self.source_field;
        let tag = u64::from(tag.cast_unsigned()) & self.tag_field;
        (hash(context) ^ (source | tag)) & (self.internal - 1)
    }

    /// It accepts every message that the pattern accepts, and perhaps others.
    pub fn filter(&self, Pattern { context, source, tag }: Pattern) -> Filter {
        let any_source = if source.is_none() { self.source_field } else { 0 };
        let any_tag = if tag.is_none() { self.tag_field } else { 0 };
        let (source, tag) = (source.unwrap_or(0), tag.unwrap_or(0));
        Filter { tag: self.of(Envelope { context, source, tag }), ignore: any_source | any_tag }
    }
    // ANCHOR_END: tags

    /// Is the filter as good as the pattern? Then another envelope fits it only if two hashes of 63
    /// bits meet, as two contexts themselves might.
    pub fn is_exact(&self, pattern: Pattern, ranks: usize) -> bool {
        let has_room =
            self.tag_field == u32::MAX.into() && ranks >> self.source_field.count_ones() == 0;
        has_room && pattern.source.is_some() && pattern.tag.is_some()
    }

    pub fn any_message(&self) -> Filter {
        Filter { tag: 0, ignore: self.internal - 1 }
    }

    pub fn control(&self) -> u64 {
        self.internal
    }

    pub fn piece(&self, number: usize) -> u64 {
        self.internal | (number as u64 + 1)
    }

    /// How many pieces can be told apart.
    pub fn pieces(&self) -> u64 {
        self.internal - 1
    }
}

/// Each bit of the context affects all the bits of the result.
fn hash(context: u64) -> u64 {
    let round = |bits: u64| (bits ^ bits >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let bits = round(round(context));
    bits ^ bits >> 32
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fits(Filter { tag, ignore }: Filter, sent: u64) -> bool {
        tag | ignore == sent | ignore
    }

    #[test]
    fn a_filter_misses_no_message_and_an_exact_one_takes_no_other() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut envelope = || Envelope {
            context: random.choice([0, 1, 2, 1 << 63, 0x1234_5678_9abc_def0]).unwrap(),
            source: random.choice([0, 1, 1 << 17]).unwrap(),
            tag: random.choice([0, 1, 1 << 24, i32::MAX, -1, i32::MIN]).unwrap(),
        };
        for bits in [8, 48, 60, 63, 64] {
            let tags = Tags::new(bits);
            for wildcards in 0..20_000 {
                let (sent, mut pattern) = (envelope(), Pattern::from(envelope()));
                pattern.source.take_if(|_| wildcards & 1 != 0);
                pattern.tag.take_if(|_| wildcards & 2 != 0);
                let (tag, filter) = (tags.of(sent), tags.filter(pattern));
                assert!(u128::from(tag | filter.ignore | tags.piece(0)) >> bits == 0);
                assert!(fits(tags.any_message(), tag));
                assert!(!fits(filter, tags.control()) && !fits(filter, tags.piece(0)));
                if pattern.accepts(&sent) || tags.is_exact(pattern, (1 << 17) + 1) {
                    assert_eq!(fits(filter, tag), pattern.accepts(&sent), "{sent:?} {pattern:?}");
                }
            }
        }
    }
}
