//! Handles and errors: what every other folder is built on.

pub mod error;
pub mod pointer;
pub mod table;
