//! Requests whose replies may take long, so that the rank must not wait for them here.
//!
//! Our own launcher takes other requests meanwhile, and a reply's words say which request it answers.
//! Other launchers are asked one thing at a time.

use std::ops::Range;

use super::{Pmi, field};
use crate::{Error, Result, Sleep};

impl Pmi {
    /// Sends `request`, unless one whose reply would look the same is under way. Was it sent?
    pub fn try_send(&mut self, request: &str, reply_name: &str) -> Result<bool> {
        let is_busy = match self.is_ours() {
            true => self.deferred.contains_key(reply_name),
            false => !self.deferred.is_empty(),
        };
        if !is_busy {
            self.tell(request)?;
            self.deferred.insert(reply_name.into(), None);
        }
        Ok(!is_busy)
    }

    /// The reply to a request that [`Pmi::try_send`] has sent, if it has come.
    pub fn take_reply(&mut self, reply_name: &str) -> Result<Option<String>> {
        self.read_what_has_come()?;
        let has_come = self.deferred.get(reply_name).is_some_and(Option::is_some);
        Ok(has_come.then(|| self.deferred.remove(reply_name)).flatten().flatten())
    }

    /// Have these ranks published their entries? Only our own launcher can tell before all have.
    pub fn have_started(&mut self, ranks: Range<u32>) -> Result<bool> {
        if !self.is_ours() {
            self.read_what_has_come()?;
        }
        let request = format!("cmd=await ranks={}-{}", ranks.start, ranks.end - 1);
        let reply_name = format!("await_result {}", field(&request, "ranks")?);
        if !self.deferred.contains_key(&reply_name) {
            if !self.peers_may_be_absent || !self.is_ours() {
                return Ok(!self.peers_may_be_absent);
            }
            self.try_send(&request, &reply_name)?;
        }
        let Some(reply) = self.take_reply(&reply_name)? else { return Ok(false) };
        match field(&reply, "absent") {
            Ok(rank) => Err(Error::Launcher(format!(
                "rank {rank} is needed here, but it exited before MPI_Init or MPI_Session_init"
            ))),
            Err(_) => Ok(true),
        }
    }

    /// Blocks until `rank` has published its entry.
    pub(super) fn wait_for_start_of(&mut self, rank: u32) -> Result<()> {
        while self.peers_may_be_absent && !self.have_started(rank..rank + 1)? {
            self.read_line()?;
        }
        Ok(())
    }

    /// Keeps `reply` if it answers a deferred request, and otherwise hands it back.
    pub(super) fn keep_if_deferred(&mut self, reply: String) -> Result<Option<String>> {
        let name = match (field(&reply, "cmd")?, field(&reply, "ranks")) {
            (command, Ok(ranks)) => format!("{command} {ranks}"),
            (command, Err(_)) => command.into(),
        };
        let place = match self.is_ours() {
            true => self.deferred.get_mut(&name),
            false => self.deferred.values_mut().next(),
        };
        let Some(place @ None) = place else { return Ok(Some(reply)) };
        *place = Some(reply);
        Ok(None)
    }

    pub(super) fn read_what_has_come(&mut self) -> Result<()> {
        let socket = self.socket.get_ref().descriptor();
        while self.expects_a_line()
            && (!self.socket.buffer().is_empty() || Sleep::is_readable(socket))
        {
            self.read_line()?;
        }
        Ok(())
    }

    fn expects_a_line(&self) -> bool {
        self.in_barrier || self.deferred.values().any(Option::is_none)
    }
}
