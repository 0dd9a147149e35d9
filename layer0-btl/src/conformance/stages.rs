//! The rules, one stage each.

use std::time::Duration;

use super::Stage;
use super::bench::{Bench, Route};
use crate::{MAX_HEADER, Sent};

type Verdict = Result<(), String>;

/// A BTL that takes this much for a receiver that is not listening has no bound.
const UNBOUNDED_BYTES: usize = 64 << 20;

/// Every stage, easiest first.
pub const STAGES: &[Stage] = &[
    Stage {
        name: "one fragment",
        rule: "a fragment that `send` takes is delivered once, with its sender, tag, header and payload",
        ranks: 2,
        check: one_fragment,
    },
    Stage {
        name: "many peers",
        rule: "every rank may send to every rank that it reaches, all at the same moment",
        ranks: 5,
        check: many_peers,
    },
    Stage {
        name: "every size",
        rule: "headers of 0 to 56 bytes and payloads from 0 bytes to the stated limit arrive whole",
        ranks: 2,
        check: every_size,
    },
    Stage {
        name: "a full queue",
        rule: "if the receiver is not listening, `send` says Full in the end, and nothing is lost",
        ranks: 2,
        check: full_queue,
    },
    Stage {
        name: "partial writes",
        rule: "once `is_flushed` says yes, all that was taken arrives with no more help from its sender",
        ranks: 2,
        check: partial_writes,
    },
    Stage {
        name: "sleeping",
        rule: "an armed rank stays asleep while idle, and wakes for a fragment or for room to send",
        ranks: 2,
        check: sleeping,
    },
    Stage {
        name: "clean shutdown",
        rule: "a rank may drop its BTL once flushed; its peers get its fragments, and no error",
        ranks: 3,
        check: clean_shutdown,
    },
    Stage {
        name: "an honest answer",
        rule: "`send` says Done only for a fragment that needs no more help from its sender",
        ranks: 2,
        check: honest_answer,
    },
];

fn deliver_all(bench: &mut Bench) -> Verdict {
    let ranks = bench.open_ranks();
    bench.expect_delivery(&ranks)?;
    // A second copy, or a fragment that was refused and sent all the same, shows up here.
    ranks.iter().cycle().take(100).try_for_each(|&rank| bench.progress(rank).map(drop))
}

fn flush(bench: &mut Bench, route: Route, ranks: &[usize]) -> Verdict {
    bench.progress_until(ranks, "`is_flushed` never said yes", |it| Ok(it.is_flushed(route)))
}

/// Large and odd, so that a byte stream fills in the middle of a fragment.
fn odd_size(bench: &Bench) -> usize {
    (bench.limits.max_payload() - 1) | 1
}

fn one_fragment(bench: &mut Bench) -> Verdict {
    bench.send(bench.routes[0], 8, 5)?;
    deliver_all(bench)
}

fn many_peers(bench: &mut Bench) -> Verdict {
    for round in 0..20 {
        for route in bench.routes.clone() {
            bench.send(route, 20, round)?;
        }
        if round % 5 == 0 {
            deliver_all(bench)?;
        }
    }
    deliver_all(bench)
}

fn every_size(bench: &mut Bench) -> Verdict {
    let most = bench.limits.max_payload();
    let powers =
        (6..=most.ilog2()).flat_map(|power| [(1 << power) - 1, 1 << power, (1 << power) + 1]);
    let sizes: Vec<_> = (0..63).chain(powers).chain([most]).filter(|&size| size <= most).collect();
    for (header_len, in_place) in [(0, false), (20, true), (MAX_HEADER, false)] {
        bench.offer_destinations = in_place;
        sizes.iter().try_for_each(|&size| bench.send(bench.routes[0], header_len, size))?;
        deliver_all(bench)?;
    }
    Ok(())
}

/// Sends, with no progress at the receiver, until the BTL refuses for good.
fn fill(bench: &mut Bench, route @ (from, to): Route, payload_len: usize) -> Verdict {
    for _ in 0..=UNBOUNDED_BYTES / payload_len.max(256) {
        if bench.offer(route, 16, payload_len)? == Sent::Full
            && (from == to || !bench.progress(from)?)
        {
            return Ok(());
        }
    }
    Err("`send` never said Full, so a flood would use up all memory".into())
}

fn full_queue(bench: &mut Bench) -> Verdict {
    for payload_len in [bench.limits.max_payload(), bench.limits.max_payload().min(1000)] {
        fill(bench, bench.routes[0], payload_len)?;
        deliver_all(bench)?;
    }
    Ok(())
}

fn partial_writes(bench: &mut Bench) -> Verdict {
    let route @ (_, to) = bench.routes[0];
    let complaint = "`is_flushed` says no for a peer that has been sent nothing";
    bench.progress_until(&bench.open_ranks(), complaint, |it| Ok(it.is_flushed(route)))?;
    fill(bench, route, odd_size(bench))?;
    flush(bench, route, &bench.open_ranks())?;
    bench.expect_delivery(&[to])
}

fn sleeping(bench: &mut Bench) -> Verdict {
    let route @ (from, to) = bench.routes[0];
    // First with no connection yet, then with one. Only `self` cannot send while it sleeps.
    for arms_first in [from != to, from != to, false] {
        let early = if arms_first { Some(bench.arm(to)?) } else { None };
        bench.progress_until(&[from], "`send` kept saying Full", |it| {
            Ok(it.offer(route, 8, 8)? != Sent::Full)
        })?;
        flush(bench, route, &[from])?;
        if !bench.is_delivered() {
            let sleep = early.map_or_else(|| bench.arm(to), Ok)?;
            bench.expect_to_wake(to, sleep)?;
        }
        deliver_all(bench)?;
    }
    if from != to {
        fill(bench, route, bench.limits.max_payload())?;
        let sleep = bench.arm(from)?;
        for _ in 0..1000 {
            bench.progress(to)?;
        }
        bench.expect_to_wake(from, sleep)?;
        deliver_all(bench)?;
    }
    // One stray wake-up is harmless; never resting is not.
    for _ in 0..10 {
        bench.progress(to)?;
        let mut sleep = bench.arm(to)?;
        sleep.at_most(Duration::from_millis(1));
        let rested = !sleep.is_cancelled() && !sleep.until_woken();
        bench.disarm(to);
        if rested {
            return Ok(());
        }
    }
    Err(format!("rank {to} has nothing to do, but wakes at once every time"))
}

fn clean_shutdown(bench: &mut Bench) -> Verdict {
    let route @ (from, to) = bench.routes[0];
    (0..3).try_for_each(|_| bench.send(route, 8, 8))?;
    flush(bench, route, &bench.open_ranks())?;
    if from != to {
        bench.close(from);
    }
    deliver_all(bench)
}

fn honest_answer(bench: &mut Bench) -> Verdict {
    let route @ (_, to) = bench.routes[0];
    let payload_len = odd_size(bench);
    // The first round may find no connection yet. The second fills the one that it made.
    for _ in 0..2 {
        for _ in 0..=UNBOUNDED_BYTES / payload_len.max(256) {
            if bench.offer(route, 16, payload_len)? != Sent::Done {
                break;
            }
        }
        let complaint = "`send` said Done, so `MPI_Send` would have returned, but without \
                         its sender's `progress` the fragment never arrived";
        bench.progress_until(&[to], complaint, |it| Ok(!it.awaits_what_is_done()))?;
        deliver_all(bench)?;
        flush(bench, route, &bench.open_ranks())?;
    }
    Ok(())
}
