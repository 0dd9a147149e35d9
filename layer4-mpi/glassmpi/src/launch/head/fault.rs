//! The ways in which a job fails: what to say, and what exit code to give.

use std::io::{self, ErrorKind};
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::time::Duration;

use nix::sys::signal::Signal;

use super::pmi::Phase;
use super::symptom::Symptom;

/// `ETIMEDOUT`, as in Open MPI. Scripts that wrap us in `timeout` keep its 124 for themselves.
const TIMED_OUT: u8 = 110;

pub struct Fault {
    /// `None` when there is nothing worth saying.
    pub message: Option<String>,
    pub exit_code: u8,
    pub weight: Weight,
}

/// When one rank dies, its peers may notice and abort before we hear of the death. Of faults that
/// come close together, the weightiest is taken for the cause.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Weight {
    /// It did not end the job.
    AfterFinalize,
    Ordinary,
    Death,
    /// The trouble is not the ranks'.
    Outside,
}

impl Fault {
    fn new(weight: Weight, exit_code: u8, message: String) -> Fault {
        Fault { message: Some(message), exit_code, weight }
    }

    fn pointing_to(self, symptom: Symptom) -> Fault {
        Fault { message: self.message.map(|message| format!("{message}{symptom}")), ..self }
    }

    /// Adds lines to the message, above its pointer to the book if it has one.
    pub fn add(&mut self, lines: &str) {
        if let Some(message) = &mut self.message {
            message.insert_str(message.rfind(Symptom::LEAD).unwrap_or(message.len()), lines);
        }
    }

    pub fn points_to(&self, symptom: Symptom) -> bool {
        self.message.as_ref().is_some_and(|message| message.ends_with(&symptom.to_string()))
    }

    /// What is wrong with this end of a rank, if anything. `who` names the rank and its host.
    pub fn of_exit(who: &str, status: ExitStatus, phase: Phase) -> Option<Fault> {
        if let Some(number) = status.signal() {
            let message = format!("{who} was killed by signal {number}{}", meaning(number));
            return Some(Fault::new(Weight::Death, 128 + number as u8, message));
        }
        let code = status.code()? as u8;
        let (weight, circumstance) = match (phase, code) {
            (Phase::Running, _) => (Weight::Ordinary, " without calling MPI_Finalize"),
            (_, 0) => return None,
            (Phase::BeforeInit, _) => (Weight::Ordinary, ""),
            (Phase::Finalized, _) => (Weight::AfterFinalize, " after MPI_Finalize"),
        };
        Some(Fault::new(
            weight,
            code.max(1),
            format!("{who} exited with code {code}{circumstance}"),
        ))
    }

    pub fn deadlock(report: String) -> Fault {
        Fault::new(Weight::Ordinary, 1, report)
    }

    pub fn failed_check(summary: String) -> Fault {
        Fault::new(Weight::AfterFinalize, 1, summary).pointing_to(Symptom::FailedCheck)
    }

    pub fn incomplete_check(message: String) -> Fault {
        Fault::new(Weight::AfterFinalize, 1, message)
    }

    pub fn debugger_quit() -> Fault {
        Fault::new(Weight::Ordinary, 1, "the debugger has quit, so the job was ended".into())
    }

    pub fn left_early(who: &str) -> Fault {
        let message = format!("{who} exited before MPI_Init, where the other ranks wait for it");
        Fault::new(Weight::Ordinary, 1, message)
    }

    pub fn aborted(who: &str, code: i32) -> Fault {
        // Only the low byte survives, and an aborted job must not look like a success.
        let message =
            format!("{who} aborted the job (MPI_Abort or a fatal error) with code {code}");
        Fault::new(Weight::Ordinary, (code as u8).max(1), message).pointing_to(Symptom::Abort)
    }

    pub fn broke_protocol(who: &str, why: &str) -> Fault {
        Fault::new(Weight::Ordinary, 1, format!("{who} misused the PMI_FD socket: {why}"))
    }

    pub fn cannot_start(who: &str, why: &str, exit_code: u8) -> Fault {
        Fault::new(Weight::Outside, exit_code, format!("{who} could not start: {why}"))
    }

    pub fn two_mpis(message: String) -> Fault {
        Fault::new(Weight::Outside, 1, message)
    }

    pub fn lost_host(message: String) -> Fault {
        Fault::new(Weight::Outside, 1, message)
    }

    pub fn interrupted(signal: Signal) -> Fault {
        let cause = match signal {
            Signal::SIGINT => "interrupted by Ctrl-C (SIGINT)".into(),
            Signal::SIGKILL => "the launcher was killed".into(),
            _ => format!("the launcher got {signal}"),
        };
        Fault::new(Weight::Outside, 128 + signal as u8, format!("{cause}, so every rank was ended"))
    }

    pub fn timed_out(limit: Duration, setter: &str) -> Fault {
        let seconds = limit.as_secs_f32();
        let message = format!("the job was ended at its timeout of {seconds} s, set by {setter}");
        Fault::new(Weight::Outside, TIMED_OUT, message).pointing_to(Symptom::Timeout)
    }

    pub fn cannot_write(cause: &io::Error) -> Fault {
        if cause.kind() == ErrorKind::BrokenPipe {
            return Fault { message: None, exit_code: crate::BROKEN_PIPE, weight: Weight::Outside };
        }
        Fault::new(Weight::Outside, 1, format!("cannot write the job's output: {cause}"))
    }
}

fn meaning(number: i32) -> String {
    let Ok(signal) = Signal::try_from(number) else { return String::new() };
    let meaning = match signal {
        Signal::SIGSEGV => ", segmentation fault",
        Signal::SIGBUS => ", bus error",
        Signal::SIGFPE => ", arithmetic error, such as division by zero",
        Signal::SIGILL => ", illegal instruction",
        Signal::SIGTRAP => ", a trap, which a compiler puts where a program must not get",
        Signal::SIGABRT => ", from abort() or a failed assertion",
        Signal::SIGKILL => ", from a user or for lack of memory",
        _ => "",
    };
    format!(" ({signal}{meaning})")
}
