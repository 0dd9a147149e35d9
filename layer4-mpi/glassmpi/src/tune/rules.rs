//! From timings to rules. A wrong rule costs more than a missing one, so the default stays unless
//! it clearly loses.

use std::ops::RangeInclusive;

use glass_report::tune::{Job, Point, Timing, median};

use super::timings::Timings;

/// A rival wins a round if it takes at most this share of the default's time.
const CLEAR_SHARE: f64 = 0.9;
/// It may lose one of so many rounds, since any turn can be interrupted.
const ROUNDS_PER_MISS: usize = 7;
/// A rule that would cover every length needs timings up to this one, where bandwidth counts.
const LONG_BYTES: usize = 64 << 10;

/// A rival, and neighbouring sizes at which it beat the default.
pub struct Rule<'a> {
    pub winner: &'a Timing,
    pub points: &'a [Point],
}

impl Rule<'_> {
    /// The first point and the last.
    pub fn ends(&self) -> (&Point, &Point) {
        (&self.points[0], &self.points[self.points.len() - 1])
    }

    /// The least and the greatest of the speed-ups.
    pub fn gains(&self) -> RangeInclusive<f64> {
        let gains = || self.points.iter().filter_map(|it| gain(it, &self.winner.algorithm));
        gains().fold(f64::INFINITY, f64::min)..=gains().fold(0.0, f64::max)
    }

    /// `previous` keeps a size that the two share.
    fn to_json(&self, previous: Option<&Rule>) -> String {
        let (min, max) = (self.ends().0.size_in_rules, self.ends().1.size_in_rules);
        let min = min + usize::from(previous.is_some_and(|it| it.ends().1.size_in_rules == min));
        let Timing { algorithm, segment, fanout, .. } = self.winner;
        let mut json =
            format!(r#"{{ "msg_size_min": {min}, "msg_size_max": {max}, "alg": "{algorithm}""#);
        let fanout_name = if algorithm == "linear_sync" { "reqs" } else { "faninout" };
        for (name, value) in [("seg_size", segment), (fanout_name, fanout)] {
            json.extend((*value > 0).then(|| format!(r#", "{name}": {value}"#)));
        }
        json + " }"
    }
}

/// The rules for the points of one operation.
pub fn find(points: &[Point]) -> Vec<Rule<'_>> {
    let last = &points[points.len() - 1];
    if points[0].size_in_rules == last.size_in_rules {
        // A file cannot tell these calls apart, so a rival must win them all. A barrier has 0 bytes.
        let winner = winner(points, None).filter(|_| last.bytes == 0 || last.bytes >= LONG_BYTES);
        return Vec::from_iter(winner.map(|winner| Rule { winner, points }));
    }
    // A rule claims the sizes between two points, so its rival must win at both.
    let mut rules: Vec<Rule> = Vec::new();
    let mut holder = None;
    for (index, pair) in points.windows(2).enumerate() {
        let previous = holder.take();
        let Some(winner) = winner(pair, previous) else { continue };
        holder = Some(&*winner.algorithm);
        match rules.last_mut().filter(|_| previous == holder) {
            Some(rule) => rule.points = &points[index + 1 - rule.points.len()..index + 2],
            None => rules.push(Rule { winner, points: pair }),
        }
    }
    rules
}

/// The best of the rivals that win at all these points. The `holder` of the sizes just below stays
/// unless it is clearly beaten, or noise would cut one rule into many.
fn winner<'a>(points: &'a [Point], holder: Option<&str>) -> Option<&'a Timing> {
    let scored = points[0].rivals.iter().filter_map(|rival| {
        let logs = points.iter().map(|point| gain(point, &rival.algorithm).map(f64::ln));
        let mean = (logs.sum::<Option<f64>>()? / points.len() as f64).exp();
        Some((if holder == Some(&rival.algorithm) { mean / CLEAR_SHARE } else { mean }, rival))
    });
    scored.max_by(|one, other| one.0.total_cmp(&other.0)).map(|(_, rival)| rival)
}

/// How many times as fast as the default `algorithm` is, if it wins clearly and repeatably. Times
/// are compared only within a round, because the machine's speed drifts between them.
fn gain(point: &Point, algorithm: &str) -> Option<f64> {
    let (default, rival) = (&point.default, point.rival(algorithm)?);
    let is_the_default = default.name() == rival.name() && default.segment == rival.segment;
    let shares =
        Vec::from_iter(rival.seconds.iter().zip(&default.seconds).map(|(its, ours)| its / ours));
    let wins = shares.iter().filter(|&&share| share <= CLEAR_SHARE).count();
    let is_repeatable = shares.len() - wins <= shares.len() / ROUNDS_PER_MISS;
    (is_repeatable && !is_the_default).then(|| 1.0 / median(shares))
}

/// The rules file. Its rules apply only to communicators like the one that was measured.
pub fn to_json(timings: &Timings) -> String {
    let Job { ranks, hosts, .. } = timings.job;
    let spread = match hosts {
        1 => "single-node",
        _ if hosts == ranks => "one-per-node",
        _ => "any",
    };
    let group = |points: &[Point]| {
        let rules = find(points);
        let previous = [None].into_iter().chain(rules.iter().map(Some));
        let lines = Vec::from_iter(rules.iter().zip(previous).map(|(it, last)| it.to_json(last)));
        let (operation, lines) = (&points[0].operation, lines.join(",\n        "));
        (!rules.is_empty()).then(|| {
            format!(
                r#"
    "{operation}": [{{
      "comm_size_min": {ranks}, "comm_size_max": {ranks}, "comm_rank_distribution": "{spread}",
      "rules": [
        {lines}
      ]
    }}]"#
            )
        })
    };
    let groups = Vec::from_iter(timings.by_operation().filter_map(group)).join(",");
    format!(
        r#"{{
  "rule_file_version": 3,
  "module": "tuned",
  "collectives": {{{groups}
  }}
}}
"#
    )
}
