//! The stages.

use std::rc::Rc;

use glass_coll::Call;
use glass_exercise::coll::{Record, Trial, lg};
use glass_exercise::{Stage, Verdict};

const IDEA: &str = "coll/barrier.md#the-idea";

pub fn stages() -> Vec<Stage> {
    let waits = "no rank leaves until every rank has entered";
    let news = "no rank leaves early, though it may hear of others only at second hand";
    let any = "the same holds for any number of ranks, even one";
    let safe = "it ends even if every send waits for its receive, as the standard allows";
    let quick = "p ranks need log2 p rounds, rounded up, and each sends one message in each";
    vec![
        Stage::new("two ranks", waits, IDEA, || each_late(&[2])),
        Stage::new("powers of two", news, IDEA, || each_late(&[4, 8])),
        Stage::new("any number", any, IDEA, || each_late(&[1, 3, 5, 6, 7, 9, 12])),
        Stage::new("no buffering", safe, "pml/protocols.md#the-idea", no_buffering),
        Stage::new("few rounds", quick, IDEA, few_rounds),
    ]
}

fn trial(ranks: usize) -> Trial {
    Trial::new(|_| Ok(Rc::new(super::given::component())), ranks)
}

fn barrier(trial: Trial) -> Result<Record, String> {
    trial.run("a barrier", &vec![Call::Barrier; trial.ranks])
}

fn each_late(sizes: &[usize]) -> Verdict {
    for &ranks in sizes {
        for late in 0..ranks {
            barrier(Trial { late: Some(late), ..trial(ranks) })?;
        }
    }
    Ok(())
}

fn no_buffering() -> Verdict {
    for ranks in 2..=9 {
        for seed in 0..3 {
            barrier(Trial { buffers: false, seed, ..trial(ranks) })?;
        }
    }
    Ok(())
}

fn few_rounds() -> Verdict {
    for ranks in [1, 2, 3, 4, 5, 7, 8, 9, 16, 17] {
        let record = barrier(trial(ranks))?;
        record.expect_at_most("rounds", lg(ranks), record.rounds())?;
    }
    Ok(())
}
