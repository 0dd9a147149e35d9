//! The exchange for ranks that share one process: a table in its memory.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::{Modex, Peer, Store};
use crate::{Error, Result};

struct Table {
    entries: Vec<Option<Vec<u8>>>,
    /// Entries into any barrier, by all ranks together.
    arrivals: usize,
}

/// One rank's place in a job that lives inside this process. It can move to another thread.
pub struct Seat {
    rank: u32,
    job: u64,
    barriers: usize,
    table: Arc<Mutex<Table>>,
}

impl Seat {
    /// The seats of a new job, in rank order.
    pub fn job_of(size: usize) -> Vec<Seat> {
        let table = Arc::new(Mutex::new(Table { entries: vec![None; size], arrivals: 0 }));
        let job = u64::from_ne_bytes(glass_os::random());
        (0..size as u32).map(|rank| Seat { rank, job, barriers: 0, table: table.clone() }).collect()
    }

    /// Sits down.
    pub fn into_modex(self) -> Modex {
        let size = self.table().entries.len();
        Modex::new(self.rank, size, self.job, Box::new(self))
    }

    fn table(&self) -> MutexGuard<'_, Table> {
        self.table.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Store for Seat {
    fn put(&mut self, entry: &[u8]) -> Result<()> {
        self.table().entries[self.rank as usize] = Some(entry.into());
        Ok(())
    }

    fn get(&mut self, rank: u32) -> Result<Vec<u8>> {
        self.table().entries[rank as usize].clone().ok_or_else(|| Error::Unreachable {
            peer: Peer(rank),
            why: "it has not published its addresses yet".into(),
        })
    }

    fn enter_barrier(&mut self) -> Result<()> {
        self.barriers += 1;
        self.table().arrivals += 1;
        Ok(())
    }

    fn barrier_is_over(&mut self) -> Result<bool> {
        let table = self.table();
        Ok(table.arrivals >= self.barriers * table.entries.len())
    }
}
