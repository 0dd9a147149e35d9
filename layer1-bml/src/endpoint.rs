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
    bulk: Vec<Lane>,
}

#[derive(Clone, Debug)]
struct Lane {
    btl: usize,
    limits: Limits,
    bytes_carried: u64,
}

impl Lane {
    /// In shared memory one side idles while the other copies the first piece, and the last, so a
    /// message of modest length is cut finer, and evenly. A network's pieces each cost a system call.
    fn piece_of(&self, unsent: &Range<usize>) -> usize {
        const FINE: usize = 24 << 10;
        let most = match unsent.end {
            len if self.limits.shared_memory && len <= 4 * FINE => {
                len.div_ceil(len.div_ceil(FINE).max(1)).next_multiple_of(64)
            }
            _ => usize::MAX,
        };
        unsent.len().min(self.limits.max_send_size).min(most)
    }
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
                .map(|&(btl, limits)| Lane { btl, limits, bytes_carried: 0 })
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
        self.bulk.iter().map(|lane| &lane.limits)
    }

    /// Each BTL's name, and how much of large messages it has carried.
    pub fn bytes_striped(&self) -> impl Iterator<Item = (&'static str, u64)> {
        self.bulk.iter().map(|lane| (lane.limits.name, lane.bytes_carried))
    }

    pub(crate) fn positions(&self) -> impl Iterator<Item = usize> {
        self.bulk.iter().map(|lane| lane.btl)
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
        let piece = |lane: &Lane| lane.piece_of(&unsent);
        let done_at = |lane: &Lane| {
            (lane.bytes_carried + piece(lane) as u64) / u64::from(lane.limits.bandwidth.max(1))
        };
        let lane = self.bulk.iter().min_by(|one, other| done_at(one).cmp(&done_at(other)));
        let lane = lane.expect("an endpoint has at least one BTL");
        Stripe { btl: lane.btl, len: piece(lane) }
    }
    // ANCHOR_END: stripe

    pub(crate) fn record(&mut self, stripe: Stripe) {
        for lane in self.bulk.iter_mut().filter(|lane| lane.btl == stripe.btl) {
            lane.bytes_carried += stripe.len as u64;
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
    fn in_shared_memory_a_modest_message_is_cut_evenly() {
        let pieces = |shared_memory, kib: usize| {
            let mut limits = InProcessBtl::LIMITS;
            (limits.max_send_size, limits.shared_memory) = (32 << 10, shared_memory);
            let (chosen, len) = (Endpoint::choose(vec![(0, limits)]).unwrap(), kib << 10);
            let mut pieces = Vec::new();
            while pieces.iter().sum::<usize>() < len {
                pieces.push(chosen.next_stripe(pieces.iter().sum()..len).len);
            }
            Vec::from_iter(pieces.iter().map(|len| len >> 10))
        };
        assert_eq!(pieces(true, 24), [24]);
        assert_eq!(pieces(true, 34), [17, 17]);
        assert_eq!(pieces(true, 66), [22, 22, 22]);
        assert_eq!(pieces(true, 100), [32, 32, 32, 4]);
        assert_eq!(pieces(false, 34), [32, 2]);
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
