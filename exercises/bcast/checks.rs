//! The stages.

use std::rc::Rc;

use glass_coll::{Call, Root};
use glass_exercise::coll::{Record, Trial, expect_bytes, lg, sample};
use glass_exercise::{Stage, Verdict};
use glass_pml::Buffer;

const IDEA: &str = "coll/bcast.md#the-idea";
const SIZES: [usize; 11] = [1, 2, 3, 4, 5, 6, 7, 8, 9, 16, 17];

pub fn stages() -> Vec<Stage> {
    let arrives = "every rank ends with the root's data";
    let any_size = "the number of ranks may be anything, and so may the length, even 0";
    let any_root = "any rank may be the root, and a send may wait for its receive";
    let fair = "p ranks need p - 1 messages, and none sends more than log2 p, rounded up";
    let quick = "it takes log2 p rounds, rounded up, when a rank sends one message a round";
    vec![
        Stage::new("powers of two", arrives, IDEA, || from_zero(&[2, 4, 8], &[8])),
        Stage::new("any number", any_size, IDEA, || from_zero(&SIZES, &[8, 0, 1, 5001])),
        Stage::new("any root", any_root, IDEA, from_any_root),
        Stage::new("everyone helps", fair, IDEA, || {
            each_shape(|record| {
                record.expect_each_sends(lg(record.ranks), "messages", |_| 1)?;
                record.expect_at_most("messages", record.ranks - 1, record.messages.len())
            })
        }),
        Stage::new("few rounds", quick, IDEA, || {
            each_shape(|record| record.expect_at_most("rounds", lg(record.ranks), record.rounds()))
        }),
    ]
}

fn trial(ranks: usize) -> Trial {
    Trial::new(|_| Ok(Rc::new(super::given::component())), ranks)
}

fn bcast(trial: Trial, root: usize, len: usize) -> Result<Record, String> {
    let buffers =
        Vec::from_iter((0..trial.ranks).map(|rank| Buffer::from_bytes(&sample(rank, len))));
    let call = |data: &Buffer| Call::Bcast { data: data.clone(), root: Root::Rank(root) };
    let what = format!("a broadcast of {len} bytes from root {root}");
    let record = trial.run(&what, &Vec::from_iter(buffers.iter().map(call)))?;
    for (rank, data) in buffers.iter().enumerate() {
        let verdict = expect_bytes(&format!("rank {rank}'s data"), &sample(root, len), data);
        verdict.map_err(|why| record.blame(&why))?;
    }
    Ok(record)
}

fn from_zero(sizes: &[usize], lengths: &[usize]) -> Verdict {
    for &ranks in sizes {
        lengths.iter().try_for_each(|&len| bcast(trial(ranks), 0, len).map(drop))?;
    }
    Ok(())
}

fn from_any_root() -> Verdict {
    for ranks in 2..=9 {
        for root in 0..ranks {
            bcast(trial(ranks), root, 8)?;
            bcast(Trial { buffers: false, seed: root as u64, ..trial(ranks) }, root, 8)?;
        }
    }
    Ok(())
}

fn each_shape(judge: fn(&Record) -> Verdict) -> Verdict {
    for ranks in SIZES {
        [0, ranks / 2].into_iter().try_for_each(|root| judge(&bcast(trial(ranks), root, 8)?))?;
    }
    Ok(())
}
