//! Holds `abi.rs` against libfabric's headers. `CPATH` can name another release's.

use std::io::Write;
use std::mem::offset_of;
use std::process::{Command, Stdio};

use super::abi::*;

macro_rules! constants {
    ($($name:ident)*) => { [$(format!("(uint64_t){} == {}u", stringify!($name), $name)),*] };
}

macro_rules! fields {
    ($($structure:ident: $($field:ident)*;)*) => {
        [$($(format!(
            "offsetof(struct {0}, {1}) == {2} && sizeof ((struct {0} *)0)->{1} == {3}",
            stringify!($structure),
            stringify!($field).trim_start_matches("r#"),
            offset_of!($structure, $field),
            size_of_field(|it: &$structure| &it.$field),
        )),*),*]
    };
}

/// Those that we allocate must have room for all that libfabric writes or reads.
macro_rules! sizes {
    ($relation:literal: $($structure:ident)*) => {
        [$(format!(
            "sizeof(struct {}) {} {}", stringify!($structure), $relation, size_of::<$structure>()
        )),*]
    };
}

fn size_of_field<S, F>(_: fn(&S) -> &F) -> usize {
    size_of::<F>()
}

#[test]
#[ignore = "needs libfabric's headers"]
fn our_declarations_agree_with_the_headers() {
    let constants = constants!(
        FI_TAGGED FI_RECV FI_SEND FI_PEEK FI_COMPLETION FI_LOCAL_COMM FI_REMOTE_COMM FI_CONTEXT2
        FI_SOURCE FI_ASYNC_IOV FI_CONTEXT FI_ORDER_SAS FI_ADDR_UNSPEC FI_MR_LOCAL FI_MR_VIRT_ADDR
        FI_MR_ALLOCATED FI_MR_PROV_KEY FI_MR_ENDPOINT FI_EP_RDM FI_THREAD_DOMAIN FI_PROGRESS_MANUAL
        FI_RM_ENABLED FI_CQ_FORMAT_TAGGED FI_WAIT_NONE FI_WAIT_FD FI_GETWAIT FI_ENABLE FI_EAGAIN
        FI_EINTR FI_ENOMSG FI_ECANCELED FI_EAVAIL
    );
    let fields = fields! {
        fi_info: next caps mode tx_attr rx_attr ep_attr domain_attr fabric_attr;
        fi_tx_attr: op_flags msg_order inject_size iov_limit;
        fi_rx_attr: op_flags msg_order size iov_limit;
        fi_ep_attr: r#type max_msg_size mem_tag_format;
        fi_domain_attr: name threading data_progress resource_mgmt mr_mode;
        fi_fabric_attr: prov_name;
        fi_av_attr: r#type count;
        fi_cq_attr: size format wait_obj;
        fi_cq_tagged_entry: op_context len;
        fi_cq_err_entry: op_context err err_data_size;
        fi_msg_tagged: msg_iov desc iov_count addr tag ignore context data;
        iovec: iov_base iov_len;
        fid: ops;
        fi_ops: close bind control;
        fid_fabric: ops;
        fi_ops_fabric: domain trywait;
        fid_domain: ops mr;
        fi_ops_domain: av_open cq_open endpoint;
        fi_ops_mr: reg;
        fid_mr: mem_desc;
        fid_av: ops;
        fi_ops_av: insert;
        fid_cq: ops;
        fi_ops_cq: read readerr;
        fid_ep: ops cm tagged;
        fi_ops_ep: cancel;
        fi_ops_cm: getname;
        fi_ops_tagged: recvmsg sendmsg inject;
    };
    let elements = sizes!("==": fi_cq_tagged_entry iovec);
    let others = sizes!("<=": fi_av_attr fi_cq_attr fi_cq_err_entry fi_msg_tagged fi_context2);

    let mut command = Command::new("cc");
    let mut cc = command.args(["-fsyntax-only", "-xc", "-"]).stdin(Stdio::piped()).spawn().unwrap();
    let mut source = cc.stdin.take().unwrap();
    for header in ["fi_cm", "fi_errno", "fi_tagged"] {
        writeln!(source, "#include <rdma/{header}.h>").unwrap();
    }
    for claim in [&constants[..], &fields, &elements, &others].concat() {
        writeln!(source, "_Static_assert({claim}, \"{claim}\");").unwrap();
    }
    drop(source);
    assert!(cc.wait().unwrap().success());
}
