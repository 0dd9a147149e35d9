//! Handles, pointers, errors and locks: what every other folder is built on.

pub mod entry;
pub mod error;
pub mod listeners;
pub mod lock;
pub mod mutex;
pub mod pointer;
pub mod table;
