//! The shape of the memory.

/// A vector type, as `MPI_Type_vector` describes it, but with every length in bytes.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Vector {
    /// The blocks in one element.
    pub count: usize,
    /// The bytes in each block.
    pub block: usize,
    /// From the start of one block to the start of the next. It may be negative, or 0.
    pub stride: isize,
}
