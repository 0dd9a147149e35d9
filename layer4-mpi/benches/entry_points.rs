//! What this layer adds to a call: getting in and out, looking up handles and checking arguments.
#![allow(missing_docs, reason = "criterion's macros make public items")]
#![allow(unsafe_code, reason = "this calls the library as C does")]

use std::ffi::{c_int, c_void};
use std::hint::black_box;
use std::ptr::null_mut;

use criterion::{Criterion, criterion_group, criterion_main};
// Links the library.
use glass_mpi as _;

const MPI_COMM_WORLD: usize = 0x101;
const MPI_INT: usize = 0x209;
const MPI_PROC_NULL: c_int = -3;

type Buffer = *const c_int;

unsafe extern "C" {
    fn MPI_Init(argc: *mut c_int, argv: *mut c_void) -> c_int;
    fn MPI_Comm_rank(comm: usize, rank: *mut c_int) -> c_int;
    fn MPI_Send(
        buf: Buffer,
        count: c_int,
        of: usize,
        dest: c_int,
        tag: c_int,
        comm: usize,
    ) -> c_int;
    fn MPI_Isend(
        buf: Buffer,
        count: c_int,
        of: usize,
        dest: c_int,
        tag: c_int,
        comm: usize,
        request: *mut usize,
    ) -> c_int;
    fn MPI_Wait(request: *mut usize, status: *mut c_void) -> c_int;
    fn MPI_Type_contiguous(count: c_int, oldtype: usize, newtype: *mut usize) -> c_int;
    fn MPI_Type_free(datatype: *mut usize) -> c_int;
    fn MPI_Finalize() -> c_int;
}

/// A message to `MPI_PROC_NULL` is checked like any other, and then goes nowhere. An error is fatal.
fn calls_that_stay_in_this_layer(criterion: &mut Criterion) {
    let (mut number, mut handle, world) = (0, 0, black_box(MPI_COMM_WORLD));
    // SAFETY: each pointer is to a local, or is a null that the standard allows.
    unsafe {
        MPI_Init(null_mut(), null_mut());
        criterion.bench_function("MPI_Comm_rank", |bencher| {
            bencher.iter(|| MPI_Comm_rank(world, &mut number));
        });
        criterion.bench_function("MPI_Send to nobody", |bencher| {
            bencher.iter(|| MPI_Send(&number, 1, MPI_INT, MPI_PROC_NULL, 0, world));
        });
        criterion.bench_function("MPI_Isend to nobody, and MPI_Wait", |bencher| {
            bencher.iter(|| {
                MPI_Isend(&number, 1, MPI_INT, MPI_PROC_NULL, 0, world, &mut handle);
                MPI_Wait(&mut handle, null_mut())
            });
        });
        criterion.bench_function("make and free a datatype", |bencher| {
            bencher.iter(|| {
                MPI_Type_contiguous(2, MPI_INT, &mut handle);
                MPI_Type_free(&mut handle)
            });
        });
        MPI_Finalize();
    }
}

criterion_group!(benches, calls_that_stay_in_this_layer);
criterion_main!(benches);
