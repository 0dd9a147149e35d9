//! The stages. They hold no table of times: for each case, the library's own algorithms run and
//! pass their messages over the model of `glassmpi explain`, which always gives the same answer.

use glass_coll::model::{Costs, Link, Question, explain};
use glass_coll::{Algorithm, Operation, catalogue};
use glass_exercise::{Stage, Verdict, ensure, inside, tell};

use super::given::Case;

const CONTENDERS: [Algorithm; 3] =
    [Algorithm::RecursiveDoubling, Algorithm::Rabenseifner, Algorithm::Ring];
/// How many times the best contender's time a choice may take.
const MARGIN: f64 = 1.15;

const K: usize = 1 << 10;
const ETHERNET: Link = Costs::DEFAULT.network;
const FAST: Link = Link { latency: 1e-6, bandwidth: 25e9 };
const DISTANT: Link = Link { latency: 500e-6, bandwidth: 1.25e9 };

const FORMULAS: &str = "coll/reduce.md#the-idea";
const CUTOFFS: &str = "coll/decisions.md#the-idea";

pub fn stages() -> Vec<Stage> {
    let short = "a short vector takes at most 15% longer than with the best of the three";
    let long = "so does a long one, when the ranks pair off exactly";
    let odd = "so does a long one, when they do not";
    let ordered = "an operator that does not commute never gets a ring, however quick that is";
    let between = "the cut-offs are in the right places, for few ranks and for many";
    let moved = "the cut-offs move with the latency and the bandwidth";
    vec![
        Stage::new("short", short, FORMULAS, || {
            sweep(ETHERNET, &[2, 3, 8, 12], &[0, 8, 512], true)
        }),
        Stage::new("long", long, FORMULAS, || sweep(ETHERNET, &[2, 4, 16], &[4096 * K], true)),
        Stage::new("odd numbers", odd, FORMULAS, || {
            sweep(ETHERNET, &[3, 6, 13], &[4096 * K], true)
        }),
        Stage::new("rank order", ordered, CUTOFFS, || {
            sweep(ETHERNET, &[4, 6], &[8, 4096 * K], false)
        }),
        Stage::new("in between", between, CUTOFFS, || {
            sweep(ETHERNET, &[3, 4, 7, 16, 24], &[4 * K, 16 * K, 64 * K, 256 * K], true)
        }),
        Stage::new("other machines", moved, "coll/decisions.md#predict", || {
            let sizes = [16 * K, 128 * K, 1024 * K, 8192 * K];
            [FAST, DISTANT].into_iter().try_for_each(|link| sweep(link, &[6, 8], &sizes, true))
        }),
    ]
}

fn sweep(network: Link, sizes: &[usize], lengths: &[usize], commutes: bool) -> Verdict {
    for &ranks in sizes {
        for &bytes in lengths {
            let costs = Costs { network, ..Costs::DEFAULT };
            judge(
                &Question { costs, ..Question::new(Operation::Allreduce, ranks, bytes) },
                commutes,
            )?;
        }
    }
    Ok(())
}

/// Each algorithm's seconds, least first.
fn measure(question: &Question) -> Result<Vec<(Algorithm, f64)>, String> {
    let answer = explain(question).map_err(|why| why.to_string())?;
    let runs = answer.rivals.into_iter().chain([(answer.choice.algorithm, Some(answer.tally))]);
    let mut times = Vec::from_iter(runs.filter_map(|(it, tally)| Some((it, tally?.seconds))));
    times.sort_by(|one, other| one.1.total_cmp(&other.1));
    Ok(times)
}

fn judge(question: &Question, commutes: bool) -> Verdict {
    let Question { ranks, bytes, costs: Costs { network, arithmetic, .. }, .. } = *question;
    let (alpha, beta, gamma) = (network.latency, network.bandwidth.recip(), arithmetic.recip());
    let case = Case { ranks, bytes, commutes, alpha, beta, gamma };
    let chosen =
        inside(format!("`decide`, for {case:?}"), || super::yours::decide(&case)).algorithm;
    let step = format!("{bytes} bytes on {ranks} ranks: you choose {chosen}");
    ensure(catalogue(Operation::Allreduce).contains(&chosen), || {
        format!("{step}, which is no allreduce")
    })?;
    let is_right = |it| commutes || !matches!(it, Algorithm::Ring | Algorithm::SegmentedRing);
    ensure(is_right(chosen), || {
        format!("{step}, but `commutes` is false, so the result is wrong")
    })?;

    let mut times = measure(question)?;
    times.retain(|&(it, _)| it == chosen || (CONTENDERS.contains(&it) && is_right(it)));
    let (_, yours) = times.iter().find(|(it, _)| *it == chosen).expect("every allreduce has run");
    let loss = yours / times[0].1;
    tell(format!("{step}, which takes {loss:.2} times the best"));
    ensure(loss <= MARGIN, || {
        let row =
            |(it, seconds): &(Algorithm, f64)| format!("\n  {it:<20}{:>10.1} us", seconds * 1e6);
        format!(
            "{step}\n  expected: at most {MARGIN} times the best\n  seen:     {loss:.3}\n\
             The times:{}\n\
             See for yourself: glassmpi explain allreduce --ranks {ranks} --bytes {bytes} \
             --latency {} --bandwidth {}",
            String::from_iter(times.iter().map(row)),
            (alpha * 1e6).round(),
            network.bandwidth / 1e9,
        )
    })
}
