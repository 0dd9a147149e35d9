//! Which processors share a core, a cache or a socket.

use std::fs;

/// A part of a host that holds processors.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the names say it all")]
pub enum Hardware {
    Thread,
    Core,
    L2Cache,
    L3Cache,
    Numa,
    Socket,
}

impl Hardware {
    /// Text that two processors have in common when they are in the same part, if the kernel says.
    pub fn holding(self, cpu: usize) -> Option<String> {
        let folder = format!("/sys/devices/system/cpu/cpu{cpu}");
        let read = |file| fs::read_to_string(format!("{folder}/{file}")).ok();
        match self {
            Hardware::Thread => Some(cpu.to_string()),
            Hardware::Core => read("topology/thread_siblings_list").or(Some(cpu.to_string())),
            Hardware::L2Cache => read("cache/index2/shared_cpu_list"),
            Hardware::L3Cache => read("cache/index3/shared_cpu_list"),
            Hardware::Socket => read("topology/physical_package_id"),
            Hardware::Numa => (fs::read_dir(&folder).ok()?.flatten())
                .filter_map(|entry| entry.file_name().into_string().ok())
                .find(|name| name.starts_with("node")),
        }
    }

    /// The one part that holds every processor on which this thread may run, if there is one.
    pub fn confining(self) -> Option<String> {
        let mut parts = allowed_cpus().into_iter().map(|cpu| self.holding(cpu));
        let first = parts.next()?;
        if parts.all(|part| part == first) { first } else { None }
    }
}

fn allowed_cpus() -> Vec<usize> {
    let mut mask = [0u64; 128];
    // SAFETY: the kernel writes no more than the length given. If it fails, the mask stays empty.
    unsafe { libc::sched_getaffinity(0, size_of_val(&mask), mask.as_mut_ptr().cast()) };
    (0..mask.len() * 64).filter(|cpu| mask[cpu / 64] >> (cpu % 64) & 1 == 1).collect()
}
