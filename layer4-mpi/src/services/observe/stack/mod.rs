//! This thread's call stack, in C and in Python. The launcher turns it into the user's lines.
//!
//! Taking a [`Trace`] and visiting its frames neither allocates nor waits for `malloc`'s lock or
//! Python's, so a signal handler may do both once [`prepare`] has run.

pub mod python;

use std::ops::Range;
use std::sync::OnceLock;

use arrayvec::{ArrayString, ArrayVec};
use glass_report::stack::{Frame, Stack};

pub use self::python::in_python;
use super::site;

const MOST_FRAMES: usize = 64;
/// Compiled code leaves room for so many lines of Python.
const PYTHON_FRAMES: usize = 16;

/// That of this library, and of the thin ones over it.
static OUR_CODE: OnceLock<Vec<Range<usize>>> = OnceLock::new();

/// A stack as bare addresses, which is quick to take and to compare.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Trace(ArrayVec<Step, MOST_FRAMES>);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Step {
    Native(usize),
    Python(python::Line),
}

/// Looks up what a signal handler could not. The program's first MPI call does it.
pub fn prepare() {
    site::remember_program();
    let own = site::extent_of(prepare as *const () as usize);
    OUR_CODE.get_or_init(|| site::thin_libraries().into_iter().chain([own]).collect());
    python::find();
}

pub(super) fn is_ours(address: usize) -> bool {
    OUR_CODE.get().is_some_and(|all| all.iter().any(|code| code.contains(&address)))
}

/// A hash of the lines of Python that this thread is in. It needs no unwinding.
#[inline(never)]
pub fn python_key() -> usize {
    let lines = python::lines().take(PYTHON_FRAMES);
    let mix = |hash: usize, word: usize| {
        (hash.rotate_left(23) ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15)
    };
    lines.flat_map(|line| [line.code, line.offset]).fold(0, mix)
}

impl Trace {
    /// The callers of the MPI call that this thread is in.
    pub fn here() -> Trace {
        let mut trace = Trace::default();
        trace.fill(false);
        trace
    }

    /// Adds this thread's frames: all that are outside the library, or, in a signal handler, those
    /// that the signal has `interrupted`. A fault on the way leaves the frames found so far.
    pub fn fill(&mut self, interrupted: bool) {
        // The interpreter's own frames say nothing, so its lines take their place.
        let interpreter = python::interpreter_code();
        let room = MOST_FRAMES - if interpreter.is_some() { PYTHON_FRAMES } else { 0 };
        let (mut has_begun, mut was_ours) = (false, false);
        site::walk_stack(&mut |frame| {
            // A return address is that of the instruction after the call.
            let address = frame.return_address.wrapping_sub(usize::from(!frame.was_interrupted));
            has_begun |= if interrupted { frame.was_interrupted } else { !is_ours(address) };
            if frame.return_address == 0 || interpreter.is_some_and(|it| it.contains(&address)) {
                return false;
            }
            // One frame stands for a run of ours.
            if has_begun && !(std::mem::replace(&mut was_ours, is_ours(address)) && was_ours) {
                self.0.push(Step::Native(address));
            }
            self.0.len() < room
        });
        let lines = python::lines().take(self.0.remaining_capacity());
        lines.for_each(|line| self.0.push(Step::Python(line)));
    }

    /// Shows `visit` each frame. The thread must not have returned from any of them since.
    pub fn visit(&self, visit: &mut dyn FnMut(Frame)) {
        let (mut file, mut function) = (site::FileName::new(), ArrayString::<128>::new());
        for step in &self.0 {
            file.clear();
            function.clear();
            match *step {
                Step::Native(address) => {
                    if let Some(address) = site::locate_into(address, &mut file) {
                        visit(Frame::Native { object: file.as_str().into(), address });
                    }
                }
                Step::Python(line) => {
                    let line = line.describe(&mut file, &mut function);
                    let (file, function) = (file.as_str().into(), function.as_str().into());
                    visit(Frame::Python { file, function, line });
                }
            }
        }
    }

    /// [`Trace::visit`], into a value that can be kept.
    pub fn resolve(&self) -> Stack {
        let mut frames = Vec::new();
        self.visit(&mut |frame| frames.push(frame.into_owned()));
        Stack(frames)
    }
}
