//! What is built on the objects: one-sided calls, files, spawning and the tools.

mod async_progress;
pub mod diagnose;
mod drain;
pub mod dynamic;
pub mod file;
mod life_cycle;
pub mod mismatch;
pub mod observe;
mod other_mpi;
pub mod replay;
mod state;
pub mod threads;
pub mod tool;
mod tune;
pub mod window;
