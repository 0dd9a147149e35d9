//! Which of the real BTLs serves which peer.

use glass_bml::Bml;
use glass_btl::mca::Params;
use glass_btl::{Peer, Runtime, Seat, open_btls};
use pretty_assertions::assert_eq;

/// How rank 0 reaches each of four ranks.
fn ways(settings: &[(&str, &str)]) -> Vec<String> {
    let params =
        settings.iter().fold(Params::default(), |params, (name, value)| params.with(name, value));
    let mut ranks = Vec::from_iter(Seat::job_of(4).into_iter().map(|seat| {
        let runtime = Runtime::new(params.clone(), seat.into_modex()).unwrap();
        let bml = Bml::new(runtime.clone(), open_btls(&runtime).unwrap());
        runtime.modex.publish().unwrap();
        bml
    }));
    let way = |peer| match ranks[0].endpoint(Peer(peer)) {
        Ok(endpoint) => Vec::from_iter(endpoint.btls().map(|btl| btl.name)).join("+"),
        Err(error) => error.to_string(),
    };
    (0..4).map(way).collect()
}

#[test]
fn shared_memory_excludes_tcp_within_a_host() {
    assert_eq!(ways(&[]), ["self", "sm", "sm", "sm"]);
    assert_eq!(ways(&[("modex_simulated_hosts", "2")]), ["self", "sm", "tcp", "tcp"]);
}

#[test]
fn equals_serve_together() {
    assert_eq!(
        ways(&[("btl", "^sm"), ("btl_tcp_links", "2")]),
        ["self", "tcp+tcp", "tcp+tcp", "tcp+tcp"]
    );
}

#[test]
fn an_unreachable_peer_names_the_btl_to_add() {
    assert!(ways(&[("btl", "tcp")])[0].contains("add self to the btl parameter"));
    assert!(ways(&[("btl", "self")])[1].contains("add tcp to the btl parameter"));
}
