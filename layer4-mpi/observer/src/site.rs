//! A place in the program that calls an MPI function.

use std::collections::{HashMap, HashSet};
use std::fmt::Write;
use std::rc::Rc;

use glass_report::stack::{Frame, Stack};

use super::Rank;
use crate::source::{SourceLine, Sources};

#[derive(PartialEq, Eq, Hash)]
pub struct Site {
    pub function: String,
    /// The user's innermost line, as in `ring.c:12`, or with no debug information `a.out+0x11f3`.
    pub place: String,
    /// The library's function that this line calls, if it does not call MPI itself.
    pub through: Option<String>,
    pub source: Option<SourceLine>,
    /// It tells apart two calls on one line.
    instruction: Option<Frame<'static>>,
    /// Each with the letter that `#[mpi_call]` gives its kind.
    parameters: Vec<(String, String)>,
}

/// A rank numbers each whole stack. Those that differ only in their callers share a [`Site`].
#[derive(Default)]
pub struct Sites {
    sources: Sources,
    /// Each with the places of its callers.
    numbered: HashMap<(Rank, u32), (Rc<Site>, Vec<String>)>,
    shared: HashSet<Rc<Site>>,
}

impl Sites {
    pub fn add(&mut self, rank: Rank, number: u32, signature: &str, stack: &[u8]) {
        let stack: Stack = postcard::from_bytes(stack).unwrap_or_default();
        let (lines, mut words) = (self.sources.user_stack(&stack), signature.split(' '));
        let function = words.next().unwrap_or_default().into();
        let parameters = words.filter_map(|word| word.split_once(':'));
        let site = Site {
            function,
            place: lines.place(),
            through: lines.through().map(String::from),
            source: lines.source().cloned(),
            instruction: stack.0.into_iter().next(),
            parameters: parameters.map(|(name, kind)| (name.into(), kind.into())).collect(),
        };
        let site = self.shared.get(&site).cloned().unwrap_or_else(|| Rc::new(site));
        self.shared.insert(site.clone());
        let callers = lines.places().skip(1).map(String::from).collect();
        self.numbered.insert((rank, number), (site, callers));
    }

    pub fn get(&self, rank: Rank, number: u32) -> Option<&(Rc<Site>, Vec<String>)> {
        self.numbered.get(&(rank, number))
    }
}

impl Site {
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
