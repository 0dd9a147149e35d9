//! From the ranks' statements to reports of deadlocks and crashes.

mod causes;
mod crash;
mod deadlock;
mod places;
mod proof;
#[path = "../../../../../src/diagnose/wire.rs"]
mod wire;

use std::collections::BTreeMap;
use std::time::Instant;

use glass_btl::mca::ComponentInfo;

use self::crash::Crash;
use self::places::Places;
use self::proof::Proof;
use self::wire::{Statement, TOPIC};
use crate::launch::message::Rank;

pub fn component() -> ComponentInfo {
    let params = vec![wire::DEADLOCK_REPORTS, wire::CRASH_REPORTS];
    ComponentInfo { framework: "mpi", name: "base", params }
}

pub struct Diagnosis {
    proof: Proof,
    crashes: BTreeMap<Rank, Crash>,
    places: Places,
}

impl Diagnosis {
    pub fn new(size: usize) -> Diagnosis {
        Diagnosis { proof: Proof::new(size), crashes: BTreeMap::new(), places: Places::default() }
    }

    /// Takes a message from a rank's channel, if it is on our topic.
    pub fn hear(&mut self, rank: Rank, message: &[u8]) {
        let body = message.strip_prefix(&[TOPIC]);
        let Some(statement) = body.and_then(|body| postcard::from_bytes(body).ok()) else { return };
        match statement {
            Statement::Stalled { stall, sent, received } => {
                self.proof.stalled(rank, stall, sent, received);
            }
            Statement::StillStalled { question, wait } => self.proof.answered(rank, question, wait),
            Statement::Crashed { bad_address } => {
                self.crashes.entry(rank).or_default().bad_address = bad_address;
            }
            Statement::CrashFrame(site) => self.crashes.entry(rank).or_default().frames.push(site),
            Statement::CrashCall(call) => {
                self.crashes.entry(rank).or_default().call = Some(call.into())
            }
        }
    }

    /// When there will be questions for the ranks.
    pub fn next_round(&self) -> Option<Instant> {
        self.proof.next_round()
    }

    /// The messages for the ranks' channels, if it is time for a round.
    pub fn questions(&mut self) -> Vec<(Rank, Vec<u8>)> {
        let encode =
            |(rank, question)| Some((rank, postcard::to_extend(&question, vec![TOPIC]).ok()?));
        self.proof.questions(Instant::now()).into_iter().filter_map(encode).collect()
    }

    /// The report, once a deadlock has been proved.
    pub fn deadlock(&mut self) -> Option<String> {
        Some(deadlock::report(&self.proof.verdict()?, &mut self.places))
    }

    /// The lines to add to the news of a rank's death.
    pub fn crash(&mut self, rank: Rank) -> String {
        self.crashes.remove(&rank).map(|crash| crash.report(&mut self.places)).unwrap_or_default()
    }
}
