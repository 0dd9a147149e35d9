//! The answer as text: who decides, what happens, and what else could have.

use glass_coll::model::{Answer, Cut, Link, Question, Round, Stance, Tally, Verdict};
use glass_coll::{Algorithm, Choice, Operation};

use crate::units::{bytes, count, counted, rate, time};

const ROUNDS_SHOWN_IN_FULL: usize = 24;
const ROUNDS_SHOWN_OF_MORE: usize = 16;
const PAIRS_WIDTH: usize = 36;

pub fn write(question: &Question, answer: &Answer) -> String {
    let sections = [
        vec![title(question)],
        components(answer),
        rule(answer),
        rounds(&answer.tally),
        rivals(answer),
        assumptions(question, answer),
    ];
    let sections = sections.iter().filter(|lines| !lines.is_empty());
    Vec::from_iter(sections.map(|lines| lines.join("\n") + "\n")).join("\n")
}

pub fn title(&Question { operation, ranks, hosts, bytes: len, .. }: &Question) -> String {
    use Operation::*;
    let data = match operation {
        Barrier => String::new(),
        Bcast | Reduce | Allreduce | Scan | Exscan => format!(" of {}", bytes(len as u128)),
        _ => format!(" with blocks of {}", bytes(len as u128)),
    };
    let spread = match hosts == ranks {
        true => "one to a host".into(),
        false => format!("dealt to {}", counted(hosts, "host")),
    };
    format!("{operation}{data} on {}, {spread}", counted(ranks, "rank"))
}

fn components(answer: &Answer) -> Vec<String> {
    let row = |Verdict { component, priority, stance }: &Verdict| {
        let is_taker = *component == answer.component;
        let says = match stance {
            Stance::Offers(choice) if is_taker => {
                format!("takes it, and runs {}", choice.algorithm)
            }
            Stance::Offers(choice) => format!("would run {}", choice.algorithm),
            Stance::Declines(why) => format!("no: {why}"),
            Stance::TakesLater => "not yet: it takes over after the first few calls".into(),
        };
        vec![mark(is_taker), priority.to_string(), component.clone(), says]
    };
    section("Components, highest priority first", "<><<", answer.verdicts.iter().map(row))
}

fn rule(Answer { choice, steps, .. }: &Answer) -> Vec<String> {
    let Choice { algorithm, rule, segment, .. } = choice;
    let rule = format!("  {rule}").replacen(" (", "\n  (", 1);
    let mut lines = vec![format!("The rule that chose {algorithm}"), rule];
    lines.extend((*segment > 0).then(|| format!("  Segments are {}.", bytes(*segment as u128))));
    lines.extend(steps.iter().zip(1..).map(|(step, number)| {
        let among = counted(step.ranks, "rank");
        format!("  Rank 0's step {number}: {} among {among}, by {}", step.operation, step.algorithm)
    }));
    lines
}

fn rounds(tally: &Tally) -> Vec<String> {
    if tally.rounds == 0 {
        return Vec::from_iter(tally.cut.is_none().then(|| "It sends no messages.".into()));
    }
    let shown =
        if tally.rounds <= ROUNDS_SHOWN_IN_FULL { tally.rounds } else { ROUNDS_SHOWN_OF_MORE };
    let row = |(round, number): (&Round, usize)| {
        let (messages, longest) = (count(round.pairs.len() as u64), bytes(round.longest as u128));
        vec![mark(false), number.to_string(), messages, longest, time(round.end), pairs(round)]
    };
    let rows = tally.first_rounds.iter().zip(1..=shown).map(row);
    let head = heading(["round", "messages", "longest", "over at", "sender>receiver"]);
    let mut lines = section("Its rounds", "<>>>><", [head].into_iter().chain(rows));
    if shown < tally.rounds {
        let bound = if tally.cut.is_some() { "at least " } else { "" };
        lines.push(format!("  and {bound}{}", counted(tally.rounds - shown, "more round")));
    }
    lines
}

/// As many as fit.
fn pairs(round: &Round) -> String {
    let (mut pairs, mut text) = (round.pairs.clone(), String::new());
    pairs.sort_unstable();
    for pair in pairs.iter().map(|(from, to)| format!("{from}>{to} ")) {
        if text.len() + pair.len() > PAIRS_WIDTH {
            return text + "...";
        }
        text += &pair;
    }
    text
}

fn rivals(answer: &Answer) -> Vec<String> {
    let fitting = answer.rivals.iter().filter_map(|(it, tally)| Some((*it, tally.as_ref()?)));
    let chosen = answer.choice.algorithm;
    let mut runs = Vec::from_iter([(chosen, &answer.tally)].into_iter().chain(fitting));
    runs.sort_by(|(_, a), (_, b)| {
        a.cut.is_some().cmp(&b.cut.is_some()).then(a.seconds.total_cmp(&b.seconds))
    });
    let row = |&(algorithm, tally): &(Algorithm, &Tally)| {
        let Tally { rounds, messages, seconds, cut, .. } = *tally;
        let numbers = [count(rounds as u64), count(messages), bytes(tally.bytes), time(seconds)];
        let numbers = numbers.map(|number| match cut {
            None => number,
            Some(_) if messages == 0 => "?".into(),
            Some(_) => format!(">{number}"),
        });
        let is_beaten = answer.tally.cut.is_none() && seconds > answer.tally.seconds;
        let note = match cut {
            None => "",
            Some(Cut::Time) if is_beaten => "cut short, already slower",
            Some(Cut::Time) => "cut short",
            Some(Cut::Memory) => "too big",
        };
        [&[mark(algorithm == chosen), algorithm.to_string()], &numbers[..], &[note.into()]].concat()
    };
    let rows = [heading(["algorithm", "rounds", "messages", "bytes", "time"])];
    let title = "Each algorithm, with all ranks' messages and its predicted time";
    let mut lines = section(title, "<<>>>><", rows.into_iter().chain(runs.iter().map(row)));

    let unfit = answer.rivals.iter().filter(|(_, tally)| tally.is_none());
    let unfit = Vec::from_iter(unfit.map(|(algorithm, _)| algorithm.name()));
    if !unfit.is_empty() {
        lines.push(format!("  Not for this number of ranks: {}.", unfit.join(", ")));
    }
    let notes = [
        (
            Cut::Time,
            "  Cut short: every message is really run, and these were too many for the time allowed.\n  \
             A figure with > is how far the run got, not a prediction; raise --patience to finish.",
        ),
        (Cut::Memory, "  Too big: it has more messages under way at once than the model holds."),
    ];
    let applies = |(cut, _): &(Cut, _)| runs.iter().any(|(_, tally)| tally.cut == Some(*cut));
    lines.extend(notes.into_iter().filter(applies).map(|(_, note)| note.into()));
    lines
}

fn assumptions(question: &Question, answer: &Answer) -> Vec<String> {
    let Question { ranks, hosts, costs, operation, .. } = *question;
    let message = |place, Link { latency, bandwidth }| {
        format!(
            "  A message {place} takes {}, plus its bytes at {}.",
            time(latency),
            rate(bandwidth)
        )
    };
    use Operation::*;
    let reduces = matches!(
        operation,
        Reduce | Allreduce | ReduceScatter | ReduceScatterBlock | Scan | Exscan
    );
    let is_sms = answer.verdicts.iter().any(|verdict| verdict.stance == Stance::TakesLater);
    let lines = [
        (true, "The model (--help says how to change it)".into()),
        (hosts > 1, message("between hosts", costs.network)),
        (hosts < ranks, message("within a host", costs.local)),
        (reduces, format!("  A rank combines data at {}.", rate(costs.arithmetic))),
        (true, "  A rank sends one message at a time, and receives one at a time.".into()),
        (question.has_two_levels(), "  The ranks of a host share its network link.".into()),
        (
            is_sms || !answer.steps.is_empty(),
            "  It leaves out sm, which works within a host and sends no messages.".into(),
        ),
    ];
    lines.into_iter().filter_map(|(applies, line)| applies.then_some(line)).collect()
}

fn mark(is_chosen: bool) -> String {
    if is_chosen { "*" } else { " " }.into()
}

fn heading<const N: usize>(names: [&str; N]) -> Vec<String> {
    [mark(false)].into_iter().chain(names.map(String::from)).collect()
}

/// A title and a table, with `<` or `>` in `alignments` for each column. The first holds the marks.
fn section(title: &str, alignments: &str, rows: impl Iterator<Item = Vec<String>>) -> Vec<String> {
    let rows = Vec::from_iter(rows);
    let width = |column| rows.iter().filter_map(|row| row.get(column)).map(String::len).max();
    let line = |row: &Vec<String>| {
        let cells = row.iter().zip(alignments.chars()).enumerate();
        let cells = cells.map(|(column, (cell, alignment))| {
            let width = width(column).unwrap_or(0);
            match (column, alignment) {
                (0, _) => format!("{cell} "),
                (_, '<') => format!("{cell:<width$}  "),
                _ => format!("{cell:>width$}  "),
            }
        });
        String::from_iter(cells).trim_end().to_owned()
    };
    [title.to_owned()].into_iter().chain(rows.iter().map(line)).collect()
}
