//! Finding libpmix, which only a job under a PMIx launcher needs.

use std::ffi::{CStr, c_void};
use std::path::Path;
use std::{env, mem};

use super::ffi::{Functions, Status};
use crate::{Error, Result};

const NAME: &str = "libpmix.so.2";
/// The parameters are read only once the rank knows its job, so this is a plain variable.
const VARIABLE: &str = "GLASS_PMIX_LIBRARY";

impl Functions {
    /// From the file that the user names, or else the launcher's own, or else the loader's.
    pub fn load() -> Result<Functions> {
        let loaded = match env::var_os(VARIABLE).filter(|file| !file.is_empty()) {
            Some(file) => Functions::from_file(file.as_ref()),
            // Open MPI often has a libpmix of its own, off the loader's path. Slurm's daemon belongs
            // to root and shows nothing, and a container may lack the file.
            None => glass_os::ancestors_library(NAME)
                .and_then(|file| Functions::from_file(file.as_ref()).ok())
                .map_or_else(|| Functions::from_file(NAME.as_ref()), Ok),
        };
        loaded.map_err(|why| {
            Error::Launcher(format!(
                "a PMIx launcher started this program, but libpmix cannot be loaded ({why}). \
                 Install it on every host (libpmix2 in Debian, pmix in Fedora), or set {VARIABLE} \
                 to the path of {NAME}. Or do without it: use `srun -K --mpi=pmi2`, or Glass MPI's \
                 `mpiexec -n N PROGRAM`"
            ))
        })
    }

    fn from_file(file: &Path) -> Result<Functions, String> {
        /// # Safety
        /// `F` must be a pointer to a function of the symbol's type.
        unsafe fn find<F>(file: &Path, name: &str) -> Result<F, String> {
            // SAFETY: the user asked for the library, by choosing a launcher that needs it.
            unsafe {
                glass_os::load_symbol(file, name)
                    .map(|it| mem::transmute_copy::<*mut c_void, F>(&it))
            }
        }
        // SAFETY: a test holds the types against the header.
        unsafe {
            Ok(Functions {
                init: find(file, "PMIx_Init")?,
                finalize: find(file, "PMIx_Finalize")?,
                abort: find(file, "PMIx_Abort")?,
                put: find(file, "PMIx_Put")?,
                commit: find(file, "PMIx_Commit")?,
                fence_nb: find(file, "PMIx_Fence_nb")?,
                get: find(file, "PMIx_Get")?,
                publish: find(file, "PMIx_Publish")?,
                lookup: find(file, "PMIx_Lookup")?,
                unpublish: find(file, "PMIx_Unpublish")?,
                register_event_handler: find(file, "PMIx_Register_event_handler")?,
                error_string: find(file, "PMIx_Error_string")?,
            })
        }
    }

    /// PMIx's name for `status`.
    pub fn describe(&self, status: Status) -> String {
        // SAFETY: it returns a static string for any number.
        unsafe { CStr::from_ptr((self.error_string)(status)) }.to_string_lossy().into()
    }
}
