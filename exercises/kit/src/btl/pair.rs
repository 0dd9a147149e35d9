//! Two ranks on one thread, for a check that follows a script.

use std::rc::Rc;
use std::time::{Duration, Instant};

use glass_btl::mca::Params;
use glass_btl::{Btl, Fragment, Parcel, Payload, Peer, Result, Runtime, Seat, Sent, Sleep};

use super::Watched;
use crate::{Verdict, ensure, tell};

const TIMEOUT: Duration = Duration::from_secs(2);
/// So that a check which was kept off the processor for all that time does not fail for that.
const LEAST_TURNS: usize = 1000;

/// Rank 0 sends, and rank 1 receives.
pub struct Pair {
    btls: [Option<Box<dyn Btl>>; 2],
    /// The payloads that have been delivered, as text.
    pub arrived: Vec<String>,
}

impl Pair {
    /// Opens both ranks' BTLs, and introduces them.
    pub fn open<B: Btl + 'static>(
        open: impl Fn(&Rc<Runtime>) -> Result<B>,
    ) -> Result<Pair, String> {
        let mut pair = Pair { btls: [None, None], arrived: Vec::new() };
        for (btl, seat) in pair.btls.iter_mut().zip(Seat::job_of(2)) {
            let opened = Runtime::new(Params::default(), seat.into_modex()).and_then(|rank| {
                let btl = Watched::open(&rank, &open)?;
                rank.modex.publish().map(|()| btl)
            });
            *btl = Some(Box::new(opened.map_err(|error| format!("it did not open: {error}"))?));
        }
        let address = pair.btl(1).address();
        ensure(pair.btl(0).reach(Peer(1), &address), || "rank 0 does not reach rank 1".into())?;
        Ok(pair)
    }

    /// The BTL of a rank that has not been closed.
    pub fn btl(&mut self, rank: usize) -> &mut dyn Btl {
        self.btls[rank].as_deref_mut().expect("a stage does not use a rank that it has closed")
    }

    /// Offers a short fragment, which must be taken.
    pub fn send(&mut self, payload: &[u8]) -> Verdict {
        let fragment = Fragment { tag: 0, header: &[], payload: Payload::Bytes(payload) };
        match self.btl(0).send(Peer(1), fragment) {
            Ok(Sent::Full) => Err("`send` said Full, with next to nothing under way".into()),
            Ok(_) => Ok(()),
            Err(error) => Err(format!("rank 0's `send` failed: {error}")),
        }
    }

    /// One call of `progress`.
    pub fn progress(&mut self, rank: usize) -> Verdict {
        let mut parcels: Vec<Parcel> = Vec::new();
        let outcome = self.btl(rank).progress(&mut parcels);
        outcome.map_err(|error| format!("rank {rank}'s `progress` failed: {error}"))?;
        for parcel in parcels {
            let text = String::from_utf8_lossy(&parcel.payload).into_owned();
            tell(format!("rank {rank} is handed {text:?}"));
            self.arrived.push(text);
        }
        Ok(())
    }

    /// The open ranks make progress until `done`.
    pub fn until(&mut self, complaint: &str, done: impl Fn(&mut Pair) -> bool) -> Verdict {
        let (start, mut turns) = (Instant::now(), 0);
        while !done(self) {
            turns += 1;
            ensure(turns < LEAST_TURNS || start.elapsed() < TIMEOUT, || {
                format!("{complaint}, in {TIMEOUT:?} of progress")
            })?;
            for rank in 0..2 {
                if self.btls[rank].is_some() {
                    self.progress(rank)?;
                }
            }
        }
        Ok(())
    }

    /// What the rank would be woken by.
    pub fn arm(&mut self, rank: usize) -> Result<Sleep, String> {
        let mut sleep = Sleep::default();
        self.btl(rank).arm(&mut sleep).map_err(|error| format!("`arm` failed: {error}"))?;
        Ok(sleep)
    }

    /// Does the rank refuse to sleep, or does a socket end its sleep before `limit`?
    pub fn wakes_within(&mut self, rank: usize, limit: Duration) -> Result<bool, String> {
        let mut sleep = self.arm(rank)?;
        sleep.at_most(limit);
        let woke = sleep.is_cancelled() || sleep.until_woken();
        self.btl(rank).disarm();
        Ok(woke)
    }

    /// Drops the rank's BTL, as `MPI_Finalize` does.
    pub fn close(&mut self, rank: usize) {
        tell(format!("rank {rank} drops its BTL"));
        self.btls[rank] = None;
    }
}
