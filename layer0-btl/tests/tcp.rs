//! What only `tcp` has to get right: crossed calls, lost connections, callers without the secret and dead peers. All on loopback.

use std::io::{self, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::thread;
use std::time::{Duration, Instant};

use glass_btl::mca::Params;
use glass_btl::*;
use pretty_assertions::assert_eq;

struct Pair {
    btls: [TcpBtl; 2],
    inboxes: [Vec<Parcel>; 2],
}

impl Pair {
    fn new() -> Pair {
        let mut seats = Seat::job_of(2).into_iter();
        let mut btls = [(); 2].map(|()| {
            let runtime =
                Runtime::new(Params::default(), seats.next().unwrap().into_modex()).unwrap();
            runtime.modex.publish().unwrap();
            TcpBtl::open(&runtime).unwrap()
        });
        for me in 0..2 {
            let address = btls[1 - me].address();
            assert!(btls[me].reach(Peer(1 - me as u32), &address));
        }
        Pair { btls, inboxes: Default::default() }
    }

    /// The port and the hosts, which follow the secret.
    fn description(&self, rank: usize) -> String {
        String::from_utf8(self.btls[rank].address()[16..].to_vec()).unwrap()
    }

    fn port(&self, rank: usize) -> u16 {
        self.description(rank).split(',').next().unwrap().parse().unwrap()
    }

    fn send(&mut self, from: usize, tag: u8) {
        let fragment = Fragment { tag, header: b"", payload: Payload::Bytes(b"hello") };
        assert_ne!(self.btls[from].send(Peer(1 - from as u32), fragment), Ok(Sent::Full));
    }

    fn progress_until(&mut self, done: impl Fn(&Pair) -> bool) -> Result<()> {
        let deadline = Instant::now() + Duration::from_secs(10);
        while !done(self) {
            assert!(Instant::now() < deadline, "nothing happened");
            for (btl, inbox) in self.btls.iter_mut().zip(&mut self.inboxes) {
                btl.progress(inbox)?;
            }
        }
        Ok(())
    }

    /// Has rank 0 dial a socket of the test's in place of rank 1's.
    fn intercept(&mut self) -> TcpListener {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let description = format!("{},127.0.0.1", listener.local_addr().unwrap().port());
        let address = [&self.btls[1].address()[..16], description.as_bytes()].concat();
        assert!(self.btls[0].reach(Peer(1), &address));
        listener
    }

    fn call(&self, rank: usize, greeting: &[u8]) -> TcpStream {
        let mut stream = TcpStream::connect(("127.0.0.1", self.port(rank))).unwrap();
        stream.write_all(greeting).unwrap();
        stream.set_nonblocking(true).unwrap();
        stream
    }
}

/// Established connections whose local end is `port`.
fn connections_accepted_on(port: u16) -> usize {
    let table = std::fs::read_to_string("/proc/net/tcp").unwrap();
    let rows = table.lines().map(|row| row.split_whitespace().collect::<Vec<_>>());
    rows.filter(|row| row[1].ends_with(&format!(":{port:04X}")) && row[3] == "01").count()
}

#[test]
fn a_rank_that_has_spun_and_now_looks_seldom_soon_hears_a_first_caller() {
    let mut pair = Pair::new();
    for _ in 0..10_000 {
        assert_eq!(pair.btls[1].progress(&mut pair.inboxes[1]), Ok(false));
    }
    pair.send(0, 1);
    for _ in 0..30 {
        thread::sleep(Duration::from_millis(11));
        for (btl, inbox) in pair.btls.iter_mut().zip(&mut pair.inboxes) {
            btl.progress(inbox).unwrap();
        }
    }
    assert_eq!(pair.inboxes[1].len(), 1);
}

#[test]
fn a_job_on_one_host_publishes_loopback_only() {
    let pair = Pair::new();
    assert_eq!(pair.description(0), format!("{},127.0.0.1", pair.port(0)));
}

#[test]
fn crossed_calls_lose_nothing_and_leave_one_connection() {
    let mut pair = Pair::new();
    for round in 1..=3 {
        pair.send(0, round);
        pair.send(1, round);
        pair.progress_until(|pair| pair.inboxes.iter().all(|inbox| inbox.len() == round.into()))
            .unwrap();
    }
    pair.progress_until(|pair| connections_accepted_on(pair.port(0)) == 0).unwrap();
    assert_eq!(connections_accepted_on(pair.port(1)), 1);
}

#[test]
fn a_caller_without_the_secret_is_dropped_and_disturbs_nobody() {
    let mut pair = Pair::new();
    let (wrong, _silent) = (pair.call(1, &[7; 32]), pair.call(1, b"GET"));
    pair.send(0, 9);
    pair.progress_until(|pair| pair.inboxes[1].len() == 1).unwrap();
    pair.progress_until(|_| (&wrong).read(&mut [0]).is_ok_and(|count| count == 0)).unwrap();
    assert_eq!(pair.inboxes[1][0].tag, 9);
}

#[test]
fn a_crowd_of_silent_callers_is_thinned_and_keeps_no_peer_out() {
    let mut pair = Pair::new();
    let crowd = Vec::from_iter((0..200).map(|_| {
        pair.btls[1].disarm();
        pair.btls[1].progress(&mut Vec::new()).unwrap();
        pair.call(1, b"")
    }));
    pair.send(0, 9);
    pair.progress_until(|pair| pair.inboxes[1].len() == 1).unwrap();
    pair.progress_until(|_| (&crowd[0]).read(&mut [0]).is_ok_and(|count| count == 0)).unwrap();
}

#[test]
fn a_connection_that_ends_without_goodbye_is_a_lost_peer() {
    let mut pair = Pair::new();
    let hello = [&pair.btls[1].address()[..16], &[0; 16]].concat();
    drop(pair.call(1, &hello));
    assert!(matches!(pair.progress_until(|_| false), Err(Error::Lost { .. })));
}

#[test]
fn what_was_sent_on_a_connection_that_nobody_accepted_arrives_once() {
    for bytes_read in [0, 10, 32, 40] {
        let mut pair = Pair::new();
        let (relay, port) = (pair.intercept(), pair.port(1));
        pair.send(0, 1);
        pair.progress_until(|pair| pair.btls[0].is_flushed(Peer(1))).unwrap();
        pair.send(0, 2);
        relay.accept().unwrap().0.read_exact(&mut vec![0; bytes_read]).unwrap();
        thread::spawn(move || {
            let near = relay.accept().unwrap().0;
            let far = TcpStream::connect(("127.0.0.1", port)).unwrap();
            thread::scope(|scope| {
                scope.spawn(|| io::copy(&mut &near, &mut &far));
                io::copy(&mut &far, &mut &near)
            })
        });
        pair.progress_until(|pair| pair.inboxes[1].len() >= 2).unwrap();
        pair.send(0, 3);
        pair.progress_until(|pair| pair.inboxes[1].len() >= 3).unwrap();
        assert_eq!(Vec::from_iter(pair.inboxes[1].iter().map(|it| it.tag)), [1, 2, 3]);
    }
}

#[test]
fn an_address_that_always_hangs_up_is_given_up() {
    let mut pair = Pair::new();
    let other_program = pair.intercept();
    thread::spawn(move || {
        other_program.incoming().flatten().for_each(|mut it| _ = it.read(&mut [0]))
    });
    pair.send(0, 1);
    let message = pair.progress_until(|_| false).unwrap_err().to_string();
    assert!(message.contains("another program listens there"), "{message}");
}
