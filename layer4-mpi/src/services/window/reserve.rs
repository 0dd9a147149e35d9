//! When does a shared window get its pages?
//!
//! Reserving them all at the start makes a shortage an error that the program can hear, but takes
//! time in proportion to the size. So while memory is plentiful each comes at its first touch, as
//! `malloc`'s do. That cannot raise SIGBUS: a region has no quota of its own, as `/dev/shm` has.

use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use glass_runtime::tuning::WIN_RESERVE_LATE;

use crate::abi::*;
use crate::base::error::{Result, require};
use crate::objects::rank::Rank;

/// Reserving so little is quicker than asking how much there is.
const TOO_SMALL_TO_ASK: usize = 256 << 10;

/// For each version of control groups: its line of `/proc/self/cgroup`, its folder, the files with
/// the limit and the use, and how `memory.stat` starts the names of the caches that can be dropped.
const CONTROL_GROUPS: [[&str; 5]; 2] = [
    ["::", "/sys/fs/cgroup", "memory.max", "memory.current", ""],
    [
        ":memory:",
        "/sys/fs/cgroup/memory",
        "memory.limit_in_bytes",
        "memory.usage_in_bytes",
        "total_",
    ],
];

impl Rank {
    /// May a new window of `len` bytes do without reserving them? It is an error if they are not there.
    // ANCHOR: may_reserve_late
    pub(super) fn may_reserve_late(&self, len: usize) -> Result<bool> {
        if len <= TOO_SMALL_TO_ASK {
            return Ok(false);
        }
        let windows = &self.services().windows;
        let windows = windows.handles().into_iter().filter_map(|it| windows.peek(it));
        let others = Vec::from_iter(windows.filter_map(|window| window.segment.clone()));
        let promised: usize = others.iter().map(|segment| segment.promised.get()).sum();
        let is_wanted = self.progress.runtime().params.flag(&WIN_RESERVE_LATE)?;
        if is_wanted && !is_overcommit_refused() && promised.saturating_add(len) <= available() / 2
        {
            return Ok(true);
        }
        // What earlier windows have yet to touch is not to be had for this one.
        others.iter().for_each(|segment| segment.keep_promise());
        // The kernel needs memory too, to keep track of the pages.
        let free = available() / 64 * 63;
        let why = format_args!(
            "the window needs {len} bytes, and only {free} are free; make it smaller, or give the \
             job more memory"
        );
        require(len <= free, MPI_ERR_NO_MEM, why).map(|()| false)
    }
    // ANCHOR_END: may_reserve_late
}

/// In this mode of the kernel's, a touch of a page that was not reserved can raise SIGBUS.
pub fn is_overcommit_refused() -> bool {
    static ANSWER: LazyLock<bool> =
        LazyLock::new(|| number_in(&read("/proc/sys/vm/overcommit_memory"), "") == Some(2));
    *ANSWER
}

/// The bytes that this process could still get, from the host and from each control group above it.
fn available() -> usize {
    let (page, total) = super::memory::page_and_total();
    let host = number_in(&read("/proc/meminfo"), "MemAvailable:").map(|kib| kib << 10);
    let (mut least, groups) = (host.unwrap_or(total).max(page), read("/proc/self/cgroup"));
    for [line, root, limit, usage, prefix] in CONTROL_GROUPS {
        let Some((_, group)) = groups.lines().find_map(|it| it.split_once(line)) else { continue };
        for group in Path::new(group.trim_start_matches('/')).ancestors() {
            let file = |name| read(Path::new(root).join(group).join(name));
            let Some(limit) = number_in(&file(limit), "").filter(|&it| it < total) else {
                continue;
            };
            let (usage, counts) = (number_in(&file(usage), "").unwrap_or(0), file("memory.stat"));
            let count = |name| number_in(&counts, &format!("{prefix}{name} ")).unwrap_or(0);
            let caches = count("active_file") + count("inactive_file");
            least = least.min((limit + caches).saturating_sub(usage));
        }
    }
    least
}

fn read(path: impl AsRef<Path>) -> String {
    fs::read_to_string(path).unwrap_or_default()
}

/// The number on the first line that starts with `label`.
fn number_in(text: &str, label: &str) -> Option<usize> {
    text.lines().find_map(|line| line.strip_prefix(label))?.split_whitespace().next()?.parse().ok()
}
