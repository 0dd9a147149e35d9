//! Two rules for datatypes that a program built for another ABI counts on, and that no translation of
//! its arguments could give it.
#![allow(unsafe_code)]

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicI32};

use crate::abi::*;

static PADS_ONLY_STRUCTS: AtomicBool = AtomicBool::new(false);
static DEFAULT_BLOCK: AtomicI32 = AtomicI32::new(MPI_DISTRIBUTE_DFLT_DARG);

/// A thin library calls this before the program's first call.
#[unsafe(no_mangle)]
pub extern "C" fn glass_datatype_rules(pads_only_structs: c_int, default_block: c_int) {
    PADS_ONLY_STRUCTS.store(pads_only_structs != 0, Relaxed);
    DEFAULT_BLOCK.store(default_block, Relaxed);
}

/// The standard pads every extent to the type's alignment.
pub fn pads_only_structs() -> bool {
    PADS_ONLY_STRUCTS.load(Relaxed)
}

/// Does this argument of `MPI_Type_create_darray` ask for the default?
pub fn is_default_block(darg: c_int) -> bool {
    darg == DEFAULT_BLOCK.load(Relaxed)
}
