//! Loading libfabric. It exports a few functions, and its objects carry the rest.

use std::ffi::{CStr, c_char, c_int};
use std::mem::{MaybeUninit, transmute_copy};
use std::path::Path;
use std::ptr;

use glass_btl::{Error, Result};

use super::abi::*;

/// Versions of the interface, as `FI_VERSION` packs them. We ask for no later one than we know.
const OLDEST: u32 = 1 << 16 | 9;
const NEWEST: u32 = 1 << 16 | 22;

/// libfabric, which stays loaded for good.
#[derive(Clone, Copy)]
pub struct Library {
    version: u32,
    #[allow(clippy::type_complexity, reason = "it is libfabric's signature")]
    pub(super) getinfo: unsafe extern "C" fn(
        u32,
        *const c_char,
        *const c_char,
        u64,
        *const fi_info,
        *mut *mut fi_info,
    ) -> c_int,
    pub(super) dupinfo: unsafe extern "C" fn(*const fi_info) -> *mut fi_info,
    pub(super) freeinfo: unsafe extern "C" fn(*mut fi_info),
    pub(super) fabric:
        unsafe extern "C" fn(*mut fi_fabric_attr, *mut *mut fid_fabric, Pointer) -> c_int,
    strerror: unsafe extern "C" fn(c_int) -> *const c_char,
}

impl Library {
    /// Loads `file`, which the dynamic loader looks for unless it has a slash.
    pub fn load(file: &str) -> Result<Library> {
        let library = keeping_signal_handlers(|| Library::look_up(Path::new(file)));
        let library = library.map_err(|why| {
            Error::System(format!(
                "cannot load libfabric ({why}); install it (on Debian or Ubuntu: `sudo apt install \
                 libfabric1`), or give its file in the parameter mtl_ofi_library"
            ))
        })?;
        if library.version < OLDEST {
            let version = library.version();
            return Err(Error::System(format!(
                "libfabric {version} is too old; install 1.9 or later"
            )));
        }
        Ok(library)
    }

    fn look_up(file: &Path) -> Result<Library, String> {
        /// # Safety
        /// `F` is the type of that function.
        unsafe fn function<F>(file: &Path, name: &str) -> Result<F, String> {
            // SAFETY: the user has asked for libfabric, and the caller vouches for the type.
            unsafe { glass_os::load_symbol(file, name).map(|address| transmute_copy(&address)) }
        }
        // SAFETY: each type is the one in <rdma/fabric.h> or <rdma/fi_errno.h>.
        unsafe {
            Ok(Library {
                version: function::<extern "C" fn() -> u32>(file, "fi_version")?(),
                getinfo: function(file, "fi_getinfo")?,
                dupinfo: function(file, "fi_dupinfo")?,
                freeinfo: function(file, "fi_freeinfo")?,
                fabric: function(file, "fi_fabric")?,
                strerror: function(file, "fi_strerror")?,
            })
        }
    }

    /// Such as `1.17`.
    pub fn version(&self) -> String {
        format!("{}.{}", self.version >> 16, self.version & 0xffff)
    }

    pub(super) fn interface_version(&self) -> u32 {
        self.version.min(NEWEST)
    }

    pub(super) fn describe(&self, error: c_int) -> String {
        // SAFETY: `fi_strerror` takes any number, and returns a string.
        unsafe { text((self.strerror)(error)) }
    }
}

/// # Safety
/// `string` is null, or ends in a zero.
pub(super) unsafe fn text(string: *const c_char) -> String {
    // SAFETY: the caller's promise.
    let string = (!string.is_null()).then(|| unsafe { CStr::from_ptr(string) });
    string.unwrap_or_default().to_string_lossy().into()
}

/// Debian's libfabric needs `libinfinipath`, which takes these signals over as it is loaded. They
/// belong to the program.
fn keeping_signal_handlers<T>(load: impl FnOnce() -> T) -> T {
    use libc::{SIGABRT, SIGBUS, SIGILL, SIGINT, SIGSEGV, SIGTERM};
    let before = [SIGABRT, SIGBUS, SIGILL, SIGINT, SIGSEGV, SIGTERM].map(|signal| {
        let mut action = MaybeUninit::zeroed();
        // SAFETY: this only reads the handler, into room for one.
        unsafe { libc::sigaction(signal, ptr::null(), action.as_mut_ptr()) };
        (signal, action)
    });
    let loaded = load();
    for (signal, action) in before {
        // SAFETY: it is the handler that was there a moment ago.
        unsafe { libc::sigaction(signal, action.as_ptr(), ptr::null_mut()) };
    }
    loaded
}
