//! The rows for the transports.

use super::Trick;

pub(super) const BTL_TRICKS: &[Trick] = &[];
