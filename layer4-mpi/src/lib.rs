//! Layer 4: what does a C program see?
//!
//! It sees `include/mpi.h` and `libmpi_abi.so.1`, on the MPI 5.0 standard ABI. This crate turns
//! handles and pointers into objects, checks them, and calls the layers below.
//!
//! # Where things are
//!
//! | Question | Modules |
//! |---|---|
//! | What does C share with us? | [`abi`] has the types and constants, and [`c`] the functions |
//! | How does a call get in and out? | [`call`], [`error`] |
//! | How are its arguments checked? | [`pointer`](mod@pointer), [`table`], [`user_buffer`] |
//! | What does the library own, and for how long? | [`process`], [`session`], [`dynamic`] |
//! | Who talks to whom? | [`group`], [`communicator`], [`topology`] |
//! | What is sent, and how is it combined? | [`datatype`], [`op`] |
//! | How does a message reach layer 2? | [`p2p`], with [`buffered`], [`message`] and [`partitioned`] |
//! | How does a collective reach layer 3? | [`collective`] |
//! | When is it over, and how did it end? | [`request`], [`status`] |
//! | What is built on those two layers? | [`window`] for one-sided calls, and [`file`](mod@file) |
//! | What may a program hang on an object? | [`attribute`], [`info`], [`name`] |
//! | Who is watching? | [`observe`] for narration and traces, [`diagnose`] for reports, [`tool`] for `MPI_T` |
//!
//! To follow a message, read `c/send.rs`, `call.rs` and `p2p.rs`, in that order.
//!
//! # An entry point
//!
//! All of them are in [`c`], and all have this shape:
//!
//! ```text
//! /// Sends a message, and returns when `buf` may be used again.
//! #[mpi_call]
//! pub unsafe extern "C" fn MPI_Send(buf: In<c_void>, count: Count, …) -> Outcome {
//!     let call = enter("MPI_Send")?;
//!     let comm = call.comm(comm)?;
//!     let data = call.buffer(buf, count, datatype)?;
//!     let address = comm.address(dest, tag)?;
//!     comm.send(address, &data, Mode::Standard)?;
//!     Ok(())
//! }
//! ```
//!
//! - `#[mpi_call]` exports the function and its `PMPI_` name. If the signature has an alias such as
//!   `Count`, it also compiles the same text with wide types, as `MPI_Send_c`. It notes the call
//!   and its main arguments for [`observe`].
//! - [`In`](pointer::In), [`Out`](pointer::Out) and [`Callback`](pointer::Callback) are C's
//!   pointers. Their methods check for null, so the body needs no `unsafe`.
//! - [`enter`](call::enter) comes first. It takes the lock if there is one, and gives access to the
//!   [`Rank`](process::Rank) and its [tables](table::Table) of handles. Calls that are legal without
//!   `MPI_Init` use [`enter_anytime`](call::enter_anytime), and see the [`Process`](process::Process).
//! - `call.comm` comes next, because it also says whose error handler hears of a failure. Other
//!   objects that have a handler say so with [`blame`](call::Call::blame).
//! - [`Outcome`](error::Outcome) is C's `int`. Each `?` returns an error code, and as `call` goes out
//!   of scope the error handler runs. Check every argument before changing anything.
//! - The work itself is safe Rust, in the object's own module. It never calls an `MPI_` function,
//!   and reaches the user's code only through [`call_user`](call::call_user).
//!
//! `mpi.h` is generated from the description in `layer4-mpi/api`. `cargo test -p glass-api` checks
//! these signatures and [`abi`] against it.

#![allow(rustdoc::private_intra_doc_links, reason = "read it with --document-private-items")]

mod abi;
mod base;
mod c;
mod objects;
mod services;
