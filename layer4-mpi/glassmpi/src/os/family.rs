//! The processes below this one, as `/proc` shows them.

use std::collections::HashMap;
use std::fs;

use nix::sys::signal::Signal;
use nix::unistd::{self, Pid};

use super::children::{all_processes, parent_of};

/// The children for which `is_root` holds, and all that descend from them.
pub fn descendants(is_root: impl Fn(Pid) -> bool) -> Vec<Pid> {
    let mut children = HashMap::<_, Vec<_>>::new();
    all_processes().for_each(|pid| children.entry(parent_of(pid)).or_default().push(pid));
    let mut unvisited = children.remove(&Some(unistd::getpid())).unwrap_or_default();
    unvisited.retain(|&child| is_root(child));
    let mut found = Vec::new();
    while let Some(pid) = unvisited.pop() {
        unvisited.extend(children.remove(&Some(pid)).unwrap_or_default());
        found.push(pid);
    }
    found
}

/// Did the process start with a variable whose `NAME=VALUE` begins like this?
pub fn has_variable(pid: Pid, start: &str) -> bool {
    let variables = fs::read(format!("/proc/{pid}/environ")).unwrap_or_default();
    variables.split(|&byte| byte == 0).any(|variable| variable.starts_with(start.as_bytes()))
}

pub fn ignores(pid: Pid, signal: Signal) -> bool {
    Status::of(pid, pid).and_then(|it| it.has_signal("SigIgn:", signal as i32)) == Some(true)
}

/// A process whose main thread has exited looks like a zombie, but has other threads.
pub fn is_alive(pid: Pid) -> bool {
    Status::of(pid, pid).is_some_and(|status| {
        status.field("State:").is_some_and(|state| !state.starts_with('Z'))
            || status.field("Threads:").is_some_and(|threads| threads != "1")
    })
}

/// A thread's `status` file, at one moment.
pub struct Status(String);

impl Status {
    pub fn of(process: Pid, thread: Pid) -> Option<Status> {
        let bytes = fs::read(format!("/proc/{process}/task/{thread}/status")).ok()?;
        Some(Status(String::from_utf8_lossy(&bytes).into()))
    }

    pub fn field(&self, label: &str) -> Option<&str> {
        self.0.lines().find_map(|line| line.strip_prefix(label)).map(str::trim)
    }

    /// For a field that is a set of signals.
    pub fn has_signal(&self, label: &str, signal: i32) -> Option<bool> {
        Some(u64::from_str_radix(self.field(label)?, 16).ok()? >> (signal - 1) & 1 == 1)
    }
}
