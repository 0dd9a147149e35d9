//! Where a rank listens, and which of a peer's addresses it tries.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::os::fd::AsRawFd;
use std::{fs, io};

use glass_runtime::mca::Params;
use if_addrs::{IfAddr, Interface};
use ipnet::IpNet;
use nix::sys::resource::{Resource, getrlimit, setrlimit};
use socket2::{Domain, Socket, Type};

use super::params::{IF_EXCLUDE, IF_INCLUDE, OTHER_HOSTS, PORT_MIN, PORT_RANGE};
use crate::{Error, Result, Runtime, Sleep};

const LOOPBACK: IpAddr = IpAddr::V4(Ipv4Addr::LOCALHOST);
const MAX_LISTENERS: usize = 64;

/// A listening port and the networks on which it can be reached.
pub(super) struct Network {
    /// They share the port. There are several if one's queue could not hold every caller.
    pub listeners: Vec<Socket>,
    port: u16,
    /// This host's addresses that the user allows, each with its subnet.
    own: Vec<IpNet>,
}

impl Network {
    /// A job on one host listens on loopback only. No name is ever resolved. The kernel will hold
    /// the connections of so many `callers` while this rank computes.
    pub fn listen(runtime: &Runtime, callers: usize) -> Result<Network> {
        let (params, is_one_host) = (&runtime.params, stays_on_loopback(runtime)?);
        let own = if is_one_host { vec![LOOPBACK.into()] } else { allowed_interfaces(params)? };
        let host = match own.iter().any(|net| net.addr().is_ipv6()) {
            _ if is_one_host => LOOPBACK,
            true => Ipv6Addr::UNSPECIFIED.into(),
            false => Ipv4Addr::UNSPECIFIED.into(),
        };
        let first = params.size(&PORT_MIN)?;
        let last = if first == 0 { 0 } else { (first + params.size(&PORT_RANGE)? - 1).min(65535) };
        let mut outcome = listen_on(SocketAddr::new(host, first as u16), callers);
        for port in first + 1..=last {
            outcome = outcome.or_else(|_| listen_on(SocketAddr::new(host, port as u16), callers));
        }
        match outcome {
            Ok((listeners, port)) => Ok(Network { listeners, port, own }),
            Err(cause) if first == 0 => Err(Error::system("listen for TCP connections")(cause)),
            Err(cause) => Err(Error::Setting(format!(
                "no port from {first} to {last} can be used ({cause}); each rank needs its own, so raise {}",
                PORT_RANGE.name
            ))),
        }
    }

    /// The next caller, or `WouldBlock`.
    pub fn accept(&self) -> io::Result<Socket> {
        // With no descriptor to spare, the kernel refuses an accept even if nobody is calling.
        let has_caller = |listener: &&Socket| Sleep::is_readable(listener.as_raw_fd());
        let listener = self.listeners.iter().find(has_caller).ok_or(io::ErrorKind::WouldBlock)?;
        retry_with_more_descriptors(|| listener.accept()).map(|(socket, _)| socket)
    }

    /// The port, then each address, with commas between.
    pub fn describe(&self) -> String {
        self.own.iter().fold(self.port.to_string(), |text, net| format!("{text},{}", net.addr()))
    }

    /// The addresses worth trying for a peer that published `description`, best first.
    pub fn addresses_of(&self, description: &str, is_local: bool) -> Option<Vec<SocketAddr>> {
        Network::routes(&self.own, description, is_local)
    }

    /// [`Network::addresses_of`], for a caller that is on the networks `own` and does not listen.
    pub fn routes(own: &[IpNet], description: &str, is_local: bool) -> Option<Vec<SocketAddr>> {
        let mut fields = description.split(',');
        let port = fields.next()?.parse().ok()?;
        let theirs = fields.map(|field| field.parse().ok()).collect::<Option<_>>()?;
        let hosts = if is_local { vec![LOOPBACK] } else { best_first(theirs, own) };
        Some(hosts.into_iter().map(|host| SocketAddr::new(host, port)).collect())
    }
}

/// Is the whole job on this machine, with no plan to meet a job on another?
pub fn stays_on_loopback(Runtime { params, modex, .. }: &Runtime) -> Result<bool> {
    Ok(modex.local_size() == Some(modex.size()) && params.int(&OTHER_HOSTS)? == 0)
}

// ANCHOR: best_first
fn best_first(mut theirs: Vec<IpAddr>, own: &[IpNet]) -> Vec<IpAddr> {
    // An address that both hosts have, such as a Docker bridge's, would lead back to this one.
    theirs.retain(|host| host.is_loopback() || own.iter().all(|net| net.addr() != *host));
    theirs.sort_by_key(|host| (!own.iter().any(|net| net.contains(host)), host.is_ipv6()));
    theirs
}
// ANCHOR_END: best_first

fn listen_on(address: SocketAddr, callers: usize) -> io::Result<(Vec<Socket>, u16)> {
    // It is bound before it offers to share, so that the port cannot be another rank's.
    let first = unbound_listener(address)?;
    first.bind(&address.into())?;
    let bound = first.local_addr()?;
    let mut listeners = vec![first];
    for _ in 1..listeners_for(callers) {
        let next = unbound_listener(address)?;
        listeners[0].set_reuse_port(true)?;
        next.set_reuse_port(true)?;
        next.bind(&bound)?;
        listeners.push(next);
    }
    listeners.iter().try_for_each(|listener| listener.listen(i32::MAX))?;
    Ok((listeners, bound.as_socket().map_or(0, |bound| bound.port())))
}

fn unbound_listener(address: SocketAddr) -> io::Result<Socket> {
    let open = || Socket::new(Domain::for_address(address), Type::STREAM, None);
    let socket = glass_os::above_stdio(open)?;
    if address.is_ipv6() {
        socket.set_only_v6(false)?;
    }
    socket.set_reuse_address(address.port() != 0)?;
    socket.set_nonblocking(true)?;
    super::dial::choose_congestion_control(&socket, address);
    Ok(socket)
}

/// The kernel ignores a caller that finds a listener's queue full, and to the caller that looks like a
/// firewall. It deals callers to listeners by a hash, so several get room for twice their share.
fn listeners_for(callers: usize) -> usize {
    let limit = fs::read_to_string("/proc/sys/net/core/somaxconn").unwrap_or_default();
    let queue: usize = limit.trim().parse().unwrap_or(128).max(1);
    if callers <= queue { 1 } else { (2 * callers).div_ceil(queue).min(MAX_LISTENERS) }
}

/// Each peer costs a descriptor, and the usual soft limit is 1,024. If it is reached, this raises it to
/// the hard limit.
pub(super) fn retry_with_more_descriptors<T>(open: impl Fn() -> io::Result<T>) -> io::Result<T> {
    let open = || glass_os::above_stdio(&open);
    open().or_else(|cause| match getrlimit(Resource::RLIMIT_NOFILE) {
        Ok((soft, hard)) if soft < hard && cause.raw_os_error() == Some(libc::EMFILE) => {
            setrlimit(Resource::RLIMIT_NOFILE, hard, hard).map_err(|_| cause)?;
            open()
        }
        _ => Err(cause),
    })
}

pub(super) fn allowed_interfaces(params: &Params) -> Result<Vec<IpNet>> {
    let mut interfaces = glass_os::above_stdio(if_addrs::get_if_addrs)
        .map_err(Error::system("list network interfaces"))?;
    interfaces.retain(|interface| interface.is_oper_up() || interface.is_loopback());
    let known: Vec<_> =
        interfaces.iter().map(|it| format!("{} ({})", it.name, subnet(it))).collect();
    let (include, exclude) = (params.text(&IF_INCLUDE), params.text(&IF_EXCLUDE));
    interfaces.retain(|interface| match include {
        "" => !interface.is_loopback() && !is_listed(interface, exclude),
        _ => is_listed(interface, include),
    });
    // A link-local IPv6 address means nothing without the dialler's own interface number.
    interfaces.retain(|interface| !(interface.ip().is_ipv6() && interface.is_link_local()));
    if interfaces.is_empty() && !include.is_empty() {
        let valid = format!("names or subnets among this host's: {}", known.join(", "));
        return Err(params.invalid(&IF_INCLUDE, &valid));
    }
    Ok(interfaces.iter().map(subnet).collect())
}

/// Forgets a list of interfaces, from a file of Open MPI's, that names none of this host's.
pub fn ignore_absent_interfaces(params: &mut Params) {
    params.ignore_if_unusable(&IF_INCLUDE, |params| allowed_interfaces(params).map(drop));
}

fn is_listed(interface: &Interface, list: &str) -> bool {
    list.split(',').map(str::trim).any(|entry| {
        entry == interface.name
            || entry.parse() == Ok(interface.ip())
            || entry.parse::<IpNet>().is_ok_and(|net| net.contains(&interface.ip()))
    })
}

fn subnet(interface: &Interface) -> IpNet {
    let prefix = match &interface.addr {
        IfAddr::V4(address) => address.prefixlen,
        IfAddr::V6(address) => address.prefixlen,
    };
    IpNet::new(interface.ip(), prefix).unwrap_or(interface.ip().into())
}

#[cfg(test)]
mod tests {
    use pretty_assertions::assert_eq;

    use super::*;

    #[test]
    fn a_shared_subnet_comes_first_and_a_shared_address_never() {
        let own = ["172.17.0.1/16", "192.0.2.1/24"].map(|net| net.parse().unwrap());
        let theirs = ["172.17.0.1", "2001:db8::2", "198.51.100.2", "192.0.2.2"]
            .map(|host| host.parse().unwrap());
        assert_eq!(best_first(theirs.into(), &own), [theirs[3], theirs[2], theirs[1]]);
    }
}
