//! The `coll` component `yours`. It measures this machine before a communicator's first allreduce,
//! asks your function about each call, and has the library's own algorithm carry it out.

use std::cell::OnceCell;
use std::rc::Rc;
use std::time::Instant;

use glass_btl::mca::{Kind, Param, Params};
use glass_btl::{Result, Runtime, Seat};
use glass_coll::{Algorithm, Call, Choice, Collectives, Communicator, Component, Framework};
use glass_coll::{
    Module, Offer, Operation, Operator, Reduction, Style, Team, Work, catalogue, wait_all,
};
use glass_pml::{Buffer, Primitive};

use super::given::Case;

glass_coll::export_coll!("yours", &[RIVAL], Decider::open);

/// Rivals take the same way through this component, so that only the choice differs in a race.
const RIVAL: Param = Param {
    name: "coll_yours_rival",
    default: "yours",
    kind: Kind::Choice(&["yours", "recursive_doubling", "rabenseifner", "ring"]),
    level: 5,
    help: "An algorithm to run for each call that it fits, in place of your choice.",
};
const RIVALS: [Option<Algorithm>; 4] = [
    None,
    Some(Algorithm::RecursiveDoubling),
    Some(Algorithm::Rabenseifner),
    Some(Algorithm::Ring),
];
const LONG: usize = 1 << 18;

struct Decider {
    rival: Option<Algorithm>,
    /// For each algorithm, a framework whose `tuned` is forced to use it.
    frameworks: Vec<(Algorithm, Rc<Framework>)>,
}

struct Decisions {
    rival: Option<Algorithm>,
    runners: Vec<(Algorithm, Rc<Collectives>)>,
    /// α, β and γ, as rank 0 found them. Ranks that used their own could decide differently.
    machine: OnceCell<[f64; 3]>,
}

impl Decider {
    fn open(runtime: &Rc<Runtime>) -> Result<Decider> {
        let rival = RIVALS[runtime.params.size(&RIVAL)?];
        let forcing = |&algorithm| {
            let params = Params::default().with("coll", "tuned");
            let params = params.with("coll_tuned_allreduce_algorithm", algorithm);
            let runtime = Runtime::new(params, Seat::job_of(1).remove(0).into_modex())?;
            Ok((algorithm, Framework::open(&runtime)?))
        };
        let frameworks = catalogue(Operation::Allreduce).iter().map(forcing);
        Ok(Decider { rival, frameworks: frameworks.collect::<Result<_>>()? })
    }
}

impl Component for Decider {
    fn name(&self) -> &str {
        "yours"
    }

    fn priority(&self) -> i64 {
        90
    }

    fn query(self: Rc<Self>, communicator: &Communicator) -> Offer {
        if communicator.remote.is_some() || communicator.size() == 1 {
            return Err("it serves one group of two ranks or more".into());
        }
        let runner = |(algorithm, framework): &(Algorithm, Rc<Framework>)| {
            let framework = framework.clone();
            (*algorithm, Collectives::new(Communicator { framework, ..communicator.clone() }))
        };
        let runners = self.frameworks.iter().map(runner).collect();
        Ok(Rc::new(Decisions { rival: self.rival, runners, machine: OnceCell::new() }))
    }

    fn params(&self) -> Vec<Param> {
        vec![RIVAL]
    }
}

impl Module for Decisions {
    fn serves(&self, operation: Operation) -> bool {
        operation == Operation::Allreduce
    }

    fn set_up<'a>(&'a self, team: &'a Team, _: &'a Call) -> Option<Work<'a>> {
        let measure = async { _ = self.machine.set(measure(team).await) };
        self.machine.get().is_none().then(|| Box::pin(measure) as _)
    }

    fn choose(&self, communicator: &Communicator, call: &Call, style: Style) -> Option<Choice> {
        let &[alpha, beta, gamma] = self.machine.get().filter(|_| style == Style::Blocking)?;
        let (ranks, commutes) = (communicator.size(), call.is_commutative());
        let case = Case { ranks, bytes: call.bytes(ranks), commutes, alpha, beta, gamma };
        let rival = self.rival.filter(|rival| rival.fits(call, ranks));
        Some(rival.map_or_else(|| super::yours::decide(&case), |it| it.because("it is the rival")))
    }

    fn start<'a>(&'a self, team: &'a Team, call: &'a Call, choice: &'a Choice) -> Work<'a> {
        let runner = self.runners.iter().find(|(algorithm, _)| *algorithm == choice.algorithm);
        Box::pin(runner.expect("your choice should be an allreduce").1.step_of(team, call))
    }
}

/// The seconds that `work` takes in the best of a few tries.
async fn best_of(tries: usize, work: impl AsyncFn()) -> f64 {
    let mut best = f64::INFINITY;
    for _ in 0..tries {
        let start = Instant::now();
        work().await;
        best = best.min(start.elapsed().as_secs_f64());
    }
    best
}

/// Ranks 0 and 1 swap messages, as the algorithms do. Then rank 0 tells everyone what it found.
async fn measure(team: &Team<'_>) -> [f64; 3] {
    let report = Buffer::scratch(size_of::<[f64; 3]>());
    if team.rank() < 2 {
        let (partner, none) = (1 - team.rank(), Buffer::empty());
        let [ours, theirs] = [(); 2].map(|()| Buffer::from_bytes(&vec![0; LONG]));
        let sum = Reduction::predefined(Operator::Sum, Primitive::F64).expect("doubles have a sum");
        let alpha = best_of(20, async || team.sendrecv(partner, &none, partner, &none).await).await;
        let long = best_of(8, async || team.sendrecv(partner, &ours, partner, &theirs).await).await;
        let adding = best_of(4, async || sum.apply(&ours, &theirs)).await;
        let [beta, gamma] = [(long - alpha).max(0.0), adding].map(|seconds| seconds / LONG as f64);
        report.unpack(0, &[alpha, beta, gamma].map(f64::to_ne_bytes).concat());
        if team.rank() == 0 {
            let (us, ns, sum_ns) = (alpha * 1e6, beta * 1e9, gamma * 1e9);
            eprintln!(
                "measured: alpha {us:.2} us, beta {ns:.3} ns a byte, gamma {sum_ns:.3} ns a byte"
            );
        }
    }
    match team.rank() {
        0 => wait_all(team.others().map(|rank| team.isend(rank, &report))).await,
        _ => team.recv(0, &report).await,
    }
    let bytes = report.to_vec();
    std::array::from_fn(|place| f64::from_ne_bytes(bytes.as_chunks().0[place]))
}
