//! The user's own part of a call stack.
//!
//! A stack runs through the C library, ours, and libraries such as HDF5 or mpi4py. The user wants
//! the lines that they wrote, and of each library only the function that they called.

use std::fmt;
use std::path::Path;

use glass_report::stack::{Frame, Stack, THIN_LIBRARIES};

use super::{FORTRAN_GLUE, is_fortran};
use super::{SourceLine, Sources};

/// A longer stack loses its middle.
const MOST_LINES: usize = 6;
/// How the names of some files start. The user does not call the glue, though it calls for them.
const OUR_LIBRARY: &str = "libmpi_abi.";
const MPI4PY: &str = "MPI.";
const GLUE: [&str; 3] = ["_ctypes.", "_cffi_backend.", "libffi"];
/// A source file with one of these in its path came with the system, or with a Python package.
const INSTALLED: [&str; 6] =
    ["/usr/include/", "/include/c++/", "/lib/gcc/", "/lib/python", "-packages/", "<frozen "];

/// It shows as its innermost line: `ring.c:12`, or `save.c:30, inside H5Fclose`.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct UserStack(Vec<Line>);

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Line {
    place: String,
    source: Result<SourceLine, Lack>,
    /// The library's function that it calls.
    through: Option<String>,
    is_repeated: bool,
}

/// Why a frame has no source line.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Lack {
    /// The program was compiled without `-g`.
    DebugInformation,
    /// This host cannot read the program.
    File,
}

/// A frame, or a function that was inlined into one.
#[derive(Clone)]
pub(super) struct Call {
    /// The name of the program or library. Python code has none.
    file: String,
    address: u64,
    function: Option<String>,
    source: Result<SourceLine, Lack>,
    /// How surely the user wrote it, if it has a line.
    claim: Option<Claim>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Claim {
    Installed,
    SourceIsGone,
    SourceIsHere,
}

impl Sources {
    /// The program's own frames of a rank's stack.
    pub fn user_stack(&mut self, stack: &Stack) -> UserStack {
        let mut calls = Vec::from_iter(stack.0.iter().flat_map(|frame| self.calls_in(frame)));
        let starts_main = |it: &Call| it.function.as_deref() == Some("__libc_start_main");
        calls.truncate(calls.iter().position(starts_main).unwrap_or(calls.len()));
        let best = calls.iter().filter_map(|call| call.claim).max();
        let outermost = calls.iter().rposition(|call| best.is_some() && call.claim == best);
        let (mut lines, mut through) = (Vec::<Line>::new(), None);
        for (depth, call) in calls.into_iter().enumerate() {
            // Without lines, the program's own file is all that marks its code. But what a line
            // of the user's calls there is a library that was linked statically.
            let is_users = match call.claim {
                None => !call.file.contains(".so") && outermost.is_none_or(|it| depth > it),
                claim => claim == best,
            };
            if !is_users {
                // Reports name the MPI call by themselves.
                if is_mpi(&call.file) {
                    through = None;
                } else if !GLUE.iter().any(|start| call.file.starts_with(start)) {
                    through = Some(call.function.unwrap_or(call.file));
                }
                continue;
            }
            let (place, through) = (call.place(), through.take());
            match lines.last_mut().filter(|last| last.place == place && through.is_none()) {
                Some(last) => last.is_repeated = true,
                None => {
                    lines.push(Line { place, source: call.source, through, is_repeated: false })
                }
            }
        }
        UserStack(lines)
    }

    fn calls_in(&mut self, frame: &Frame<'static>) -> Vec<Call> {
        if let Some(calls) = self.calls.get(frame) {
            return calls.clone();
        }
        let calls = match frame {
            Frame::Python { file, function, line } => {
                let source = SourceLine { file: file.as_ref().into(), line: *line };
                vec![Call::new("", 0, Some(function.to_string()), Ok(source))]
            }
            Frame::Native { object, address } => self.compiled(Path::new(&**object), *address),
        };
        self.calls.entry(frame.clone()).or_insert(calls).clone()
    }

    fn compiled(&mut self, object: &Path, address: u64) -> Vec<Call> {
        let file = object.file_name().unwrap_or_default().to_string_lossy();
        // These may have lines, but never the user's.
        if is_mpi(&file) {
            return vec![Call::new(&file, address, None, Err(Lack::DebugInformation))];
        }
        let function = self.function(object, address);
        let lack = if object.exists() { Lack::DebugInformation } else { Lack::File };
        let mut sources = Vec::from_iter(self.lines(object, address).into_iter().map(Ok));
        // The Fortran glue may be linked into the program.
        let is_glue =
            |it: &SourceLine| it.file.parent().is_some_and(|it| it.ends_with(FORTRAN_GLUE));
        if sources.iter().flatten().any(is_glue) {
            return vec![Call::new(OUR_LIBRARY, address, None, Err(Lack::DebugInformation))];
        }
        // A Fortran compiler writes a `main` to call the program, and gives it an arbitrary line.
        let is_fortran = |it: &SourceLine| is_fortran(&it.file);
        if function.as_deref() == Some("main")
            && sources.iter().flatten().last().is_some_and(is_fortran)
        {
            sources.pop();
        } else {
            sources.extend(sources.is_empty().then_some(Err(lack)));
        }
        sources.into_iter().map(|it| Call::new(&file, address, function.clone(), it)).collect()
    }
}

fn is_mpi(file: &str) -> bool {
    [OUR_LIBRARY, MPI4PY].iter().chain(&THIN_LIBRARIES).any(|start| file.starts_with(start))
}

impl Call {
    fn new(
        file: &str,
        address: u64,
        function: Option<String>,
        source: Result<SourceLine, Lack>,
    ) -> Call {
        let claim =
            source.as_ref().ok().map(|SourceLine { file, .. }| match file.to_string_lossy() {
                path if INSTALLED.iter().any(|part| path.contains(part)) => Claim::Installed,
                _ if file.exists() => Claim::SourceIsHere,
                _ => Claim::SourceIsGone,
            });
        Call { file: file.into(), address, function, source, claim }
    }

    fn place(&self) -> String {
        match (&self.source, &self.function) {
            (Ok(line), _) => line.to_string(),
            (_, Some(function)) => format!("{}+{:#x} ({function})", self.file, self.address),
            (_, None) => format!("{}+{:#x}", self.file, self.address),
        }
    }
}

impl UserStack {
    /// Has it none of the program's frames?
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The innermost line, as in `ring.c:12`, or `a.out+0x11a4 (main)` without debug information.
    pub fn place(&self) -> String {
        self.0.first().map_or("an unknown place".into(), |line| line.place.clone())
    }

    /// Each line's place, from the innermost.
    pub fn places(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|line| &*line.place)
    }

    /// The line of its innermost frame.
    pub fn source(&self) -> Option<&SourceLine> {
        self.0.first()?.source.as_ref().ok()
    }

    /// The library's function that the innermost line calls.
    pub fn through(&self) -> Option<&str> {
        self.0.first()?.through.as_deref()
    }

    /// Why some of the user's own code has no lines.
    pub fn lack(&self) -> Option<Lack> {
        self.0.iter().find_map(|line| line.source.as_ref().err().copied())
    }

    /// The innermost line, with its text.
    pub fn innermost(&self) -> String {
        self.0.first().map(Line::quoted).unwrap_or_default()
    }

    /// A new line for each but the innermost.
    pub fn callers(&self, indent: &str) -> String {
        let mut lines =
            Vec::from_iter(self.0.iter().map(|it| format!("called from {}", it.quoted())));
        if lines.len() > MOST_LINES + 1 {
            let middle = MOST_LINES / 2..lines.len() - MOST_LINES / 2;
            lines.splice(middle.clone(), [format!("... through {} more calls", middle.len())]);
        }
        lines.iter().skip(1).flat_map(|line| ["\n", indent, line]).collect()
    }

    /// A new line for the MPI call, if there is one, and for each of the user's.
    pub fn in_full(&self, call: Option<&str>, indent: &str) -> String {
        let mut text = call.map(|call| format!("\n{indent}inside {call}")).unwrap_or_default();
        if let Some(line) = self.0.first() {
            let lead = if call.is_some() { "called from" } else { "at" };
            text += &format!("\n{indent}{lead} {}", line.quoted());
        }
        text + &self.callers(indent)
    }
}

impl Line {
    fn quoted(&self) -> String {
        let inside = self.through.as_ref().map(|it| format!(", inside {it}")).unwrap_or_default();
        let again = if self.is_repeated { ", again and again" } else { "" };
        let text = self.source.as_ref().ok().and_then(SourceLine::text);
        let text = text.map(|text| format!(":  {text}")).unwrap_or_default();
        format!("{}{inside}{again}{text}", self.place)
    }
}

impl fmt::Display for UserStack {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.place())?;
        self.through().map_or(Ok(()), |function| write!(out, ", inside {function}"))
    }
}
