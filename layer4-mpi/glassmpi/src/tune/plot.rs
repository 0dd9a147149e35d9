//! The picture: time against size on logarithmic axes, in a panel for each operation.

use std::ops::RangeInclusive;

use glass_report::tune::{Point, Timing};

use super::rules;
use super::timings::Timings;
use crate::units;

const COLUMNS: usize = 3;
const HEADING: f64 = 60.0;
const PANEL: (f64, f64) = (420.0, 370.0);
/// The axes' box within a panel.
const LEFT: f64 = 64.0;
const TOP: f64 = 30.0;
const WIDTH: f64 = 330.0;
const HEIGHT: f64 = 220.0;
const MOST_TICKS: usize = 6;

const INK: &str = "#222";
/// One for each algorithm of the longest catalogue.
const COLOURS: [&str; 9] = [
    "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#7b3294", "#8c6d31", "#999",
];

pub fn draw(timings: &Timings) -> String {
    let count = timings.by_operation().count();
    let width = PANEL.0 * count.clamp(2, COLUMNS) as f64;
    let height = HEADING + PANEL.1 * count.div_ceil(COLUMNS) as f64;
    let title = format!("The time of one call, with {}", super::describe(&timings.job));
    let key = "A band marks a rule, in the colour of the algorithm that it chooses.";
    let mut body = text((16.0, 24.0), r#"font-size="15" font-weight="bold""#, &title);
    body += &text((16.0, 44.0), "", key);
    for (index, points) in timings.by_operation().enumerate() {
        let x = PANEL.0 * (index % COLUMNS) as f64;
        let y = HEADING + PANEL.1 * (index / COLUMNS) as f64;
        body += &format!("<g transform=\"translate({x} {y})\">\n{}</g>\n", panel(points));
    }
    format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" font-family="sans-serif" font-size="12" fill="{INK}">
<rect width="{width}" height="{height}" fill="#fff"/>
{body}</svg>
"##
    )
}

struct Axes {
    /// Powers of two. An operation with one size has no scale across.
    bytes: Option<RangeInclusive<f64>>,
    /// Powers of ten.
    seconds: RangeInclusive<f64>,
}

impl Axes {
    fn around(points: &[Point]) -> Axes {
        let power = |point: &Point| (point.bytes as f64).log2();
        let all = || points.iter().flat_map(|it| it.rivals.iter().chain([&it.default])).map(decade);
        let low = all().fold(f64::INFINITY, f64::min).floor();
        Axes {
            bytes: (points.len() > 1).then(|| power(&points[0])..=power(&points[points.len() - 1])),
            seconds: low..=all().fold(low + 1.0, f64::max).ceil(),
        }
    }

    /// The left and right of a point: the same place, unless it is alone and fills the panel.
    fn across(&self, point: &Point) -> [f64; 2] {
        match &self.bytes {
            Some(range) => [LEFT + WIDTH * share(range, (point.bytes as f64).log2()); 2],
            None => [LEFT, LEFT + WIDTH],
        }
    }

    fn up(&self, decade: f64) -> f64 {
        TOP + HEIGHT * (1.0 - share(&self.seconds, decade))
    }

    fn draw(&self, points: &[Point]) -> String {
        let mut svg = String::new();
        for decade in (*self.seconds.start() as i32..=*self.seconds.end() as i32).map(f64::from) {
            let y = self.up(decade);
            svg += &line(&format!("M{LEFT} {y:.1}h{WIDTH}"), "#ddd", 1.0);
            svg += &text(
                (LEFT - 6.0, y + 4.0),
                r#"text-anchor="end""#,
                &units::time(10f64.powf(decade)),
            );
        }
        for point in points.iter().step_by(points.len().div_ceil(MOST_TICKS)) {
            let [left, right] = self.across(point);
            let (x, label) = ((left + right) / 2.0, units::bytes(point.bytes as u128));
            svg += &line(&format!("M{left:.1} {TOP}v{HEIGHT}"), "#ddd", 1.0);
            svg += &text((x, TOP + HEIGHT + 16.0), r#"text-anchor="middle""#, &label);
        }
        svg + &line(&format!("M{LEFT} {TOP}v{HEIGHT}h{WIDTH}"), "#888", 1.0)
    }
}

fn panel(points: &[Point]) -> String {
    let axes = Axes::around(points);
    let names = || points[0].rivals.iter().map(|rival| &*rival.algorithm).zip(COLOURS);
    let mut svg =
        text((LEFT, TOP - 10.0), r#"font-size="14" font-weight="bold""#, &points[0].operation);
    for rule in rules::find(points) {
        let (left, right) = (axes.across(rule.ends().0)[0], axes.across(rule.ends().1)[1]);
        let colour =
            names().find(|(name, _)| *name == rule.winner.algorithm).map_or(INK, |it| it.1);
        let band = format!("M{left:.1} {TOP}H{right:.1}v{HEIGHT}H{left:.1}z");
        svg += &format!("<path class=\"rule\" d=\"{band}\" fill=\"{colour}\" opacity=\"0.16\"/>\n");
    }
    svg += &axes.draw(points);
    for (place, (name, colour)) in [("default", INK)].into_iter().chain(names()).enumerate() {
        let mut corners = Vec::new();
        for point in points {
            let timing = if place == 0 { Some(&point.default) } else { point.rival(name) };
            let corner = |x| timing.map(|timing| format!("{x:.1} {:.1}", axes.up(decade(timing))));
            corners.extend(axes.across(point).into_iter().filter_map(corner));
        }
        corners.dedup();
        let thickness = if place == 0 { 3.5 } else { 1.4 };
        svg += &line(&format!("M{}", corners.join(" ")), colour, thickness);
        let x = LEFT + (place % 2) as f64 * WIDTH / 2.0;
        let y = TOP + HEIGHT + 38.0 + (place / 2) as f64 * 15.0;
        svg += &line(&format!("M{x} {}h18", y - 4.0), colour, thickness + 1.0);
        svg += &text((x + 24.0, y), "", name);
    }
    svg
}

fn decade(timing: &Timing) -> f64 {
    timing.typical().max(1e-9).log10()
}

fn share(range: &RangeInclusive<f64>, value: f64) -> f64 {
    (value - range.start()) / (range.end() - range.start())
}

fn line(path: &str, colour: &str, thickness: f64) -> String {
    format!("<path d=\"{path}\" fill=\"none\" stroke=\"{colour}\" stroke-width=\"{thickness}\"/>\n")
}

/// All the words are the library's own, so none needs escaping.
fn text((x, y): (f64, f64), style: &str, words: &str) -> String {
    format!("<text x=\"{x:.1}\" y=\"{y:.1}\" {style}>{words}</text>\n")
}
