//! Layer 1: which transport, for this peer and this size?
//!
//! The BTL Management Layer owns a rank's BTLs. On first meeting a peer it asks each of them whether
//! it can reach that peer, and keeps the answer in an [`Endpoint`]: an *eager list* for short
//! fragments, and a *bulk list* over which large messages are striped.
//!
//! `bml.rs` has the calls that the PML makes, and `endpoint.rs` the choices behind them.

mod bml;
mod endpoint;

pub use bml::Bml;
pub use endpoint::{Endpoint, Stripe};
