//! The report of a crash.

use glass_report::diagnosis::Site;

use super::places::{Places, file_name, printable};
use crate::launch::head::symptom::Symptom;

const MOST_FRAMES: usize = 8;
const RUNAWAY: usize = 50;
/// Frames in these say nothing about the program.
const NOT_THE_PROGRAM: [&str; 7] =
    ["libmpi_abi.", "libc.", "libpthread.", "libstdc++.", "libgcc_s.", "ld-linux", "linux-vdso"];

#[derive(Default)]
pub struct Crash {
    pub bad_address: Option<u64>,
    pub frames: Vec<Site>,
    pub call: Option<String>,
}

impl Crash {
    pub fn report(mut self, places: &mut Places) -> String {
        self.frames
            .retain(|site| !NOT_THE_PROGRAM.iter().any(|it| file_name(site).starts_with(it)));
        // The outermost is the start-up code, which has no source.
        if self.frames.len() > 1 {
            self.frames.pop_if(|site| places.line(site).is_none());
        }
        // A runaway recursion is one line.
        let repeats = self.frames.chunk_by(|one, next| one == next).take(MOST_FRAMES);
        let mut report = String::new();
        report.extend(self.call.iter().map(|call| format!("\n  inside {call}")));
        for (depth, repeat) in repeats.enumerate() {
            let (site, lead) =
                (&repeat[0], if depth == 0 && self.call.is_none() { "at" } else { "called from" });
            let again = if repeat.len() > 1 { ", again and again" } else { "" };
            report += &format!("\n  {lead} {}{again}", places.name(Some(site)));
            report.extend(places.line(site).and_then(|it| it.text()).map(|it| format!(":  {it}")));
        }
        report += &match (self.bad_address, self.call) {
            (None, _) => String::new(),
            _ if self.frames.chunk_by(|one, next| one == next).any(|it| it.len() > RUNAWAY) => {
                "\n  The recursion has probably overflowed the stack.".into()
            }
            (Some(address @ ..4096), _) => {
                format!("\n  It used the address {address:#x}, so a pointer was probably NULL.")
            }
            (Some(address), None) => format!("\n  It used the bad address {address:#x}."),
            (Some(address), Some(_)) => format!(
                "\n  It used the bad address {address:#x}.\n  Check that each buffer exists, and \
                 holds as many elements as its count says."
            ),
        };
        format!("{}{}{}", printable(&report), places.advice(), Symptom::Crash)
    }
}
