//! `--record`, `--replay` and `--explore`.

use std::collections::HashSet;
use std::fs;

use pretty_assertions::assert_eq;

use crate::support::{self, Outcome};
use crate::{Program, assert_report};

fn races() -> Program {
    Program::new("races", &["-g"])
}

#[track_caller]
fn assert_covers(outcome: Outcome, orders: usize) -> Outcome {
    let outcome = outcome.succeeded();
    let plural = if orders == 1 { "" } else { "s" };
    let summary = format!("error in {orders} order{plural} of matching. That covers all");
    assert!(outcome.stderr.contains(&summary), "it did not say {summary:?}:\n{outcome}");
    outcome
}

/// Runs a shell line in the program's folder.
fn shell(program: &Program, line: &str) -> Outcome {
    let path = format!("{}/bin:{}", support::prefix().display(), env!("PATH"));
    let mut sh = std::process::Command::new("sh");
    support::run(sh.args(["-c", line]).env("PATH", path).current_dir(&program.folder))
}

#[test]
fn a_replay_repeats_every_kind_of_race() {
    replay_across("--mca btl sm,self", "--mca btl tcp,self");
}

#[test]
#[ignore = "needs libfabric"]
fn races_are_replayed_and_explored_over_ofi() {
    replay_across("", support::OFI);
    assert_covers(races().run(&format!("-n 3 {} --explore", support::OFI), "gather"), 2);
}

fn replay_across(one: &str, other: &str) {
    let program = races();
    for (recorded_over, replayed_over) in [(one, other), (other, one)] {
        let run =
            |flags: String| program.run(&format!("-n 4 {flags}"), "every_kind").succeeded().stdout;
        let recorded = run(format!("{recorded_over} --record run.json"));
        assert_eq!(recorded.lines().count(), 24);
        assert_eq!(run(format!("{replayed_over} --replay run.json --record again.json")), recorded);
        let [first, again] =
            ["run.json", "again.json"].map(|it| fs::read(program.folder.path().join(it)).unwrap());
        assert!(first == again, "the replay's own recording differs");
    }
}

#[test]
fn a_replay_says_where_the_program_departs() {
    let program = races();
    program.run("-n 3 --record run.json", "gather").succeeded();
    let [other_call, fewer, more, silent] = program.run_together(
        "-n 3 --replay run.json",
        ["gather probe", "listed", "rounds bcast", "listed 1>0:0 1>0:0 0<-1:0 0<-1:0"],
    );
    assert_report(&other_call, &["MPI_Probe", "race number 1", "called MPI_Recv for tag 0"]);
    assert_report(&fewer, &["MPI_Finalize", "race number 1"]);
    assert_report(&more, &["race number 3", "no further race", &program.line("the wildcard")]);
    assert_report(&silent, &["deadlock", "departed", "rank 0 waits for a message from rank 2"]);
}

#[test]
fn a_file_that_does_not_fit_is_refused() {
    let program = races();
    program.run("-n 3 --record run.json", "gather").succeeded();
    let whole = fs::read_to_string(program.folder.path().join("run.json")).unwrap();
    for (text, why) in [
        (&whole[..whole.len() / 2], "not a whole recording"),
        (&whole.replace("\"format\":1", "\"format\":2"), "install a newer"),
        (&whole, "it is of 3 ranks, and this job has 2; use -n 3"),
    ] {
        fs::write(program.folder.path().join("bad.json"), text).unwrap();
        assert_report(&program.run("-n 2 --replay bad.json", "gather"), &["bad.json", why]);
    }
    assert_report(&program.run("-n 2 --record no/such.json", "gather"), &["cannot write in no"]);
    assert_report(&shell(&program, "mpiexec -n 2 --explore true"), &["no rank used this library"]);
}

#[test]
fn exploring_runs_each_order_once() {
    let program = races();
    for (ranks, scene, orders) in [
        (4, "gather", 6),
        (4, "gather probe", 6),
        (4, "gather waitany", 6),
        (3, "posted_first", 1),
        (3, "across_barrier", 2),
        (3, "rounds bcast", 4),
    ] {
        // With no run to spare.
        let outcome = program.run(&format!("-n {ranks} --explore-runs {orders}"), scene);
        assert!(assert_covers(outcome, orders).stderr.contains("the output was the same"));
    }
    let short = program.run("-n 4 --explore-runs 5", "gather").succeeded();
    assert!(short.stderr.contains("in 5 orders of matching. That is not all"), "{short}");
    assert_covers(shell(&program, "(sleep 1; echo 42) | mpiexec -n 3 --explore ./races input"), 2);
}

#[test]
fn a_match_that_proves_impossible_is_no_deadlock_of_the_program() {
    let outcome = assert_covers(races().run("-n 3 --explore", "rounds scan"), 4);
    assert!(outcome.stderr.contains("was not possible"), "{outcome}");
}

#[test]
fn exploring_stops_at_a_failure_with_the_command_that_repeats_it() {
    let program = races();
    for (scene, sign) in [
        ("gather crash", "SIGABRT"),
        ("gather waitsome", "SIGABRT"),
        ("gather deadlock", "deadlock: "),
    ] {
        let found = program.run("-n 3 --explore", scene);
        assert_report(&found, &[sign, "To repeat it"]);
        let again = shell(&program, found.stderr.lines().last().unwrap());
        assert_report(&again, &[sign]);
        assert!(!again.stderr.contains("depart"), "{again}");
    }
}

#[test]
fn exploring_says_how_the_output_differed() {
    let program = races();
    let found = assert_covers(program.run("-n 3 --explore", "gather print"), 2);
    assert!(
        found.stderr.contains("the output differed, in 2 ways: as its line 1, rank 0"),
        "{found}"
    );
    let other = shell(&program, found.stderr.lines().last().unwrap()).succeeded();
    assert_eq!(Vec::from_iter(other.stdout.lines().rev()), Vec::from_iter(found.stdout.lines()));
}

/// A send to a peer, or a receive from one, with a tag. -1 is a wildcard.
type Call = (bool, i32, i32);

/// Every way in which the calls can go, as the sources that each rank gets. `None` if one deadlocks.
fn all_orders(
    calls: &[Vec<Call>],
    mail: &[(usize, usize, i32)],
    got: &[Vec<usize>],
) -> Option<HashSet<Vec<Vec<usize>>>> {
    if let Some(rank) = calls.iter().position(|calls| calls.first().is_some_and(|call| call.0)) {
        let mut calls = calls.to_vec();
        let (_, to, tag) = calls[rank].remove(0);
        return all_orders(&calls, &[mail, &[(rank, to as usize, tag)]].concat(), got);
    }
    let mut orders = HashSet::from_iter(calls.iter().all(Vec::is_empty).then(|| got.to_vec()));
    for (rank, source) in
        (0..calls.len()).flat_map(|rank| (0..calls.len()).map(move |it| (rank, it)))
    {
        let Some(&(_, from, tag)) = calls[rank].first() else { continue };
        let fits =
            |it: &(usize, usize, i32)| (it.0, it.1) == (source, rank) && [-1, it.2].contains(&tag);
        if let Some(place) =
            mail.iter().position(fits).filter(|_| [-1, source as i32].contains(&from))
        {
            let (mut calls, mut mail, mut got) = (calls.to_vec(), mail.to_vec(), got.to_vec());
            calls[rank].remove(0);
            mail.remove(place);
            got[rank].push(source);
            orders.extend(all_orders(&calls, &mail, &got)?);
        }
    }
    Some(orders).filter(|orders| !orders.is_empty())
}

#[test]
fn exploring_a_random_program_finds_the_orders_that_brute_force_finds() {
    let (program, mut random, mut tried) = (races(), fastrand::Rng::with_seed(1), 0);
    while tried < 8 {
        let mut calls = vec![Vec::<Call>::new(); 4];
        for _ in 0..7 {
            let (from, to, tag) = (random.i32(0..4), random.i32(0..3), random.i32(0..2));
            let mut or_any = |value, odds| if random.u8(..4) < odds { -1 } else { value };
            calls[from as usize].push((true, to, tag));
            calls[to as usize].push((false, or_any(from, 3), or_any(tag, 2)));
        }
        let Some(orders) = all_orders(&calls, &[], &vec![Vec::new(); 4]).filter(|it| it.len() > 2)
        else {
            continue;
        };
        let words = calls.iter().enumerate().flat_map(|(rank, calls)| {
            calls.iter().map(move |(is_send, peer, tag)| {
                format!(" {rank}{}{peer}:{tag}", if *is_send { '>' } else { '<' })
            })
        });
        let scene = format!("listed{}", String::from_iter(words));
        println!("{scene}");
        assert_covers(program.run("-n 4 --explore", &scene), orders.len());
        tried += 1;
    }
}
