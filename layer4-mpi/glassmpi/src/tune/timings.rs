//! What the ranks measure, and the lines in which rank 0 tells the command.

use serde::{Deserialize, Serialize};

/// Sets a report apart from other output, and from any label that `mpiexec` puts before it.
const MARK: &str = "glassmpi-tune: ";

#[derive(Serialize, Deserialize)]
pub enum Update {
    /// How much of the work is done, from 0 to 1, and the operation at hand.
    Progress(f64, String),
    Point(Point),
    /// The last report.
    Job(Job),
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Job {
    pub ranks: usize,
    pub hosts: usize,
    pub rounds: usize,
    /// The operations whose longer sizes did not fit in the time.
    pub cut_short: Vec<String>,
}

/// The timings for one operation at one size.
#[derive(Clone, Serialize, Deserialize)]
pub struct Point {
    pub operation: String,
    /// The call's count in bytes: one rank's block, if each has one.
    pub bytes: usize,
    /// The size by which a rules file knows this call.
    pub size_in_rules: usize,
    /// What the library does when left alone.
    pub default: Timing,
    pub rivals: Vec<Timing>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Timing {
    pub component: String,
    pub algorithm: String,
    pub segment: usize,
    pub fanout: usize,
    /// For one call, in each round.
    pub seconds: Vec<f64>,
}

pub struct Timings {
    pub job: Job,
    /// Each operation's are together, shortest first.
    pub points: Vec<Point>,
}

impl Update {
    pub fn to_line(&self) -> String {
        format!("{MARK}{}\n", serde_json::to_string(self).expect("a report is plain data"))
    }

    pub fn from_line(line: &str) -> Option<serde_json::Result<Update>> {
        line.split_once(MARK).map(|(_, json)| serde_json::from_str(json))
    }
}

impl Point {
    pub fn rival(&self, algorithm: &str) -> Option<&Timing> {
        self.rivals.iter().find(|rival| rival.algorithm == algorithm)
    }
}

impl Timing {
    pub fn typical(&self) -> f64 {
        median(self.seconds.clone())
    }

    /// As in "sm flags".
    pub fn name(&self) -> String {
        format!("{} {}", self.component, self.algorithm)
    }
}

impl Timings {
    /// The points of each operation in turn.
    pub fn by_operation(&self) -> impl Iterator<Item = &[Point]> {
        self.points.chunk_by(|one, next| one.operation == next.operation)
    }

    pub fn to_csv(&self) -> String {
        let mut text = String::from("operation,bytes,contestant,runs,microseconds\n");
        for Point { operation, bytes, default, rivals, .. } in &self.points {
            let rivals = rivals.iter().map(|rival| (&*rival.algorithm, rival));
            for (candidate, timing) in [("default", default)].into_iter().chain(rivals) {
                let (runs, microseconds) = (timing.name(), timing.typical() * 1e6);
                text += &format!("{operation},{bytes},{candidate},{runs},{microseconds:.3}\n");
            }
        }
        text
    }
}

pub fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}
