//! The functions that a program hands to the library.

use super::*;

// Reductions.
pub type MPI_User_function = unsafe extern "C" fn(
    invec: *mut c_void,
    inoutvec: *mut c_void,
    len: *mut c_int,
    datatype: *mut MPI_Datatype,
);
pub type MPI_User_function_c = unsafe extern "C" fn(
    invec: *mut c_void,
    inoutvec: *mut c_void,
    len: *mut MPI_Count,
    datatype: *mut MPI_Datatype,
);

// Generalized requests.
pub type MPI_Grequest_query_function =
    unsafe extern "C" fn(state: *mut c_void, status: *mut MPI_Status) -> c_int;
pub type MPI_Grequest_free_function = unsafe extern "C" fn(state: *mut c_void) -> c_int;
pub type MPI_Grequest_cancel_function =
    unsafe extern "C" fn(state: *mut c_void, complete: c_int) -> c_int;

// Copying and deleting attributes.
pub type MPI_Comm_copy_attr_function = unsafe extern "C" fn(
    comm: MPI_Comm,
    keyval: c_int,
    state: *mut c_void,
    value: *mut c_void,
    copy: *mut c_void,
    flag: *mut c_int,
) -> c_int;
pub type MPI_Comm_delete_attr_function = unsafe extern "C" fn(
    comm: MPI_Comm,
    keyval: c_int,
    value: *mut c_void,
    state: *mut c_void,
) -> c_int;
pub type MPI_Type_copy_attr_function = unsafe extern "C" fn(
    datatype: MPI_Datatype,
    keyval: c_int,
    state: *mut c_void,
    value: *mut c_void,
    copy: *mut c_void,
    flag: *mut c_int,
) -> c_int;
pub type MPI_Type_delete_attr_function = unsafe extern "C" fn(
    datatype: MPI_Datatype,
    keyval: c_int,
    value: *mut c_void,
    state: *mut c_void,
) -> c_int;
pub type MPI_Win_copy_attr_function = unsafe extern "C" fn(
    win: MPI_Win,
    keyval: c_int,
    state: *mut c_void,
    value: *mut c_void,
    copy: *mut c_void,
    flag: *mut c_int,
) -> c_int;
pub type MPI_Win_delete_attr_function = unsafe extern "C" fn(
    win: MPI_Win,
    keyval: c_int,
    value: *mut c_void,
    state: *mut c_void,
) -> c_int;
pub type MPI_Copy_function = MPI_Comm_copy_attr_function;
pub type MPI_Delete_function = MPI_Comm_delete_attr_function;

// Error handlers, under their present and their former names.
pub type MPI_Comm_errhandler_function =
    unsafe extern "C" fn(comm: *mut MPI_Comm, code: *mut c_int, ...);
pub type MPI_Comm_errhandler_fn = MPI_Comm_errhandler_function;
pub type MPI_Win_errhandler_function =
    unsafe extern "C" fn(win: *mut MPI_Win, code: *mut c_int, ...);
pub type MPI_Win_errhandler_fn = MPI_Win_errhandler_function;
pub type MPI_File_errhandler_function =
    unsafe extern "C" fn(file: *mut MPI_File, code: *mut c_int, ...);
pub type MPI_File_errhandler_fn = MPI_File_errhandler_function;
pub type MPI_Session_errhandler_function =
    unsafe extern "C" fn(session: *mut MPI_Session, code: *mut c_int, ...);
pub type MPI_Session_errhandler_fn = MPI_Session_errhandler_function;

// Data representations in files.
pub type MPI_Datarep_extent_function = unsafe extern "C" fn(
    datatype: MPI_Datatype,
    extent: *mut MPI_Aint,
    state: *mut c_void,
) -> c_int;
pub type MPI_Datarep_conversion_function = unsafe extern "C" fn(
    userbuf: *mut c_void,
    datatype: MPI_Datatype,
    count: c_int,
    filebuf: *mut c_void,
    position: MPI_Offset,
    state: *mut c_void,
) -> c_int;
pub type MPI_Datarep_conversion_function_c = unsafe extern "C" fn(
    userbuf: *mut c_void,
    datatype: MPI_Datatype,
    count: MPI_Count,
    filebuf: *mut c_void,
    position: MPI_Offset,
    state: *mut c_void,
) -> c_int;

// Events of the tool interface.
pub type MPI_T_event_cb_function = unsafe extern "C" fn(
    instance: MPI_T_event_instance,
    registration: MPI_T_event_registration,
    safety: MPI_T_cb_safety,
    state: *mut c_void,
);
pub type MPI_T_event_free_cb_function = unsafe extern "C" fn(
    registration: MPI_T_event_registration,
    safety: MPI_T_cb_safety,
    state: *mut c_void,
);
pub type MPI_T_event_dropped_cb_function = unsafe extern "C" fn(
    count: MPI_Count,
    registration: MPI_T_event_registration,
    source_index: c_int,
    safety: MPI_T_cb_safety,
    state: *mut c_void,
);

// Stand-ins for callbacks. They are markers, not functions.
pub const MPI_NULL_COPY_FN: Callback<MPI_Copy_function> = Callback::at(0);
pub const MPI_DUP_FN: Callback<MPI_Copy_function> = Callback::at(1);
pub const MPI_NULL_DELETE_FN: Callback<MPI_Delete_function> = Callback::at(0);
pub const MPI_COMM_NULL_COPY_FN: Callback<MPI_Comm_copy_attr_function> = Callback::at(0);
pub const MPI_COMM_DUP_FN: Callback<MPI_Comm_copy_attr_function> = Callback::at(1);
pub const MPI_COMM_NULL_DELETE_FN: Callback<MPI_Comm_delete_attr_function> = Callback::at(0);
pub const MPI_TYPE_NULL_COPY_FN: Callback<MPI_Type_copy_attr_function> = Callback::at(0);
pub const MPI_TYPE_DUP_FN: Callback<MPI_Type_copy_attr_function> = Callback::at(1);
pub const MPI_TYPE_NULL_DELETE_FN: Callback<MPI_Type_delete_attr_function> = Callback::at(0);
pub const MPI_WIN_NULL_COPY_FN: Callback<MPI_Win_copy_attr_function> = Callback::at(0);
pub const MPI_WIN_DUP_FN: Callback<MPI_Win_copy_attr_function> = Callback::at(1);
pub const MPI_WIN_NULL_DELETE_FN: Callback<MPI_Win_delete_attr_function> = Callback::at(0);
pub const MPI_CONVERSION_FN_NULL: Callback<MPI_Datarep_conversion_function> = Callback::at(0);
pub const MPI_CONVERSION_FN_NULL_C: Callback<MPI_Datarep_conversion_function_c> = Callback::at(0);
