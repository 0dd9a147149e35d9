//! Finding out whether a rank runs on another MPI's library, which may have the same name as ours.
//!
//! A library that speaks PMI waits for our first reply, and meanwhile we read what the rank has mapped.
//! If the rank ends without a word, we ask `ldd` what its program would load.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::fs;
use std::path::Path;
use std::process::Command;

use nix::unistd::Pid;

/// Our library reads this variable, so its file has the name in it.
const MARK: &[u8] = b"GLASS_LAUNCHER_PIPE";

/// What is known about one program of the job.
pub struct Libraries {
    /// Runs `ldd` on the program, in the ranks' environment.
    ldd: RefCell<Command>,
    linked: OnceCell<Option<String>>,
    is_ours: RefCell<HashMap<String, bool>>,
}

impl Libraries {
    pub fn new(ldd: Command) -> Libraries {
        Libraries { ldd: ldd.into(), linked: OnceCell::new(), is_ours: RefCell::default() }
    }

    /// The other MPI that this process has mapped, or else a descendant of it.
    pub fn other_mpi_in(&self, pid: Pid) -> Option<String> {
        let read =
            |file: &str| fs::read_to_string(format!("/proc/{pid}/{file}")).unwrap_or_default();
        self.other_mpi_among(read("maps").lines()).or_else(|| {
            let children = read(&format!("task/{pid}/children"));
            let mut children = children.split_whitespace().filter_map(|child| child.parse().ok());
            children.find_map(|child| self.other_mpi_in(Pid::from_raw(child)))
        })
    }

    /// The other MPI that the loader gives the program.
    pub fn other_mpi_linked(&self) -> Option<String> {
        let find = || {
            let listing = String::from_utf8(self.ldd.borrow_mut().output().ok()?.stdout).ok()?;
            self.other_mpi_among(listing.lines().filter_map(|line| Some(line.rsplit_once(" (")?.0)))
        };
        self.linked.get_or_init(find).clone()
    }

    /// Each line may end with a path. If one is our library's, the others are wrappers round it.
    fn other_mpi_among<'a>(&self, lines: impl Iterator<Item = &'a str>) -> Option<String> {
        let is_mpi = |path: &&str| {
            let name = Path::new(path).file_name().unwrap_or_default().to_string_lossy();
            ["libmpi.so", "libmpi_abi.so", "libmpich.so", "libmpi_cray", "libmpi_ibm"]
                .iter()
                .any(|start| name.starts_with(start))
        };
        let mpis = Vec::from_iter(lines.filter_map(|it| Some(&it[it.find('/')?..])).filter(is_mpi));
        let first = mpis.first().filter(|_| !mpis.iter().any(|path| self.is_ours(path)));
        first.map(|&path| path.into())
    }

    fn is_ours(&self, path: &str) -> bool {
        let has_mark = |bytes: Vec<u8>| memchr::memmem::find(&bytes, MARK).is_some();
        // A file that we cannot read, such as one in a container, is not held against the rank.
        let look = || fs::read(path).map_or(true, has_mark);
        *self.is_ours.borrow_mut().entry(path.into()).or_insert_with(look)
    }
}
