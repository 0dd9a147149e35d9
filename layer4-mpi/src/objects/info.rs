//! What an `MPI_Info` names: hints, as keys and values. They exist with or without `MPI_Init`.

use std::env;
use std::ffi::OsString;
use std::os::unix::ffi::OsStrExt;

use crate::abi::*;
use crate::base::error::Result;
use crate::objects::call::Call;
use crate::objects::process::Process;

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

impl Process {
    /// Looks at an info object, which may be `MPI_INFO_ENV`.
    pub fn read_info<R>(&self, handle: MPI_Info, read: impl FnOnce(&Info) -> R) -> Result<R> {
        match handle {
            MPI_INFO_ENV => Ok(read(&self.environment(env::args_os().collect()))),
            _ => self.infos.lock().with("info", handle, |info| read(info)),
        }
    }

    /// How this process was started, given its command line.
    pub fn environment(&self, command_line: Vec<OsString>) -> Info {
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
        set("maxprocs", env::var_os("PMI_SIZE").unwrap_or("1".into()).as_bytes());
        set("host", glass_os::host_name().as_bytes());
        set("arch", env::consts::ARCH.as_bytes());
        if let Ok(folder) = env::current_dir() {
            set("wdir", folder.as_os_str().as_bytes());
        }
        info
    }
}

impl<State> Call<State> {
    /// A copy of the argument `info`. `MPI_INFO_NULL` has no hints.
    pub fn info(&self, handle: MPI_Info) -> Result<Info> {
        match handle {
            MPI_INFO_NULL => Ok(Info::default()),
            _ => self.process().read_info(handle, Info::clone),
        }
    }

    /// A handle for the program to free.
    pub fn new_info(&self, info: Info) -> Result<MPI_Info> {
        self.process().infos.lock().insert(info)
    }
}
