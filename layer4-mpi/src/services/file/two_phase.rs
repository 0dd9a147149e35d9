//! Two-phase I/O: many small interleaved accesses become a few large ones.
//!
//! The span that the ranks touch is cut into *domains*, which are dealt out in rounds to some of
//! the ranks, the *aggregators*. In one phase of a round the ranks exchange data with the
//! aggregators. In the other, each aggregator reads or writes its domain.
//!
//! An aggregator holds one domain and one rank's places in it, however large the access is.

use std::ops::Range;

use glass_pml::Buffer;
use zerocopy::IntoBytes;

use super::coverage::Coverage;
use super::direct::{LONG_RUN, PIECE};
use super::places::{Comb, Part, combs_for, runs_of};
use super::team::Tag;
use super::{Access, Direction};
use crate::abi::*;
use crate::base::error::{Error, Result};
use crate::objects::communicator::values_in;

/// Ranks that touch less than one byte in so many have little to merge.
const SPARSEST: u64 = 16;
/// A smaller domain is not worth an aggregator of its own.
const SMALLEST_DOMAIN: u64 = 64 << 10;
/// Data that needs converting is copied whole, so more than this goes directly, in pieces.
const LARGEST_CONVERTED: usize = 64 << 20;

/// What each rank tells the others: the start and end of its span, its bytes, and its two hints.
/// A buffer size of 0 says that it cannot take part.
pub type Snapshot = [u64; 5];

/// How the span is dealt out. Every rank works out the same one.
#[derive(Debug, PartialEq, Eq)]
pub struct Plan {
    span: Range<u64>,
    domain: u64,
    aggregators: u64,
}

impl Plan {
    /// `None` if each rank had better make its own system calls.
    // ANCHOR: choose
    pub fn choose(outlines: &[Snapshot]) -> Option<Plan> {
        let mut busy = Vec::from_iter(outlines.iter().filter(|[_, _, bytes, ..]| *bytes > 0));
        busy.sort();
        let span = busy.first()?[0]..busy.iter().map(|[_, end, ..]| *end).max()?;
        let len = span.end - span.start;
        let bytes = busy.iter().fold(0_u64, |sum, snapshot| sum.saturating_add(snapshot[2]));

        let interleave = busy.windows(2).any(|two| two[1][0] < two[0][1]);
        let have_gaps = busy.iter().any(|[start, end, bytes, ..]| end - start > *bytes);
        let are_willing = outlines.iter().all(|[.., buffer_size, _]| *buffer_size > 0);
        let [.., buffer_size, aggregators] = outlines[0];
        let domain = len.div_ceil(aggregators).max(SMALLEST_DOMAIN).min(buffer_size);
        (interleave && have_gaps && are_willing && bytes >= len / SPARSEST).then_some(Plan {
            span,
            domain,
            aggregators,
        })
    }
    // ANCHOR_END: choose

    /// For each round, its aggregators and their domains.
    fn rounds(&self, ranks: usize) -> impl Iterator<Item = Vec<(usize, Range<u64>)>> {
        let Plan { span, domain, aggregators } = self;
        span.clone().step_by((domain * aggregators) as usize).map(move |first| {
            let starts = (first..span.end).step_by(*domain as usize);
            let deal = |(seat, start): (u64, u64)| {
                let rank = seat * ranks as u64 / aggregators;
                (rank as usize, start..span.end.min(start + domain))
            };
            (0..*aggregators).zip(starts).map(deal).collect()
        })
    }
}

impl Access {
    pub(super) fn snapshot(&self, positions: &Range<usize>) -> Snapshot {
        let (span, hints) = (self.view.span(positions), self.file.hints.get());
        let is_willing = hints.collective_buffering
            && !self.is_atomic
            && self.file.disk.is_regular
            && (self.view.representation.is_native() || positions.len() <= LARGEST_CONVERTED)
            && self.view.ascends_through(positions)
            && !self.has_long_runs(positions);
        let buffer_size = if is_willing { hints.buffer_size } else { 0 };
        [span.start, span.end, positions.len() as u64, buffer_size, hints.aggregators]
    }

    /// Are the first runs so long that the exchange would cost more than the system calls it saves?
    /// Reads of a local file run side by side, but its writes queue for one lock.
    fn has_long_runs(&self, positions: &Range<usize>) -> bool {
        let is_cheap = self.direction == Direction::Read && self.file.disk.is_local;
        let long = if is_cheap { LONG_RUN } else { PIECE };
        let lengths = Vec::from_iter(self.view.runs(positions.clone()).take(16).map(|run| run.1));
        // A rank with one run, or none, leaves the choice to the others.
        lengths.len() > 1 && lengths.iter().sum::<usize>() / lengths.len() >= long
    }

    /// Returns how much of `data` the file had. A rank that has failed, even before it starts, goes
    /// on with the exchange, because the others depend on it.
    pub(super) async fn in_two_phases(
        &self,
        plan: &Plan,
        positions: Result<Range<usize>>,
        data: &Buffer,
    ) -> Result<usize> {
        let present = positions.and_then(|wanted| match self.direction {
            Direction::Read => {
                Ok(wanted.start..self.view.first_from(self.file.disk.size()?, &wanted))
            }
            Direction::Write => Ok(wanted),
        });
        let (positions, mut outcome) = (present.clone().unwrap_or_default(), present.map(drop));
        for round in plan.rounds(self.file.team.size()) {
            outcome = outcome.and(self.round(&round, &positions, data).await?);
        }
        outcome.map(|()| positions.len())
    }

    /// The outer result is the exchange's, and the inner one is the disk's.
    async fn round(
        &self,
        domains: &[(usize, Range<u64>)],
        positions: &Range<usize>,
        data: &Buffer,
    ) -> Result<Result> {
        let (team, view) = (&self.file.team, &self.view);
        let (mut parcels, mut lengths) = (Vec::new(), vec![0; team.size()]);
        for (aggregator, domain) in domains {
            // The view ascends, so what falls in one domain is one stretch of the stream.
            let part =
                view.first_from(domain.start, positions)..view.first_from(domain.end, positions);
            if !part.is_empty() {
                let places =
                    Buffer::from_bytes(combs_for(view.runs(part.clone()), domain).as_bytes());
                let data = data.slice(part.start - positions.start..part.end - positions.start);
                lengths[*aggregator] = places.len() as u64;
                parcels.push((*aggregator, places, data));
            }
        }
        let lengths = team.swap(&lengths).await?;

        let mut transfers = Vec::new();
        for (aggregator, places, data) in &parcels {
            transfers.push(team.send(*aggregator, Tag::Places, places));
            transfers.push(match self.direction {
                Direction::Read => team.receive(Some(*aggregator), Tag::Data, data),
                Direction::Write => team.send(*aggregator, Tag::Data, data),
            });
        }
        let mut clients = lengths.into_iter().enumerate().filter(|client| client.1 > 0);
        let outcome = match domains.iter().find(|(aggregator, _)| *aggregator == team.rank()) {
            Some((_, domain)) if clients.clone().next().is_some() => match self.direction {
                Direction::Read => self.read_and_deal(domain, &mut clients).await,
                Direction::Write => self.collect_and_write(domain, &mut clients).await,
            },
            _ => Ok(()),
        };
        // Those that a failure has left unserved are still waiting.
        for (client, _) in clients {
            team.finish(team.receive(Some(client), Tag::Places, &Buffer::empty())).await;
            self.exchange_nothing(client).await;
        }
        for transfer in transfers {
            team.finish(transfer).await;
        }
        Ok(outcome)
    }

    // ANCHOR: collect
    async fn collect_and_write(
        &self,
        domain: &Range<u64>,
        clients: impl Iterator<Item = (usize, u64)>,
    ) -> Result {
        let (team, whole) = (&self.file.team, room_for(domain.end - domain.start)?);
        let mut filled = Coverage::of(whole.len());
        for (client, len) in clients {
            let (combs, part) = self.hear_places(client, len, &whole).await?;
            team.finish(team.receive(Some(client), Tag::Data, &part.bytes)).await;
            runs_of(&combs).for_each(|(start, len)| filled.mark(start..start + len));
        }
        // A hole that no rank filled keeps whatever the file has there.
        let disk = &self.file.disk;
        let write = |run: Range<usize>| {
            disk.write(domain.start + run.start as u64, &whole.slice(run), &mut 0)
        };
        disk.coherently(domain.clone(), Direction::Write, || filled.runs().try_for_each(write))
    }
    // ANCHOR_END: collect

    async fn read_and_deal(
        &self,
        domain: &Range<u64>,
        clients: impl Iterator<Item = (usize, u64)>,
    ) -> Result {
        let (team, whole) = (&self.file.team, room_for(domain.end - domain.start)?);
        let disk = &self.file.disk;
        let read = || disk.read(domain.start, &whole);
        let whole = whole.slice(0..disk.coherently(domain.clone(), Direction::Read, read)?);
        for (client, len) in clients {
            let (_, part) = self.hear_places(client, len, &whole).await?;
            team.finish(team.send(client, Tag::Data, &part.bytes)).await;
        }
        Ok(())
    }

    /// Where in the `whole` domain a client's bytes lie.
    async fn hear_places(
        &self,
        client: usize,
        len: u64,
        whole: &Buffer,
    ) -> Result<(Vec<Comb>, Part)> {
        let (team, places) = (&self.file.team, room_for(len));
        let into = places.clone().unwrap_or_else(|_| Buffer::empty());
        team.finish(team.receive(Some(client), Tag::Places, &into)).await;
        let heard = places.and_then(|places| {
            let combs = values_in::<Comb>(&places.to_vec());
            let why = format_args!("{:?} shrank while it was being read", self.file.disk.path);
            let part = Part::of(whole, &combs).ok_or_else(|| Error::new(MPI_ERR_IO, why))?;
            Ok((combs, part))
        });
        if heard.is_err() {
            self.exchange_nothing(client).await;
        }
        heard
    }

    /// Lets a client's transfer of data end, though this aggregator has failed.
    async fn exchange_nothing(&self, client: usize) {
        let (team, nothing) = (&self.file.team, Buffer::empty());
        team.finish(match self.direction {
            Direction::Read => team.send(client, Tag::Data, &nothing),
            Direction::Write => team.receive(Some(client), Tag::Data, &nothing),
        })
        .await;
    }
}

fn room_for(len: u64) -> Result<Buffer> {
    let why = "an aggregator has no memory for its part of the file; lower the hint cb_buffer_size";
    Buffer::try_scratch(len as usize).ok_or_else(|| Error::new(MPI_ERR_NO_MEM, why))
}

#[cfg(test)]
mod tests {
    use pretty_assertions::assert_eq;

    use super::*;

    #[test]
    fn only_interleaved_accesses_are_merged() {
        let plan = |spans: &[[u64; 3]]| {
            let snapshot = |&[start, end, bytes]: &[u64; 3]| [start, end, bytes, 1000, 2];
            Plan::choose(&Vec::from_iter(spans.iter().map(snapshot)))
        };
        let merged = Plan { span: 4..8004, domain: 1000, aggregators: 2 };
        assert_eq!(plan(&[[8, 8004, 4000], [0, 0, 0], [4, 8000, 4000]]), Some(merged));
        assert_eq!(plan(&[[0, 100, 50], [100, 200, 50]]), None, "each has a part to itself");
        assert_eq!(plan(&[[0, 100, 100], [0, 100, 100]]), None, "each needs one system call");
        assert_eq!(plan(&[[0, 1 << 40, 8], [4, 1 << 40, 8]]), None, "nearly all of it is holes");
        assert_eq!(plan(&[[0, 0, 0]]), None);
    }
}
