//! Running the learner's code, which may never end and may print without end.

use std::io::{self, Read};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

/// Of a longer output, only the end is kept.
const KEPT_BYTES: usize = 1 << 20;

pub struct Finished {
    /// `None` if it ran out of time.
    pub status: Option<ExitStatus>,
    /// Standard output and standard error, as a terminal would show them.
    pub output: String,
}

impl Finished {
    pub fn succeeded(&self) -> bool {
        self.status.is_some_and(|status| status.success())
    }
}

pub fn run(mut command: Command, limit: Duration) -> Result<Finished> {
    let (mut reader, writer) = io::pipe()?;
    command.stdin(Stdio::null()).stdout(writer.try_clone()?).stderr(writer);
    let child = command.spawn();
    let mut child =
        child.with_context(|| format!("cannot start {}", command.get_program().display()))?;
    // The command holds the pipe's writing end, so reading would never end.
    drop(command);

    let (sender, pieces) = mpsc::sync_channel(1);
    thread::spawn(move || {
        let mut piece = [0; 1 << 16];
        while let Ok(len @ 1..) = reader.read(&mut piece)
            && sender.send(piece[..len].to_vec()).is_ok()
        {}
    });
    let (deadline, mut output) = (Instant::now() + limit, Vec::new());
    let time_left = || deadline.checked_duration_since(Instant::now());
    while let Some(piece) = time_left().and_then(|left| pieces.recv_timeout(left).ok()) {
        output.extend(piece);
        if output.len() > 2 * KEPT_BYTES {
            output.drain(..output.len() - KEPT_BYTES);
        }
    }
    let is_late = time_left().is_none();
    if is_late {
        child.kill()?;
    }
    let status = Some(child.wait()?).filter(|_| !is_late);
    Ok(Finished { status, output: String::from_utf8_lossy(&output).into() })
}
