//! How is an event said in words?
//!
//! `--explain`, `--trace` and the book's lab all get their sentences here, so they cannot disagree.
//! The lab runs in a browser, so nothing here may need a kernel.
//!
//! This crate serves the library itself, and any release may change it.

pub mod order;
pub mod sentence;
pub mod shell;
pub mod units;
