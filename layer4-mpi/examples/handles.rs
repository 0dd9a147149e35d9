//! One rank, with no launcher, makes and frees datatypes and prints their handles.
//!
//! ```sh
//! cargo run -p glass-mpi --example handles
//! ```
#![allow(unsafe_code, reason = "this calls the library as C does")]

use std::ffi::{CStr, c_char, c_int, c_void};
use std::ptr::null_mut;

// Links the library.
use glass_mpi as _;

// The standard ABI fixes these numbers.
const MPI_COMM_SELF: usize = 0x102;
const MPI_ERRORS_RETURN: usize = 0x143;
const MPI_INT: usize = 0x209;
const MPI_MAX_ERROR_STRING: usize = 512;

unsafe extern "C" {
    fn MPI_Init(argc: *mut c_int, argv: *mut c_void) -> c_int;
    fn MPI_Comm_set_errhandler(comm: usize, errhandler: usize) -> c_int;
    fn MPI_Type_contiguous(count: c_int, oldtype: usize, newtype: *mut usize) -> c_int;
    fn MPI_Type_size(datatype: usize, size: *mut c_int) -> c_int;
    fn MPI_Type_free(datatype: *mut usize) -> c_int;
    fn MPI_Error_string(code: c_int, text: *mut c_char, len: *mut c_int) -> c_int;
    fn MPI_Finalize() -> c_int;
}

fn describe(name: &str, datatype: usize) {
    let (mut size, mut len, mut text) = (0, 0, [0; MPI_MAX_ERROR_STRING]);
    // SAFETY: each pointer is to a local with enough room, and the text ends with a NUL.
    unsafe {
        match MPI_Type_size(datatype, &mut size) {
            0 => println!("{name} is {datatype:#x}: {size} bytes"),
            code => {
                MPI_Error_string(code, text.as_mut_ptr(), &mut len);
                println!(
                    "{name} is {datatype:#x}: {}",
                    CStr::from_ptr(text.as_ptr()).to_string_lossy()
                );
            }
        }
    }
}

fn main() {
    let (mut pair, mut triple) = (0, 0);
    // SAFETY: each pointer is to a local, or is a null that the standard allows.
    unsafe {
        MPI_Init(null_mut(), null_mut());
        MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
        describe("MPI_INT", MPI_INT);
        MPI_Type_contiguous(2, MPI_INT, &mut pair);
        describe("a pair", pair);
        let stale = pair;
        MPI_Type_free(&mut pair);
        MPI_Type_contiguous(3, MPI_INT, &mut triple);
        describe("a triple", triple);
        describe("the freed pair", stale);
        MPI_Type_free(&mut triple);
        MPI_Finalize();
    }
}
