//! The MPI 5.0 standard ABI: every type and constant that a C program shares with the library.
//!
//! A test in `layer4-mpi/api` checks these against the description from which `mpi.h` is generated.
#![allow(non_camel_case_types, non_snake_case, reason = "the names are the standard's")]
#![allow(dead_code, reason = "some constants are only for C programs")]

mod callbacks;
mod constants;
mod function_pointer;
mod handles;
mod tools;
mod types;

pub use std::ffi::{c_char, c_double, c_int, c_void};

pub use self::callbacks::*;
pub use self::constants::*;
pub use self::function_pointer::Callback;
pub use self::handles::*;
pub use self::tools::*;
pub use self::types::*;
