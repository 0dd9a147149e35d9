//! A convertor for vector types. It keeps nothing between calls: any byte's place in memory follows
//! from its place in the stream, so pieces can be handled in any order.

use std::ops::Range;

use super::given::Vector;

/// Calls `copy` for each run of adjacent bytes among `len` of the stream, with its range in memory
/// and its range in the piece. Packing and unpacking differ only in the direction of that copy.
fn for_each_run(
    Vector { count, block, stride }: Vector,
    origin: usize,
    offset: usize,
    len: usize,
    mut copy: impl FnMut(Range<usize>, Range<usize>),
) {
    let mut done = 0;
    // An empty type has no stream, so inside the loop neither `block` nor `count` is 0.
    while done < len {
        // An element reaches from its lowest byte to its highest. No gap follows its last block.
        let extent = (count - 1) * stride.unsigned_abs() + block;
        let (blocks_before, inside) = ((offset + done) / block, (offset + done) % block);
        let (element, number) = (blocks_before / count, blocks_before % count);
        let start =
            ((origin + element * extent + inside) as isize + number as isize * stride) as usize;
        // Only the first run can begin inside a block, and only the last can end inside one.
        let run = (block - inside).min(len - done);
        copy(start..start + run, done..done + run);
        done += run;
    }
}

pub fn pack(vector: Vector, memory: &[u8], origin: usize, offset: usize, into: &mut [u8]) {
    for_each_run(vector, origin, offset, into.len(), |place, part| {
        into[part].copy_from_slice(&memory[place]);
    });
}

pub fn unpack(vector: Vector, memory: &mut [u8], origin: usize, offset: usize, from: &[u8]) {
    for_each_run(vector, origin, offset, from.len(), |place, part| {
        memory[place].copy_from_slice(&from[part]);
    });
}
