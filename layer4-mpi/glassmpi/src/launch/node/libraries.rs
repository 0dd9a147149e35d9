//! Finding out whether a rank runs on another MPI's library, which may have the same name as ours.
//!
//! | When | We ask |
//! |---|---|
//! | Before it starts, if its program names such a library | `ldd` |
//! | It greets us in PMI, as ours and MPICH's do, and waits for the reply | `/proc` |
//! | Until then, at growing intervals and at its first output: Open MPI's never greets | `/proc` |
//! | It ends without a word | `ldd` |

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::rc::Rc;
use std::time::{Duration, Instant};

use glass_report::other_mpi::{self, OtherMpi};
use nix::unistd::Pid;

use super::program::Found;
use crate::launch::message::{Rank, Report};
use crate::tree::{SONAME, Tree};

const FIRST_LOOK: Duration = Duration::from_millis(20);

/// What is known about one program of the job.
pub struct Libraries {
    /// The program, then any that it is given to run. Each has an `ldd` in the ranks' environment.
    listers: RefCell<Vec<(PathBuf, Command)>>,
    linked: OnceCell<Option<OtherMpi>>,
    is_ours: RefCell<HashMap<String, bool>>,
}

impl Libraries {
    pub fn new(found: &Found) -> Libraries {
        // The usual library need not be read.
        let own = Tree::around_this_command().map(|tree| (real(&tree.lib().join(SONAME)), true));
        let is_ours = HashMap::from_iter(own).into();
        Libraries { listers: found.listers().into(), linked: OnceCell::new(), is_ours }
    }

    /// The other MPI that the loader gives the program.
    pub fn other_mpi_linked(&self) -> Option<OtherMpi> {
        let list = |(program, ldd): &mut (PathBuf, Command)| {
            let listing = ldd.output().ok()?.stdout;
            let folder = ldd.get_current_dir()?;
            let listing = String::from_utf8_lossy(&listing);
            let files = listing.lines().filter_map(|line| listed_file(line, folder));
            self.other_mpi_among(program, &Vec::from_iter(files))
        };
        self.linked.get_or_init(|| self.listers.borrow_mut().iter_mut().find_map(list)).clone()
    }

    /// The other MPI that this process has mapped, or else a descendant of it.
    fn other_mpi_in(&self, pid: &str) -> Option<OtherMpi> {
        let program = fs::read_link(format!("/proc/{pid}/exe")).unwrap_or_default();
        self.other_mpi_among(&program, &glass_os::mapped_code(pid)).or_else(|| {
            let children = fs::read_to_string(format!("/proc/{pid}/task/{pid}/children")).ok()?;
            children.split_whitespace().find_map(|child| self.other_mpi_in(child))
        })
    }

    fn other_mpi_among(&self, program: &Path, files: &[String]) -> Option<OtherMpi> {
        let is_ours = |file: &str| {
            let mut known = self.is_ours.borrow_mut();
            *known.entry(file.into()).or_insert_with(|| other_mpi::is_ours(file))
        };
        files.iter().find(|file| other_mpi::is_mpi(file))?;
        OtherMpi::among(&real(program), files, is_ours)
    }
}

/// `ldd` prints `NAME => PATH (ADDRESS)`, `PATH (ADDRESS)` or `NAME => not found`.
fn listed_file(line: &str, folder: &Path) -> Option<String> {
    if let Some(name) = line.trim().strip_suffix(" => not found") {
        return Some(name.into());
    }
    let path = line.trim().rsplit_once(" (")?.0.rsplit(" => ").next()?;
    Some(real(&folder.join(path)))
}

/// The path as `/proc` would give it.
fn real(path: &Path) -> String {
    path.canonicalize().as_deref().unwrap_or(path).to_string_lossy().into()
}

/// Watches one rank, until it is seen on another MPI.
pub struct Lookout {
    rank: Rank,
    libraries: Rc<Libraries>,
    started: Instant,
    /// `None` once there is no more need to look unasked.
    pub next_look: Option<Instant>,
    has_printed: bool,
    found: Option<OtherMpi>,
}

impl Lookout {
    pub fn new(rank: Rank, libraries: Rc<Libraries>) -> Lookout {
        let started = Instant::now();
        let next_look = Some(started + FIRST_LOOK);
        Lookout { rank, libraries, started, next_look, has_printed: false, found: None }
    }

    /// The reports from `first` on have just come from the rank.
    pub fn step(&mut self, pid: Pid, reports: &mut Vec<Report>, first: usize) {
        let mut is_due = self.next_look.is_some_and(|time| time <= Instant::now());
        for report in &reports[first..] {
            match report {
                Report::Pmi { bytes, .. } if bytes.starts_with(b"cmd=init") => {
                    (is_due, self.next_look) = (true, None);
                }
                Report::Output { .. } if !self.has_printed => {
                    self.has_printed = true;
                    is_due |= self.next_look.is_some();
                }
                _ => {}
            }
        }
        if is_due && self.found.is_none() {
            let pause = FIRST_LOOK.max(self.started.elapsed() / 8);
            self.next_look = self.next_look.map(|_| Instant::now() + pause);
            self.take(self.libraries.other_mpi_in(&pid.to_string()), reports);
        }
        // With no reply, it stays in `MPI_Init` until the job ends, and adds no puzzling errors.
        if self.found.as_ref().is_some_and(|found| found.is_hopeless) {
            let new = reports.split_off(first);
            reports.extend(new.into_iter().filter(|it| !matches!(it, Report::Pmi { .. })));
        }
    }

    /// The rank has ended.
    pub fn finish(mut self, reports: &mut Vec<Report>) {
        if self.next_look.is_some() {
            self.take(self.libraries.other_mpi_linked(), reports);
        }
    }

    fn take(&mut self, found: Option<OtherMpi>, reports: &mut Vec<Report>) {
        let Some(found) = found else { return };
        (self.next_look, self.found) = (None, Some(found.clone()));
        reports.push(Report::OtherMpi { rank: self.rank, found });
    }
}
