//! The rows for the protocols and the wait loop.

use super::Trick;

pub(super) const PML_TRICKS: &[Trick] = &[];
