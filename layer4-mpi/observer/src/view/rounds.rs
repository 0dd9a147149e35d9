//! `view --svg --call`: the messages of one collective call, with ranks across and rounds down.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result, ensure};

use super::picture::{Picture, Span};
use super::svg::{self, FAINT, INK, Svg, TOP};
use crate::units::ExactBytes;
use crate::{Layer, is_same_call};

const MOST_ROUNDS: usize = 200;
const ROUND_HEIGHT: usize = 72;
/// The first rank's place, to the right of the rounds' labels.
const LEFT: usize = 250;

#[derive(Default)]
struct Round {
    pairs: BTreeSet<(usize, usize)>,
    longest: u64,
    /// A collective may be made of others.
    algorithms: BTreeSet<String>,
}

pub fn draw(mut picture: Picture, call: &str) -> Result<String> {
    svg::check_fit(&picture)?;
    let collectives = collectives_in(&picture, call)?;
    let messages = collectives.iter().flat_map(|&it| picture.collectives[it].messages.clone());
    let messages = Vec::from_iter(messages);
    ensure!(
        !messages.is_empty(),
        "that call sent no messages; if it used shared memory, trace it with --mca coll ^sm"
    );
    picture.number_rounds(&messages);
    let mut rounds = BTreeMap::<_, Round>::new();
    for collective in collectives.into_iter().map(|it| &picture.collectives[it]) {
        for message in collective.messages.iter().map(|&it| &picture.messages[it]) {
            let (round, algorithm) =
                (rounds.entry(message.round).or_default(), picture.name_of(collective.spans[0]));
            round.pairs.insert((message.from, message.to));
            round.longest = round.longest.max(message.bytes);
            round.algorithms.insert(format!("{}: {algorithm}", collective.operation));
        }
    }
    ensure!(
        rounds.len() <= MOST_ROUNDS,
        "a diagram has room for {MOST_ROUNDS} rounds; leave out --svg and --call for the page"
    );
    Ok(paint(rounds, picture.about.dropped.len()))
}

/// Those that any rank began in its part of `call`, which is `NAME` or `NAME:N`.
fn collectives_in(picture: &Picture, call: &str) -> Result<Vec<usize>> {
    let (name, number) = call.split_once(':').unwrap_or((call, "1"));
    let wanted = number.parse::<usize>().ok().filter(|&number| number > 0);
    let wanted =
        wanted.with_context(|| format!("--call: {call:?} is not like bcast or bcast:3"))?;
    let (mut counts, mut calls) = (vec![0; picture.tracks.len()], BTreeMap::new());
    for span in &picture.spans {
        if span.layer == Layer::Mpi && is_same_call(name, &picture.texts[span.name]) {
            counts[span.track] += 1;
            calls.extend((counts[span.track] == wanted).then_some((span.track, span)));
        }
    }
    let most = counts.into_iter().max().unwrap_or(0);
    ensure!(most > 0, "--call: no rank called {name}");
    ensure!(most >= wanted, "--call: the last call of {name} is {name}:{most}");
    let is_inside = |&span: &usize| {
        let Span { track, start, .. } = picture.spans[span];
        calls.get(&track).is_some_and(|call| (call.start..call.end).contains(&start))
    };
    let all = (0..picture.collectives.len()).filter(|&it| !picture.collectives[it].is_set_up());
    let found =
        Vec::from_iter(all.filter(|&it| picture.collectives[it].spans.iter().any(is_inside)));
    ensure!(!found.is_empty(), "--call: {name} began no collective; leave out --call to draw it");
    Ok(found)
}

fn paint(rounds: BTreeMap<usize, Round>, ranks: usize) -> String {
    let gap = (440 / ranks).clamp(56, 120);
    let (x_of, mut svg, mut y) = (|rank| LEFT + rank * gap, Svg::default(), TOP + 8);
    let width = x_of(ranks - 1) + 40;
    for (number, Round { pairs, longest, algorithms }) in rounds {
        let height = ROUND_HEIGHT + 17 * (algorithms.len() - 1);
        svg.rule(y, 16, width - 16);
        svg.label((16, y + 24), true, INK, &format!("round {number}"));
        let notes = algorithms.into_iter().chain([ExactBytes(longest as usize).to_string()]);
        for (note, line) in notes.zip(0..) {
            svg.label((16, y + 42 + 17 * line), true, FAINT, &note);
        }
        for (from, to) in pairs {
            svg.arrow((x_of(from), y + 10), (x_of(to), y + height - 10));
        }
        y += height;
    }
    (0..ranks).for_each(|rank| svg.column(x_of(rank), y, &format!("rank {rank}")));
    svg.finish((width, y + 12))
}
