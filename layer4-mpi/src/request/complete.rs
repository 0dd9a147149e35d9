//! The steps from which every wait and test call is made.

use std::cell::Cell;

use super::Activity;
use crate::abi::*;
use crate::call::Call;
use crate::error::{Error, Result};
use crate::status::{Completion, Status};

impl Call {
    /// What a request is doing. A null or inactive one is doing nothing.
    #[inline]
    pub fn activity(&self, request: MPI_Request) -> Result<Option<Activity>> {
        match request {
            MPI_REQUEST_NULL => Ok(None),
            _ => self.requests.with("request", request, |request| request.activity.clone()),
        }
    }

    /// Would waiting for this request return at once?
    #[inline]
    pub fn is_settled(&self, request: MPI_Request) -> bool {
        match self.activity(request) {
            Ok(Some(activity)) => activity.is_complete(self.progress.pml()),
            _ => true,
        }
    }

    /// `MPI_Wait`: waits, fills in the status, and frees the request unless it is persistent.
    // ANCHOR: wait
    #[inline]
    pub fn wait(&self, request: &Cell<MPI_Request>, status: Option<&Cell<MPI_Status>>) -> Result {
        let Some(activity) = self.activity(request.get())? else { return report_empty(status) };
        let completion = activity.wait(&self.progress)?;
        if completion.result.is_err() {
            self.blame_owner_of(request.get());
        }
        let is_persistent = self.requests.with("request", request.get(), |request| {
            request.activity = None;
            request.persistent.is_some()
        })?;
        if !is_persistent {
            self.requests.remove("request", request.replace(MPI_REQUEST_NULL))?;
        }
        completion.report(status)
    }
    // ANCHOR_END: wait

    /// `MPI_Waitall`. `statuses` is empty if they are ignored.
    pub fn wait_all(
        &self,
        requests: &[Cell<MPI_Request>],
        statuses: &[Cell<MPI_Status>],
    ) -> Result {
        let mut failures = Vec::new();
        for (place, request) in requests.iter().enumerate() {
            match self.wait(request, statuses.get(place)) {
                Ok(()) => {}
                Err(error) if error.is_fatal() => return Err(error),
                Err(error) => failures.push((place, error)),
            }
        }
        let Some((place, first)) = failures.first() else { return Ok(()) };
        statuses.iter().for_each(|status| set_error(status, MPI_SUCCESS));
        for (place, error) in &failures {
            statuses.get(*place).inspect(|status| set_error(status, error.to_code("MPI_Waitall")));
        }
        Err(Error::new(MPI_ERR_IN_STATUS, format!("request {place} failed: {first}")))
    }

    /// Sends this call's error to the handler of the object that a request was started on.
    pub fn blame_owner_of(&self, request: MPI_Request) {
        if let Ok(Some(owner)) = self.requests.with("", request, |request| request.owner.clone()) {
            self.blame(owner);
        }
    }
}

/// A null or inactive request's status is the only one that says `MPI_SUCCESS`.
pub(super) fn report_empty(status: Option<&Cell<MPI_Status>>) -> Result {
    status.inspect(|status| set_error(status, MPI_SUCCESS));
    Completion::from(Status::EMPTY).report(status)
}

fn set_error(status: &Cell<MPI_Status>, code: c_int) {
    status.set(MPI_Status { MPI_ERROR: code, ..status.get() });
}
