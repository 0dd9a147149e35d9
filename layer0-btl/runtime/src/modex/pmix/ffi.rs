//! The part of `pmix.h` that we use. It is the same from PMIx 2 to 6, all of which are `libpmix.so.2`.

use std::ffi::{CStr, c_char, c_int, c_void};

pub type Status = c_int;

pub const SUCCESS: Status = 0;
pub const ERR_TIMEOUT: Status = -24;
pub const ERR_NOT_FOUND: Status = -46;
pub const ERR_NOT_SUPPORTED: Status = -47;
pub const ERR_LOST_CONNECTION: Status = -61;
/// What PMIx 3 and older say instead.
pub const ERR_LOST_CONNECTION_TO_SERVER: Status = -101;
/// A nonblocking call has finished at once, and will not call back.
pub const OPERATION_SUCCEEDED: Status = -157;

pub const BOOL: u16 = 1;
pub const STRING: u16 = 3;
pub const INT: u16 = 6;
pub const UINT32: u16 = 14;
pub const BYTE_OBJECT: u16 = 27;

pub const GLOBAL: u8 = 3;
pub const RANK_WILDCARD: u32 = u32::MAX - 1;

pub const JOB_SIZE: &CStr = c"pmix.job.size";
pub const LOCAL_SIZE: &CStr = c"pmix.local.size";
pub const UNIV_SIZE: &CStr = c"pmix.univ.size";
pub const APPNUM: &CStr = c"pmix.appnum";
pub const COLLECT_DATA: &CStr = c"pmix.collect";
pub const OPTIONAL: &CStr = c"pmix.optional";

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Proc {
    pub nspace: [u8; 256],
    pub rank: u32,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct ByteObject {
    pub bytes: *mut c_char,
    pub size: usize,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub union Data {
    pub flag: bool,
    pub string: *mut c_char,
    pub uint32: u32,
    pub bo: ByteObject,
    /// As long as the longest member.
    pub room: [usize; 3],
}

#[repr(C)]
pub struct Value {
    pub kind: u16,
    pub data: Data,
}

#[repr(C)]
pub struct Info {
    pub key: [u8; 512],
    pub flags: u32,
    pub value: Value,
}

#[repr(C)]
pub struct PData {
    pub proc: Proc,
    pub key: [u8; 512],
    pub value: Value,
}

pub type OpCallback = unsafe extern "C" fn(Status, *mut c_void);
pub type EventHandler = unsafe extern "C" fn(
    usize,
    Status,
    *const Proc,
    *mut Info,
    usize,
    *mut Info,
    usize,
    *const c_void,
    *mut c_void,
);
pub type Registered = unsafe extern "C" fn(Status, usize, *mut c_void);
pub type Abort = unsafe extern "C" fn(c_int, *const c_char, *mut Proc, usize) -> Status;

/// Each is `PMIx_` and its name with a capital letter.
pub struct Functions {
    pub init: unsafe extern "C" fn(*mut Proc, *mut Info, usize) -> Status,
    pub finalize: unsafe extern "C" fn(*const Info, usize) -> Status,
    pub abort: Abort,
    pub put: unsafe extern "C" fn(u8, *const c_char, *mut Value) -> Status,
    pub commit: unsafe extern "C" fn() -> Status,
    pub fence_nb: unsafe extern "C" fn(
        *const Proc,
        usize,
        *const Info,
        usize,
        OpCallback,
        *mut c_void,
    ) -> Status,
    pub get: unsafe extern "C" fn(
        *const Proc,
        *const c_char,
        *const Info,
        usize,
        *mut *mut Value,
    ) -> Status,
    pub publish: unsafe extern "C" fn(*const Info, usize) -> Status,
    pub lookup: unsafe extern "C" fn(*mut PData, usize, *const Info, usize) -> Status,
    pub unpublish: unsafe extern "C" fn(*mut *mut c_char, *const Info, usize) -> Status,
    pub register_event_handler: unsafe extern "C" fn(
        *mut Status,
        usize,
        *mut Info,
        usize,
        EventHandler,
        Registered,
        *mut c_void,
    ) -> Status,
    pub error_string: unsafe extern "C" fn(Status) -> *const c_char,
}

impl Value {
    pub const NONE: Value = Value { kind: 0, data: Data { room: [0; 3] } };

    /// It borrows `bytes`.
    pub fn of_bytes(bytes: &[u8]) -> Value {
        let bo = ByteObject { bytes: bytes.as_ptr().cast_mut().cast(), size: bytes.len() };
        Value { kind: BYTE_OBJECT, data: Data { bo } }
    }

    /// It borrows `text`.
    pub fn of_text(text: &CStr) -> Value {
        Value { kind: STRING, data: Data { string: text.as_ptr().cast_mut() } }
    }

    /// Copies a string or a byte object, and frees it. Before 4.2, only a macro did that.
    ///
    /// # Safety
    /// libpmix has filled in this value, and nothing uses it afterwards.
    pub unsafe fn take_bytes(&self) -> Option<Vec<u8>> {
        // SAFETY: `kind` says which member is set, and libpmix allocates with `malloc`.
        unsafe {
            let (start, len) = match self.kind {
                BYTE_OBJECT if !self.data.bo.bytes.is_null() => {
                    (self.data.bo.bytes, self.data.bo.size)
                }
                STRING if !self.data.string.is_null() => {
                    (self.data.string, CStr::from_ptr(self.data.string).count_bytes())
                }
                _ => return None,
            };
            let bytes = std::slice::from_raw_parts(start.cast(), len).to_vec();
            glass_os::free(start.cast());
            Some(bytes)
        }
    }
}

impl Info {
    pub fn new(key: &CStr, value: Value) -> Info {
        Info { key: padded(key), flags: 0, value }
    }

    /// Turns on the option `key`.
    pub fn flag(key: &CStr) -> Info {
        Info::new(key, Value { kind: BOOL, data: Data { flag: true } })
    }
}

pub fn padded(key: &CStr) -> [u8; 512] {
    let mut room = [0; 512];
    room[..key.count_bytes()].copy_from_slice(key.to_bytes());
    room
}

#[cfg(test)]
mod tests {
    use std::fmt::Write;
    use std::fs;
    use std::mem::offset_of;
    use std::process::Command;

    use super::*;

    /// [`Functions`] in C. An assignment to a pointer of another type is an error.
    const PROTOTYPES: &str = "
        typedef pmix_proc_t P; typedef pmix_info_t I; typedef pmix_value_t V; typedef size_t N;
        int (*init)(P *, I *, N) = PMIx_Init;
        int (*finalize)(const I *, N) = PMIx_Finalize;
        int (*abort_)(int, const char *, P *, N) = PMIx_Abort;
        int (*put)(uint8_t, const char *, V *) = PMIx_Put;
        int (*commit)(void) = PMIx_Commit;
        int (*fence)(const P *, N, const I *, N, void (*)(int, void *), void *) = PMIx_Fence_nb;
        int (*get)(const P *, const char *, const I *, N, V **) = PMIx_Get;
        int (*publish)(const I *, N) = PMIx_Publish;
        int (*lookup)(pmix_pdata_t *, N, const I *, N) = PMIx_Lookup;
        int (*unpublish)(char **, const I *, N) = PMIx_Unpublish;
        int (*register_)(int *, N, I *, N,
            void (*)(N, int, const P *, I *, N, I *, N, pmix_event_notification_cbfunc_fn_t, void *),
            void (*)(int, N, void *), void *) = PMIx_Register_event_handler;
        const char *(*error_string)(int) = PMIx_Error_string;
    ";

    #[test]
    #[ignore = "needs libpmix-dev and pkg-config"]
    fn the_declarations_agree_with_the_headers() {
        let mut text = format!("#include <pmix.h>\n#include <stddef.h>\n{PROTOTYPES}");
        let mut claim = |claim: String| writeln!(text, "_Static_assert({claim}, \"\");").unwrap();
        macro_rules! each {
            ($($name:ident)*) => { [$((stringify!($name), $name.into())),*] };
        }
        let numbers: [(&str, i64); _] = each!(SUCCESS ERR_TIMEOUT ERR_NOT_FOUND ERR_NOT_SUPPORTED
            ERR_LOST_CONNECTION ERR_LOST_CONNECTION_TO_SERVER OPERATION_SUCCEEDED BOOL STRING INT
            UINT32 BYTE_OBJECT GLOBAL RANK_WILDCARD);
        numbers.iter().for_each(|(name, value)| claim(format!("(PMIX_{name}) == {value}")));
        let keys: [(&str, &CStr); _] =
            each!(JOB_SIZE LOCAL_SIZE UNIV_SIZE APPNUM COLLECT_DATA OPTIONAL);
        keys.iter()
            .for_each(|(name, key)| claim(format!("!__builtin_strcmp(PMIX_{name}, {key:?})")));
        for (expression, value) in [
            ("sizeof(P)", size_of::<Proc>()),
            ("offsetof(P, rank)", offset_of!(Proc, rank)),
            ("sizeof(V)", size_of::<Value>()),
            ("sizeof(((V *)0)->type)", size_of::<u16>()),
            ("offsetof(V, data)", offset_of!(Value, data)),
            ("offsetof(pmix_byte_object_t, size)", offset_of!(ByteObject, size)),
            ("sizeof(I)", size_of::<Info>()),
            ("offsetof(I, flags)", offset_of!(Info, flags)),
            ("offsetof(I, value)", offset_of!(Info, value)),
            ("sizeof(pmix_pdata_t)", size_of::<PData>()),
            ("offsetof(pmix_pdata_t, key)", offset_of!(PData, key)),
            ("offsetof(pmix_pdata_t, value)", offset_of!(PData, value)),
        ] {
            claim(format!("{expression} == {value}"));
        }
        let source = tempfile::NamedTempFile::with_suffix(".c").unwrap();
        fs::write(&source, text).unwrap();

        let folder = Command::new("pkg-config").args(["--variable=includedir", "pmix"]).output();
        let folder = String::from_utf8(folder.unwrap().stdout).unwrap();
        let mut compiler = Command::new("cc");
        compiler.args(["-fsyntax-only", "-Werror", "-isystem", folder.trim()]).arg(source.path());
        assert!(compiler.status().unwrap().success(), "against the headers in {folder}");
    }
}
