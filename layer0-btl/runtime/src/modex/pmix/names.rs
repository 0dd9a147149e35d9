//! The launcher's directory of service names. PRRTE has one, and Slurm has none.

use std::ffi::CString;
use std::ptr;

use super::Pmix;
use super::ffi::{self, Info, PData, Status, Value};
use crate::modex::digest;
use crate::modex::pmi::field;

impl Pmix {
    /// Does what a line of PMI-1 asks, if it is about names. Only a look-up gives a port.
    pub fn serve_name_request(&self, line: &str) -> Option<Result<String, String>> {
        let service = field(line, "service").ok()?;
        Some(match field(line, "cmd").ok()? {
            "publish_name" => self.publish(service, field(line, "port").ok()?).map(|()| "".into()),
            "unpublish_name" => self.unpublish(service).map(|()| "".into()),
            _ => self.look_up(service),
        })
    }

    fn publish(&self, service: &str, port: &str) -> Result<(), String> {
        let port = CString::new(port).expect("a port comes in hex");
        let entry = Info::new(&key(service), Value::of_text(&port));
        // SAFETY: the entry and its text outlive the call, which copies them.
        self.verdict(unsafe { (self.library.publish)(&entry, 1) })
    }

    fn unpublish(&self, service: &str) -> Result<(), String> {
        let key = key(service);
        let mut keys = [key.as_ptr().cast_mut(), ptr::null_mut()];
        // SAFETY: the list ends with null, and is only read.
        self.verdict(unsafe { (self.library.unpublish)(keys.as_mut_ptr(), ptr::null(), 0) })
    }

    fn look_up(&self, service: &str) -> Result<String, String> {
        let mut found =
            PData { proc: self.me, key: ffi::padded(&key(service)), value: Value::NONE };
        // SAFETY: the call fills in `found`, whose value is not used after it has been taken.
        let port = unsafe {
            self.verdict((self.library.lookup)(&mut found, 1, ptr::null(), 0))?;
            found.value.take_bytes()
        };
        Ok(String::from_utf8_lossy(&port.unwrap_or_default()).into())
    }

    fn verdict(&self, status: Status) -> Result<(), String> {
        match status {
            ffi::SUCCESS => Ok(()),
            ffi::ERR_NOT_FOUND => Err("nobody has published that name".into()),
            ffi::ERR_NOT_SUPPORTED => Err("this PMIx launcher keeps no directory of names; pass \
                 the port's name in a file, or use Glass MPI's mpiexec"
                .into()),
            _ => Err(format!("the PMIx launcher refused: {}", self.library.describe(status))),
        }
    }
}

/// A service's name may be longer than a key.
fn key(service: &str) -> CString {
    CString::new(format!("glass-name-{:016x}", digest(service))).expect("it has no zero byte")
}
