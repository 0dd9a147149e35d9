//! The C entry points, one file for each area of the standard. The crate's tour shows the pattern.
//!
//! | Chapter of the standard | Files |
//! |---|---|
//! | Point-to-point | `send`, `receive`, `nonblocking`, `send_modes`, `buffered`, `exchange`, `probe`, `persistent`, `partitioned` |
//! | Requests and statuses | `completion`, `request`, `status` |
//! | Datatypes | `datatype/` |
//! | Collectives | `collective/`, `op` |
//! | Groups and communicators | `group`, `communicator`, `constructors`, `intercommunicator`, `attribute`, `topology/` |
//! | The environment | `init`, `session`, `dynamic`, `environment`, `errors`, `info`, `memory` |
//! | One-sided calls, files and tools | `window/`, `file/`, `tool/` |
//! | The ABI | `abi`, `handles` |
#![allow(unsafe_code, reason = "exporting a symbol is unsafe")]
#![allow(non_snake_case, clippy::too_many_arguments, reason = "the signatures are the standard's")]
#![allow(clippy::missing_safety_doc, reason = "the standard says what a caller must promise")]

mod abi;
mod attribute;
mod buffered;
mod collective;
mod communicator;
mod completion;
mod constructors;
mod datatype;
mod dynamic;
mod enter;
mod environment;
mod errors;
mod exchange;
mod file;
mod group;
mod handles;
mod info;
mod init;
mod intercommunicator;
mod memory;
mod nonblocking;
mod op;
mod partitioned;
mod persistent;
mod probe;
mod receive;
mod request;
mod send;
mod send_modes;
mod session;
mod status;
mod tool;
mod topology;
mod window;

/// What every file of entry points needs.
mod prelude {
    pub use glass_mpi_macros::mpi_call;

    pub use crate::abi::*;
    pub use crate::base::error::{ERROR_HANDLERS, Error, Outcome, Result, require};
    pub use crate::base::pointer::{In, Integer, Out};
    pub use crate::c::enter::{enter, enter_anytime, enter_locked};
    pub use crate::objects::call::{Call, OrRaise};
    pub use crate::objects::status::{Completion, Status};

    // A function whose signature uses one of these aliases gets a `_c` twin.

    /// `MPI_Count` in the twin.
    pub type Count = c_int;
    /// `MPI_Aint` in the twin.
    pub type Displacement = c_int;
    /// `MPI_Count` in the twin.
    pub type ByteCount = MPI_Aint;
    /// `MPI_User_function_c` in the twin.
    pub type UserFunction = MPI_User_function;
    /// `MPI_Datarep_conversion_function_c` in the twin.
    pub type ConversionFunction = MPI_Datarep_conversion_function;
}
