//! The parameters of `ofi`, and which of libfabric's offers it takes.

use std::fs;

use glass_btl::{Error, Result, Runtime, stays_on_loopback};
use glass_runtime::mca::{Kind, Param, Params};

use super::fabric::{Library, Offer, Reach};

const LIBRARY: Param = Param {
    name: "mtl_ofi_library",
    default: "libfabric.so.1",
    kind: Kind::Text,
    level: 2,
    help: "The file of libfabric. Without a slash, the dynamic loader looks for it.",
};
const PROVIDER: Param = Param {
    name: "mtl_ofi_provider_include",
    default: "",
    kind: Kind::Text,
    level: 1,
    help: "The providers to try, in turn, such as verbs,tcp. Empty means a hardware one, or else tcp.",
};
const DOMAIN: Param = Param {
    name: "mtl_ofi_domain",
    default: "",
    kind: Kind::Text,
    level: 1,
    help: "The card or interface to use, such as mlx5_0 or eth1. Empty means the provider's first; \
           but lo, if it has that and the job is on one host.",
};
pub(super) const EAGER_LIMIT: Param = Param {
    name: "mtl_ofi_eager_limit",
    default: "128k",
    kind: Kind::Int(0, 1 << 24),
    level: 4,
    help: "The longest message that is sent before its receive is known to be posted.",
};
pub(super) const UNEXPECTED_LIMIT: Param = Param {
    name: "mtl_ofi_unexpected_limit",
    default: "64m",
    kind: Kind::Int(0, 1 << 46),
    level: 4,
    help: "The bytes of short messages that a rank may hold unreceived, in equal shares per sender.",
};
pub(super) const PEER_TIMEOUT: Param = Param {
    name: "mtl_ofi_peer_timeout",
    default: "30",
    kind: Kind::Int(0, 86400),
    level: 3,
    help: "Seconds for which a peer may wait in MPI and get nothing of what was sent to it, before \
           the job ends. With 0, ranks do not check on their peers.",
};
pub(crate) const PARAMS: [Param; 6] =
    [PROVIDER, DOMAIN, LIBRARY, EAGER_LIMIT, UNEXPECTED_LIMIT, PEER_TIMEOUT];

pub(super) const LOOPBACK: &str = "lo";
/// What we ask for, in turn.
const REACHES: [Reach; 2] = [Reach::AnyHost, Reach::ThisHost];

/// One of libfabric's providers that the `ofi` MTL could use on this host.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Provider {
    /// As the parameter `mtl_ofi_provider_include` takes it.
    pub name: String,
    /// Its cards or interfaces, as `mtl_ofi_domain` takes them.
    pub domains: Vec<String>,
    /// It drives a card of a fast network, and not the kernel's sockets or shared memory.
    pub is_hardware: bool,
}

/// Loads libfabric, and returns its version and its providers.
pub fn ofi_providers(params: &Params) -> Result<(String, Vec<Provider>)> {
    let library = Library::load(params.text(&LIBRARY).trim())?;
    Ok((library.version(), providers(&library)))
}

fn providers(library: &Library) -> Vec<Provider> {
    let mut providers: Vec<Provider> = Vec::new();
    for offer in REACHES.into_iter().flat_map(|reach| library.offers(None, reach)) {
        let (name, is_hardware) = (offer.provider.clone(), is_hardware(&offer));
        match providers.iter_mut().find(|known| known.name == name) {
            Some(known) if known.domains.contains(&offer.domain) => {}
            Some(known) => known.domains.push(offer.domain.clone()),
            None => {
                providers.push(Provider { name, domains: vec![offer.domain.clone()], is_hardware })
            }
        }
    }
    providers
}

/// The provider without the layers over it.
fn core_of(offer: &Offer) -> &str {
    offer.provider.split(';').next().unwrap_or_default()
}

fn is_hardware(offer: &Offer) -> bool {
    match core_of(offer) {
        "cxi" | "efa" | "opx" | "psm2" | "verbs" => true,
        // With no card, it runs over sockets.
        "psm3" => fs::read_dir("/sys/class/infiniband").is_ok_and(|mut it| it.next().is_some()),
        _ => false,
    }
}

pub(super) fn choose(runtime: &Runtime) -> Result<Offer> {
    let params = &runtime.params;
    let library = Library::load(params.text(&LIBRARY).trim())?;
    let wanted = params.text(&PROVIDER).to_ascii_lowercase();
    let names = Vec::from_iter(wanted.split(',').map(str::trim).filter(|name| !name.is_empty()));
    let any = names.is_empty().then_some(None);
    let requests = names.iter().copied().map(Some).chain(any);
    let requests = requests.flat_map(|name| REACHES.map(|reach| (name, reach)));
    let mut answers = requests.map(|(name, reach)| library.offers(name, reach));
    let mut offers = answers.find(|offers| !offers.is_empty()).unwrap_or_default();
    let preference = |offer: &&Offer| (!is_hardware(offer), core_of(offer) != "tcp");
    let Some(provider) = offers.iter().min_by_key(preference).map(|it| it.provider.clone()) else {
        return Err(no_provider(params, &library, &names));
    };
    // Newer releases offer the loopback interface only when asked, or when there is no other.
    if matches!(provider.split(';').next(), Some("tcp" | "udp")) {
        let asked = library.offers_at(Some(&provider), Reach::AnyHost, Some(c"127.0.0.1"));
        offers.extend(asked.into_iter().filter(|offer| offer.domain == LOOPBACK));
    }
    offers.retain(|offer| offer.provider == provider);

    let (domain, is_one_host) = (params.text(&DOMAIN).trim(), stays_on_loopback(runtime)?);
    let place = match domain {
        "" => (0..offers.len()).min_by_key(|&place| drawback(&offers[place].domain, is_one_host)),
        _ => offers.iter().position(|offer| offer.domain == domain),
    };
    let Some(place) = place else {
        let mut known = Vec::from_iter(offers.iter().map(|offer| &*offer.domain));
        known.sort_unstable();
        known.dedup();
        return Err(params.invalid(&DOMAIN, &format!("one of {provider}'s: {}", known.join(", "))));
    };
    Ok(offers.swap_remove(place))
}

/// A job on one host stays off the network. Any other avoids the bridges of containers and virtual
/// machines, which have the same address on every host.
fn drawback(domain: &str, is_one_host: bool) -> (bool, bool) {
    let is_bridge = ["docker", "br-", "virbr", "cni"].iter().any(|start| domain.starts_with(start));
    ((domain == LOOPBACK) != is_one_host, is_bridge)
}

fn no_provider(params: &Params, library: &Library, wanted: &[&str]) -> Error {
    let known = Vec::from_iter(providers(library).into_iter().map(|provider| provider.name));
    let filter = std::env::var("FI_PROVIDER")
        .map_or(String::new(), |value| format!(" that FI_PROVIDER={value} allows"));
    let here = format!("of libfabric {} on this host{filter}", library.version());
    match known[..] {
        [_, ..] if !wanted.is_empty() => {
            params.invalid(&PROVIDER, &format!("one of the providers {here}: {}", known.join(", ")))
        }
        _ => Error::System(format!("no provider {here} has reliable tagged messages")),
    }
}
