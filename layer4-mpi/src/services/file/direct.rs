//! A rank reads or writes its own stretch of its view.
//!
//! A read takes runs that lie close together in one system call, gaps and all, which is called
//! *data sieving*. A write never does: the gaps may be another rank's to write at the same moment.

use std::ops::Range;

use glass_pml::Buffer;

use super::{File, View};
use crate::base::error::Result;
use crate::objects::buffered::copy_of;

/// The most that passes through a buffer of ours at once.
pub const PIECE: usize = 1 << 20;
/// Reading this much for nothing costs about as much as another system call.
const WIDEST_GAP: u64 = 4 << 10;
/// On a local file system, so does copying a run of this length once more.
pub const LONG_RUN: usize = 2 << 10;

impl File {
    /// Writes `data` from `position`, and counts the bytes in `done`, which starts at 0.
    pub(super) fn write_directly(
        &self,
        view: &View,
        position: usize,
        data: &Buffer,
        done: &mut usize,
    ) -> Result {
        while *done < data.len() {
            let (first, mut piece) = (*done, next_piece(data, *done));
            if piece.contiguous().is_none() {
                piece = copy_of(&piece)?;
            }
            for (offset, len) in view.runs(position + first..position + first + piece.len()) {
                let start = *done - first;
                self.disk.write(offset, &piece.slice(start..start + len), done)?;
            }
        }
        Ok(())
    }

    /// The reverse of [`File::write_directly`]. It stops at the end of the file.
    pub(super) fn read_directly(
        &self,
        view: &View,
        position: usize,
        data: &Buffer,
        done: &mut usize,
    ) -> Result {
        while *done < data.len() {
            let (start, rest) = (position + *done, next_piece(data, *done));
            let (span, len) = close_runs(view, start..start + rest.len(), self.disk.is_local);
            let (into, span_len) = (rest.slice(0..len), (span.end - span.start) as usize);
            let got = if span_len == len && into.contiguous().is_some() {
                self.disk.read(span.start, &into)?
            } else {
                let sieve = Buffer::scratch(span_len);
                let sieve = sieve.slice(0..self.disk.read(span.start, &sieve)?);
                let runs = view.runs(start..start + len);
                pick(runs.map(|(offset, len)| ((offset - span.start) as usize, len)), &sieve, &into)
            };
            *done += got;
            if got < len {
                break;
            }
        }
        Ok(())
    }
}

/// Copies ascending runs of `source`, end to end, as far as it has them. Returns their bytes.
fn pick(runs: impl Iterator<Item = (usize, usize)>, source: &Buffer, into: &Buffer) -> usize {
    let mut picked = 0;
    for (start, len) in runs.take_while(|run| run.0 < source.len()) {
        let run = source.slice(start..source.len().min(start + len));
        into.slice(picked..picked + run.len()).copy_from(&run);
        picked += run.len();
    }
    picked
}

/// All that is left of `data` if the kernel can use it in place, or else a piece of it.
fn next_piece(data: &Buffer, done: usize) -> Buffer {
    let end = if data.contiguous().is_some() { data.len() } else { data.len().min(done + PIECE) };
    data.slice(done..end)
}

/// The first run of some positions and those close behind it: their span, and their bytes.
fn close_runs(view: &View, positions: Range<usize>, is_local: bool) -> (Range<u64>, usize) {
    let mut runs = view.runs(positions);
    let (start, mut total) = runs.next().expect("there is something to read");
    let mut end = start + total as u64;
    for (offset, len) in runs {
        let is_close = (end..=end + WIDEST_GAP).contains(&offset);
        if !is_close || is_local && len >= LONG_RUN || offset + len as u64 - start > PIECE as u64 {
            break;
        }
        (end, total) = (offset + len as u64, total + len);
    }
    (start..end, total)
}
