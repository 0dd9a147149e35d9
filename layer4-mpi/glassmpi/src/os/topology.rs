//! Which of the processors that we may use share a core, a cache or a socket.

use std::collections::HashMap;
use std::fs;

use nix::sched::{CpuSet, sched_getaffinity};
use nix::unistd::Pid;
use serde::{Deserialize, Serialize};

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
        let folder = format!("/sys/devices/system/cpu/cpu{cpu}");
        let read = |file| fs::read_to_string(format!("{folder}/{file}")).ok();
        match self {
            Unit::HardwareThread => Some(cpu.to_string()),
            Unit::Core => read("topology/thread_siblings_list").or(Some(cpu.to_string())),
            Unit::L2Cache => read("cache/index2/shared_cpu_list"),
            Unit::L3Cache => read("cache/index3/shared_cpu_list"),
            Unit::Socket => read("topology/physical_package_id"),
            Unit::Numa => (fs::read_dir(&folder).ok()?.flatten())
                .filter_map(|entry| entry.file_name().into_string().ok())
                .find(|name| name.starts_with("node")),
        }
    }
}
