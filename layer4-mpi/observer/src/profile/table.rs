//! Adding up the ranks' totals. Each rank has its own numbers for its sites.

use std::collections::BTreeMap;

use glass_report::profile::{RemoteCall, Totals, WaitTotals};

use super::{Call, Cause, Rank, RankRow, RankSums, SiteRow, Sites, Sums, WaitRow, Why};

#[derive(Default)]
struct Gathered {
    ranks: BTreeMap<Rank, Sums>,
    waits: BTreeMap<Cause, BTreeMap<Rank, f64>>,
}

/// Sites are told apart by `depth` of the user's lines.
pub fn rows(
    all: &BTreeMap<Rank, Totals>,
    sites: &Sites,
    depth: usize,
) -> (Vec<RankRow>, Vec<SiteRow>) {
    let call_at = |rank, number| {
        let (site, callers) = sites.get(rank, number)?;
        Some(Call {
            function: site.function.clone(),
            place: site.place.clone(),
            file: site.source.as_ref().map(|source| source.file.display().to_string()),
            line: site.source.as_ref().map(|source| source.line),
            through: site.through.clone(),
            callers: callers.iter().take(depth - 1).cloned().collect(),
        })
    };
    let unnamed = |why| Cause { why, for_rank: None, after: None, until: None };
    let cause_of = |RemoteCall { rank, site, after }| match all.contains_key(&rank) {
        true => Cause {
            why: Why::Late,
            for_rank: Some(rank),
            after: call_at(rank, after),
            until: call_at(rank, site),
        },
        false => unnamed(Why::Unknown),
    };
    let others =
        || Call { function: "other calls".into(), place: "many places".into(), ..Call::default() };

    let (mut ranks, mut gathered) = (Vec::new(), BTreeMap::<Call, Gathered>::new());
    let in_finalize = waits_in_finalize(all);
    for (&rank, totals) in all {
        let mut row =
            RankRow { rank, seconds: seconds(totals.time), mpi_seconds: 0.0, waiting_seconds: 0.0 };
        let mut waits = BTreeMap::<_, Vec<&WaitTotals>>::new();
        totals.waits.iter().for_each(|wait| waits.entry(wait.site).or_default().push(wait));
        for site in &totals.sites {
            let known = waits.remove(&site.site).unwrap_or_default();
            let mut parts = Vec::from_iter(known.iter().map(|it| (cause_of(it.call), it.time)));
            parts.push((unnamed(Why::Unfinished), site.unfinished));
            let explained = parts.iter().map(|part| part.1).sum();
            parts.push((unnamed(Why::Unknown), site.waiting.saturating_sub(explained)));
            if let Some((last, waits)) = &in_finalize
                && totals.finalize.is_some_and(|own| own.site == site.site)
            {
                parts.extend(waits.get(&rank).map(|&time| (cause_of(*last), time)));
            }
            let waiting_seconds = seconds(parts.iter().map(|part| part.1).sum());
            let sums = Sums {
                calls: site.calls,
                seconds: seconds(site.time),
                bytes: site.bytes,
                waiting_seconds,
            };
            row.mpi_seconds += sums.seconds;
            row.waiting_seconds += waiting_seconds;
            let into = gathered.entry(call_at(rank, site.site).unwrap_or_else(others)).or_default();
            into.ranks.entry(rank).or_default().add(&sums);
            for (cause, time) in parts.into_iter().filter(|part| part.1 > 0) {
                *into.waits.entry(cause).or_default().entry(rank).or_default() += seconds(time);
            }
        }
        ranks.push(row);
    }
    let mut sites = Vec::from_iter(gathered.into_iter().map(site_row));
    sites.sort_by(|one, other| other.sums.seconds.total_cmp(&one.sums.seconds));
    (ranks, sites)
}

/// `MPI_Finalize` waits at the launcher, and no message says for whom. This gives the call that came
/// last, and how long each rank waited for it. Ranks with different clocks are taken to leave together.
fn waits_in_finalize(all: &BTreeMap<Rank, Totals>) -> Option<(RemoteCall, BTreeMap<Rank, u64>)> {
    let clock = all.values().next()?.end.1;
    let has_one_clock = clock != [0; 8] && all.values().all(|totals| totals.end.1 == clock);
    let calls = all.values().map(|totals| {
        let call = totals.finalize.filter(|call| call.site != 0)?;
        let time = totals.sites.iter().find(|it| it.site == call.site)?.time;
        let end = if has_one_clock { totals.end.0 } else { u64::MAX };
        Some((call, end.saturating_sub(time), time))
    });
    let calls = calls.collect::<Option<Vec<_>>>()?;
    let &(last, latest, _) = calls.iter().max_by_key(|(_, began, _)| *began)?;
    let waits = calls.iter().map(|&(call, began, time)| (call.rank, time.min(latest - began)));
    Some((last, waits.collect()))
}

fn site_row((call, Gathered { ranks, waits }): (Call, Gathered)) -> SiteRow {
    let mut sums = Sums::default();
    ranks.values().for_each(|more| sums.add(more));
    let mut waits = Vec::from_iter(waits.into_iter().map(|(cause, ranks)| WaitRow {
        cause,
        seconds: ranks.values().sum(),
        ranks: ranks.into_iter().collect(),
    }));
    waits.sort_by(|one, other| other.seconds.total_cmp(&one.seconds));
    let ranks = ranks.into_iter().map(|(rank, sums)| RankSums { rank, sums }).collect();
    SiteRow { call, sums, ranks, waits }
}

impl Sums {
    pub(super) fn add(&mut self, more: &Sums) {
        self.calls += more.calls;
        self.seconds += more.seconds;
        self.bytes += more.bytes;
        self.waiting_seconds += more.waiting_seconds;
    }
}

fn seconds(nanoseconds: u64) -> f64 {
    nanoseconds as f64 / 1e9
}
