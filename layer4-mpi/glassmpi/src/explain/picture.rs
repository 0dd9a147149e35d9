//! The answer as an SVG: ranks across, predicted time down, and an arrow for each message.
//!
//! All its words are the library's own, so none needs escaping.

use glass_coll::model::{Answer, Hop, Question};

use super::report::title;
use crate::units::{bytes, count, counted, time};

const WIDTH: f64 = 760.0;
const LEFT: f64 = 80.0;
const RIGHT: f64 = WIDTH - 90.0;
const TOP: f64 = 104.0;
const LINE_HEIGHT: f64 = 16.0;
/// More ranks than this get no line and label each, and their arrows no heads.
const MOST_LABELS: usize = 32;
/// One for each round in turn. They stay distinct for colour-blind readers.
const COLOURS: [&str; 4] = ["#0072b2", "#d55e00", "#007a58", "#a3478a"];

/// Where ranks and times lie on the page.
struct Layout {
    ranks: usize,
    seconds: f64,
    bottom: f64,
}

impl Layout {
    /// The middle of a rank's column.
    fn x(&self, rank: usize) -> f64 {
        self.edge(rank).midpoint(self.edge(rank + 1))
    }

    fn edge(&self, rank: usize) -> f64 {
        LEFT + (RIGHT - LEFT) * rank as f64 / self.ranks as f64
    }

    fn y(&self, seconds: f64) -> f64 {
        TOP + (self.bottom - TOP) * seconds / self.seconds.max(f64::MIN_POSITIVE)
    }
}

pub fn draw(question: &Question, answer: &Answer) -> String {
    let Answer { component, choice, tally, .. } = answer;
    let hops = &tally.first_hops;
    let is_whole = tally.cut.is_none() && hops.len() as u64 == tally.messages;
    let last_arrival = hops.iter().map(|hop| hop.end).fold(0.0, f64::max);
    let layout = Layout {
        ranks: question.ranks,
        seconds: if is_whole { tally.seconds } else { last_arrival },
        bottom: TOP + (tally.rounds as f64 * 64.0).clamp(160.0, 720.0),
    };
    let extent = match is_whole {
        true => format!("{} in {}", counted(hops.len(), "message"), counted(tally.rounds, "round")),
        false => format!("only the first {} messages", count(hops.len() as u64)),
    };
    let (title, height) = (title(question), layout.bottom + 24.0);
    let caption = format!("{component} runs {}: {extent}. Time runs down.", choice.algorithm);
    let mut parts = vec![
        format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height}" width="{WIDTH}" font-family="sans-serif" font-size="12">"#
        ),
        format!(r#"<title>{title}</title><rect width="100%" height="100%" fill="white"/>"#),
        format!(r#"<text x="16" y="26" font-size="16" font-weight="bold">{title}</text>"#),
        label((16.0, 46.0), "start", "#444", &caption),
    ];
    parts.extend(COLOURS.iter().enumerate().map(|(number, colour)| {
        format!(
            r#"<marker id="head{number}" viewBox="0 0 8 6" refX="8" refY="3" markerWidth="6" markerHeight="5" orient="auto"><path d="M0 0L8 3L0 6z" fill="{colour}"/></marker>"#
        )
    }));
    parts.extend(hosts(question, &layout));
    parts.extend(ranks(&layout));
    parts.extend(rounds(answer, &layout));
    parts.extend(hops.iter().map(|hop| arrow(hop, &layout)));
    parts.join("\n") + "\n</svg>\n"
}

/// A band behind each host's ranks, if they share hosts.
fn hosts(question: &Question, layout: &Layout) -> Vec<String> {
    let first_rank = |host: usize| (host * question.ranks).div_ceil(question.hosts);
    let band = |host: usize| {
        let (left, right) = (layout.edge(first_rank(host)), layout.edge(first_rank(host + 1)));
        let (width, top) = (right - left, TOP - 44.0);
        let (height, fill) = (layout.bottom + 10.0 - top, ["#eceff3", "#f8f6ee"][host % 2]);
        let name = if width < 50.0 { String::new() } else { format!("host {host}") };
        format!(
            r#"<rect x="{left:.1}" y="{top}" width="{width:.1}" height="{height}" fill="{fill}"/>"#
        ) + &label((left.midpoint(right), top + LINE_HEIGHT), "middle", "#444", &name)
    };
    (0..question.hosts).filter(|_| question.hosts < question.ranks).map(band).collect()
}

fn ranks(layout: &Layout) -> Vec<String> {
    let step = if layout.ranks <= MOST_LABELS { 1 } else { (layout.ranks / 8).next_power_of_two() };
    let column = |rank: usize| {
        let (x, bottom) = (layout.x(rank), layout.bottom);
        format!(r##"<path d="M{x:.1} {TOP}V{bottom}" stroke="#bbb"/>"##)
            + &label((x, TOP - 10.0), "middle", "black", &rank.to_string())
    };
    let heading = label((LEFT - 8.0, TOP - 10.0), "end", "black", "rank");
    (0..layout.ranks).step_by(step).map(column).chain([heading]).collect()
}

/// A horizontal line where each round ends, as far as there is room for its labels.
fn rounds(answer: &Answer, layout: &Layout) -> Vec<String> {
    let rule = |seconds: f64| {
        let y = layout.y(seconds);
        format!(r##"<path d="M{LEFT} {y:.1}H{RIGHT}" stroke="#bbb" stroke-dasharray="2 4"/>"##)
            + &label((LEFT - 8.0, y + 4.0), "end", "#444", &time(seconds))
    };
    let (mut parts, mut taken_to) = (vec![rule(layout.seconds)], TOP - LINE_HEIGHT);
    for (index, round) in answer.tally.first_rounds.iter().enumerate() {
        let y = layout.y(round.end);
        if (taken_to + LINE_HEIGHT..=layout.bottom + 1.0).contains(&y) {
            let (name, colour) = (format!("round {}", index + 1), COLOURS[index % COLOURS.len()]);
            parts.push(label((RIGHT + 8.0, y + 4.0), "start", colour, &name));
            parts.extend((y + LINE_HEIGHT < layout.bottom).then(|| rule(round.end)));
            taken_to = y;
        }
    }
    parts
}

fn arrow(&Hop { from, to, bytes: len, round, start, end }: &Hop, layout: &Layout) -> String {
    let (x1, y1, x2, y2) = (layout.x(from), layout.y(start), layout.x(to), layout.y(end));
    let shade = (round - 1) % COLOURS.len();
    let style = match layout.ranks <= MOST_LABELS {
        true => format!(r#"stroke-width="1.4" marker-end="url(#head{shade})""#),
        false => r#"stroke-width="0.4""#.into(),
    };
    let (colour, len) = (COLOURS[shade], bytes(len as u128));
    format!(
        r#"<line x1="{x1:.1}" y1="{y1:.1}" x2="{x2:.1}" y2="{y2:.1}" stroke="{colour}" {style}><title>round {round}: {len} from {from} to {to}</title></line>"#
    )
}

fn label((x, y): (f64, f64), anchor: &str, colour: &str, text: &str) -> String {
    format!(r#"<text x="{x:.1}" y="{y:.1}" text-anchor="{anchor}" fill="{colour}">{text}</text>"#)
}
