//! Handing regions to peers in other containers, which cannot open them through `/proc`.
//!
//! A peer sends a region's key to a Unix socket, and the answer carries the descriptor (`SCM_RIGHTS`).
//! A thread answers, because the rank may be computing. Anyone can reach the socket, so the key holds
//! a secret. The thread runs only in a container, and only while a region is open to newcomers.

use std::fs::File;
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::net::UnixDatagram;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use zerocopy::{FromZeros, IntoBytes};

use super::RegionKey;
use crate::doorbell::{bind_new_name, socket_address};
use crate::{random, rights};

/// The process's one server. It stops when the last region lets go of it.
pub(super) struct Server {
    state: Arc<State>,
    name: u64,
    thread: Option<JoinHandle<()>>,
}

struct State {
    socket: UnixDatagram,
    regions: Mutex<Vec<(RegionKey, Weak<File>)>>,
    is_stopping: AtomicBool,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Server {
    /// Serves `file` for as long as it is open, and adds the way here to its `key`.
    pub fn offer(file: &Arc<File>, key: &mut RegionKey) -> io::Result<Arc<Server>> {
        static RUNNING: Mutex<Weak<Server>> = Mutex::new(Weak::new());
        let mut running = lock(&RUNNING);
        let server = running.upgrade().map_or_else(|| Server::start().map(Arc::new), Ok)?;
        *running = Arc::downgrade(&server);
        (key.server, key.secret) = (server.name, u64::from_ne_bytes(random()));
        let mut regions = lock(&server.state.regions);
        regions.retain(|(_, file)| file.strong_count() > 0);
        regions.push((*key, Arc::downgrade(file)));
        drop(regions);
        Ok(server)
    }

    fn start() -> io::Result<Server> {
        let (socket, name) = bind_new_name()?;
        let state =
            Arc::new(State { socket, regions: Mutex::default(), is_stopping: false.into() });
        let theirs = state.clone();
        let builder = thread::Builder::new().name("glassmpi-shm".into());
        let thread = crate::spawn_without_signals(builder, move || theirs.serve())?;
        Ok(Server { state, name, thread: Some(thread) })
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.state.is_stopping.store(true, Ordering::SeqCst);
        if self.state.socket.shutdown(std::net::Shutdown::Read).is_ok() {
            self.thread.take().map(JoinHandle::join);
        }
    }
}

impl State {
    fn serve(&self) {
        while !self.is_stopping.load(Ordering::SeqCst) {
            let mut key = RegionKey::new_zeroed();
            let Ok((_, asker)) = self.socket.recv_from(key.as_mut_bytes()) else { continue };
            let regions = lock(&self.regions);
            let file =
                regions.iter().find(|(known, _)| *known == key).and_then(|it| it.1.upgrade());
            drop(regions);
            // If the answer cannot be sent, the asker asks again.
            let _ = rights::send(&self.socket, &asker, file.as_ref().map(|it| [it.as_raw_fd()]));
        }
    }
}

/// Asks a region's creator for it. `NotFound` means that it has closed the region, or has ended.
pub(super) fn request(key: &RegionKey) -> io::Result<File> {
    use io::ErrorKind::*;
    let (socket, _) = bind_new_name()?;
    socket.set_read_timeout(Some(Duration::from_secs(1)))?;
    loop {
        let asked = socket.connect_addr(&socket_address(key.server));
        let asked = asked.and_then(|()| socket.send(key.as_bytes()));
        match asked.and_then(|_| rights::receive(&socket)) {
            Err(cause) if matches!(cause.kind(), WouldBlock | Interrupted) => {}
            Err(cause)
                if matches!(cause.kind(), ConnectionRefused | ConnectionReset | BrokenPipe) =>
            {
                return Err(NotFound.into());
            }
            outcome => return outcome.map(|[file]| file.into()),
        }
    }
}

#[test]
fn a_region_is_handed_out_only_for_its_secret_and_only_while_it_is_open() {
    let (mut region, mut key) = super::SharedRegion::create(1).unwrap();
    let server = Server::offer(&region.creator.as_ref().unwrap().file, &mut key).unwrap();
    let outcome = |key| request(&key).and_then(|file| file.metadata()).map_err(|it| it.kind());
    assert!(key.is_for(&outcome(key).unwrap()));
    let guess = RegionKey { secret: key.secret ^ 1, ..key };
    assert_eq!(outcome(guess).err(), Some(io::ErrorKind::NotFound));
    region.close_to_newcomers();
    assert_eq!(outcome(key).err(), Some(io::ErrorKind::NotFound));
    drop(server);
    assert_eq!(outcome(key).err(), Some(io::ErrorKind::NotFound));
}
