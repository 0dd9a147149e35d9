//! The hints that a file follows. One that is unknown, or has a bad value, is ignored.

use std::os::unix::ffi::OsStrExt;

use super::File;
use crate::abi::*;
use crate::objects::info::Info;

const COLLECTIVE_BUFFERING: &str = "collective_buffering";
const BUFFER_SIZE: &str = "cb_buffer_size";
const AGGREGATORS: &str = "cb_nodes";
const PERMISSIONS: &str = "file_perm";

/// Keeps the messages of one round, and the descriptions that a rank holds, in bounds.
const MOST_AGGREGATORS_UNASKED: u64 = 32;
/// A place in an aggregator's buffer must fit in 32 bits.
const LARGEST_BUFFER: u64 = 1 << 30;

#[derive(Clone, Copy)]
pub struct Hints {
    ranks: u64,
    pub collective_buffering: bool,
    /// How much of the file one aggregator holds at a time.
    pub buffer_size: u64,
    pub aggregators: u64,
}

impl Hints {
    pub fn for_file(ranks: usize, is_local: bool) -> Hints {
        let ranks = ranks as u64;
        let aggregators = ranks.min(MOST_AGGREGATORS_UNASKED);
        // A server wants long requests. With none, it is better that a domain stays in the cache.
        let buffer_size = if is_local { 512 << 10 } else { 4 << 20 };
        Hints { ranks, collective_buffering: true, buffer_size, aggregators }
    }

    pub fn with(self, info: &Info) -> Hints {
        let number = |key, most: u64| {
            Some(most.min(info.text(key)?.parse().ok().filter(|&number| number > 0)?))
        };
        Hints {
            ranks: self.ranks,
            collective_buffering: info
                .flag(COLLECTIVE_BUFFERING)
                .unwrap_or(self.collective_buffering),
            buffer_size: number(BUFFER_SIZE, LARGEST_BUFFER).unwrap_or(self.buffer_size),
            aggregators: number(AGGREGATORS, self.ranks).unwrap_or(self.aggregators),
        }
    }
}

/// What a new file is given, less the umask. The hint is in octal.
pub fn permissions(info: &Info) -> u32 {
    let asked = info.text(PERMISSIONS).and_then(|text| u32::from_str_radix(text, 8).ok());
    asked.filter(|&bits| bits <= 0o777).unwrap_or(0o666)
}

impl File {
    /// `MPI_File_get_info`.
    pub fn info(&self) -> Info {
        let (mut info, hints) = (Info::with_memory_kinds(), self.hints.get());
        let name = self.disk.path.as_os_str().as_bytes();
        if name.len() < MPI_MAX_INFO_VAL as usize {
            info.set("filename", name);
        }
        info.set(COLLECTIVE_BUFFERING, hints.collective_buffering.to_string());
        info.set(BUFFER_SIZE, hints.buffer_size.to_string());
        info.set(AGGREGATORS, hints.aggregators.to_string());
        info
    }
}
