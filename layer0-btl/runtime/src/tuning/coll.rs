//! The rows for the collectives.

use super::Trick;

pub(super) const COLL_TRICKS: &[Trick] = &[];
