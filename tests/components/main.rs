//! The ways to extend the library from outside. Every example is built from the installed tree, in a
//! folder outside the workspace, as its chapter says.

mod build;
mod examples;
mod faults;
mod header;
mod pmpi;
#[path = "../support/mod.rs"]
mod support;
