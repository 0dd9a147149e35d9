//! Which of the processors that we may use share a core, a cache or a socket.

use std::collections::HashMap;
use std::thread;

use glass_os::Hardware;
use nix::sched::{CpuSet, sched_getaffinity};
use nix::unistd::Pid;
use serde::{Deserialize, Serialize};

/// How many processors we may keep busy, after the affinity mask and any container's quota.
pub fn cores() -> usize {
    thread::available_parallelism().map_or(1, usize::from)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Unit {
    HardwareThread,
    Core,
    L2Cache,
    L3Cache,
    Numa,
    Socket,
}

impl Unit {
    /// The allowed processors, grouped by the unit that they belong to.
    pub fn groups(self) -> nix::Result<Vec<Vec<usize>>> {
        let allowed = sched_getaffinity(Pid::from_raw(0))?;
        let mut groups = HashMap::<_, Vec<_>>::new();
        for cpu in (0..CpuSet::count()).filter(|&cpu| allowed.is_set(cpu) == Ok(true)) {
            groups.entry(self.name_for(cpu)).or_default().push(cpu);
        }
        let mut groups: Vec<_> = groups.into_values().collect();
        groups.sort();
        Ok(groups)
    }

    /// Text that two processors have in common when they are in the same unit.
    fn name_for(self, cpu: usize) -> Option<String> {
        let part = match self {
            Unit::HardwareThread => Hardware::Thread,
            Unit::Core => Hardware::Core,
            Unit::L2Cache => Hardware::L2Cache,
            Unit::L3Cache => Hardware::L3Cache,
            Unit::Numa => Hardware::Numa,
            Unit::Socket => Hardware::Socket,
        };
        part.holding(cpu)
    }
}
