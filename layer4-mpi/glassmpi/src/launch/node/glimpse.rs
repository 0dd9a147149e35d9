//! Signalling a rank for its stack, when that cannot disturb it.

use std::fs;

use glass_report::hang::{self, GLIMPSE_SIGNAL, MainThread};
use nix::unistd::Pid;

use crate::launch::message::ThreadState;
use crate::os;

/// Returns what the thread was doing, and whether it was signalled.
pub fn ask(main: &MainThread, is_ending: bool) -> (ThreadState, bool) {
    let Some((state, sighting)) = look(main) else { return (ThreadState::Unknown, false) };
    // The sleep of a job that is ending may be cut short.
    let sighting = sighting.or((is_ending && state == ThreadState::Asleep).then_some(0));
    let send = |value| os::signal_thread(main.process, main.thread, GLIMPSE_SIGNAL, value);
    (state, sighting.is_some_and(send))
}

/// The thread's state, and what to send with the signal if the handler would leave no trace.
fn look(main: &MainThread) -> Option<(ThreadState, Option<u64>)> {
    let read = |file| fs::read(format!("/proc/{}/task/{}/{file}", main.process, main.thread)).ok();
    hang::birth_in(&read("stat")?).filter(|&birth| birth == main.birth)?;
    let status = os::Status::of(Pid::from_raw(main.process), Pid::from_raw(main.thread))?;
    let has_ours = |label| status.has_signal(label, GLIMPSE_SIGNAL);
    // The handler is gone if the process has become another program.
    has_ours("SigCgt:").filter(|&is_caught| is_caught)?;
    // The first file needs the right to trace the process. Without it, we can still tell a sleep.
    let text = |file| read(file).map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    let call = text("syscall").and_then(|line| system_call(&line)).or_else(|| {
        let place = text("wchan")?;
        let known = [("nanosleep", libc::SYS_clock_nanosleep), ("pipe_read", libc::SYS_read)];
        known.into_iter().find(|(name, _)| place.contains(name)).map(|(_, number)| (number, 0))
    });
    Some(match status.field("State:")?.chars().next()? {
        _ if status.field("TracerPid:")? != "0" => (ThreadState::Debugged, None),
        'T' => (ThreadState::Stopped, None),
        'R' => (ThreadState::Running, Some(0)),
        'S' if has_ours("SigBlk:")? => match call {
            Some((libc::SYS_restart_syscall, _) | (libc::SYS_clock_nanosleep, 0)) | None => {
                (ThreadState::StillAsleep, None)
            }
            _ => (ThreadState::Asleep, None),
        },
        'S' => {
            let call = call.filter(|(number, _)| main.resumes.contains(number));
            (ThreadState::Asleep, call.map(|(number, stack)| hang::sighting(number, stack)))
        }
        'D' => (ThreadState::Asleep, None),
        _ => return None,
    })
}

/// The call's number and the stack pointer. The line has six arguments between them.
fn system_call(line: &str) -> Option<(i64, u64)> {
    let mut words = line.split_whitespace();
    let number = words.next()?.parse().ok()?;
    Some((number, u64::from_str_radix(words.nth(6)?.strip_prefix("0x")?, 16).ok()?))
}
