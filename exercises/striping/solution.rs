//! A striping policy: all the rails that are used finish together.

use super::given::Rail;

pub fn split(len: usize, rails: &[Rail]) -> Vec<usize> {
    // Latency and backlog do the same thing: they delay a rail's first byte.
    let start = |rail: usize| rails[rail].arrival(0);
    let mut order: Vec<usize> = (0..rails.len()).collect();
    order.sort_by(|&a, &b| start(a).total_cmp(&start(b)));

    // By the time `end`, a rail carries (end - start) * bandwidth bytes, and these must add up to
    // `len`. Solve that for `end`, adding rails for as long as the next could start before it.
    let (mut end, mut bytes, mut bandwidth) = (f64::INFINITY, len as f64, 0.0);
    for &rail in &order {
        if start(rail) < end {
            bytes += start(rail) * rails[rail].bandwidth;
            bandwidth += rails[rail].bandwidth;
            end = bytes / bandwidth;
        }
    }

    let mut shares = vec![0; rails.len()];
    let mut left = len;
    for &rail in &order {
        // The cast rounds down, and gives 0 for a rail that starts too late.
        let share = ((end - start(rail)) * rails[rail].bandwidth) as usize;
        shares[rail] = share.min(left);
        left -= shares[rail];
    }
    // Rounding leaves a few bytes over. The earliest rail is sure to be in use.
    shares[order[0]] += left;
    shares
}
