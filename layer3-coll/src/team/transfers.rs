//! Waiting for many transfers at once.

use glass_pml::Request;
use smallvec::SmallVec;

use super::Transfer;

/// Transfers that are in flight together. A handful need no allocation.
#[derive(Default)]
#[must_use]
pub struct Transfers<'a>(SmallVec<[Transfer<'a>; 8]>);

impl<'a> Transfers<'a> {
    /// Adds one.
    #[inline]
    pub fn push(&mut self, transfer: Transfer<'a>) {
        if transfer.request != Request::DONE {
            self.0.push(transfer);
        }
    }

    /// Waits for them all, and is then empty.
    pub async fn finish(&mut self) {
        while let Some(transfer) = self.0.pop() {
            transfer.await;
        }
    }
}

impl<'a> Extend<Transfer<'a>> for Transfers<'a> {
    #[inline]
    fn extend<I: IntoIterator<Item = Transfer<'a>>>(&mut self, transfers: I) {
        transfers.into_iter().for_each(|transfer| self.push(transfer));
    }
}

/// Starts every one of `transfers`, and then waits for them all.
pub async fn wait_all<'a>(transfers: impl IntoIterator<Item = Transfer<'a>>) {
    let mut started = Transfers::default();
    started.extend(transfers);
    started.finish().await;
}
