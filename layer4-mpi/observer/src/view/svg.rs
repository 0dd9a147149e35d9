//! Drawing a message diagram: dark lines on white, with ranks across and time down.

use std::fmt::Write;

use anyhow::{Result, ensure};

use super::picture::Picture;

pub const INK: &str = "#222";
pub const FAINT: &str = "#5a6575";
pub const BLUE: &str = "#1560bd";
/// Where the ranks' lines begin.
pub const TOP: usize = 34;
const MOST_COLUMNS: usize = 32;

pub type Point = (usize, usize);

/// The three layers are drawn in order, each over the one before.
#[derive(Default)]
pub struct Svg {
    shapes: String,
    arrows: String,
    words: String,
}

/// A run that is too large is refused, not cut short.
pub fn check_fit(picture: &Picture) -> Result<()> {
    ensure!(
        picture.tracks.len() <= MOST_COLUMNS,
        "a diagram has room for {MOST_COLUMNS} ranks and threads; leave out --svg for the page"
    );
    ensure!(
        picture.about.dropped.iter().all(|&count| count == 0),
        "events were dropped, so a diagram would be wrong; trace with a higher --trace-limit"
    );
    ensure!(!picture.about.calls_only, "a diagram needs the messages; trace without --trace-calls");
    ensure!(
        picture.about.time.is_none(),
        "a diagram needs the whole run; trace without --trace-time"
    );
    Ok(())
}

impl Svg {
    pub fn column(&mut self, x: usize, bottom: usize, title: &str) {
        let line = format!(r##"<path d="M{x} {TOP}V{bottom}" stroke="#888" stroke-width="1.5"/>"##);
        self.shapes.insert_str(0, &(line + "\n"));
        self.text((x, TOP - 10), r#"text-anchor="middle" font-weight="bold""#, INK, title);
    }

    /// A call, on its rank's line.
    pub fn bar(&mut self, x: usize, top: usize, bottom: usize) {
        let (x, height) = (x - 5, bottom - top);
        let style = r##"rx="2" fill="#cfe0f7" stroke="#7c9cc9""##;
        let _ = writeln!(
            self.shapes,
            r#"<rect x="{x}" y="{top}" width="10" height="{height}" {style}/>"#
        );
    }

    pub fn rule(&mut self, y: usize, left: usize, right: usize) {
        let style = r##"stroke="#bbb" stroke-dasharray="2 4""##;
        let _ = writeln!(self.shapes, r#"<path d="M{left} {y}H{right}" {style}/>"#);
    }

    /// One from a rank to itself makes a loop.
    pub fn arrow(&mut self, (x1, y1): Point, (x2, y2): Point) {
        let bend = if x1 == x2 { format!("C{0} {y1} {0} {y2}", x1 + 40) } else { "L".into() };
        let style =
            format!(r#"fill="none" stroke="{BLUE}" stroke-width="1.5" marker-end="url(#tip)""#);
        let _ = writeln!(self.arrows, r#"<path d="M{x1} {y1}{bend} {x2} {y2}" {style}/>"#);
    }

    /// Text that runs to the right of a point, or else ends at it.
    pub fn label(&mut self, point: Point, runs_right: bool, colour: &str, text: &str) {
        let anchor = if runs_right { r#"text-anchor="start""# } else { r#"text-anchor="end""# };
        self.text(point, anchor, colour, text);
    }

    fn text(&mut self, (x, y): Point, style: &str, colour: &str, text: &str) {
        let text = text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
        let text = text.replace(char::is_control, " ");
        let _ =
            writeln!(self.words, r#"<text x="{x}" y="{y}" {style} fill="{colour}">{text}</text>"#);
    }

    /// The words get a white edge, so that they can be read where a line crosses them.
    pub fn finish(self, (width, height): Point) -> String {
        let Svg { shapes, arrows, words } = self;
        format!(
            r##"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" font-family="sans-serif" font-size="13">
<marker id="tip" viewBox="0 0 10 10" refX="9" refY="5" markerWidth="6" markerHeight="6" orient="auto"><path d="M0 0 10 5 0 10z" fill="{BLUE}"/></marker>
<rect width="{width}" height="{height}" rx="8" fill="#fff"/>
{shapes}{arrows}<g stroke="#fff" stroke-width="4" stroke-linejoin="round" paint-order="stroke">
{words}</g>
</svg>
"##
        )
    }
}
