//! All that the ranks have measured.

use glass_report::tune::{Job, Point};

pub struct Timings {
    pub job: Job,
    /// Each operation's are together, shortest first.
    pub points: Vec<Point>,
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
