//! What `glassmpi tune` asks its ranks to time, and the lines in which rank 0 answers.

use serde::{Deserialize, Serialize};

/// Sets a report apart from other output, and from any label that `mpiexec` puts before it.
const MARK: &str = "glassmpi-tune: ";

/// What to measure.
#[derive(Serialize, Deserialize)]
pub struct Plan {
    /// By name.
    pub operations: Vec<String>,
    /// The longest buffer of a rank.
    pub max_bytes: usize,
    /// The time to plan for.
    pub seconds: f64,
}

/// One line of rank 0's.
#[derive(Serialize, Deserialize)]
pub enum Update {
    /// How much of the work is done, from 0 to 1, and the operation at hand.
    Progress(f64, String),
    /// These follow the last round.
    Point(Point),
    /// The last report.
    Job(Job),
}

/// Where and how long the measurement ran.
#[derive(Clone, Serialize, Deserialize)]
pub struct Job {
    /// The size of the world.
    pub ranks: usize,
    /// How many hosts those are on.
    pub hosts: usize,
    /// How many times each candidate was timed.
    pub rounds: usize,
    /// The operations whose longer sizes did not fit in the time.
    pub cut_short: Vec<String>,
}

/// The timings for one operation at one size.
#[derive(Clone, Serialize, Deserialize)]
pub struct Point {
    /// Its name.
    pub operation: String,
    /// The call's count in bytes: one rank's block, if each has one.
    pub bytes: usize,
    /// The size by which a rules file knows this call.
    pub size_in_rules: usize,
    /// What the library does when left alone.
    pub default: Timing,
    /// Each algorithm that fits, forced.
    pub rivals: Vec<Timing>,
}

/// One candidate's times.
#[derive(Clone, Serialize, Deserialize)]
pub struct Timing {
    /// The component that took the call.
    pub component: String,
    /// What it chose.
    pub algorithm: String,
    /// As in a rules file.
    pub segment: usize,
    /// As in a rules file.
    pub fanout: usize,
    /// For one call, in each round.
    pub seconds: Vec<f64>,
}

impl Plan {
    /// As one word of a command line.
    pub fn to_word(&self) -> String {
        hex::encode(postcard::to_stdvec(self).expect("a plan is plain data"))
    }

    /// The reverse of [`Plan::to_word`].
    pub fn from_word(word: &[u8]) -> Option<Plan> {
        postcard::from_bytes(&hex::decode(word).ok()?).ok()
    }
}

impl Update {
    /// With its newline.
    pub fn to_line(&self) -> String {
        let bytes = postcard::to_stdvec(self).expect("a report is plain data");
        format!("{MARK}{}\n", hex::encode(bytes))
    }

    /// `None` for other output, and `Some(None)` for a report that is garbled.
    pub fn from_line(line: &str) -> Option<Option<Update>> {
        let decode = |word: &str| postcard::from_bytes(&hex::decode(word.trim_end()).ok()?).ok();
        line.split_once(MARK).map(|(_, word)| decode(word))
    }
}

impl Point {
    /// The one that runs `algorithm`.
    pub fn rival(&self, algorithm: &str) -> Option<&Timing> {
        self.rivals.iter().find(|rival| rival.algorithm == algorithm)
    }
}

impl Timing {
    /// The median of its rounds.
    pub fn typical(&self) -> f64 {
        median(self.seconds.clone())
    }

    /// As in "sm flags".
    pub fn name(&self) -> String {
        format!("{} {}", self.component, self.algorithm)
    }
}

/// Of at least one value.
pub fn median(mut values: Vec<f64>) -> f64 {
    let middle = values.len() / 2;
    *values.select_nth_unstable_by(middle, f64::total_cmp).1
}
