//! Where a rank waits, in its own words: under another launcher, nobody else would say.

use std::fmt::{self, Write as _};
use std::io::{self, Write};

use glass_report::diagnosis::{Need, Wait, amount};
use glass_report::stack::Frame;

use crate::objects::rank::Rank;

const MOST_FRAMES: usize = 12;
const MOST_NEEDS: usize = 4;

/// One write, so that the lines of ranks that speak together do not mix.
pub fn print(rank: &Rank, doing: &str, wait: &Wait) {
    let me = rank.progress.runtime().modex.me();
    let mut text = format!("glassmpi: {me} {doing} in {}\n", wait.place.call);
    for need in wait.needs.iter().take(MOST_NEEDS) {
        let _ = writeln!(text, "  waits for {}", describe(need));
    }
    let frames = wait.place.stack.0.iter().filter(|frame| is_the_programs(frame));
    frames.take(MOST_FRAMES).for_each(|frame| write_frame(&mut text, frame));
    let _ = io::stderr().write_all(text.as_bytes());
}

/// The library does not read debug information, so it gives the command that does.
pub fn write_frame(text: &mut impl fmt::Write, frame: &Frame) {
    let _ = match frame {
        _ if !is_the_programs(frame) => Ok(()),
        Frame::Native { object, address } => {
            writeln!(text, "  called from: addr2line -e {object} {address:#x}")
        }
        Frame::Python { file, line, .. } => writeln!(text, "  called from {file}:{line}"),
    };
}

fn is_the_programs(frame: &Frame) -> bool {
    match frame {
        Frame::Native { object, .. } => {
            !["/libc.so", "/mpi4py/"].iter().any(|it| object.contains(it))
        }
        Frame::Python { .. } => true,
    }
}

fn describe(need: &Need) -> String {
    match need {
        Need::Receive { from, tag, comm } => {
            let from = from.map_or("any rank".into(), |rank| format!("rank {rank}"));
            let tag = tag.map_or("any tag".into(), |tag| format!("tag {tag}"));
            format!("a message from {from} with {tag} on {}", comm.name)
        }
        Need::Send { to, bytes, .. } => format!("rank {to} to receive {}", amount(*bytes, "byte")),
        Need::Collective { comm, .. } | Need::Request(Some(comm)) => {
            format!("other ranks of {} to make the matching call", comm.name)
        }
        Need::Request(None) => "a request".into(),
        Need::Epoch { from, call } => format!("rank {from} to call {call}"),
        Need::Lock { on } => format!("the lock on rank {on}'s part of the window"),
        Need::Finalize => "every rank to call MPI_Finalize".into(),
    }
}
