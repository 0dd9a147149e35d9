//! From the ranks' statements to reports of deadlocks, crashes and what `--check` finds.

mod audit;
mod causes;
mod crash;
mod deadlock;
mod idle;
mod knots;
mod places;
mod proof;
mod survey;
mod whereabouts;

use std::time::Instant;

use glass_report::diagnosis::{CHECK, Request, Statement, TOPIC};

use self::audit::Audit;
use self::crash::Crashes;
use self::idle::IdleJob;
use self::knots::Knots;
use self::places::Places;
pub use self::places::name_ranks;
use self::proof::Proof;
use self::survey::Survey;
pub use self::whereabouts::Life;
use crate::launch::message::Rank;
pub use glass_report::diagnosis::component;

/// Are the ranks asked to check the program? A bad value is theirs to report.
pub fn is_checked(params: &glass_runtime::mca::Params) -> bool {
    params.flag(&CHECK).unwrap_or(false)
}

pub struct Diagnosis {
    proof: Proof,
    knots: Knots,
    idle: IdleJob,
    pub survey: Survey,
    audit: Audit,
    crashes: Crashes,
    places: Places,
}

impl Diagnosis {
    pub fn new(size: usize, params: &glass_runtime::mca::Params) -> anyhow::Result<Diagnosis> {
        let (audit, (crashes, places)) = (Audit::new(params)?, Default::default());
        let (knots, idle, survey) = (Knots::default(), IdleJob::new(size), Survey::new(size));
        Ok(Diagnosis { proof: Proof::new(size), knots, idle, survey, audit, crashes, places })
    }

    /// Takes a message from a rank's channel, if it is on our topic.
    pub fn hear(&mut self, rank: Rank, message: &[u8]) {
        let body = message.strip_prefix(&[TOPIC]);
        let Some(statement) = body.and_then(Statement::decode) else { return };
        match statement {
            Statement::Stalled { stall, sent, received } => {
                self.proof.stalled(rank, stall, sent, received);
                self.knots.stalled(rank, stall, Instant::now());
            }
            Statement::StillStalled { question, wait } => self.proof.answered(rank, question, wait),
            Statement::Held { question, wait, evidence } => {
                self.knots.answered(rank, question, wait, evidence);
            }
            Statement::Waiting(waiting) => {
                self.idle.hear(rank, &waiting);
                self.survey.waits(rank, waiting);
            }
            Statement::Started(thread) => self.survey.has_started(rank, thread),
            Statement::Glimpse => self.survey.glimpse_begins(rank),
            Statement::GlimpseEnds => self.survey.glimpse_ends(rank),
            Statement::Crashed { bad_address } => self.crashes.begin(rank, bad_address, false),
            Statement::Aborting => self.crashes.begin(rank, None, true),
            Statement::Mistake { mistake, places } => self.audit.mistake(rank, mistake, places),
            Statement::Evidence(evidence) => self.audit.weigh(rank, evidence),
            Statement::Sent { to, sequence, end } => {
                // Another job's launcher hears of the other end.
                if (to as usize) < self.proof.size() {
                    self.audit.message_end((rank, to, sequence), true, end);
                }
            }
            Statement::Received { from, sequence, end } => {
                if (from as usize) < self.proof.size() {
                    self.audit.message_end((from, rank, sequence), false, end);
                }
            }
            Statement::Cancelled { to, sequence } => self.audit.cancelled((rank, to, sequence)),
            Statement::Collective(call) => self.audit.collective(rank, call),
            Statement::Leaving { unfreed } => self.audit.leaving(rank, unfreed),
            Statement::Frame(frame) => self.glimpse(rank).stack.0.push(frame),
            Statement::Call(call) => self.glimpse(rank).call = Some(call.into()),
        }
    }

    /// The stack that the rank is sending.
    fn glimpse(&mut self, rank: Rank) -> &mut survey::Glimpse {
        self.crashes.glimpse_mut(rank).unwrap_or_else(|| self.survey.glimpse_mut(rank))
    }

    /// When there will be questions for the ranks.
    pub fn next_round(&self) -> Option<Instant> {
        [self.proof.next_round(), self.knots.next_step(), self.survey.next_step()]
            .into_iter()
            .flatten()
            .min()
    }

    /// The messages for the ranks' channels, if it is time for a round.
    pub fn questions(&mut self) -> Vec<(Rank, Vec<u8>)> {
        let (now, mut requests) = (Instant::now(), Vec::new());
        let (of_all, of_some) = (self.proof.questions(now), self.knots.questions(now));
        requests.extend(of_all.into_iter().map(|(rank, it)| (rank, Request::StillStalled(it))));
        requests.extend(of_some.into_iter().map(|(rank, it)| (rank, Request::WhoHoldsYou(it))));
        requests.extend(self.survey.questions().into_iter().map(|rank| (rank, Request::Where)));
        let encode =
            |(rank, request)| Some((rank, postcard::to_extend(&request, vec![TOPIC]).ok()?));
        requests.into_iter().filter_map(encode).collect()
    }

    /// Reports of hangs that do not end the job.
    pub fn notices(&mut self) -> Vec<String> {
        let (size, places) = (self.proof.size(), &mut self.places);
        let knot = self.knots.verdict(Instant::now()).map(|it| deadlock::of_some(it, size, places));
        let idle = self.idle.is_news().then(|| idle::notice(&self.survey.waits_of_all(), places));
        knot.into_iter().chain(idle).collect()
    }

    /// Where each rank is, after a survey.
    pub fn whereabouts(&mut self, lives: &[Life]) -> String {
        let sightings =
            (0..lives.len() as Rank).map(|it| self.survey.of(it, self.crashes.glimpse(it)));
        whereabouts::report(&Vec::from_iter(sightings), lives, &mut self.places)
    }

    /// The report, once a deadlock has been proved.
    pub fn deadlock(&mut self) -> Option<String> {
        let waits = self.proof.verdict()?;
        self.audit.is_deadlocked = true;
        Some(deadlock::report(&waits, &mut self.places))
    }

    /// The errors that `--check` has found since the last time.
    pub fn errors(&mut self) -> Vec<String> {
        self.audit.take_reports(&mut self.places)
    }

    /// The last errors and the warnings of `--check`, and its summary if the job has failed it.
    pub fn close_audit(&mut self) -> (Vec<String>, Option<String>) {
        self.audit.close(self.proof.size(), &mut self.places)
    }

    /// What to add to the report of a fault that the delays of `--check` may have caused.
    pub fn held_back(&mut self) -> String {
        self.audit.held_back(self.proof.size(), &mut self.places)
    }

    /// Did the checks run on this rank until it left the job?
    pub fn has_checked(&self, rank: Rank) -> bool {
        self.audit.has_left(rank)
    }

    /// The lines to add to the news of a rank's death.
    pub fn crash(&mut self, rank: Rank) -> String {
        self.crashes.report(rank, &mut self.places)
    }

    /// The lines to add to the news of the first crash.
    pub fn other_crashes(&mut self) -> String {
        self.crashes.others(&mut self.places)
    }

    pub fn has_aborted(&mut self, rank: Rank) {
        self.crashes.first.get_or_insert(rank);
    }

    /// The lines to add to the news of the first abort.
    pub fn aborts(&mut self) -> String {
        self.crashes.aborts(&mut self.places)
    }
}
