//! The client side of PMIx, which `srun --mpi=pmix`, `prterun` and Open MPI's `mpirun` serve.
//!
//! PMIx fixes a library's interface and no wire protocol, so this calls libpmix, loaded at run time.
//! That library has a thread of its own, on which it calls back.
#![allow(unsafe_code)]

mod ffi;
mod library;
mod names;

use std::ffi::{CStr, c_void};
use std::io::{self, Write};
use std::ptr;
use std::sync::{Arc, Mutex};

use glass_os::{Descriptor, Doorbell};

use self::ffi::{Functions, Info, Proc, Status, Value};
use super::Store;
use crate::{Error, Result};

const ENTRY: &CStr = c"glass.entry";

pub(super) struct Pmix {
    library: Functions,
    me: Proc,
    fence: Arc<Fence>,
    is_in_fence: bool,
    has_fenced: bool,
    /// This rank began with a session, and did not wait for the others.
    pub started_alone: bool,
}

/// What a fence shares with its callback.
struct Fence {
    outcome: Mutex<Option<Status>>,
    doorbell: Doorbell,
    /// It has every host fetch all the entries, so that reading one later asks no other host.
    collect: Info,
}

// SAFETY: `collect` holds no pointer, and is never changed.
unsafe impl Send for Fence {}
// SAFETY: as above.
unsafe impl Sync for Fence {}

/// Ends the job through its PMIx launcher.
#[derive(Clone, Copy)]
pub struct PmixAbort(ffi::Abort);

impl PmixAbort {
    /// It may allocate, and wait for the launcher, so call it under a timer.
    pub fn request(self, exit_code: i32) {
        // SAFETY: the library stays loaded, and refuses once it has been finalized. No list means all.
        unsafe { (self.0)(exit_code, c"the program aborted".as_ptr(), ptr::null_mut(), 0) };
    }
}

impl Pmix {
    /// Connects to the launcher that the environment names.
    pub fn connect() -> Result<Pmix> {
        let (library, mut me) = (Functions::load()?, Proc { nspace: [0; 256], rank: 0 });
        // SAFETY: the call fills in `me`.
        let init = || unsafe { (library.init)(&mut me, ptr::null_mut(), 0) };
        let status = glass_os::above_stdio(|| glass_os::with_signals_blocked(init));
        if status != ffi::SUCCESS {
            return Err(Error::Launcher(format!(
                "PMIX_RANK is set, but the PMIx launcher does not answer ({}). To run as a job of \
                 one, unset PMIX_RANK; for more, use Glass MPI's `mpiexec -n N PROGRAM`",
                library.describe(status)
            )));
        }
        follow_launcher(&library);
        let doorbell = Doorbell::new().map_err(Error::system("make a doorbell to sleep on"))?;
        let fence =
            Fence { outcome: None.into(), doorbell, collect: Info::flag(ffi::COLLECT_DATA) };
        let (fence, is_in_fence, has_fenced, started_alone) = (fence.into(), false, false, false);
        Ok(Pmix { library, me, fence, is_in_fence, has_fenced, started_alone })
    }

    pub fn rank(&self) -> u32 {
        self.me.rank
    }

    /// What tells this job from all others.
    pub fn job(&self) -> [u8; 256] {
        self.me.nspace
    }

    pub fn size(&self) -> Result<usize> {
        let size =
            self.number(ffi::RANK_WILDCARD, ffi::JOB_SIZE).filter(|&size| size > self.rank());
        let why = "the PMIx launcher does not say how many ranks the job has";
        size.map(|size| size as usize).ok_or(Error::Launcher(why.into()))
    }

    /// How many of the job's ranks run on this machine.
    pub fn local_size(&self) -> Option<usize> {
        self.number(ffi::RANK_WILDCARD, ffi::LOCAL_SIZE).filter(|&it| it > 0).map(|it| it as usize)
    }

    pub fn universe_size(&self) -> Option<i32> {
        self.number(ffi::RANK_WILDCARD, ffi::UNIV_SIZE)?.try_into().ok().filter(|&size| size > 0)
    }

    pub fn program_number(&self) -> Option<i32> {
        self.number(self.rank(), ffi::APPNUM)?.try_into().ok()
    }

    pub fn abort(&self) -> PmixAbort {
        PmixAbort(self.library.abort)
    }

    /// Have all ranks published their entries?
    pub fn have_all_started(&mut self) -> Result<bool> {
        Ok(self.has_fenced || self.barrier_is_over()?)
    }

    /// A fact that the launcher gave at the start. It is not asked for one that it left out.
    fn number(&self, rank: u32, key: &CStr) -> Option<u32> {
        let read = |value: &Value| match value.kind {
            // SAFETY: `kind` says that those four bytes are set. Slurm gives some facts as an `int`.
            ffi::UINT32 | ffi::INT => Some(unsafe { value.data.uint32 }),
            _ => None,
        };
        self.fetch(rank, key, &[Info::flag(ffi::OPTIONAL)], read).ok()?
    }

    fn fetch<T>(
        &self,
        rank: u32,
        key: &CStr,
        options: &[Info],
        read: impl FnOnce(&Value) -> T,
    ) -> Result<T, Status> {
        let (owner, mut value) = (Proc { rank, ..self.me }, ptr::null_mut());
        let list = options.first().map_or(ptr::null(), ptr::from_ref);
        // SAFETY: the arguments outlive the call. It leaves a value from `malloc`, or null.
        unsafe {
            let status = (self.library.get)(&owner, key.as_ptr(), list, options.len(), &mut value);
            let answer =
                value.as_ref().filter(|_| status == ffi::SUCCESS).map(read).ok_or(status)?;
            glass_os::free(value.cast());
            Ok(answer)
        }
    }

    fn check(&self, doing: &str, status: Status) -> Result<()> {
        let fix = match status {
            ffi::SUCCESS => return Ok(()),
            ffi::ERR_TIMEOUT => {
                "; under Slurm, give slow ranks more seconds with SLURM_PMIX_TIMEOUT"
            }
            _ => "",
        };
        let cause = self.library.describe(status);
        Err(Error::Launcher(format!("the PMIx launcher could not {doing}: {cause}{fix}")))
    }
}

impl Store for Pmix {
    fn put(&mut self, entry: &[u8]) -> Result<()> {
        // SAFETY: the value and its bytes outlive the call, which copies them.
        let status =
            unsafe { (self.library.put)(ffi::GLOBAL, ENTRY.as_ptr(), &mut Value::of_bytes(entry)) };
        self.check("take this rank's address", status)?;
        // SAFETY: it takes no pointer.
        self.check("take this rank's address", unsafe { (self.library.commit)() })
    }

    fn get(&mut self, rank: u32) -> Result<Vec<u8>> {
        // SAFETY: `fetch` frees the value straight afterwards.
        let entry = self.fetch(rank, ENTRY, &[], |value| unsafe { value.take_bytes() });
        entry.map(Option::unwrap_or_default).map_err(|status| {
            Error::Launcher(format!(
                "the PMIx launcher has no address for rank {rank} ({}); every rank must use Glass MPI",
                self.library.describe(status)
            ))
        })
    }

    fn enter_barrier(&mut self) -> Result<()> {
        unsafe extern "C" fn on_end(status: Status, fence: *mut c_void) {
            // SAFETY: it is the reference that was made for this one call.
            let fence = unsafe { Arc::from_raw(fence.cast::<Fence>()) };
            let mut outcome = fence.outcome.lock().expect("no holder panics");
            *outcome = Some(status);
            fence.doorbell.ring();
        }
        let fence = Arc::into_raw(self.fence.clone()).cast_mut().cast();
        let (options, count) = match self.has_fenced {
            false => (&raw const self.fence.collect, 1),
            true => (ptr::null(), 0),
        };
        self.is_in_fence = true;
        // SAFETY: the options live in `fence`, which lasts until the callback. The library calls that
        // only if it returns success. No list of ranks means all.
        unsafe {
            match (self.library.fence_nb)(ptr::null(), 0, options, count, on_end, fence) {
                ffi::SUCCESS => {}
                ffi::OPERATION_SUCCEEDED => on_end(ffi::SUCCESS, fence),
                failure => on_end(failure, fence),
            }
        }
        Ok(())
    }

    fn barrier_is_over(&mut self) -> Result<bool> {
        if let Some(status) = self.fence.outcome.lock().expect("no holder panics").take() {
            self.fence.doorbell.silence();
            (self.is_in_fence, self.has_fenced) = (false, true);
            self.check("bring the ranks together", status)?;
        }
        Ok(!self.is_in_fence)
    }

    fn descriptor(&self) -> Option<Descriptor> {
        Some(self.fence.doorbell.descriptor())
    }

    fn pmix(&mut self) -> Option<&mut Pmix> {
        Some(self)
    }

    fn finalize(&mut self) -> Result<()> {
        // SAFETY: it is given no options.
        self.check("let this rank go", unsafe { (self.library.finalize)(ptr::null(), 0) })
    }
}

/// Makes sure that this process does not outlive its launcher.
fn follow_launcher(library: &Functions) {
    unsafe extern "C" fn on_loss(
        _: usize,
        _: Status,
        _: *const Proc,
        _: *mut Info,
        _: usize,
        _: *mut Info,
        _: usize,
        _: *const c_void,
        _: *mut c_void,
    ) {
        let _ =
            io::stderr().write_all(b"glassmpi: the PMIx launcher has gone, so this rank ends\n");
        glass_os::exit_at_once(1)
    }
    unsafe extern "C" fn on_registered(_: Status, _: usize, _: *mut c_void) {}
    static LOSSES: [Status; 2] = [ffi::ERR_LOST_CONNECTION, ffi::ERR_LOST_CONNECTION_TO_SERVER];
    let (codes, none) = (LOSSES.as_ptr().cast_mut(), ptr::null_mut());
    // SAFETY: the codes are static, and are only read.
    unsafe {
        (library.register_event_handler)(
            codes,
            LOSSES.len(),
            none,
            0,
            on_loss,
            on_registered,
            none.cast(),
        )
    };
}
