//! A place in the program that calls an MPI function.

use std::fmt::Write;
use std::path::Path;

use crate::source::{SourceLine, Sources};

pub struct Site {
    pub function: String,
    /// `ring.c:12`, or with no debug information `a.out+0x11f3`.
    pub place: String,
    pub source: Option<SourceLine>,
    /// Each with the letter that `#[mpi_call]` gives its kind.
    parameters: Vec<(String, String)>,
}

impl Site {
    pub fn new(signature: &str, object: &str, address: u64, sources: &mut Sources) -> Site {
        let (mut words, object) = (signature.split(' '), Path::new(object));
        let function = words.next().unwrap_or_default().into();
        let parameters = words.filter_map(|word| word.split_once(':'));
        let parameters = parameters.map(|(name, kind)| (name.into(), kind.into())).collect();
        let source = sources.line(object, address);
        let place = match &source {
            Some(line) => line.to_string(),
            None => format!("{}+{address:#x}", object.file_name().unwrap_or_default().display()),
        };
        Site { function, place, source, parameters }
    }

    /// As in `count=1, datatype=MPI_INT, dest=1`. Addresses would teach nothing, and are left out.
    pub fn arguments(&self, words: &[u8], names: &str) -> String {
        let mut text = String::with_capacity(96);
        let values = words.as_chunks().0.iter().zip(names.split('\0'));
        for ((parameter, kind), (&word, name)) in self.parameters.iter().zip(values) {
            let comma = if text.is_empty() { "" } else { ", " };
            let _ = match (&**kind, name) {
                ("b" | "r" | "h", "") => continue,
                ("n", "") => write!(text, "{comma}{parameter}={}", i64::from_le_bytes(word)),
                (_, "") => write!(text, "{comma}{parameter}=(unnamed)"),
                _ => write!(text, "{comma}{parameter}={name}"),
            };
        }
        text
    }
}
