//! Layer 4: what does a C program see?
//!
//! It sees `include/mpi.h` and `libmpi_abi.so.1`, on the MPI 5.0 standard ABI. This crate turns
//! handles and pointers into objects, checks them, and calls the layers below.
//!
//! # Where things are
//!
//! Each folder uses only those below it in this table. `tests/imports.rs` checks that.
//!
//! | Folder | Its question | Start with |
//! |---|---|---|
//! | [`c`] | Which functions can C call, and how does a call get in? | `send.rs`, `enter.rs` |
//! | [`services`] | What is built on messages and collectives? | `life_cycle.rs`, then `window`, `file`, `dynamic` (spawning), and the tools `observe`, `diagnose`, `tune` and `tool` (`MPI_T`) |
//! | [`objects`] | What does a handle name? | `rank.rs`, `call.rs`, then `communicator`, `datatype` and `request`. `p2p.rs` leads to layer 2, and `collective` to layer 3 |
//! | [`base`] | How are arguments checked, and what is an error? | `table`, `pointer`, `error`, `lock.rs` |
//! | [`abi`] | Which types and constants does C share with us? | `handles.rs` |
//!
//! To follow a message, read `c/send.rs`, `c/enter.rs` and `objects/p2p.rs`, in that order.
//!
//! # An entry point
//!
//! All of them are in [`c`], and all have this shape:
//!
//! ```text
//! /// Sends a message, and returns when `buf` may be used again.
//! #[mpi_call]
//! pub unsafe extern "C" fn MPI_Send(buf: In<c_void>, count: Count, …) -> Outcome {
//!     let call = enter(&entry)?;
//!     let comm = call.comm(comm).or_raise(&call)?;
//!     let data = call.buffer(buf, count, datatype).or_raise(&call)?;
//!     let address = comm.address(dest, tag).or_raise(&call)?;
//!     comm.send(address, &data, Mode::Standard).or_raise(&call)?;
//!     Ok(())
//! }
//! ```
//!
//! - `#[mpi_call]` exports the function and its `PMPI_` name. If the signature has an alias such as
//!   `Count`, it also compiles the same text with wide types, as `MPI_Send_c`. It declares
//!   [`entry`](base::entry::Entry), which holds the call's name and main arguments, and adds nothing else.
//! - [`In`](base::pointer::In), [`Out`](base::pointer::Out) and [`Callback`](abi::Callback) are C's
//!   pointers. Their methods check for null, so the body needs no `unsafe`.
//! - The first line takes one of the ways in. `enter` gives the [`Rank`](objects::rank::Rank) and its
//!   [tables](base::table::Table) of handles, and takes the lock if threads may call at once.
//!   `enter_locked` is for the calls that start and end MPI. `enter_anytime` is for those that any
//!   thread may make at any time, and has no way to the rank.
//! - `call.comm` comes next, because it also says whose error handler hears of a failure. Other objects
//!   that have a handler say so with [`raise_errors_on`](objects::call::Call::raise_errors_on).
//! - A step that can fail ends in [`or_raise`](objects::call::OrRaise::or_raise), which runs that
//!   handler and makes the error's code, and `?`, which returns the code.
//!   [`Outcome`](base::error::Outcome) is C's `int`. Check every argument before changing anything.
//! - The work itself is safe Rust, in the object's own module. It never calls an `MPI_` function,
//!   and reaches the user's code only through [`call_user`](base::lock::call_user).
//!
//! `mpi.h` is generated from the description in `layer4-mpi/api`. `cargo test -p glass-api` checks
//! these signatures and [`abi`] against it.

#![allow(rustdoc::private_intra_doc_links, reason = "read it with --document-private-items")]

mod abi;
mod base;
mod c;
mod objects;
mod services;
