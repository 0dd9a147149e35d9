//! Integers, handles and the status.

use super::c_int;

pub type MPI_Aint = isize;
pub type MPI_Offset = i64;
pub type MPI_Count = i64;
pub type MPI_T_cb_safety = c_int;
pub type MPI_T_source_order = c_int;

/// What a receive tells its caller. The library's own fields are described in `status.rs`.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct MPI_Status {
    pub MPI_SOURCE: c_int,
    pub MPI_TAG: c_int,
    pub MPI_ERROR: c_int,
    pub MPI_internal: [c_int; 5],
}

/// A name for an object. C sees a pointer, but it is a number that is only ever looked up.
pub trait Handle: Copy + Eq {
    const KIND: &'static Kind;
    fn from_bits(bits: usize) -> Self;
    fn bits(self) -> usize;
}

/// What tables and error messages know about one kind of handle.
pub struct Kind {
    /// Goes into every handle of this kind, so that no other kind's table accepts it.
    pub number: usize,
    pub noun: &'static str,
    pub null: usize,
    pub null_name: &'static str,
    /// The error class of a bad handle.
    pub class: c_int,
}

macro_rules! handles {
    ($($number:literal $name:ident: $noun:literal, $null:ident, $class:ident;)*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[repr(transparent)]
        pub struct $name(pub usize);

        impl Handle for $name {
            const KIND: &'static Kind = &Kind {
                number: $number,
                noun: $noun,
                null: super::$null.0,
                null_name: stringify!($null),
                class: super::$class,
            };

            fn from_bits(bits: usize) -> $name {
                $name(bits)
            }

            fn bits(self) -> usize {
                self.0
            }
        }
    )*};
}

handles! {
    1 MPI_Comm: "communicator", MPI_COMM_NULL, MPI_ERR_COMM;
    2 MPI_Group: "group", MPI_GROUP_NULL, MPI_ERR_GROUP;
    3 MPI_Datatype: "datatype", MPI_DATATYPE_NULL, MPI_ERR_TYPE;
    4 MPI_Op: "operator", MPI_OP_NULL, MPI_ERR_OP;
    5 MPI_Request: "request", MPI_REQUEST_NULL, MPI_ERR_REQUEST;
    6 MPI_Message: "matched message", MPI_MESSAGE_NULL, MPI_ERR_REQUEST;
    7 MPI_Errhandler: "error handler", MPI_ERRHANDLER_NULL, MPI_ERR_ERRHANDLER;
    8 MPI_Info: "info object", MPI_INFO_NULL, MPI_ERR_INFO;
    9 MPI_Win: "window", MPI_WIN_NULL, MPI_ERR_WIN;
    10 MPI_File: "file", MPI_FILE_NULL, MPI_ERR_FILE;
    11 MPI_Session: "session", MPI_SESSION_NULL, MPI_ERR_SESSION;
    12 MPI_T_enum: "enumeration", MPI_T_ENUM_NULL, MPI_T_ERR_INVALID_HANDLE;
    13 MPI_T_cvar_handle: "control variable", MPI_T_CVAR_HANDLE_NULL, MPI_T_ERR_INVALID_HANDLE;
    14 MPI_T_pvar_handle: "performance variable", MPI_T_PVAR_HANDLE_NULL, MPI_T_ERR_INVALID_HANDLE;
    15 MPI_T_pvar_session: "tool session", MPI_T_PVAR_SESSION_NULL, MPI_T_ERR_INVALID_SESSION;
    16 MPI_T_event_registration: "event registration", MPI_T_ENUM_NULL, MPI_T_ERR_INVALID_HANDLE;
    17 MPI_T_event_instance: "event", MPI_T_ENUM_NULL, MPI_T_ERR_INVALID_HANDLE;
}
