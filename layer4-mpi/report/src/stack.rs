//! A thread's call stack, as a rank sends it. The launcher finds the source lines.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

/// How the names of the thin libraries start. Their frames are ours, and not the program's.
pub const THIN_LIBRARIES: [&str; 2] = ["libglass_mpich", "libmpifort_abi."];

/// The frames of one thread, from the innermost.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Stack(pub Vec<Frame<'static>>);

/// A function that is running, or waiting for another to return.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Frame<'a> {
    /// An instruction of compiled code.
    Native {
        /// The program or library.
        object: Cow<'a, str>,
        /// As that file counts addresses.
        address: u64,
    },
    /// A line of Python.
    Python {
        /// As the interpreter names it.
        file: Cow<'a, str>,
        /// The function that the line is in.
        function: Cow<'a, str>,
        /// From 1.
        line: u32,
    },
}

impl Frame<'_> {
    /// The same frame, with its own copy of the names.
    pub fn into_owned(self) -> Frame<'static> {
        let own = |text: Cow<str>| Cow::Owned(text.into_owned());
        match self {
            Frame::Native { object, address } => Frame::Native { object: own(object), address },
            Frame::Python { file, function, line } => {
                Frame::Python { file: own(file), function: own(function), line }
            }
        }
    }
}
