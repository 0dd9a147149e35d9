//! The part of libfabric's ABI that we use, under its own names.
//!
//! Later releases only add fields at the end. A structure that libfabric allocates is therefore
//! declared up to the last field that we read. `layout.rs` holds all this against the real headers.

use std::ffi::{c_char, c_int, c_void};

pub type Pointer = *mut c_void;
/// The place of a function that we never call.
type Unused = usize;

pub const FI_TAGGED: u64 = 1 << 3;
pub const FI_RECV: u64 = 1 << 10;
pub const FI_SEND: u64 = 1 << 11;
pub const FI_PEEK: u64 = 1 << 19;
pub const FI_COMPLETION: u64 = 1 << 24;
pub const FI_LOCAL_COMM: u64 = 1 << 51;
pub const FI_REMOTE_COMM: u64 = 1 << 52;
pub const FI_SOURCE: u64 = 1 << 57;
pub const FI_CONTEXT2: u64 = 1 << 52;
pub const FI_ASYNC_IOV: u64 = 1 << 57;
pub const FI_CONTEXT: u64 = 1 << 59;
pub const FI_ORDER_SAS: u64 = 1 << 8;
pub const FI_ADDR_UNSPEC: u64 = u64::MAX;

pub const FI_MR_LOCAL: c_int = 1 << 2;
pub const FI_MR_VIRT_ADDR: c_int = 1 << 4;
pub const FI_MR_ALLOCATED: c_int = 1 << 5;
pub const FI_MR_PROV_KEY: c_int = 1 << 6;
pub const FI_MR_ENDPOINT: c_int = 1 << 9;

pub const FI_EP_RDM: c_int = 3;
pub const FI_THREAD_DOMAIN: c_int = 3;
pub const FI_PROGRESS_MANUAL: c_int = 2;
pub const FI_RM_ENABLED: c_int = 2;
pub const FI_CQ_FORMAT_TAGGED: c_int = 4;
pub const FI_WAIT_NONE: c_int = 0;
pub const FI_WAIT_FD: c_int = 3;
pub const FI_GETWAIT: c_int = 5;
pub const FI_ENABLE: c_int = 6;

pub const FI_EAGAIN: c_int = libc::EAGAIN;
pub const FI_EINTR: c_int = libc::EINTR;
pub const FI_ENOMSG: c_int = libc::ENOMSG;
pub const FI_ECANCELED: c_int = libc::ECANCELED;
pub const FI_EAVAIL: c_int = 259;

#[repr(C)]
pub struct fi_info {
    pub next: *mut fi_info,
    pub caps: u64,
    pub mode: u64,
    addr_format: u32,
    src_addrlen: usize,
    dest_addrlen: usize,
    src_addr: Pointer,
    dest_addr: Pointer,
    handle: Pointer,
    pub tx_attr: *mut fi_tx_attr,
    pub rx_attr: *mut fi_rx_attr,
    pub ep_attr: *mut fi_ep_attr,
    pub domain_attr: *mut fi_domain_attr,
    pub fabric_attr: *mut fi_fabric_attr,
}

#[repr(C)]
pub struct fi_tx_attr {
    caps: u64,
    mode: u64,
    pub op_flags: u64,
    pub msg_order: u64,
    comp_order: u64,
    pub inject_size: usize,
    size: usize,
    pub iov_limit: usize,
}

#[repr(C)]
pub struct fi_rx_attr {
    caps: u64,
    mode: u64,
    pub op_flags: u64,
    pub msg_order: u64,
    comp_order: u64,
    total_buffered_recv: usize,
    pub size: usize,
    pub iov_limit: usize,
}

#[repr(C)]
pub struct fi_ep_attr {
    pub r#type: c_int,
    protocol: u32,
    protocol_version: u32,
    pub max_msg_size: usize,
    msg_prefix_size: usize,
    max_order_raw_size: usize,
    max_order_war_size: usize,
    max_order_waw_size: usize,
    pub mem_tag_format: u64,
}

#[repr(C)]
pub struct fi_domain_attr {
    domain: Pointer,
    pub name: *const c_char,
    pub threading: c_int,
    control_progress: c_int,
    pub data_progress: c_int,
    pub resource_mgmt: c_int,
    av_type: c_int,
    pub mr_mode: c_int,
}

#[repr(C)]
pub struct fi_fabric_attr {
    fabric: Pointer,
    name: *const c_char,
    pub prov_name: *const c_char,
}

#[repr(C)]
#[derive(Default)]
pub struct fi_av_attr {
    pub r#type: c_int,
    pub rx_ctx_bits: c_int,
    pub count: usize,
    pub ep_per_node: usize,
    pub name: *const c_char,
    pub map_addr: Pointer,
    pub flags: u64,
}

#[repr(C)]
#[derive(Default)]
pub struct fi_cq_attr {
    pub size: usize,
    pub flags: u64,
    pub format: c_int,
    pub wait_obj: c_int,
    pub signaling_vector: c_int,
    pub wait_cond: c_int,
    pub wait_set: Pointer,
}

#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct fi_cq_tagged_entry {
    pub op_context: Pointer,
    flags: u64,
    pub len: usize,
    buf: Pointer,
    data: u64,
    tag: u64,
}

#[repr(C)]
#[derive(Default)]
pub struct fi_cq_err_entry {
    pub op_context: Pointer,
    flags: u64,
    len: usize,
    buf: Pointer,
    data: u64,
    tag: u64,
    olen: usize,
    pub err: c_int,
    prov_errno: c_int,
    err_data: Pointer,
    pub err_data_size: usize,
    /// Since 1.20.
    src_addr: u64,
}

#[repr(C)]
#[derive(Default)]
pub struct fi_msg_tagged {
    pub msg_iov: *const iovec,
    pub desc: *mut Pointer,
    pub iov_count: usize,
    pub addr: u64,
    pub tag: u64,
    pub ignore: u64,
    pub context: Pointer,
    pub data: u64,
}

#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct iovec {
    pub iov_base: *mut u8,
    pub iov_len: usize,
}

#[repr(C)]
#[derive(Default)]
pub struct fi_context2 {
    internal: [usize; 8],
}

// An object begins with a `fid`, and goes on with tables of functions. In C, `fi_tsendmsg(ep, ...)`
// is an inline function that calls `ep->tagged->sendmsg(ep, ...)`.

#[repr(C)]
pub struct fid {
    fclass: usize,
    context: Pointer,
    pub ops: *const fi_ops,
}

#[repr(C)]
pub struct fi_ops {
    size: usize,
    pub close: unsafe extern "C" fn(*mut fid) -> c_int,
    pub bind: unsafe extern "C" fn(*mut fid, *mut fid, u64) -> c_int,
    pub control: unsafe extern "C" fn(*mut fid, c_int, Pointer) -> c_int,
}

/// Makes an object from its parent and its attributes.
type Open<Parent, Attributes, New> =
    unsafe extern "C" fn(*mut Parent, *mut Attributes, *mut *mut New, Pointer) -> c_int;

#[repr(C)]
pub struct fid_fabric {
    fid: fid,
    pub ops: *const fi_ops_fabric,
}

#[repr(C)]
pub struct fi_ops_fabric {
    size: usize,
    pub domain: Open<fid_fabric, fi_info, fid_domain>,
    _others: [Unused; 3],
    pub trywait: unsafe extern "C" fn(*mut fid_fabric, *mut *mut fid, c_int) -> c_int,
}

#[repr(C)]
pub struct fid_domain {
    fid: fid,
    pub ops: *const fi_ops_domain,
    pub mr: *const fi_ops_mr,
}

#[repr(C)]
pub struct fi_ops_domain {
    size: usize,
    pub av_open: Open<fid_domain, fi_av_attr, fid_av>,
    pub cq_open: Open<fid_domain, fi_cq_attr, fid_cq>,
    pub endpoint: Open<fid_domain, fi_info, fid_ep>,
}

#[repr(C)]
#[rustfmt::skip]
pub struct fi_ops_mr {
    size: usize,
    pub reg: unsafe extern "C" fn(
        *mut fid, *const u8, usize, u64, u64, u64, u64, *mut *mut fid_mr, Pointer,
    ) -> c_int,
}

#[repr(C)]
pub struct fid_mr {
    fid: fid,
    pub mem_desc: Pointer,
}

#[repr(C)]
pub struct fid_av {
    fid: fid,
    pub ops: *const fi_ops_av,
}

#[repr(C)]
pub struct fi_ops_av {
    size: usize,
    pub insert:
        unsafe extern "C" fn(*mut fid_av, *const u8, usize, *mut u64, u64, Pointer) -> c_int,
}

#[repr(C)]
pub struct fid_cq {
    fid: fid,
    pub ops: *const fi_ops_cq,
}

#[repr(C)]
pub struct fi_ops_cq {
    size: usize,
    pub read: unsafe extern "C" fn(*mut fid_cq, *mut fi_cq_tagged_entry, usize) -> isize,
    readfrom: Unused,
    pub readerr: unsafe extern "C" fn(*mut fid_cq, *mut fi_cq_err_entry, u64) -> isize,
}

#[repr(C)]
pub struct fid_ep {
    fid: fid,
    pub ops: *const fi_ops_ep,
    pub cm: *const fi_ops_cm,
    msg: Pointer,
    rma: Pointer,
    pub tagged: *const fi_ops_tagged,
}

#[repr(C)]
pub struct fi_ops_ep {
    size: usize,
    pub cancel: unsafe extern "C" fn(*mut fid, Pointer) -> isize,
}

#[repr(C)]
pub struct fi_ops_cm {
    size: usize,
    setname: Unused,
    pub getname: unsafe extern "C" fn(*mut fid, *mut u8, *mut usize) -> c_int,
}

/// Starts a send or a receive, with flags.
pub type Start = unsafe extern "C" fn(*mut fid_ep, *const fi_msg_tagged, u64) -> isize;

#[repr(C)]
pub struct fi_ops_tagged {
    size: usize,
    recv: Unused,
    recvv: Unused,
    pub recvmsg: Start,
    send: Unused,
    sendv: Unused,
    pub sendmsg: Start,
    pub inject: unsafe extern "C" fn(*mut fid_ep, *const u8, usize, u64, u64) -> isize,
}
