//! For a process that has a rank's environment, but not the descriptors that it names.
//!
//! Either a wrapper closed them, as Python's `subprocess` does, or the rank itself has started this
//! process. Only the launcher can tell which, since a process that is the rank holds a lock on its
//! lifeline. So the process asks, and gets new descriptors, or else runs as a job of its own.
//!
//! Before its `MPI_Init` a rank holds no lock, so then the tree of processes must tell (`ancestors.rs`).

use std::mem::MaybeUninit;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, IntoRawFd, OwnedFd};
use std::os::unix::net::{SocketAddr, UnixDatagram};
use std::sync::LazyLock;
use std::time::Duration;
use std::{env, io};

use zerocopy::IntoBytes;

use crate::ancestors::is_below_an_mpi_program;
use crate::doorbell::{bind_new_name, socket_address};
use crate::{Descriptor, Standing, check, die_when_pipe_closes, random, rights};

/// The launcher's side. Anyone on the host can reach its socket, so a request must hold a secret.
pub struct DescriptorServer {
    socket: UnixDatagram,
    name: u64,
    secret: u64,
}

/// A process wants to be this `rank`.
pub struct DescriptorRequest {
    /// From its ticket.
    pub rank: u32,
    asker: SocketAddr,
}

impl DescriptorServer {
    /// The environment variable that holds a rank's ticket.
    pub const VARIABLE: &str = "GLASS_LAUNCHER_TICKET";

    /// A server that never blocks.
    pub fn new() -> io::Result<DescriptorServer> {
        let (socket, name) = bind_new_name()?;
        socket.set_nonblocking(true)?;
        Ok(DescriptorServer { socket, name, secret: u64::from_ne_bytes(random()) })
    }

    /// What all of this server's tickets begin with.
    pub fn prefix(&self) -> String {
        format!("{}:", self.name)
    }

    /// The ticket of a rank that inherits the socket `pmi`.
    pub fn ticket(&self, rank: u32, pmi: Descriptor) -> io::Result<String> {
        Ok(format!("{}{}:{rank}:{pmi}:{}", self.prefix(), self.secret, facts_of(pmi)?.st_ino))
    }

    /// The next request, if one has come and it holds the secret.
    pub fn next_request(&self) -> Option<DescriptorRequest> {
        let mut words = [0u64; 2];
        let (_, asker) = self.socket.recv_from(words.as_mut_bytes()).ok()?;
        (words[0] == self.secret).then_some(DescriptorRequest { rank: words[1] as u32, asker })
    }

    /// Gives the asker a PMI socket, a channel and a lifeline; or with `None`, leave to run alone.
    pub fn answer(
        &self,
        request: &DescriptorRequest,
        ends: Option<[BorrowedFd; 3]>,
    ) -> io::Result<()> {
        rights::send(&self.socket, &request.asker, ends.map(|ends| ends.map(|it| it.as_raw_fd())))
    }
}

impl AsFd for DescriptorServer {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.socket.as_fd()
    }
}

/// What this process is to the launcher that its environment names. The first call may ask.
pub fn standing() -> Standing {
    static ANSWER: LazyLock<Standing> = LazyLock::new(|| find().unwrap_or(Standing::Inherited));
    *ANSWER
}

fn find() -> Option<Standing> {
    let numbers = |name| {
        let text = env::var(name).ok()?;
        Option::<Vec<u64>>::from_iter(text.split(':').map(|word| word.parse().ok()))
    };
    let [server, secret, rank, pmi, inode] = numbers(DescriptorServer::VARIABLE)?[..] else {
        return None;
    };
    let is_still = |descriptor: u64, inode| {
        facts_of(descriptor as _).is_ok_and(|it| it.st_ino == inode)
            && !has_hung_up(descriptor as _)
    };
    // Another launcher, run by a script of ours, has set PMI_FD, perhaps to the same number.
    let is_socket = facts_of(pmi as _).is_ok_and(|it| it.st_mode & libc::S_IFMT == libc::S_IFSOCK);
    let has_lifeline = matches!(numbers("GLASS_LAUNCHER_PIPE")?[..], [a, b] if is_still(a, b));
    let has_pmi = is_still(pmi, inode);
    if numbers("PMI_FD")? != [pmi] || (!has_pmi && is_socket && has_lifeline) {
        return None;
    }
    let ticket = env::var(DescriptorServer::VARIABLE).ok()?;
    if is_below_an_mpi_program(&format!("{}={ticket}", DescriptorServer::VARIABLE)) {
        return Some(Standing::Outsider);
    }
    if has_pmi {
        return None;
    }
    match request(server, [secret, rank]) {
        Ok(ends) => {
            let [pmi, channel, lifeline] = ends.map(IntoRawFd::into_raw_fd);
            die_when_pipe_closes(lifeline, facts_of(lifeline).ok()?.st_ino).ok()?;
            Some(Standing::Renewed { pmi, channel })
        }
        Err(cause) => (cause.kind() == io::ErrorKind::NotFound).then_some(Standing::Outsider),
    }
}

fn request(server: u64, words: [u64; 2]) -> io::Result<[OwnedFd; 3]> {
    use io::ErrorKind::{Interrupted, WouldBlock};
    let (socket, _) = bind_new_name()?;
    socket.set_read_timeout(Some(Duration::from_secs(1)))?;
    socket.connect_addr(&socket_address(server))?;
    let mut unsent = words.as_bytes();
    loop {
        // Once the request has left, an empty one follows each second. It fails if the launcher has gone.
        let sent = socket.send(unsent).map(|_| unsent = &[]);
        match sent.and_then(|()| rights::receive(&socket)) {
            Err(cause) if matches!(cause.kind(), WouldBlock | Interrupted) => {}
            outcome => return outcome,
        }
    }
}

fn facts_of(descriptor: Descriptor) -> io::Result<libc::stat> {
    let mut facts = MaybeUninit::<libc::stat>::zeroed();
    // SAFETY: `fstat` writes only to `facts`, for which all zeros is valid.
    unsafe { check(libc::fstat(descriptor, facts.as_mut_ptr())).map(|_| facts.assume_init()) }
}

/// The launcher closes its ends of a rank's descriptors when it hands out new ones.
fn has_hung_up(descriptor: Descriptor) -> bool {
    let mut entry = libc::pollfd { fd: descriptor, events: 0, revents: 0 };
    // SAFETY: the pointer is to one entry.
    unsafe { libc::poll(&mut entry, 1, 0) > 0 }
}
