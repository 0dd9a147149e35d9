//! The one loop behind every predefined reduction, compiled for each width of vector register.

#![allow(unsafe_code)]

use std::mem::MaybeUninit;
use std::sync::atomic::{Ordering, compiler_fence};

/// What an operator does to one pair of elements. `T` is a number or a packed pair of them, so
/// any bytes are a valid `T`.
pub(super) trait Function<T> {
    fn of(left: T, right: T) -> T;
}

/// `result[i] = left[i] op right[i]` for the whole elements in `len` bytes.
///
/// The caller must pass operands that are readable and a result that is writable for `len` bytes.
/// None need be aligned, and the result may be either operand.
pub(super) type Kernel = unsafe fn(left: *const u8, right: *const u8, result: *mut u8, len: usize);

/// An instruction set that this processor has. Only [`Vectors::available`] makes one.
#[derive(Clone, Copy, Debug)]
pub(super) struct Vectors(Width);

#[derive(Clone, Copy, Debug)]
enum Width {
    /// What every processor of the architecture has: SSE2 or NEON.
    Baseline,
    #[cfg(target_arch = "x86_64")]
    Avx2,
    #[cfg(target_arch = "x86_64")]
    Avx512,
}

impl Vectors {
    /// Narrowest first.
    pub fn available() -> impl Iterator<Item = Vectors> {
        let widths = [
            (Width::Baseline, true),
            #[cfg(target_arch = "x86_64")]
            (Width::Avx2, is_x86_feature_detected!("avx2")),
            #[cfg(target_arch = "x86_64")]
            (
                Width::Avx512,
                is_x86_feature_detected!("avx512bw") && is_x86_feature_detected!("avx512dq"),
            ),
        ];
        widths.into_iter().filter_map(|(width, present)| present.then_some(Vectors(width)))
    }

    #[inline]
    pub fn widest() -> Vectors {
        Vectors::available().last().unwrap_or(Vectors(Width::Baseline))
    }

    pub fn kernel<T: Copy, F: Function<T>>(self) -> Kernel {
        match self.0 {
            // No vector instruction works on elements this wide, so one version will do.
            _ if const { size_of::<T>() > 16 || align_of::<T>() > 8 } => one_by_one::<T, F>,
            Width::Baseline => by_blocks::<T, F>,
            #[cfg(target_arch = "x86_64")]
            Width::Avx2 => avx2::<T, F>,
            #[cfg(target_arch = "x86_64")]
            Width::Avx512 => avx512::<T, F>,
        }
    }
}

/// A [`Kernel`] for elements that gain nothing from vectors.
#[inline(always)]
pub(super) unsafe fn one_by_one<T: Copy, F: Function<T>>(
    left: *const u8,
    right: *const u8,
    result: *mut u8,
    len: usize,
) {
    let (left, right, result) = (left.cast::<T>(), right.cast::<T>(), result.cast::<T>());
    for i in 0..len / size_of::<T>() {
        // SAFETY: element `i` lies within `len` bytes, and any bytes are a valid `T`.
        unsafe {
            let value = F::of(left.add(i).read_unaligned(), right.add(i).read_unaligned());
            result.add(i).write_unaligned(value);
        }
    }
}

/// A [`Kernel`] that computes a whole block before it stores any of it. The compiler can then use
/// vector instructions without proving that the result is apart from the operands: mostly it is not.
#[inline(always)]
unsafe fn by_blocks<T: Copy, F: Function<T>>(
    left: *const u8,
    right: *const u8,
    result: *mut u8,
    len: usize,
) {
    const BLOCK: usize = 64;
    let step = BLOCK - BLOCK % size_of::<T>();
    let mut done = 0;
    // SAFETY: each block, and then the rest, lies within `len` bytes; `step` bytes of the block
    // are written before they are read.
    unsafe {
        while len - done >= step {
            let mut block = MaybeUninit::<[u8; BLOCK]>::uninit();
            one_by_one::<T, F>(left.add(done), right.add(done), block.as_mut_ptr().cast(), step);
            result.add(done).copy_from_nonoverlapping(block.as_ptr().cast(), step);
            done += step;
            // Or the compiler vectorises this loop too, across blocks, with slow gathers.
            std::hint::black_box(());
            compiler_fence(Ordering::SeqCst);
        }
        one_by_one::<T, F>(left.add(done), right.add(done), result.add(done), (len - done) % step);
    }
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2")]
unsafe fn avx2<T: Copy, F: Function<T>>(
    left: *const u8,
    right: *const u8,
    result: *mut u8,
    len: usize,
) {
    // SAFETY: this is a `Kernel` too, with the same contract.
    unsafe { by_blocks::<T, F>(left, right, result, len) }
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx512bw,avx512dq")]
unsafe fn avx512<T: Copy, F: Function<T>>(
    left: *const u8,
    right: *const u8,
    result: *mut u8,
    len: usize,
) {
    // SAFETY: this is a `Kernel` too, with the same contract.
    unsafe { by_blocks::<T, F>(left, right, result, len) }
}
