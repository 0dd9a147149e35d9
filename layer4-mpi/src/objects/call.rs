//! A call in progress, and how its error reaches an error handler.

use std::cell::OnceCell;
use std::ops::Deref;
use std::rc::Rc;

use super::raise::raise;
use super::rank::Rank;
use crate::base::entry::{Current, Entry};
use crate::base::error::{Error, ErrorOwner, Outcome, Result};
use crate::base::lock::Locked;

/// An MPI call in progress. It gives access to its `State`, which is usually the [`Rank`].
///
/// The fields are dropped in this order when the entry point returns.
// ANCHOR: call
pub struct Call<'a, State = Rc<Rank>> {
    /// Whose error handler hears of a failure. With none, it is `MPI_COMM_SELF`'s.
    owner: OnceCell<Rc<dyn ErrorOwner>>,
    state: State,
    _lock: Option<Locked>,
    current: Current<'a>,
}
// ANCHOR_END: call

impl<'a, State> Call<'a, State> {
    #[inline]
    pub fn new(current: Current<'a>, state: State, lock: Option<Locked>) -> Self {
        Call { owner: OnceCell::new(), state, _lock: lock, current }
    }

    /// The call as the program made it.
    pub fn entry(&self) -> &Entry<'a> {
        self.current.entry
    }

    /// Sends this call's error, if it has one, to `owner`'s handler. The first owner named counts.
    #[inline]
    pub fn raise_errors_on(&self, owner: Rc<dyn ErrorOwner>) {
        _ = self.owner.set(owner);
    }
}

impl<State: Deref> Deref for Call<'_, State> {
    type Target = State::Target;

    #[inline]
    fn deref(&self) -> &State::Target {
        &self.state
    }
}

/// Gives every `Result` the method `or_raise`.
pub trait OrRaise<T> {
    /// Passes a value on. For an error, runs `call`'s error handler and gives the code to return.
    /// The handler is the program's code, so hold no borrow and no mutex here.
    fn or_raise<State>(self, call: &Call<State>) -> Outcome<T>;
}

impl<T, E: Into<Error>> OrRaise<T> for Result<T, E> {
    // ANCHOR: or_raise
    #[inline]
    fn or_raise<State>(self, call: &Call<State>) -> Outcome<T> {
        match self {
            Ok(value) => Ok(value),
            Err(error) => Err(raise(error.into(), call.entry(), call.owner.get().map(Rc::as_ref))),
        }
    }
    // ANCHOR_END: or_raise
}
