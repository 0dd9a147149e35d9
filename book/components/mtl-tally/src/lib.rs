//! An MTL in Rust that wraps another: `soft` does the work, and this one counts what is sent.

use std::rc::Rc;

use glass_btl::{Peer, Result, Runtime, Sleep};
use glass_pml::{Buffer, Envelope, Mode, Mtl, Pattern, SoftMtl, Status, Ticket};

glass_pml::export_mtl!("tally", &[], Tally::open);

struct Tally {
    inner: SoftMtl,
    me: Peer,
    messages: usize,
    bytes: usize,
}

impl Tally {
    fn open(runtime: &Rc<Runtime>) -> Result<Tally> {
        Ok(Tally { inner: SoftMtl::open(runtime)?, me: runtime.modex.me(), messages: 0, bytes: 0 })
    }
}

impl Mtl for Tally {
    fn isend(
        &mut self,
        ticket: Ticket,
        to: Peer,
        envelope: Envelope,
        data: &Buffer,
        mode: Mode,
    ) -> Result<()> {
        self.messages += 1;
        self.bytes += data.len();
        self.inner.isend(ticket, to, envelope, data, mode)
    }

    fn irecv(&mut self, ticket: Ticket, pattern: Pattern, into: &Buffer) -> Result<()> {
        self.inner.irecv(ticket, pattern, into)
    }

    fn progress(&mut self, complete: &mut dyn FnMut(Ticket, Status)) -> Result<bool> {
        self.inner.progress(complete)
    }

    fn probe(&mut self, pattern: Pattern) -> Result<Option<Status>> {
        self.inner.probe(pattern)
    }

    fn mprobe(&mut self, pattern: Pattern) -> Result<Option<(u64, Status)>> {
        self.inner.mprobe(pattern)
    }

    fn imrecv(&mut self, ticket: Ticket, claim: u64, into: &Buffer) -> Result<()> {
        self.inner.imrecv(ticket, claim, into)
    }

    fn cancel(&mut self, ticket: Ticket) -> Result<()> {
        self.inner.cancel(ticket)
    }

    fn arm(&mut self, sleep: &mut Sleep) -> Result<()> {
        self.inner.arm(sleep)
    }

    fn disarm(&mut self) {
        self.inner.disarm();
    }
}

impl Drop for Tally {
    fn drop(&mut self) {
        eprintln!("tally of {}: {} sent, {} bytes", self.me, self.messages, self.bytes);
    }
}
