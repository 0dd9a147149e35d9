//! Who gets a call, which algorithm it picks, and what it says about that.

mod support;

use std::cell::RefCell;
use std::rc::Rc;
use std::thread;

use glass_btl::mca::{Param, Params};
use glass_btl::{Event, Runtime, Seat};
use glass_coll::*;
use glass_pml::testing::Job;
use glass_pml::{Buffer, Primitive};
use pretty_assertions::assert_eq;
use support::{bcast, decision, framework, imagined};

/// With a sum of bytes, which is exact, or else an operator that does not commute.
fn allreduce(bytes: usize, is_exact: bool) -> Call {
    let op = match is_exact {
        true => Reduction::predefined(glass_coll::Operator::Sum, glass_pml::Primitive::U8).unwrap(),
        false => Reduction::user(1, false, Rc::new(|_, _| ())),
    };
    Call::Allreduce(Operands { send: None, recv: Buffer::scratch(bytes), op })
}

fn explained(settings: &[(&str, &str)], ranks: usize, call: &Call) -> String {
    let (component, choice) =
        decision(&imagined(&framework(settings), ranks), call, Style::Blocking);
    format!("{component} {}: {}", choice.algorithm, choice.rule)
}

#[test]
fn each_call_goes_to_the_highest_priority_that_takes_it() {
    let taker = |settings: &[_], ranks, call: &Call, style| {
        decision(&imagined(&framework(settings), ranks), call, style).0
    };
    let scatterv = Call::Scatterv { send: Vec::new(), recv: None, root: Root::Rank(0) };
    assert_eq!(taker(&[], 1, &Call::Barrier, Style::Blocking), "self");
    assert_eq!(taker(&[], 4, &Call::Barrier, Style::Blocking), "tuned");
    assert_eq!(taker(&[], 4, &scatterv, Style::Blocking), "basic");
    assert_eq!(taker(&[], 4, &Call::Barrier, Style::Persistent), "libnbc");
    for setting in [("coll", "basic"), ("coll_basic_priority", "31"), ("coll_tuned_priority", "-1")]
    {
        assert_eq!(taker(&[setting], 4, &Call::Barrier, Style::Blocking), "basic", "{setting:?}");
    }
}

#[test]
fn a_call_that_nobody_takes_names_the_remedy() {
    let side = imagined(&framework(&[("coll", "basic")]), 2);
    let failure = side.plan(Call::Barrier, Style::Nonblocking).err().unwrap().to_string();
    assert!(failure.starts_with("no coll component takes a nonblocking barrier"), "{failure}");
    assert!(failure.contains("allow `libnbc`"), "{failure}");
}

#[test]
fn the_fixed_rules_switch_at_their_cutoffs_and_say_so() {
    let short = "tuned binomial: short data wants the fewest rounds";
    let limit = "coll_tuned_bcast_short_max_bytes";
    assert_eq!(explained(&[], 8, &bcast(40960)), format!("{short} (40960 <= {limit} = 40960)"));
    assert!(explained(&[], 8, &bcast(40961)).starts_with("tuned scatter_allgather:"));
    assert!(explained(&[(limit, "41k")], 8, &bcast(40961)).starts_with(short));
    for (ranks, call, algorithm) in [
        (2, Call::Barrier, "two_proc"),
        (8, Call::Barrier, "recursive_doubling"),
        (6, Call::Barrier, "bruck"),
        (2048, Call::Barrier, "tree"),
        (6, allreduce(8, true), "recursive_doubling"),
        (8, allreduce(1 << 20, true), "rabenseifner"),
        (6, allreduce(1 << 20, true), "ring"),
        (6, allreduce(1 << 20, false), "pairwise"),
        (65, allreduce(1 << 20, false), "rabenseifner"),
        (2, allreduce(4 << 20, false), "pairwise"),
        (2, allreduce(4 << 20, true), "segmented_ring"),
    ] {
        let said = explained(&[], ranks, &call);
        assert!(said.starts_with(&format!("tuned {algorithm}:")), "{ranks} ranks: {said}");
    }
}

#[test]
fn the_fixed_rules_choose_only_catalogued_algorithms_that_fit() {
    let mut random = fastrand::Rng::with_seed(1);
    let tuned = components().into_iter().find(|component| component.name == "tuned").unwrap();
    for _ in 0..300 {
        let cutoffs = tuned
            .params
            .iter()
            .filter(|param| param.name.contains("_max_") && !param.name.contains("algorithm"));
        let settings =
            Vec::from_iter(cutoffs.map(|param| (param.name, ["0", "1m"][random.usize(..2)])));
        let ranks = random.usize(1..10);
        let side = imagined(&framework(&settings), ranks);
        let (all, root) = (Buffer::scratch(ranks * 4), Root::Rank(0));
        let send = random.bool().then(|| all.clone());
        let op = Reduction::user(1, random.bool(), Rc::new(|_, _| ()));
        let operands = Operands { send: send.clone(), recv: all.clone(), op };
        let blocks = vec![all.clone(); ranks];
        for call in [
            Call::Barrier,
            bcast(4),
            Call::Gather { send: None, recv: all.clone(), root },
            Call::Scatter { send: all.clone(), recv: None, root },
            Call::Allgather { send: None, recv: all.clone() },
            Call::Allgatherv { send: None, recv: blocks.clone() },
            Call::Alltoall { send: send.clone(), recv: all.clone() },
            Call::Alltoallv { send: send.as_ref().map(|_| blocks.clone()), recv: blocks.clone() },
            Call::Reduce { operands: operands.clone(), root },
            Call::Allreduce(operands.clone()),
            Call::ReduceScatter { operands: operands.clone(), lengths: vec![4; ranks] },
            Call::ReduceScatterBlock(operands.clone()),
            Call::Scan(operands.clone()),
        ] {
            let offers = side.offers(&call, Style::Blocking);
            for (_, Choice { algorithm, .. }) in
                offers.filter(|(name, _)| ["tuned", "basic"].contains(name))
            {
                let is_known = catalogue(call.operation()).contains(&algorithm);
                assert!(
                    is_known && algorithm.fits(&call, ranks),
                    "{algorithm} for {}",
                    call.operation()
                );
            }
        }
    }
}

#[test]
fn forcing_goes_by_name_or_number_and_falls_back() {
    let param = "coll_tuned_allreduce_algorithm";
    for value in ["ring", "RING", "4"] {
        let expected = format!("tuned ring: the user forced it ({param})");
        assert_eq!(explained(&[(param, value)], 5, &allreduce(8, true)), expected);
    }
    let unfit = explained(&[(param, "ring")], 5, &allreduce(8, false));
    assert!(
        unfit.starts_with("tuned recursive_doubling: ring was asked for but does not fit"),
        "{unfit}"
    );
    let disabled = [(param, "ring"), ("coll_tuned_use_dynamic_rules", "0")];
    assert_eq!(
        explained(&disabled, 5, &allreduce(8, true)),
        explained(&[], 5, &allreduce(8, true))
    );
    let refusal = Framework::open(&support::lone_runtime(&[(param, "9")]).unwrap()).err().unwrap();
    assert!(refusal.to_string().ends_with("allgather_reduce (7), pairwise (8)"), "{refusal}");
}

#[test]
fn a_forced_algorithm_outranks_priorities_for_its_own_operation_only() {
    let settings = [("coll_basic_priority", "99"), ("coll_tuned_bcast_algorithm", "pipeline")];
    let side = imagined(&framework(&settings), 4);
    let takers = |call, style| Vec::from_iter(side.offers(call, style).map(|(name, _)| name));
    let bcast = bcast(8);
    assert_eq!(takers(&bcast, Style::Blocking), ["tuned", "basic"]);
    assert_eq!(takers(&bcast, Style::Nonblocking), ["libnbc"]);
    assert_eq!(takers(&Call::Barrier, Style::Blocking), ["basic", "tuned"]);
}

#[test]
fn settings_that_differ_from_rank_zeros_are_refused() {
    let check = |settings: [&[(&str, &str)]; 2]| {
        let frameworks =
            Vec::from_iter(Seat::job_of(2).into_iter().zip(settings).map(|(seat, settings)| {
                let runtime = Runtime::new(support::params(settings), seat.into_modex()).unwrap();
                let framework = Framework::open(&runtime).unwrap();
                runtime.modex.publish().unwrap();
                framework
            }));
        frameworks[1].check_settings().map_err(|error| error.to_string())
    };
    let param = "coll_tuned_bcast_algorithm";
    assert_eq!(
        check([&[(param, "6")], &[(param, "Binomial"), ("coll_base_verbose", "0")]]),
        Ok(())
    );
    assert_eq!(check([&[("coll_tuned_priority", "30")], &[]]), Ok(()));
    let refusal = check([&[(param, "6")], &[]]).unwrap_err();
    assert!(
        refusal.contains(&format!("rank 1 has the default where rank 0 has {param} = binomial")),
        "{refusal}"
    );
    assert!(check([&[], &[("coll", "^tuned")]]).is_err());
}

/// Takes only broadcasts of one byte, which it spoils.
struct Picky;

impl Component for Picky {
    fn name(&self) -> &str {
        "picky"
    }
    fn priority(&self) -> i64 {
        90
    }
    fn query(self: Rc<Self>, _: &Communicator) -> Offer {
        Ok(self)
    }
    fn params(&self) -> Vec<Param> {
        Vec::new()
    }
}

impl Module for Picky {
    fn serves(&self, operation: Operation) -> bool {
        operation == Operation::Bcast
    }
    fn choose(&self, _: &Communicator, call: &Call, _: Style) -> Option<Choice> {
        (call.bytes(1) == 1).then(|| Algorithm::Own("spoil").because("it is one byte"))
    }
    fn start<'a>(&'a self, team: &'a Team, _: &'a Call, _: &'a Choice) -> Work<'a> {
        Box::pin(async { team.fail(Failure::Component("spoilt".into())) })
    }
}

#[test]
fn a_module_may_decline_a_call_and_events_tell_the_story() {
    let job = Job::new(1, &support::params(&[("coll", "picky,self")]));
    let (progress, heard) = (&job.ranks()[0], Rc::new(RefCell::new(Vec::new())));
    let log = heard.clone();
    progress.runtime().events.listen(move |event| match *event {
        Event::Selection { component: "picky" | "tuned", selected, why, .. } => {
            log.borrow_mut().push(format!("{selected}: {why}"))
        }
        Event::Collective { operation, component, algorithm, rule } => {
            log.borrow_mut().push(format!("{operation} {component} {algorithm}: {rule}"));
        }
        _ => {}
    });
    let framework = Framework::open_with(progress.runtime(), vec![Rc::new(Picky)]).unwrap();
    let world = Collectives::new(Communicator::world(&framework, progress));
    assert_eq!(world.run(&bcast(1)), Err(Failure::Component("spoilt".into())));
    assert_eq!(world.run(&bcast(2)), Ok(()));
    let expected = [
        "true: priority 90, for bcast (communicator 0x0, size 1)",
        "false: the parameter coll leaves it out (communicator 0x0, size 1)",
        "bcast picky spoil: it is one byte",
        "bcast self copy: there is only one rank",
    ];
    assert_eq!(heard.take(), expected);
}

#[test]
fn blocking_calls_run_back_to_back_on_real_threads() {
    let rank = |seat: Seat| {
        let params = Params::default().with("coll", "tuned").with("mpi_yield_when_idle", true);
        let runtime = Runtime::new(params, seat.into_modex()).unwrap();
        let framework = Framework::open(&runtime).unwrap();
        let progress = glass_pml::open(runtime).unwrap();
        framework.check_settings().unwrap();
        let world = Collectives::new(Communicator::world(&framework, &progress));
        let op = Reduction::predefined(Operator::Sum, Primitive::U8).unwrap();
        let sums = (0..20).map(|round| {
            let recv = Buffer::from_bytes(&[round + world.communicator().rank as u8]);
            world
                .run(&Call::Allreduce(Operands { send: None, recv: recv.clone(), op: op.clone() }))
                .unwrap();
            recv.to_vec()[0]
        });
        let sums = Vec::from_iter(sums);
        progress.launcher_barrier().unwrap();
        sums
    };
    let threads =
        Vec::from_iter(Seat::job_of(3).into_iter().map(|seat| thread::spawn(move || rank(seat))));
    for thread in threads {
        assert_eq!(thread.join().unwrap(), Vec::from_iter((0..20).map(|round| 3 * round + 3)));
    }
}
