//! Opening and closing a file. Either succeeds on every rank or fails on every rank.

use std::cell::{Cell, RefCell};
use std::path::{self, Path};
use std::rc::Rc;

use super::disk::{self, Disk};
use super::hints::{self, Hints};
use super::shared::SharedPointer;
use super::team::Team;
use super::{Direction, File, View};
use crate::abi::*;
use crate::base::error::{Error, ErrorOwner, Result, require};
use crate::objects::communicator::Communicator;
use crate::objects::info::Info;
use crate::objects::rank::Rank;

const ACCESS: c_int = MPI_MODE_RDONLY | MPI_MODE_WRONLY | MPI_MODE_RDWR;
const CREATION: c_int = MPI_MODE_CREATE | MPI_MODE_EXCL;
const OTHERS: c_int =
    MPI_MODE_APPEND | MPI_MODE_DELETE_ON_CLOSE | MPI_MODE_SEQUENTIAL | MPI_MODE_UNIQUE_OPEN;

/// The argument `amode`.
#[derive(Clone, Copy)]
pub struct Mode(pub c_int);

impl Mode {
    pub fn checked(amode: c_int) -> Result<Mode> {
        let mode = Mode(amode);
        let fix = if mode.has(!(ACCESS | CREATION | OTHERS)) {
            "use only the MPI_MODE_ flags for files"
        } else if (amode & ACCESS).count_ones() != 1 {
            "give just one of MPI_MODE_RDONLY, MPI_MODE_WRONLY and MPI_MODE_RDWR"
        } else if mode.has(MPI_MODE_RDONLY) && mode.has(CREATION) {
            "MPI_MODE_RDONLY cannot go with MPI_MODE_CREATE or MPI_MODE_EXCL"
        } else if mode.has(MPI_MODE_RDWR) && mode.has(MPI_MODE_SEQUENTIAL) {
            "MPI_MODE_RDWR cannot go with MPI_MODE_SEQUENTIAL"
        } else {
            return Ok(mode);
        };
        Err(Error::new(MPI_ERR_AMODE, format_args!("amode is {amode}; {fix}")))
    }

    pub fn has(self, any_of: c_int) -> bool {
        self.0 & any_of != 0
    }

    pub(super) fn require(self, direction: Direction) -> Result {
        let (forbidding, name, class) = match direction {
            Direction::Read => (MPI_MODE_WRONLY, "MPI_MODE_WRONLY", MPI_ERR_ACCESS),
            Direction::Write => (MPI_MODE_RDONLY, "MPI_MODE_RDONLY", MPI_ERR_READ_ONLY),
        };
        let why = format_args!("the file was opened with {name}; open it with MPI_MODE_RDWR");
        require(!self.has(forbidding), class, why)
    }

    pub(super) fn require_random_access(self) -> Result {
        let why = "the file was opened with MPI_MODE_SEQUENTIAL; use the _shared or _ordered calls";
        require(
            !self.has(MPI_MODE_SEQUENTIAL),
            MPI_ERR_UNSUPPORTED_OPERATION,
            format_args!("{why}"),
        )
    }

    fn access_flags(self) -> c_int {
        match self.0 & ACCESS {
            MPI_MODE_RDONLY => libc::O_RDONLY,
            MPI_MODE_WRONLY => libc::O_WRONLY,
            _ => libc::O_RDWR,
        }
    }

    fn creation_flags(self) -> c_int {
        match self.0 & CREATION {
            CREATION => libc::O_CREAT | libc::O_EXCL,
            MPI_MODE_CREATE => libc::O_CREAT,
            _ => 0,
        }
    }
}

impl Rank {
    /// `MPI_File_open`. A rank with bad arguments still takes part, so that the others hear.
    pub fn open_file(
        &self,
        comm: &Communicator,
        arguments: Result<(&Path, Mode, Info)>,
    ) -> Result<MPI_File> {
        let team = Rc::new(Team::new(comm.dup()));
        let file = Rc::new(self.progress.block_on(self.open_together(team, arguments))??);
        file.handle.set(self.services().files.open.insert(file.clone())?);
        Ok(file.handle.get())
    }

    async fn open_together(
        &self,
        team: Rc<Team>,
        arguments: Result<(&Path, Mode, Info)>,
    ) -> Result<File> {
        team.agree_on("amode", arguments.clone().map(|(_, mode, _)| mode.0.into())).await?;
        let (path, mode, info) = arguments?;
        team.comm.name.set(format!("the file {path:?}"));
        let open = |flags| Disk::open(path, mode.access_flags() | flags, hints::permissions(&info));

        // The leader goes first, so that one rank alone creates the file.
        let mut opened = None;
        let lead = || opened.insert(open(mode.creation_flags())?).size();
        let size = team.hear_leader(lead).await?;
        let disk = opened.map_or_else(|| open(0), Ok).and_then(|mut disk| {
            if mode.has(MPI_MODE_DELETE_ON_CLOSE) {
                // The program may change its folder before it closes the file.
                disk.path = path::absolute(path).map_err(disk::failure("find", path))?;
            }
            Ok(disk)
        });
        team.agree(disk.as_ref().map(drop).map_err(Error::clone)).await?;

        let start = if mode.has(MPI_MODE_APPEND) { size as usize } else { 0 };
        let disk = disk?;
        let hints = Hints::for_file(team.size(), disk.is_local).with(&info);
        Ok(File {
            handle: Cell::new(MPI_FILE_NULL),
            disk,
            mode,
            view: RefCell::new(Rc::new(View::of_bytes(self)?)),
            pointer: Cell::new(start),
            shared_pointer: SharedPointer::new(&team, start).await?,
            is_atomic: Cell::new(false),
            hints: Cell::new(hints),
            split: RefCell::default(),
            error_handler: self.services().files.null.error_handler().clone(),
            team,
        })
    }

    /// `MPI_File_close`. If the last writes turn out to have failed, the file is still closed.
    pub fn close_file(&self, file: &File, handle: &Cell<MPI_File>) -> Result {
        file.together("MPI_File_close", async {
            file.team.agree(file.require_no_split()).await?;
            file.shared_pointer.stop_serving();
            self.services().files.open.remove("fh", handle.replace(MPI_FILE_NULL))?;
            let last_step = match file.mode.has(MPI_MODE_DELETE_ON_CLOSE) {
                true if file.team.is_leader() => disk::delete(&file.disk.path),
                true => Ok(()),
                false => file.disk.sync(),
            };
            file.team.agree(last_step).await
        })
    }
}
