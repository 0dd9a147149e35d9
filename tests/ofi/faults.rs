//! What a user hears when libfabric, a provider or a peer is not there.

use libtest_mimic::Trial;
use pretty_assertions::assert_eq;

use crate::{Bench, assert_says, trial};

const EVERYONE: &str = "tests/launcher/programs/everyone.c";
const FAULTY: &str = "tests/launcher/programs/faulty.c";

pub fn trials() -> Vec<Trial> {
    vec![
        trial("faults/a wrong setting is named, with the right ones", wrong_settings),
        trial("faults/a peer that cannot be reached is named", unreachable_peers),
        trial("faults/info lists the providers, and doctor suggests only a card", advice),
        trial("faults/a crash is reported as over any transport", crashes),
        trial("faults/between hosts (needs root and openssh-server)", between_hosts),
    ]
}

fn wrong_settings() {
    let bench = Bench::with(&[EVERYONE]);
    for (flags, texts) in [
        (
            "--mca mtl_ofi_provider_include verbz",
            &["\"verbz\"", "providers of libfabric", "shm"][..],
        ),
        ("--mca mtl_ofi_domain mlx9", &["mtl_ofi_domain", "\"mlx9\"", "lo"]),
        ("--mca mtl_ofi_library ./none.so", &["cannot load libfabric", "none.so", "apt install"]),
        ("--mca mtl_ofi_library libm.so.6", &["cannot load libfabric", "fi_version"]),
        ("-x FI_PROVIDER=verbz", &["no provider", "FI_PROVIDER=verbz"]),
    ] {
        bench.run(&format!("mpiexec -n 2 $OFI {flags} ./everyone")).failed_saying(texts);
    }
    let second_choice = "--mca mtl_ofi_provider_include verbz,SHM --mca mtl_base_verbose 1";
    let outcome = bench.run(&format!("mpiexec -n 2 $OFI {second_choice} ./everyone")).succeeded();
    assert_says(&outcome, &["mtl ofi: selected: provider shm", "2 ranks met"]);
}

fn unreachable_peers() {
    let bench = Bench::with(&[EVERYONE]);
    let on_card = "--mca mtl_ofi_library \"$CARDS\" -x CARD=cxi --mca mtl_ofi_peer_timeout 1";
    let other_provider = "env GLASS_MCA_mtl_ofi_provider_include=udp";
    for (flags, second, texts) in [
        ("", other_provider, &["cannot reach rank", "udp;ofi_rxd", "give every rank the same"][..]),
        (on_card, "env CARD_FAULT=error", &["connection to rank 0", "cxi says: No route to host"]),
        (
            on_card,
            "env CARD_FAULT=deaf",
            &["cannot reach rank 0", "cxi on card0", "mtl_ofi_domain"],
        ),
    ] {
        let line = format!("mpiexec $OFI {flags} -n 1 ./everyone : -n 1 {second} ./everyone");
        bench.run(&line).failed_saying(texts);
    }
}

fn advice() {
    let bench = Bench::with(&[]);
    let software = bench.run("glassmpi info; glassmpi doctor").succeeded();
    assert_says(&software, &["libfabric provider: shm (software; on shm)"]);
    assert!(!software.stdout.contains("--mca mtl ofi"), "{software}");
    let line = "export GLASS_MCA_mtl_ofi_library=$CARDS CARD=verbs; glassmpi info; glassmpi doctor";
    let suggestion = "--mca mtl ofi --mca mtl_ofi_provider_include \"verbs;ofi_rxm\"";
    assert_says(&bench.run(line).succeeded(), &["verbs;ofi_rxm (hardware; on card0)", suggestion]);
    let missing = bench.run("GLASS_MCA_mtl_ofi_library=./none.so glassmpi info").succeeded();
    assert_says(&missing, &["cannot load libfabric", "apt install"]);
}

fn crashes() {
    let bench = Bench::with(&[FAULTY]);
    for (how, code, text) in [("segfault", 139, "faulty.c:"), ("kill", 137, "signal 9")] {
        let outcome = bench.run(&format!("mpiexec -n 2 $OFI ./faulty {how}"));
        assert_eq!(outcome.failed_saying(&["rank 1", text]).code(), Some(code));
    }
}

/// Rank 1's wrapper outlives it, so the launcher sees nothing, and rank 0 must notice by itself.
fn between_hosts() {
    let sources = [EVERYONE, FAULTY, "tests/launcher/programs/lineage.c"];
    let line = r#"
        job() { mpiexec $OFI -H host1:2,host2:2 "$@"; }
        job --mca mtl_base_verbose 1 ./everyone
        job --mca mtl_ofi_provider_include udp ./everyone
        mpiexec $OFI -n 1 -H host1,host2 -x CHILD_HOST=host2 ./lineage end end end > /dev/null
        ! job --mca mtl_ofi_provider_include shm ./everyone || exit
        ! job --mca mtl_ofi_domain lo ./everyone || exit
        ! job --map-by node -n 2 sh -c './faulty kill || [ $PMI_RANK = 0 ] || sleep 50' || exit"#;
    let outcome = Bench::with(&sources).on_cluster(line).succeeded();
    assert_eq!(outcome.stdout.matches("4 ranks met").count(), 2, "{outcome}");
    let texts = [
        "on eth0, with tags of",
        "provider shm serves only one host",
        "one of us uses the loopback interface",
        "lost the connection to rank 1",
    ];
    assert_says(&outcome, &texts);
}
