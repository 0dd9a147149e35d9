//! C strings, in both directions. They are bytes, in whatever encoding the program has.

use std::ffi::CStr;

use super::{In, Out, check};
use crate::abi::*;
use crate::base::error::{Error, Result, require};

impl In<c_char> {
    /// A C string's bytes, for the length of this call.
    pub fn c_str<'call>(self, argument: &str) -> Result<&'call CStr> {
        check(argument, self.0.addr(), 1)?;
        // SAFETY: the pointer is not null, and C promised a terminated string.
        Ok(unsafe { CStr::from_ptr(self.0) })
    }

    /// A string of at most `most` bytes. Any other is an error of `class`.
    pub fn bounded<'call>(self, argument: &str, most: usize, class: c_int) -> Result<&'call [u8]> {
        let text = self.c_str(argument).map_err(|error| Error::new(class, error))?;
        let len = text.count_bytes();
        require(len <= most, class, format_args!("{argument} has {len} bytes; cut it to {most}"))?;
        Ok(text.to_bytes())
    }

    /// A copy of a C string, with any bytes that are not UTF-8 replaced.
    pub fn text(self, argument: &str) -> Result<String> {
        Ok(self.c_str(argument)?.to_string_lossy().into_owned())
    }
}

impl Out<c_char> {
    /// Stores as much of `text` as fits in `room` bytes with its terminator. Returns how much did.
    pub fn set_text(self, argument: &str, text: impl AsRef<[u8]>, room: c_int) -> Result<c_int> {
        let text = text.as_ref();
        let Ok(longest) = usize::try_from(room - 1) else { return Ok(0) };
        let text = &text[..text.len().min(longest)];
        let cells = self.cells(argument, text.len() + 1)?;
        cells
            .iter()
            .zip(text.iter().chain(&[0]))
            .for_each(|(cell, &byte)| cell.set(byte as c_char));
        Ok(text.len() as c_int)
    }
}
