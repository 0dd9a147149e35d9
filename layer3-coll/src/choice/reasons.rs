//! Reading a [`Rule`]: whose wish it was, and its sentence.

use std::fmt;

use super::{Basis, Comparison, Rule};

impl Rule {
    /// Did the user name an algorithm for this call, whether or not it fitted?
    pub(crate) fn answers_an_order(&self) -> bool {
        self.unfit.is_some() || matches!(self.basis, Basis::Forced(_) | Basis::Line(_))
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        if let Some(unfit) = self.unfit {
            write!(out, "{unfit} was asked for but does not fit this call; ")?;
        }
        write!(out, "{}", self.reason)?;
        match self.basis {
            Basis::Call => Ok(()),
            Basis::Cutoff(comparison @ Comparison { value, param, limit }) => {
                let relation = if comparison.holds() { "<=" } else { ">" };
                write!(out, " ({value} {relation} {param} = {limit})")
            }
            Basis::Forced(param) => write!(out, " ({param})"),
            Basis::Line(line) => write!(out, " (line {line})"),
        }
    }
}
