//! `MPI_Dims_create`: the most even way to write a number as a product.

use crate::abi::*;
use crate::base::error::{Result, require};

/// Replaces the zeros in `dims`, largest first, so that the product is `nodes`.
pub fn fill_dims(nodes: c_int, dims: &mut [c_int]) -> Result {
    require(nodes > 0, MPI_ERR_ARG, format_args!("nnodes is {nodes}; use one from 1 up"))?;
    let mut rest = nodes;
    for &size in dims.iter().filter(|&&size| size != 0) {
        let why = format_args!("dims has {size}; use 0, or sizes whose product divides {nodes}");
        require(size > 0 && rest % size == 0, MPI_ERR_DIMS, why)?;
        rest /= size;
    }
    let free = dims.iter().filter(|&&size| size == 0).count();
    let why = format_args!("the product of dims is not {nodes}; leave a 0 to be filled in");
    require(free > 0 || rest == 1, MPI_ERR_DIMS, why)?;
    let mut factors = most_even_factors(rest as u32, free).into_iter();
    for size in dims.iter_mut().filter(|size| **size == 0) {
        *size = factors.next().unwrap_or(1) as c_int;
    }
    Ok(())
}

/// Of the ways to write `number` as `count` factors, the one whose largest and smallest are closest.
/// A tie goes to the way whose smallest factors are largest. Factors of 1 are left out.
fn most_even_factors(number: u32, count: usize) -> Vec<u32> {
    let small = (1..=number.isqrt()).filter(|&divisor| number.is_multiple_of(divisor));
    let mut divisors = Vec::from_iter(small.flat_map(|divisor| [divisor, number / divisor]));
    divisors.sort();
    divisors.dedup();
    let mut search = Search { chosen: Vec::new(), best: Vec::new(), best_spread: u32::MAX };
    // A 32-bit number has fewer than 32 factors above 1.
    search.extend(number, count.min(32) as u32, &divisors[1..]);
    search.best
}

struct Search {
    /// Largest first.
    chosen: Vec<u32>,
    best: Vec<u32>,
    best_spread: u32,
}

impl Search {
    /// Tries the ways to make `rest` from at most `room` of the `candidates`, which ascend.
    fn extend(&mut self, rest: u32, room: u32, candidates: &[u32]) {
        // The smallest factor to come is no more than the geometric mean of them all.
        let smallest = match room {
            0 => self.chosen.last().copied().unwrap_or(1),
            _ => (f64::from(rest).powf(1.0 / f64::from(room)) + 1e-6) as u32,
        };
        let spread = self.chosen.first().map_or(0, |largest| largest.saturating_sub(smallest));
        if spread > self.best_spread {
            return;
        }
        if rest == 1 {
            let evenness = |way: &[u32]| (way.len(), Vec::from_iter(way.iter().rev().copied()));
            if spread < self.best_spread || evenness(&self.chosen) > evenness(&self.best) {
                (self.best, self.best_spread) = (self.chosen.clone(), spread);
            }
            return;
        }
        for (place, &factor) in candidates.iter().enumerate() {
            if rest.is_multiple_of(factor) && factor.saturating_pow(room) >= rest {
                self.chosen.push(factor);
                self.extend(rest / factor, room - 1, &candidates[..=place]);
                self.chosen.pop();
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use pretty_assertions::assert_eq;

    use super::*;

    /// Every way to write `number` as `count` factors of at most `most`, largest first.
    fn all_ways(number: c_int, count: usize, most: c_int) -> Vec<Vec<c_int>> {
        if count == 0 {
            return if number == 1 { vec![vec![]] } else { vec![] };
        }
        let firsts = (1..=most.min(number)).filter(|first| number % first == 0);
        let ways = |first| {
            let rests = all_ways(number / first, count - 1, first);
            rests.into_iter().map(move |rest| [vec![first], rest].concat())
        };
        firsts.flat_map(ways).collect()
    }

    #[test]
    fn no_way_is_more_even() {
        for (nodes, count) in (1..800).flat_map(|nodes| (1..6).map(move |count| (nodes, count))) {
            let mut dims = vec![0; count];
            fill_dims(nodes, &mut dims).unwrap();
            let ways = all_ways(nodes, count, nodes).into_iter();
            let shortfall = |way: &[c_int]| Vec::from_iter(way.iter().rev().map(|size| -size));
            let best = ways.min_by_key(|way| (way[0] - way[count - 1], shortfall(way)));
            assert_eq!(Some(dims), best);
        }
    }

    #[test]
    fn the_numbers_with_most_and_fewest_divisors_are_factored() {
        for (nodes, count) in [(2_095_133_040, 7), (2_095_133_040, 1000), (c_int::MAX, 3)] {
            let mut dims = vec![0; count];
            fill_dims(nodes, &mut dims).unwrap();
            assert_eq!(dims.iter().product::<c_int>(), nodes);
        }
    }
}
