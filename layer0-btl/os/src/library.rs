//! Shared libraries: this one, and those that it loads.

use std::error::Error as _;
use std::ffi::c_void;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use libloading::os::unix::{Library, RTLD_LOCAL, RTLD_NOW};

/// The program's own file. `env::current_exe` fails once the main thread has exited.
pub fn program_file() -> io::Result<PathBuf> {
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

/// The files from which a process, as `/proc` names it, runs code.
pub fn mapped_code(process: &str) -> Vec<String> {
    let maps = fs::read(format!("/proc/{process}/maps")).unwrap_or_default();
    let file = |line: &str| {
        line.split(' ').nth(1)?.contains('x').then_some(line[line.find('/')?..].into())
    };
    String::from_utf8_lossy(&maps).lines().filter_map(file).collect()
}

/// Does this program or library hold one of these texts, among its symbols or its constants?
pub fn file_mentions(file: &str, texts: &[&str]) -> io::Result<bool> {
    /// They come before the debugging information, which can be huge.
    const HEAD: u64 = 32 << 20;
    let mut bytes = Vec::new();
    File::open(file)?.take(HEAD).read_to_end(&mut bytes)?;
    // SAFETY: each pointer comes with its slice's length.
    let find = |text: &str| unsafe {
        libc::memmem(bytes.as_ptr().cast(), bytes.len(), text.as_ptr().cast(), text.len())
    };
    Ok(texts.iter().any(|text| !find(text).is_null()))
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
