//! The C programs of `tests/programs`, over each provider.

use std::path::{Path, PathBuf};
use std::time::Duration;

use libtest_mimic::Trial;

use crate::support::{self, Running, program};
use crate::{OFI, card_library, newer_library, trial};

/// libfabric 1.17 does not offer us `shm`, and its `ofi_rxd` loses sends when its queue is full.
const REAL: [Network; 4] = [
    Network::Provider("tcp"),
    Network::Newer("tcp"),
    Network::Newer("shm"),
    Network::Newer("udp;ofi_rxd"),
];
const CARDS: [&str; 6] = ["verbs", "efa", "cxi", "psm3", "opx", "worst"];
/// These are quick, and between them take every path through the MTL.
const FEW: [&str; 3] = ["pt2pt/deep_queues", "pt2pt/cancel_and_free", "datatype/messages"];
/// The areas whose programs test how messages move.
const MESSAGES: [&str; 4] = ["pt2pt/", "threads/", "async/", "random/"];
/// It is set while this program runs on the login host of a cluster.
const ON_CLUSTER: &str = "OFI_TESTS_ON_CLUSTER";

/// Where the messages go.
#[derive(Clone, Copy)]
enum Network {
    Provider(&'static str),
    Newer(&'static str),
    Card(&'static str),
}

impl Network {
    fn name(self) -> String {
        match self {
            Network::Provider(name) => name.into(),
            Network::Newer(name) => format!("newer-{name}"),
            Network::Card(name) => format!("card-{name}"),
        }
    }

    fn check(self, source: PathBuf, more_flags: &str) {
        let (provider, library) = match self {
            Network::Provider(name) => (name, "libfabric.so.1".into()),
            Network::Newer(name) => (name, newer_library()),
            Network::Card(name) => (name, card_library().display().to_string()),
        };
        let flags = format!(
            "{OFI} {more_flags} -x CARD={provider} --mca mtl_ofi_provider_include {provider}"
        );
        let flags = flags.split_whitespace().chain(["--mca", "mtl_ofi_library", &library]);
        program::check(&source, &[flags.collect()]);
    }
}

fn is_unfit(name: &str, source: &Path, network: Network) -> bool {
    let (Network::Provider(provider) | Network::Newer(provider) | Network::Card(provider)) =
        network;
    let spans_hosts = std::fs::read_to_string(source).unwrap().contains("modex_simulated_hosts");
    match name {
        // It forbids waking by a timer, which the other providers need.
        "async/process" => provider != "tcp",
        // It allows few calls for a long message, which there goes a packet at a time.
        "pt2pt/progress" => provider == "udp;ofi_rxd",
        // It sets a BTL's eager limit.
        "tool/control" => true,
        _ => spans_hosts && provider == "shm",
    }
}

pub fn trials() -> Vec<Trial> {
    let networks = [&REAL[..], &CARDS.map(Network::Card)].concat();
    let is_on_cluster = std::env::var_os(ON_CLUSTER).is_some();
    let mut trials = vec![trial("matrix/between-hosts", again_on_a_cluster)];
    for (name, source) in program::all() {
        let is_of_messages = MESSAGES.iter().any(|area| name.starts_with(area));
        let is_one_of_few = FEW.contains(&&*name);
        for &network in &networks {
            let (group, flags) = match network {
                _ if program::is_ignored(&source) || is_unfit(&name, &source, network) => continue,
                Network::Provider(provider) | Network::Newer(provider) if is_on_cluster => {
                    // That one's ranks meet in `/tmp`, and each host has its own.
                    let is_local = provider == "shm" || name == "pt2pt/progress";
                    if is_local || !(is_one_of_few || name.starts_with("pt2pt/")) {
                        continue;
                    }
                    ("hosts", "--host host1:8,host2:8 --map-by node")
                }
                _ if is_one_of_few => ("programs", ""),
                Network::Provider(_) | Network::Newer("tcp") if !is_of_messages => continue,
                Network::Card(_) if !name.starts_with("pt2pt/") => continue,
                _ => ("matrix", ""),
            };
            let source = source.clone();
            let title = format!("{group}/{}/{name}", network.name());
            trials.push(trial(title, move || network.check(source, flags)));
        }
    }
    trials
}

fn again_on_a_cluster() {
    let mut cluster =
        std::process::Command::new(support::workspace().join("tests/cluster/with-hosts"));
    cluster.arg("2").arg(std::env::current_exe().unwrap()).args(["--ignored", "hosts/"]);
    let outcome = Running::start(cluster.env(ON_CLUSTER, "1")).finish(Duration::from_secs(900));
    assert!(outcome.succeeded().stdout.contains("hosts/tcp/pt2pt/"));
}
