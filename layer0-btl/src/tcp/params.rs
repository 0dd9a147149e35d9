//! The `tcp` BTL's parameters.

use std::rc::Rc;

use glass_runtime::mca::{Kind, Param, Params};
use glass_runtime::tuning;

use super::TcpBtl;
use crate::component::Component;
use crate::limits::{MAX_PAYLOAD, eager_limit_param};
use crate::{Btl, Limits, Result, Runtime};

const EAGER_LIMIT: Param = eager_limit_param("btl_tcp_eager_limit", "128k");
const MAX_SEND_SIZE: Param = Param {
    name: "btl_tcp_max_send_size",
    default: "1m",
    kind: Kind::Int(64, MAX_PAYLOAD as i64),
    level: 4,
    help: "The size of the pieces in which a large message is written.",
};
const LINKS: Param = Param {
    name: "btl_tcp_links",
    default: "1",
    kind: Kind::Int(1, 16),
    level: 4,
    help: "Connections to each peer. Large messages are striped over them.",
};
pub(super) const IF_INCLUDE: Param = Param {
    name: "btl_tcp_if_include",
    default: "",
    kind: Kind::Text,
    level: 1,
    help: "Between hosts, use only these interfaces or subnets, such as eth0,192.0.2.0/24.",
};
pub(super) const IF_EXCLUDE: Param = Param {
    name: "btl_tcp_if_exclude",
    default: "",
    kind: Kind::Text,
    level: 1,
    help: "Between hosts, avoid these interfaces or subnets, unless btl_tcp_if_include is set.",
};
pub(super) const PORT_MIN: Param = Param {
    name: "btl_tcp_port_min_v4",
    default: "0",
    kind: Kind::Int(0, 65535),
    level: 2,
    help: "The first port to listen on, for IPv4 and IPv6 alike. With 0 the kernel picks one.",
};
pub(super) const PORT_RANGE: Param = Param {
    name: "btl_tcp_port_range_v4",
    default: "65535",
    kind: Kind::Int(1, 65535),
    level: 2,
    help: "How many ports to try, from the first.",
};
pub(super) const OTHER_HOSTS: Param = Param {
    name: "btl_tcp_other_hosts",
    default: "0",
    kind: Kind::Bool,
    level: 2,
    help: "Listen beyond loopback even in a job on one host, to connect to jobs on other hosts.",
};
pub(super) const ACCEPT_TIMEOUT: Param = Param {
    name: "btl_tcp_accept_timeout",
    default: "120",
    kind: Kind::Int(1, 1 << 31),
    level: 2,
    help: "Seconds that MPI_Comm_connect waits to be accepted, and MPI_Comm_spawn for its children.",
};
pub(super) const CONNECT_TIMEOUT: Param = Param {
    name: "btl_tcp_connect_timeout",
    default: "4",
    kind: Kind::Int(1, 86400),
    level: 4,
    help: "Seconds to wait for one of a peer's addresses before trying the next.",
};
pub(super) const PEER_TIMEOUT: Param = Param {
    name: "btl_tcp_peer_timeout",
    default: "60",
    kind: Kind::Int(0, 86400),
    level: 3,
    help: "Seconds without an answer from a peer's host that end the job. 0 sets no limit.",
};

pub(crate) const COMPONENT: Component = Component {
    name: "tcp",
    params: &[
        EAGER_LIMIT,
        MAX_SEND_SIZE,
        LINKS,
        IF_INCLUDE,
        IF_EXCLUDE,
        PORT_MIN,
        PORT_RANGE,
        OTHER_HOSTS,
        ACCEPT_TIMEOUT,
        CONNECT_TIMEOUT,
        PEER_TIMEOUT,
        tuning::TCP_GATHER_BURSTS,
    ],
    open,
};

fn open(runtime: &Rc<Runtime>) -> Result<Vec<Box<dyn Btl>>> {
    (0..runtime.params.size(&LINKS)?).map(|_| Ok(Box::new(TcpBtl::open(runtime)?) as _)).collect()
}

pub(super) fn limits(params: &Params) -> Result<Limits> {
    Ok(Limits {
        name: "tcp",
        exclusivity: 100,
        eager_limit: params.size(&EAGER_LIMIT)?,
        max_send_size: params.size(&MAX_SEND_SIZE)?,
        latency: 100,
        bandwidth: 10_000,
        shared_memory: false,
    })
}
