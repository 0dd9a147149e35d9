//! The interface of a `coll` component.
//!
//! | When | Who is asked | What |
//! |---|---|---|
//! | once for each communicator | [`Component::query`] | Can you serve it? Then give me a module. |
//! | straight afterwards | [`Module::serves`] | Which operations? |
//! | at each call | [`Module::choose`] | Will you take this one, and with which algorithm? |
//! | at each start | [`Module::start`] | Give me the work, as a future. |
//!
//! One rule binds them all: **every rank of the communicator must give the same answers**, without
//! sending a message. Only a future may wait, so whatever needs the other ranks' help, such as a
//! shared region, is done in one: the call's own, or one from [`Module::set_up`].

use std::borrow::Cow;
use std::pin::Pin;
use std::rc::Rc;

use glass_runtime::mca::Param;

use crate::{Call, Choice, Communicator, Operation, Style, Team};

/// A running algorithm. It reports trouble through [`Team::fail`].
pub type Work<'a> = Pin<Box<dyn Future<Output = ()> + 'a>>;

/// A component's answer to a communicator: a module, or the reason why not.
pub type Offer = Result<Rc<dyn Module>, Cow<'static, str>>;

// ANCHOR: traits
/// One way to carry out collectives. A rank has one of each.
pub trait Component {
    /// Its name in `--mca coll`, in lower case.
    fn name(&self) -> &str;

    /// The highest is asked first. Below 0 it is not asked at all.
    fn priority(&self) -> i64;

    /// Can it serve this communicator?
    fn query(self: Rc<Self>, communicator: &Communicator) -> Offer;

    /// Its parameters. Their values are compared between ranks at start-up.
    fn params(&self) -> Vec<Param>;

    /// If `param` names a file, a digest of what it said. That is compared instead of the name.
    fn digest_of(&self, _param: &Param) -> Option<u64> {
        None
    }
}

/// A component at work for one communicator. It is dropped after the communicator's last call.
pub trait Module {
    /// Might it take a call of this operation?
    fn serves(&self, operation: Operation) -> bool;

    /// Has the user named algorithms of its own for this operation? A call for which it picks one of
    /// those is then its to take, whatever the priorities.
    fn has_orders_for(&self, _operation: Operation) -> bool {
        false
    }

    /// Asked before each blocking call: is there work to do with the other ranks first, such as
    /// mapping shared memory? It runs before [`Module::choose`], and may change that answer.
    fn set_up<'a>(&'a self, _team: &'a Team, _call: &'a Call) -> Option<Work<'a>> {
        None
    }

    /// How it would carry out this call. With `None`, the next module is asked.
    fn choose(&self, communicator: &Communicator, call: &Call, style: Style) -> Option<Choice>;

    /// Carries out what it chose. A persistent call is started many times.
    fn start<'a>(&'a self, team: &'a Team, call: &'a Call, choice: &'a Choice) -> Work<'a>;

    /// Why it passes `call` on, for `--explain`. With `None`, nothing is said.
    fn why_not(&self, _call: &Call, _style: Style) -> Option<String> {
        None
    }

    /// May its answers be cached? If so, `set_up` and `choose` are skipped for a blocking call like
    /// the operation's last: as many [bytes](Call::bytes), and an operator with the same properties.
    fn is_settled(&self) -> bool {
        false
    }
}
// ANCHOR_END: traits
