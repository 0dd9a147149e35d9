//! Shared libraries: this one, and those that it loads.

use std::error::Error as _;
use std::ffi::c_void;
use std::fs;
use std::path::{Path, PathBuf};

use libloading::os::unix::{Library, RTLD_LOCAL, RTLD_NOW};

/// The program's own file. `env::current_exe` fails once the main thread has exited.
pub fn program_file() -> std::io::Result<PathBuf> {
    fs::read_link("/proc/thread-self/exe")
}

/// The file that this code was loaded from.
pub fn library_file() -> Option<PathBuf> {
    let here = library_file as *const () as usize;
    fs::read_to_string("/proc/thread-self/maps").ok()?.lines().find_map(|line| {
        let (start, end) = line.split(' ').next()?.split_once('-')?;
        let [start, end] = [start, end].map(|address| usize::from_str_radix(address, 16).ok());
        (start?..end?).contains(&here).then_some(line[line.find('/')?..].into())
    })
}

/// Loads a library for good, and gives the address of its `symbol`, or else says why not.
///
/// # Safety
/// The library's initializers run, so the user must have asked for it.
pub unsafe fn load_symbol(file: &Path, symbol: &str) -> Result<*mut c_void, String> {
    // SAFETY: the caller's promise. With RTLD_NOW, a missing symbol is an error here rather than a
    // crash later.
    let library = unsafe { Library::open(Some(file), RTLD_NOW | RTLD_LOCAL) };
    let library =
        library.map_err(|error| error.source().map_or(error.to_string(), ToString::to_string))?;
    // SAFETY: any symbol can be taken as an address.
    let address = unsafe { library.get::<*mut c_void>(symbol.as_bytes()) };
    let address = address.ok().map(|it| it.into_raw()).filter(|it| !it.is_null());
    let address = address.ok_or_else(|| format!("it does not define {symbol}"))?;
    std::mem::forget(library);
    Ok(address)
}
