//! Launches the ranks, and listens to rank 0.

use std::ffi::OsString;
use std::io::{self, BufRead, BufReader, IsTerminal, Write};
use std::process::Stdio;

use anyhow::{Context, Result, ensure};
use glass_report::tune::Update;

use super::timings::Timings;
use crate::launch;

const BAR_WIDTH: usize = 30;

/// `mpiexec` dies with this process, however that ends, and its ranks die with it.
pub fn run(mpiexec_arguments: &[OsString]) -> Result<Timings> {
    let mut mpiexec = launch::own_command("mpiexec");
    mpiexec.args(mpiexec_arguments).stdin(Stdio::null()).stdout(Stdio::piped());
    let mut mpiexec = mpiexec.spawn().context("cannot start mpiexec")?;
    let (mut points, mut job) = (Vec::new(), None);
    for line in BufReader::new(mpiexec.stdout.take().expect("it is piped")).split(b'\n') {
        let line = line?;
        let line = String::from_utf8_lossy(&line);
        let update = Update::from_line(&line).map(|it| it.context("a rank's report is garbled"));
        match update.transpose()? {
            Some(Update::Progress(done, operation)) => show(&bar(done, &operation)),
            Some(Update::Point(point)) => points.push(point),
            Some(Update::Job(last)) => job = Some(last),
            None => writeln!(io::stdout(), "{line}")?,
        }
    }
    show("");
    ensure!(mpiexec.wait()?.success(), "the measuring job failed, so nothing was written");
    Ok(Timings { job: job.context("rank 0 sent no timings, so nothing was written")?, points })
}

fn bar(done: f64, operation: &str) -> String {
    let filled = "#".repeat((done * BAR_WIDTH as f64) as usize);
    format!("[{filled:-<BAR_WIDTH$}] {:3.0}% {operation}", done * 100.0)
}

/// Replaces the terminal's line. The cursor goes back to its start, where an error would begin.
fn show(line: &str) {
    if io::stderr().is_terminal() {
        let _ = io::stderr().write_all(format!("\r\x1b[K{line}\r").as_bytes());
    }
}
