//! Hosts with several networks, with a broken one, and with IPv6 alone.

use pretty_assertions::assert_eq;

use crate::cluster::on_cluster;
use crate::{Bench, run};

/// Joins two hosts by a second network, `fast0`, with both kinds of address.
const SECOND_NETWORK: &str = "
    ip -n host1 link add fast0 type veth peer name fast0 netns host2
    for n in 1 2; do
        ip -n host$n address add 10.88.0.$n/24 dev fast0
        ip -n host$n address add fd00:88::$n/64 dev fast0 nodad
        ip -n host$n link set fast0 up
    done
    for n in 1 2; do until ip -n host$n link show fast0 | grep -q 'state UP'; do sleep 0.1; done; done";

#[test]
#[ignore = "needs root and openssh-server"]
fn parameters_choose_the_network_and_the_ports() {
    let line = r#"
        sockets() { ip netns exec host1 ss -Hnt "$@" not sport 22; }
        end() { kill $job; wait $job || settle 5; }
        network() { hang "$@"; sockets state established | grep -Eo '10\.[78]+|fd00:88' | uniq; end; }
        network
        network --mca btl_tcp_if_include fast0
        network --mca btl_tcp_if_exclude lo,eth0
        network --mca btl_tcp_if_exclude 10.77.0.0/16
        network --mca btl_tcp_if_include fd00:88::/64
        hang --mca btl_tcp_port_min_v4 5000 --mca btl_tcp_port_range_v4 2 -ppn 2
        sockets --listening | grep -o ':500.' | sort; end
        mpiexec -H host1,host2 -iface ib0 ./everyone || true"#;
    let outcome = on_cluster("2", &format!("{SECOND_NETWORK}{line}"));
    assert_eq!(outcome.stdout, "10.77\n10.88\n10.88\n10.88\nfd00:88\n:5000\n:5001\n", "{outcome}");
    assert!(outcome.stderr.contains("fast0 (10.88.0."), "{outcome}");
}

#[test]
#[ignore = "needs root and openssh-server"]
fn a_bridge_that_leads_nowhere_is_passed_over_or_named() {
    let line = r#"
        export GLASS_MCA_btl_tcp_connect_timeout=1
        over() { timeout 10 mpiexec -H host1,host2 -iface $1 ./everyone || echo $?; }
        over docker0,fast0; over docker0
        ip -n host2 address flush dev docker0; ip -n host2 address add 172.17.0.2/16 dev docker0
        over docker0,fast0; over docker0"#;
    let outcome = on_cluster("2", &format!("{SECOND_NETWORK}{line}"));
    assert_eq!(outcome.stdout, "2 ranks met\n1\n".repeat(2), "{outcome}");
    let said = |hosts, why| outcome.stderr.contains(&format!("TCP connection from {hosts} ({why}"));
    assert!(
        said("host1 to host2", "it has no") || said("host2 to host1", "it has no"),
        "{outcome}"
    );
    assert!(
        said("host1 to host2", "172.17.0.2:") || said("host2 to host1", "172.17.0.1:"),
        "{outcome}"
    );
}

#[test]
#[ignore = "needs root and openssh-server"]
fn hosts_need_no_ipv4() {
    let line = "
        ip address add fd00:77::254/64 dev cluster nodad
        for n in 1 2; do
            ip -4 -n host$n address flush scope global
            ip -n host$n address add fd00:77::$n/64 dev eth0 nodad
        done
        mpiexec -H '[fd00:77::1]:2,fd00:77::2' ./everyone
        mpiexec -H '[fd00:77::1]:2,fd00:77::2' --mca btl tcp,self ./everyone";
    assert_eq!(on_cluster("2", line).stdout, "3 ranks met\n".repeat(2));
}

/// ssh's network stays up, so only the ranks can notice.
#[test]
#[ignore = "needs root and openssh-server"]
fn a_silent_network_ends_the_job_and_a_stopped_receiver_does_not() {
    let line = r#"
        export GLASS_MCA_btl_tcp_if_include=10.88.0.0/24 GLASS_MCA_btl_tcp_peer_timeout=2
        cut() { ip -n host2 address del 10.88.0.2/24 dev fast0; wait $job || echo $?; settle 5; }
        hang; cut
        ip -n host2 address add 10.88.0.2/24 dev fast0; ip -n host1 neighbour flush dev fast0
        HOW=flood hang; receiver=$(ip netns pids host2 | grep -Fx "$(pgrep -x faulty)")
        kill -STOP $receiver; sleep 4; kill -0 $job; kill -CONT $receiver; cut
        timeout 20 mpiexec -H host1,host2 -iface eth0 ./faulty deadlock > out || echo $?"#;
    let outcome = on_cluster("2", &format!("{SECOND_NETWORK}{line}"));
    assert_eq!(outcome.stdout, "1\n1\n1\n", "{outcome}");
    assert!(outcome.stderr.matches("has been silent for 2 seconds").count() >= 2, "{outcome}");
    assert!(outcome.stderr.contains("deadlock"), "{outcome}");
}

#[test]
fn a_rank_takes_more_senders_than_its_soft_limit_on_descriptors() {
    let bench = Bench::new();
    bench.compile("tests/launcher/programs/fan_in.c");
    let job = bench.sh("-n 40 --mca btl tcp,self", "ulimit -Sn 30; exec ./fan_in");
    assert_eq!(run(job).succeeded().stdout, "780\n");
}

/// The network is a private loopback, with a short accept queue or with the delays of a real one.
#[test]
#[ignore = "needs user namespaces and tc"]
fn many_ranks_send_to_one_while_either_side_computes() {
    let bench = Bench::new();
    bench.compile("tests/launcher/programs/fan_in.c");
    let slow = "tc qdisc add dev lo root tbf rate 500kbit burst 400 latency 20s";
    for (setup, argument) in [("echo 32 > /proc/sys/net/core/somaxconn", ""), (slow, "senders")] {
        let job = format!("mpiexec -n 150 --mca btl tcp,self ./fan_in {argument}");
        let line = format!("unshare -rn sh -c 'ip link set lo up && {setup} && {job}'");
        assert_eq!(run(bench.pipeline(&line)).succeeded().stdout, "11175\n");
    }
}
