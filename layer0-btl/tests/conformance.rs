//! Every BTL keeps the contract, and the checks catch one that does not.
#![allow(unsafe_code)]

use std::rc::Rc;

use glass_btl::conformance::{Open, check};
use glass_btl::*;
use pretty_assertions::assert_eq;

fn boxed<B: Btl + 'static>(btls: impl IntoIterator<Item = Result<B>>) -> Result<Vec<Box<dyn Btl>>> {
    btls.into_iter().map(|btl| Ok(Box::new(btl?) as _)).collect()
}

fn in_process(ranks: &[Rc<Runtime>]) -> impl Iterator<Item = InProcessBtl> + use<> {
    InProcessBtl::network(ranks.len(), InProcessBtl::LIMITS).into_iter()
}

fn conforms(open: Open) {
    check(open).unwrap_or_else(|failure| panic!("{failure}"));
}

#[test]
fn self_conforms() {
    conforms(&|ranks| boxed(ranks.iter().map(SelfBtl::open)));
}

#[test]
fn sm_conforms() {
    conforms(&|ranks| boxed(ranks.iter().map(SmBtl::open)));
}

#[test]
fn tcp_conforms() {
    conforms(&|ranks| boxed(ranks.iter().map(TcpBtl::open)));
}

#[test]
fn in_process_conforms() {
    conforms(&|ranks| boxed(in_process(ranks).map(Ok)));
}

#[test]
fn even_the_unruly_wrapper_conforms() {
    conforms(&|ranks| boxed(in_process(ranks).map(|btl| Ok(Unruly::new(btl, 5)))));
}

#[derive(Clone, Copy, PartialEq)]
enum Flaw {
    SendsTwice,
    DropsLongHeaders,
    TakesAndSaysFull,
    NeverRests,
    SaysDoneTooSoon,
    KeepsThePointer,
}

/// The last field has a fragment that waits for `progress`, with its receiver for a sender, and
/// where its header was.
struct Flawed(InProcessBtl, Flaw, Option<(Parcel, *const [u8])>);

impl Btl for Flawed {
    fn limits(&self) -> Limits {
        self.0.limits()
    }

    fn address(&self) -> Vec<u8> {
        self.0.address()
    }

    fn reach(&mut self, peer: Peer, address: &[u8]) -> bool {
        self.0.reach(peer, address)
    }

    fn send(&mut self, to: Peer, mut fragment: Fragment) -> Result<Sent> {
        if matches!(self.1, Flaw::SaysDoneTooSoon | Flaw::KeepsThePointer) {
            if self.2.is_some() {
                return Ok(Sent::Full);
            }
            self.2 = Some((Parcel::new(to, fragment), fragment.header));
            return Ok(Sent::Done);
        }
        if self.1 == Flaw::DropsLongHeaders {
            fragment.header = &fragment.header[..fragment.header.len().min(32)];
        }
        let sent = self.0.send(to, fragment)?;
        match self.1 {
            Flaw::SendsTwice => self.0.send(to, fragment),
            Flaw::TakesAndSaysFull if fragment.header.len() == 16 => Ok(Sent::Full),
            _ => Ok(sent),
        }
    }

    fn progress(&mut self, inbox: &mut dyn Inbox) -> Result<bool> {
        let mut moved = false;
        if let Some((parcel, header)) = &mut self.2 {
            if self.1 == Flaw::KeepsThePointer {
                // SAFETY: the bench keeps the memory of the last fragment that it offered.
                parcel.header = unsafe { &**header }.to_vec();
            }
            moved = self.0.send(parcel.from, parcel.fragment())? != Sent::Full;
        }
        self.2.take_if(|_| moved);
        Ok(self.0.progress(inbox)? || moved)
    }

    fn is_flushed(&self, _: Peer) -> bool {
        self.2.is_none()
    }

    fn arm(&mut self, sleep: &mut Sleep) -> Result<()> {
        if self.1 == Flaw::NeverRests {
            sleep.cancel();
        }
        self.0.arm(sleep)
    }

    fn disarm(&mut self) {
        self.0.disarm();
    }
}

#[test]
fn each_flaw_fails_at_its_stage() {
    for (flaw, stage) in [
        (Flaw::SendsTwice, "one fragment"),
        (Flaw::DropsLongHeaders, "every size"),
        (Flaw::TakesAndSaysFull, "a full queue"),
        (Flaw::NeverRests, "sleeping"),
        (Flaw::KeepsThePointer, "one fragment"),
        (Flaw::SaysDoneTooSoon, "an honest answer"),
    ] {
        let outcome =
            check(&|ranks| boxed(in_process(ranks).map(|btl| Ok(Flawed(btl, flaw, None)))));
        assert_eq!(outcome.unwrap_err().stage, stage);
    }
}
