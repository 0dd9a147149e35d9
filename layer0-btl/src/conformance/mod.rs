//! The contract of [`Btl`], as checks. Ours pass them, and so must yours.
//!
//! Each [`Stage`] adds one rule. Stages watch behaviour only, so any correct design passes.

mod bench;
mod stages;

use std::fmt;
use std::rc::Rc;

use self::bench::Bench;
pub use self::stages::STAGES;
use crate::{Btl, Result, Runtime};

/// Opens a BTL for each rank of a fresh job, in rank order.
pub type Open<'a> = &'a dyn Fn(&[Rc<Runtime>]) -> Result<Vec<Box<dyn Btl>>>;

/// One rule, and the check of it.
pub struct Stage {
    /// A few words.
    pub name: &'static str,
    /// What the BTL must do.
    pub rule: &'static str,
    ranks: usize,
    check: fn(&mut Bench) -> Result<(), String>,
}

impl Stage {
    /// Runs the check on BTLs that `open` makes.
    pub fn run(&self, open: Open) -> Result<(), Failure> {
        let failure = |story, seen| Failure { stage: self.name, rule: self.rule, story, seen };
        let mut bench = Bench::new(self.ranks, open).map_err(|seen| failure(Vec::new(), seen))?;
        (self.check)(&mut bench).map_err(|seen| failure(bench.into_story(), seen))
    }
}

/// Runs the stages in order, up to the first that fails.
pub fn check(open: Open) -> Result<(), Failure> {
    STAGES.iter().try_for_each(|stage| stage.run(open))
}

/// A broken rule. Its text tells the story up to that point.
#[derive(Clone, Debug)]
pub struct Failure {
    /// The name of the stage.
    pub stage: &'static str,
    rule: &'static str,
    story: Vec<String>,
    seen: String,
}

impl fmt::Display for Failure {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        writeln!(out, "stage \"{}\" failed\nthe rule: {}\nthe last steps:", self.stage, self.rule)?;
        self.story.iter().try_for_each(|step| writeln!(out, "  {step}"))?;
        write!(out, "what went wrong: {}", self.seen)
    }
}
