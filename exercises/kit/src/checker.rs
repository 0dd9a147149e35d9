//! The program that runs one stage, and turns every way of failing into a message.

use std::fs::File;
use std::io::{self, Write};
use std::os::fd::{AsFd, AsRawFd};
use std::panic::{self, PanicHookInfo};
use std::path::Path;
use std::process::{self, ExitCode};
use std::time::{Duration, Instant};
use std::{env, thread};

use crate::Stage;
use crate::story::story;

const CALL_LIMIT: Duration = Duration::from_secs(3);
const STAGE_LIMIT: Duration = Duration::from_secs(15);
const MEMORY_LIMIT: u64 = 4 << 30;

/// A name for one version of the learner's file, and the stages that check it.
pub type Attempt = (&'static str, fn() -> Vec<Stage>);

/// `checker ATTEMPT` lists the stages, and `checker ATTEMPT NUMBER` runs one. A third argument
/// starts the watchdog, which would be in the way under a debugger.
pub fn main(attempts: &[Attempt]) -> ExitCode {
    let arguments: Vec<_> = env::args().skip(1).collect();
    let attempt = attempts.iter().find(|(name, _)| arguments.first().is_some_and(|it| it == name));
    let stages = attempt.map_or_else(Vec::new, |(_, stages)| stages());
    if attempt.is_some() && arguments.len() == 1 {
        stages.iter().for_each(|it| println!("{}\t{}\t{}", it.name, it.rule, it.reread));
        return ExitCode::SUCCESS;
    }
    let position = arguments.get(1).and_then(|word| word.parse::<usize>().ok()?.checked_sub(1));
    let Some(stage) = position.and_then(|position| stages.get(position)) else {
        eprintln!("give the exercise's name and the number of one of its stages");
        return ExitCode::FAILURE;
    };
    if arguments.len() > 2 {
        limit_memory();
        thread::spawn(watch);
    }
    panic::set_hook(Box::new(|panic| fail(&describe(panic))));
    (stage.check)().map_or_else(|why| fail(&why), |()| ExitCode::SUCCESS)
}

fn fail(why: &str) -> ! {
    let story = story();
    let heading = if story.steps.is_empty() { "" } else { "The last steps:\n" };
    let steps = String::from_iter(story.steps.iter().map(|step| format!("  {step}\n")));
    // If that fails, there is nowhere left to say so.
    let _ = have_the_last_word(&format!("{heading}{steps}What went wrong: {why}\n"));
    process::exit(1)
}

/// A learner's loop may still be printing on another thread, and would push the verdict out of sight.
#[allow(unsafe_code)]
fn have_the_last_word(verdict: &str) -> io::Result<()> {
    let mut ours = File::from(io::stderr().as_fd().try_clone_to_owned()?);
    let nowhere = File::create("/dev/null")?;
    for output in [libc::STDOUT_FILENO, libc::STDERR_FILENO] {
        // SAFETY: both descriptors are open, and stay so.
        unsafe { libc::dup2(nowhere.as_raw_fd(), output) };
    }
    ours.write_all(verdict.as_bytes())
}

fn describe(panic: &PanicHookInfo) -> String {
    let payload = panic.payload();
    let owned = payload.downcast_ref::<String>().map(String::as_str);
    let message = owned.or(payload.downcast_ref().copied()).unwrap_or_default();
    let place = panic.location().map_or_else(String::new, |place| {
        let file = Path::new(place.file()).file_name().unwrap_or_default();
        format!("{}:{}", file.display(), place.line())
    });
    let during = story().call.as_ref().map(|(call, _)| format!(", during {call}"));
    let during = during.unwrap_or_default();
    match message.strip_prefix("not yet implemented") {
        Some(note) => format!("it reached the `todo!` at {place}{during}{note}"),
        None => format!("a panic at {place}{during}: {message}"),
    }
}

fn watch() {
    let start = Instant::now();
    loop {
        thread::sleep(Duration::from_millis(100));
        let call = story().call.clone();
        if let Some((call, _)) = call.filter(|(_, since)| since.elapsed() > CALL_LIMIT) {
            fail(&format!(
                "{call} has not returned after {CALL_LIMIT:?}. All ranks share one thread here, so \
                 the others wait for it: look for a call that blocks, or a loop that waits"
            ));
        }
        if start.elapsed() > STAGE_LIMIT {
            fail(&format!(
                "the stage has not ended after {STAGE_LIMIT:?}: look for an endless loop"
            ));
        }
    }
}

/// So that an endless loop which allocates ends the checker, and not the learner's session.
#[allow(unsafe_code)]
fn limit_memory() {
    let limit = libc::rlimit { rlim_cur: MEMORY_LIMIT, rlim_max: MEMORY_LIMIT };
    // SAFETY: the call only reads `limit`. It fails only if a lower limit is already in force.
    unsafe { libc::setrlimit(libc::RLIMIT_DATA, &limit) };
}
