//! One rank's side of the measurement: a communicator for each candidate, and the timing of calls.
//!
//! A process reads its parameters once, so an MPI program would need a job for each algorithm, and
//! the machine would change between them. Here each rival has a `coll` framework of its own, over
//! the one PML, and they take turns within milliseconds.

use std::collections::HashSet;
use std::rc::Rc;
use std::time::Instant;

use glass_btl::{Modex, Runtime, Seat};
use glass_coll::specimens::{ELEMENT, Memory, Prepared, of_doubles};
use glass_coll::{Algorithm, Call, Collectives, Communicator, Framework, Operands, Operation};
use glass_coll::{Operator, Style};
use glass_pml::Buffer;
use glass_report::tune::{Timing, median};
use glass_runtime::mca::Params;

use super::Result;
use crate::services::tool::catalogue::load_params;

/// For the algorithms that are made to pass pieces along.
const SEGMENT: usize = 64 << 10;
/// `sm` and `han` set themselves up only once a communicator has been used a few times.
const WARMING_CALLS: usize = 16;

pub struct Harness {
    /// It chooses as the library does when it has no rules file.
    pub default: Rc<Collectives>,
    /// For the barriers between calls, and for sharing times.
    control: Rc<Collectives>,
    pub memory: Memory,
}

impl Harness {
    /// Joins the job, as `MPI_Init` does.
    pub fn open(max_bytes: usize) -> Result<Harness> {
        let params = load_params(Params::default())?.with("coll_tuned_use_dynamic_rules", false);
        let runtime = Runtime::new(params, Modex::from_launcher()?)?;
        let framework = Framework::open(&runtime)?;
        let world = Communicator::world(&framework, &glass_pml::open(runtime)?);
        framework.check_settings()?;
        if world.size() == 1 {
            return Err("one rank has nothing to tune; give -n 2 or more".into());
        }
        let harness = Harness {
            memory: Memory::new(world.rank, world.size(), max_bytes),
            control: Collectives::new(world.part(1, world.members.clone(), world.rank)),
            default: Collectives::new(world),
        };
        if harness.default.components().iter().all(|(name, _)| *name != "tuned") {
            let why = "only the component tuned reads rules, and the parameters leave it out; see \
                       coll and coll_tuned_priority";
            return Err(why.into());
        }
        for _ in 0..WARMING_CALLS {
            harness.default.run(&Call::Barrier)?;
            harness.control.run(&Call::Barrier)?;
        }
        Ok(harness)
    }

    pub fn world(&self) -> &Communicator {
        self.default.communicator()
    }

    pub fn hosts(&self) -> Result<usize> {
        let modex = &self.world().progress.runtime().modex;
        let hosts = self.world().members.peers().map(|peer| modex.host_of(peer));
        Ok(hosts.collect::<glass_btl::Result<HashSet<_>>>()?.len())
    }

    /// The world again, with `algorithm` forced.
    pub fn rival(&self, operation: Operation, algorithm: Algorithm) -> Result<Rc<Collectives>> {
        use Algorithm::{Binary, BinaryTree, Chain, Pipeline, SegmentedRing, SplitBinaryTree};
        let is_cut = [Binary, BinaryTree, Chain, Pipeline, SegmentedRing, SplitBinaryTree]
            .contains(&algorithm);
        let forcing = format!("coll_tuned_{operation}_algorithm");
        let params = (Params::default().with("coll", "tuned"))
            .with(&forcing, algorithm)
            .with(&format!("{forcing}_segmentsize"), if is_cut { SEGMENT } else { 0 });
        let settings = Runtime::new(params, Seat::job_of(1).remove(0).into_modex())?;
        let framework = Framework::open(&settings)?;
        Ok(Collectives::new(Communicator { framework, ..self.world().clone() }))
    }

    /// The median of so many calls, each from a common start until the last rank leaves.
    pub fn time(&self, candidate: &Collectives, prepared: &Prepared, calls: usize) -> Result<f64> {
        let mut seconds = Vec::with_capacity(calls);
        for _ in 0..calls {
            self.memory.write_input(prepared);
            self.control.run(&Call::Barrier)?;
            let start = Instant::now();
            candidate.run(&prepared.call)?;
            seconds.push(start.elapsed().as_secs_f64());
            // Otherwise a rank that leaves early would write its next input on a core that a slower
            // rank still needs.
            self.control.run(&Call::Barrier)?;
        }
        Ok(median(self.longest(&seconds)?))
    }

    /// The seconds since `start`, the same on all ranks, so that all decide alike.
    pub fn since(&self, start: Instant) -> Result<f64> {
        Ok(self.longest(&[start.elapsed().as_secs_f64()])?[0])
    }

    /// The greatest of each value over the ranks.
    fn longest(&self, values: &[f64]) -> Result<Vec<f64>> {
        let bytes = Vec::from_iter(values.iter().flat_map(|value| value.to_ne_bytes()));
        let (recv, op) = (Buffer::from_bytes(&bytes), of_doubles(Operator::Max));
        self.control.run(&Call::Allreduce(Operands { send: None, recv: recv.clone(), op }))?;
        Ok(recv
            .to_vec()
            .as_chunks::<ELEMENT>()
            .0
            .iter()
            .map(|it| f64::from_ne_bytes(*it))
            .collect())
    }

    /// Leaves the job, as `MPI_Finalize` does.
    pub fn close(&self) -> Result<()> {
        let progress = &self.world().progress;
        progress.launcher_barrier()?;
        Ok(progress.runtime().modex.finalize()?)
    }
}

/// What `candidate` runs for `call`, with no times yet.
pub fn describe(candidate: &Collectives, call: &Call) -> Result<Timing> {
    let (component, choice) =
        candidate.offers(call, Style::Blocking).next().ok_or("no component takes the call")?;
    Ok(Timing {
        component: component.into(),
        algorithm: choice.algorithm.name().into(),
        segment: choice.segment,
        fanout: choice.fanout,
        seconds: Vec::new(),
    })
}
