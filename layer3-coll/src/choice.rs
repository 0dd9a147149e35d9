//! What a decision returns: an algorithm together with the rule that chose it.
//!
//! The rule is plain data, and becomes a sentence only when someone listens. It is made by the very
//! branch that picks the algorithm, so the explanation cannot drift from the code.

mod reasons;

use crate::Algorithm;

/// How a call will be carried out, and why. [`Algorithm::because`] makes one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Choice {
    /// What will run.
    pub algorithm: Algorithm,
    /// A pipelined algorithm cuts its data into pieces of this many bytes. 0 is no cutting.
    pub segment: usize,
    /// The number of chains, a k-nomial tree's k, or a window's width. 0 is the algorithm's default.
    pub fanout: usize,
    /// Why it will run.
    pub rule: Rule,
}

/// The reason for a [`Choice`]. `Display` gives the sentence.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Rule {
    /// The reason, in words.
    pub reason: &'static str,
    /// The setting that tipped the balance.
    pub basis: Basis,
    /// What the user asked for instead, which does not fit this call.
    pub unfit: Option<Algorithm>,
}

/// The setting behind a [`Rule`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Basis {
    /// None: the call itself settles it.
    Call,
    /// A cut-off.
    Cutoff(Comparison),
    /// The parameter of this name, which forces an algorithm.
    Forced(&'static str),
    /// This line of the rules file.
    Line(usize),
}

/// A call's size, or its number of ranks, held against a cut-off.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Comparison {
    /// What the call has.
    pub value: usize,
    /// The cut-off's parameter.
    pub param: &'static str,
    /// That parameter's value.
    pub limit: usize,
}

impl Comparison {
    /// Is the value at most the limit?
    #[inline]
    pub fn holds(&self) -> bool {
        self.value <= self.limit
    }
}

impl Algorithm {
    /// Chooses this algorithm.
    #[inline]
    pub fn because(self, reason: &'static str) -> Choice {
        let rule = Rule { reason, basis: Basis::Call, unfit: None };
        Choice { algorithm: self, segment: 0, fanout: 0, rule }
    }
}

impl Choice {
    /// Names the cut-off that decided.
    #[inline]
    #[must_use]
    pub fn given(self, comparison: Comparison) -> Choice {
        Choice { rule: Rule { basis: Basis::Cutoff(comparison), ..self.rule }, ..self }
    }
}
