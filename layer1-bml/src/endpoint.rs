//! The ways to one peer, and the choice among them. Nothing here touches a BTL.

use std::ops::Range;

use glass_btl::Limits;

/// The BTLs that serve one peer, by their positions in the [`Bml`](crate::Bml).
#[derive(Clone, Debug)]
pub struct Endpoint {
    /// The quickest BTLs, which take turns.
    eager: Vec<usize>,
    turn: usize,
    eager_limit: usize,
    bulk: Vec<Rail>,
}

/// A BTL on the bulk list.
#[derive(Clone, Debug)]
struct Rail {
    btl: usize,
    limits: Limits,
    bytes_carried: u64,
}

/// The next piece of a large message: which BTL takes it, and how much.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stripe {
    pub(crate) btl: usize,
    /// How many bytes to send.
    pub len: usize,
}

impl Endpoint {
    /// Chooses among the BTLs that reach a peer, if there are any.
    // ANCHOR: choose
    pub(crate) fn choose(mut reaching: Vec<(usize, Limits)>) -> Option<Endpoint> {
        let exclusivity = reaching.iter().map(|(_, limits)| limits.exclusivity).max()?;
        reaching.retain(|(_, limits)| limits.exclusivity == exclusivity);

        let latency = reaching.iter().map(|(_, limits)| limits.latency).min()?;
        let quickest = || reaching.iter().filter(|(_, limits)| limits.latency == latency);
        Some(Endpoint {
            eager: quickest().map(|&(btl, _)| btl).collect(),
            turn: 0,
            eager_limit: quickest().map(|(_, limits)| limits.eager_limit).min()?,
            bulk: reaching
                .iter()
                .map(|&(btl, limits)| Rail { btl, limits, bytes_carried: 0 })
                .collect(),
        })
    }
    // ANCHOR_END: choose

    /// The largest payload that every BTL on the eager list takes.
    #[inline]
    pub fn eager_limit(&self) -> usize {
        self.eager_limit
    }

    /// The limits of each BTL that serves this peer.
    pub fn btls(&self) -> impl Iterator<Item = &Limits> {
        self.bulk.iter().map(|rail| &rail.limits)
    }

    /// Each BTL's name, and how much of large messages it has carried.
    pub fn bytes_striped(&self) -> impl Iterator<Item = (&'static str, u64)> {
        self.bulk.iter().map(|rail| (rail.limits.name, rail.bytes_carried))
    }

    pub(crate) fn positions(&self) -> impl Iterator<Item = usize> {
        self.bulk.iter().map(|rail| rail.btl)
    }

    #[inline]
    pub(crate) fn next_eager(&mut self) -> usize {
        self.turn = if self.turn + 1 < self.eager.len() { self.turn + 1 } else { 0 };
        self.eager[self.turn]
    }

    /// The next piece goes to the BTL that would be done with it soonest, so that over time each
    /// carries a share in proportion to its bandwidth.
    // ANCHOR: stripe
    pub fn next_stripe(&self, unsent: Range<usize>) -> Stripe {
        let piece = |rail: &Rail| unsent.len().min(rail.limits.max_send_size);
        let done_at = |rail: &Rail| {
            (rail.bytes_carried + piece(rail) as u64) / u64::from(rail.limits.bandwidth.max(1))
        };
        let rail = self.bulk.iter().min_by(|one, other| done_at(one).cmp(&done_at(other)));
        let rail = rail.expect("an endpoint has at least one BTL");
        Stripe { btl: rail.btl, len: piece(rail) }
    }
    // ANCHOR_END: stripe

    pub(crate) fn record(&mut self, stripe: Stripe) {
        for rail in self.bulk.iter_mut().filter(|rail| rail.btl == stripe.btl) {
            rail.bytes_carried += stripe.len as u64;
        }
    }
}

#[cfg(test)]
mod tests {
    use glass_btl::InProcessBtl;
    use pretty_assertions::assert_eq;

    use super::*;

    fn endpoint(btls: &[(u32, u32, u32, usize)]) -> Option<Endpoint> {
        let limits = btls.iter().map(|&(exclusivity, latency, bandwidth, eager_limit)| {
            let mut limits = InProcessBtl::LIMITS;
            (limits.exclusivity, limits.latency) = (exclusivity, latency);
            (limits.bandwidth, limits.eager_limit) = (bandwidth, eager_limit);
            limits
        });
        Endpoint::choose(limits.enumerate().collect())
    }

    #[test]
    fn only_the_most_exclusive_btls_serve() {
        let chosen = endpoint(&[(100, 1, 1, 1), (65536, 9, 1, 1), (65536, 9, 1, 1)]).unwrap();
        assert_eq!(chosen.positions().collect::<Vec<_>>(), [1, 2]);
        assert!(endpoint(&[]).is_none());
    }

    #[test]
    fn the_quickest_btls_take_turns_with_the_smallest_of_their_limits() {
        let mut chosen = endpoint(&[(1, 5, 1, 900), (1, 50, 1, 10), (1, 5, 1, 700)]).unwrap();
        assert_eq!([(); 4].map(|()| chosen.next_eager()), [2, 0, 2, 0]);
        assert_eq!(chosen.eager_limit(), 700);
    }

    #[test]
    fn stripes_follow_bandwidth() {
        let mut random = fastrand::Rng::with_seed(7);
        for _ in 0..50 {
            let bandwidths = [(); 3].map(|()| random.u32(100..100_000));
            let mut chosen = endpoint(&bandwidths.map(|bandwidth| (1, 1, bandwidth, 1))).unwrap();
            let (total, mut carried) = (16 << 20, [0; 3]);
            while carried.iter().sum::<usize>() < total {
                let stripe = chosen.next_stripe(carried.iter().sum()..total);
                carried[stripe.btl] += stripe.len;
                chosen.record(stripe);
            }
            for (bytes, bandwidth) in carried.into_iter().zip(bandwidths) {
                let share = f64::from(bandwidth) / f64::from(bandwidths.iter().sum::<u32>());
                assert!((bytes as f64 / total as f64 - share).abs() < 0.01, "{bandwidths:?}");
            }
        }
    }
}
