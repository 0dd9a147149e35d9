//! The shared file pointer: one number for all the ranks of a file.
//!
//! It is never kept in a file. If the ranks share memory it lies there, and each adds to it with
//! one atomic instruction. Otherwise rank 0 keeps it, and answers whenever it is inside MPI.
#![allow(unsafe_code)]

use std::cell::Cell;
use std::rc::Rc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;

use glass_os::{RegionKey, SharedRegion};
use glass_pml::{Buffer, Request};
use zerocopy::{FromZeros, IntoBytes};

use super::team::{Tag, Team};
use crate::base::error::Result;

pub struct SharedPointer {
    team: Rc<Team>,
    region: Option<SharedRegion>,
    server: Rc<Server>,
    /// This rank's claims that rank 0 has not answered yet.
    unanswered: Cell<usize>,
}

/// Where rank 0 keeps the pointer if there is no region.
#[derive(Default)]
struct Server {
    position: AtomicUsize,
    next_claim: Cell<Option<Request>>,
}

impl SharedPointer {
    /// A pointer at `start`. Every rank calls it.
    pub async fn new(team: &Rc<Team>, start: usize) -> Result<SharedPointer> {
        let region = if team.size() > 1 { map_together(team).await? } else { None };
        let (server, unanswered) = Default::default();
        let pointer = SharedPointer { team: team.clone(), region, server, unanswered };
        team.hear_leader(|| Ok(pointer.replace(start) as u64)).await?;
        if team.is_leader() && team.size() > 1 && pointer.region.is_none() {
            team.comm.progress.spawn(serve(team.clone(), pointer.server.clone()));
        }
        Ok(pointer)
    }

    /// Moves the pointer on by `len`, and returns where it was.
    pub async fn claim(&self, len: usize) -> usize {
        if self.region.is_some() || self.team.is_leader() {
            return self.position().fetch_add(len, SeqCst);
        }
        let (claim, grant) = (message(len), message(0));
        self.unanswered.set(self.unanswered.get() + 1);
        let granted = self.team.receive(Some(0), Tag::Grant, &grant);
        self.team.finish(self.team.send(0, Tag::Claim, &claim)).await;
        self.team.finish(granted).await;
        self.unanswered.set(self.unanswered.get() - 1);
        number_in(&grant)
    }

    /// Lets the claims of this rank's nonblocking calls take effect before a collective call does.
    pub async fn settle(&self) {
        self.team.comm.progress.until_shared(|| self.unanswered.get() == 0).await;
    }

    /// For the leader, while the others wait in a collective call.
    pub fn get(&self) -> usize {
        self.position().load(SeqCst)
    }

    /// For the leader, while the others wait in a collective call. Returns where it was.
    pub fn replace(&self, position: usize) -> usize {
        self.position().swap(position, SeqCst)
    }

    /// Once every rank has [settled](SharedPointer::settle) for the last time.
    pub fn stop_serving(&self) {
        if let Some(request) = self.server.next_claim.take() {
            self.team.comm.progress.pml().cancel(request);
        }
    }

    fn position(&self) -> &AtomicUsize {
        match &self.region {
            // SAFETY: the region is page-aligned, lives as long as `self`, and holds only this.
            Some(region) => unsafe { AtomicUsize::from_ptr(region.as_ptr().cast()) },
            None => &self.server.position,
        }
    }
}

/// Memory that every rank has mapped, if there can be any.
async fn map_together(team: &Team) -> Result<Option<SharedRegion>> {
    let (pml, len) = (team.comm.progress.pml(), size_of::<AtomicUsize>());
    let could_share =
        team.is_leader() && team.comm.group.peers().skip(1).all(|it| pml.shares_memory_with(it));
    let made = could_share.then(|| SharedRegion::create(len).ok()).flatten();
    let (mut region, mut key) = (None, RegionKey::new_zeroed());
    if let Some(made) = made {
        (region, key) = (Some(made.0), made.1);
    }
    let news = Buffer::from_bytes(key.as_bytes());
    team.bcast(&news, 0).await?;
    news.pack(0, key.as_mut_bytes());
    if key == RegionKey::new_zeroed() {
        return Ok(None);
    }
    let mut region = region.or_else(|| SharedRegion::attach(&key, 0, len).ok());
    let mapped = team.share(Ok([region.is_some().into()])).await?;
    region.iter_mut().for_each(SharedRegion::close_to_newcomers);
    Ok(region.filter(|_| !mapped.contains(&[0])))
}

/// Rank 0's task, until its receive is cancelled.
async fn serve(team: Rc<Team>, server: Rc<Server>) {
    let claim = message(0);
    let listen = || {
        let request = team.receive(None, Tag::Claim, &claim);
        server.next_claim.set(Some(request));
        request
    };
    let mut listening = listen();
    loop {
        let heard = team.finish(listening).await;
        if heard.cancelled {
            return;
        }
        let grant = message(server.position.fetch_add(number_in(&claim), SeqCst));
        listening = listen();
        team.finish(team.send(heard.source as usize, Tag::Grant, &grant)).await;
    }
}

fn message(number: usize) -> Buffer {
    Buffer::from_bytes(number.as_bytes())
}

fn number_in(message: &Buffer) -> usize {
    let mut number = 0_usize;
    message.pack(0, number.as_mut_bytes());
    number
}
