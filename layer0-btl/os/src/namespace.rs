//! Which processes of one host can share memory, when some are in containers.
//!
//! A process opens a peer's region through `/proc`, which works only within one user namespace and one
//! PID namespace. A rank that was put in namespaces of its own, as Apptainer does, therefore also hands
//! its regions out itself (`region/server.rs`).

use std::hash::{DefaultHasher, Hash, Hasher};
use std::os::unix::fs::MetadataExt;
use std::sync::LazyLock;
use std::{env, fs, io};

use crate::Standing;

/// The kernel's fixed numbers for the user and PID namespaces that it starts with.
const INITIAL: [Option<u64>; 2] = [Some(0xefff_fffd), Some(0xefff_fffc)];

/// The number of one of a process's namespaces, if `/proc` shows it.
pub(crate) fn namespace_of(process: &str, kind: &str) -> Option<u64> {
    fs::metadata(format!("/proc/{process}/ns/{kind}")).ok().map(|namespace| namespace.ino())
}

/// `/proc/self` shows little once the main thread has exited.
pub(crate) const THIS_THREAD: &str = "thread-self";

fn user_and_pid_namespaces(process: &str) -> [Option<u64>; 2] {
    ["user", "pid"].map(|kind| namespace_of(process, kind))
}

/// Equal for processes in which a process id means the same. `None` if that is unknown.
pub fn pid_namespace() -> Option<u64> {
    // A process never leaves the one that it was born in.
    static ANSWER: LazyLock<Option<u64>> = LazyLock::new(|| namespace_of(THIS_THREAD, "pid"));
    *ANSWER
}

/// Is this rank in a container that its launcher is not in? Then its peers are probably in others.
pub(crate) fn is_in_own_container() -> bool {
    static ANSWER: LazyLock<bool> = LazyLock::new(|| {
        let ours = user_and_pid_namespaces(THIS_THREAD);
        let differs = |launcher: i32| user_and_pid_namespaces(&launcher.to_string()) != ours;
        // A PMIx launcher leaves no socket by which to find it, so it is taken to be outside.
        let is_under_pmix = env::var_os("PMIX_RANK").is_some();
        ours != INITIAL && (!is_proc_ours() || launcher_pid().map_or(is_under_pmix, differs))
    });
    *ANSWER
}

/// Does `/proc` go by this process's PID namespace?
pub(crate) fn is_proc_ours() -> bool {
    fs::read_link("/proc/self")
        .is_ok_and(|pid| pid.to_str() == Some(&std::process::id().to_string()))
}

/// The process at the other end of the PMI socket, or 0 if it is outside our PID namespace.
fn launcher_pid() -> Option<i32> {
    let socket = match crate::standing() {
        Standing::Inherited => env::var("PMI_FD").ok()?.parse().ok()?,
        Standing::Renewed { pmi, .. } => pmi,
        Standing::Outsider => return None,
    };
    let mut peer = libc::ucred { pid: 0, uid: 0, gid: 0 };
    let (place, mut len) = ((&raw mut peer).cast(), size_of_val(&peer) as libc::socklen_t);
    // SAFETY: the kernel writes at most `len` bytes of `peer`, and fails on what is not a socket.
    let outcome =
        unsafe { libc::getsockopt(socket, libc::SOL_SOCKET, libc::SO_PEERCRED, place, &mut len) };
    (outcome == 0).then_some(peer.pid)
}

/// Equal for the processes of one host that can map each other's regions.
pub fn sharing_domain() -> io::Result<u64> {
    // SAFETY: none of the calls takes a pointer.
    let (user, group, dumpable) =
        unsafe { (libc::geteuid(), libc::getegid(), libc::prctl(libc::PR_GET_DUMPABLE)) };
    let mut domain = DefaultHasher::new();
    if is_in_own_container() {
        let map = fs::read_to_string(format!("/proc/{THIS_THREAD}/uid_map")).unwrap_or_default();
        user_outside(user, &map).unwrap_or(user).hash(&mut domain);
    } else if dumpable == 1 && is_proc_ours() {
        (user, group, user_and_pid_namespaces(THIS_THREAD)).hash(&mut domain);
    } else {
        return Err(io::Error::other("other ranks cannot open this process's entry in /proc"));
    }
    Ok(domain.finish())
}

/// Each line of a `uid_map` has a first id inside the namespace, a first id outside, and a count.
fn user_outside(user: u32, map: &str) -> Option<u32> {
    map.lines().find_map(|line| {
        let mut numbers = line.split_whitespace().map(|number| number.parse::<u32>().ok());
        let (inside, outside, count) = (numbers.next()??, numbers.next()??, numbers.next()??);
        user.checked_sub(inside).filter(|&offset| offset < count).map(|offset| outside + offset)
    })
}

#[test]
fn a_user_in_a_container_is_known_by_its_id_outside() {
    let map = "         0       1000          1\n         1     100000      65536\n";
    let outside = [0, 1, 33, 65537].map(|user| user_outside(user, map));
    assert_eq!(outside, [Some(1000), Some(100_000), Some(100_032), None]);
}
