//! A call's arguments, in the words that the program used.

use std::fmt::Write;

use super::Entry;
use crate::abi::*;
use crate::objects::op;
use crate::objects::rank::Rank;

/// What an argument's word stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Any integer, sign-extended.
    Number,
    Buffer,
    /// The address of one request, or of an array of them.
    Requests,
    Communicator,
    Datatype,
    Operator,
    OtherHandle,
}

impl Entry<'_> {
    /// The name, kind and value of each main argument.
    pub fn arguments(&self) -> impl Iterator<Item = (&'static str, Kind, usize)> {
        self.signature.split(' ').skip(1).zip(self.words).map(|(parameter, &word)| {
            let (name, letter) = parameter.split_once(':').unwrap_or_default();
            let kind = match letter {
                "n" => Kind::Number,
                "b" => Kind::Buffer,
                "r" => Kind::Requests,
                "c" => Kind::Communicator,
                "d" => Kind::Datatype,
                "o" => Kind::Operator,
                _ => Kind::OtherHandle,
            };
            (name, kind, word)
        })
    }

    /// The argument that the standard calls `name`.
    pub fn argument(&self, name: &str) -> Option<usize> {
        self.arguments().find(|argument| argument.0 == name).map(|(.., word)| word)
    }

    /// As in `MPI_Send(buf=0x5000, count=1, datatype=MPI_INT, dest=1, tag=0, comm=MPI_COMM_WORLD)`.
    pub fn describe(&self, rank: Option<&Rank>) -> String {
        let mut text = format!("{}(", self.name());
        let shown = self.arguments().filter(|argument| argument.1 != Kind::Requests);
        for (index, (name, kind, word)) in shown.enumerate() {
            text.extend([if index == 0 { "" } else { ", " }, name, "="]);
            if !push_name(&mut text, name, kind, word, rank) {
                let _ = match kind {
                    Kind::Number => write!(text, "{}", word as isize),
                    _ => write!(text, "{word:#x}"),
                };
            }
        }
        text + ")"
    }
}

/// Adds what the program would call this value of `parameter`, if it has a name.
pub(super) fn push_name(
    text: &mut String,
    parameter: &str,
    kind: Kind,
    word: usize,
    rank: Option<&Rank>,
) -> bool {
    let before = text.len();
    match (kind, rank) {
        (Kind::Communicator, Some(rank)) => {
            if let Some(comm) = rank.communicators.peek(MPI_Comm(word)) {
                comm.name.append_to(text);
            }
        }
        (Kind::Datatype, Some(rank)) => {
            if let Some(datatype) = rank.datatypes.peek(MPI_Datatype(word)) {
                datatype.name.append_to(text);
            }
        }
        (Kind::Operator, _) => {
            text.extend(op::PREDEFINED.iter().find(|it| it.0.0 == word).map(|it| it.1))
        }
        (Kind::Buffer, _) if word == MPI_IN_PLACE.addr() => *text += "MPI_IN_PLACE",
        (Kind::Buffer, _) if word == 0 => *text += "NULL",
        (Kind::Number, _) if (word as isize) < 0 => {
            *text += match (parameter, word as c_int) {
                ("source", MPI_ANY_SOURCE) => "MPI_ANY_SOURCE",
                ("source" | "dest" | "root" | "target_rank", MPI_PROC_NULL) => "MPI_PROC_NULL",
                ("root", MPI_ROOT) => "MPI_ROOT",
                ("tag" | "recvtag", MPI_ANY_TAG) => "MPI_ANY_TAG",
                ("color" | "split_type", MPI_UNDEFINED) => "MPI_UNDEFINED",
                _ => "",
            }
        }
        _ => {}
    }
    text.len() > before
}
