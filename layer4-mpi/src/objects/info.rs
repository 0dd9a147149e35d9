//! What an `MPI_Info` names: hints, as keys and values. They exist with or without `MPI_Init`.

use std::env;
use std::ffi::OsString;
use std::os::unix::ffi::OsStrExt;
use std::sync::OnceLock;

use crate::abi::*;
use crate::base::error::{Result, require};
use crate::base::mutex::Mutex;
use crate::base::table::Table;
use crate::objects::call::Call;

/// Keys and values, in the order in which the keys were first set. They are bytes, because a value
/// may be a file's name.
#[derive(Clone, Debug, Default)]
pub struct Info(Vec<(Vec<u8>, Vec<u8>)>);

impl Info {
    /// The one hint that communicators, windows, files and sessions all report.
    pub fn with_memory_kinds() -> Info {
        Info(vec![("mpi_memory_alloc_kinds".into(), "mpi,system".into())])
    }

    pub fn get(&self, key: impl AsRef<[u8]>) -> Option<&[u8]> {
        Some(&self.0[self.place_of(key.as_ref())?].1)
    }

    /// A hint's value without the spaces round it.
    pub fn text(&self, key: &str) -> Option<&str> {
        Some(str::from_utf8(self.get(key)?).ok()?.trim())
    }

    /// A hint's value, if it is `true` or `false`.
    pub fn flag(&self, key: &str) -> Option<bool> {
        self.text(key)?.to_ascii_lowercase().parse().ok()
    }

    pub fn set(&mut self, key: impl AsRef<[u8]>, value: impl AsRef<[u8]>) {
        let (key, value) = (key.as_ref(), value.as_ref().to_vec());
        match self.place_of(key) {
            Some(place) => self.0[place].1 = value,
            None => self.0.push((key.into(), value)),
        }
    }

    /// Was the key there?
    pub fn delete(&mut self, key: &[u8]) -> bool {
        self.place_of(key).map(|place| self.0.remove(place)).is_some()
    }

    pub fn entries(&self) -> &[(Vec<u8>, Vec<u8>)] {
        &self.0
    }

    fn place_of(&self, key: &[u8]) -> Option<usize> {
        self.0.iter().position(|(known, _)| known == key)
    }
}

/// Any thread may work on info objects, at any time.
static INFOS: Mutex<Table<MPI_Info, Info>> = Mutex::new(Table::new());

/// A handle for the program to free.
pub fn insert(info: Info) -> Result<MPI_Info> {
    INFOS.lock().insert(info)
}

/// A copy of an info object. `MPI_INFO_NULL` has no hints.
pub fn hints(handle: MPI_Info) -> Result<Info> {
    if handle == MPI_INFO_NULL { Ok(Info::default()) } else { read(handle, Info::clone) }
}

/// Changes an info object in place.
pub fn change<R>(handle: MPI_Info, edit: impl FnOnce(&mut Info) -> R) -> Result<R> {
    let why =
        format_args!("info is MPI_INFO_ENV, which is read-only; use a copy from MPI_Info_dup");
    require(handle != MPI_INFO_ENV, MPI_ERR_INFO, why)?;
    INFOS.lock().with("info", handle, edit)
}

/// `MPI_Info_free`.
pub fn free(handle: MPI_Info) -> Result {
    change(handle, |_| ())?;
    INFOS.lock().remove("info", handle).map(drop)
}

/// `MPI_Info_fromint`.
pub fn handle_from_int(number: c_int) -> MPI_Info {
    INFOS.lock().handle_from_int(number)
}

/// Looks at an info object, which may be `MPI_INFO_ENV`.
pub fn read<R>(handle: MPI_Info, look: impl FnOnce(&Info) -> R) -> Result<R> {
    match handle {
        MPI_INFO_ENV => Ok(look(&environment(env::args_os().collect()))),
        _ => INFOS.lock().with("info", handle, |info| look(info)),
    }
}

/// Known once the rank has joined its job. A PMIx launcher leaves it in no variable.
pub static JOB_SIZE: OnceLock<usize> = OnceLock::new();

/// How this process was started, given its command line.
pub fn environment(command_line: Vec<OsString>) -> Info {
    let mut info = Info::default();
    let mut set = |key, value: &[u8]| {
        info.set(key, &value[..value.len().min(MPI_MAX_INFO_VAL as usize - 1)]);
    };
    if let Some((command, arguments)) = command_line.split_first() {
        set("command", command.as_bytes());
        if !arguments.is_empty() {
            set("argv", arguments.join(" ".as_ref()).as_bytes());
        }
    }
    let is_a_rank = glass_os::standing() != glass_os::Standing::Outsider;
    let announced = || env::var("PMI_SIZE").ok().filter(|_| is_a_rank);
    let size = JOB_SIZE.get().map(usize::to_string).or_else(announced);
    set("maxprocs", size.as_deref().unwrap_or("1").as_bytes());
    set("host", glass_os::host_name().as_bytes());
    set("arch", env::consts::ARCH.as_bytes());
    if let Ok(folder) = env::current_dir() {
        set("wdir", folder.as_os_str().as_bytes());
    }
    info
}

impl<State> Call<'_, State> {
    /// The argument `info`: see [`hints`].
    pub fn info(&self, handle: MPI_Info) -> Result<Info> {
        hints(handle)
    }

    /// See [`insert`].
    pub fn new_info(&self, info: Info) -> Result<MPI_Info> {
        insert(info)
    }
}
