//! A whole job on one thread, for tests, examples and debuggers.

use std::cell::RefCell;
use std::rc::Rc;

use glass_bml::Bml;
use glass_btl::{Btl, InProcessBtl, Result, Runtime, Seat, Unruly};
use glass_runtime::mca::Params;

use crate::{Cm, Ob1, Progress, SoftMtl};

/// Ranks that take turns on the calling thread. The same seed gives the same run.
pub struct Job {
    ranks: Vec<Rc<Progress>>,
    seed: u64,
}

impl Job {
    /// Ranks joined by a well-behaved in-process network.
    pub fn new(size: usize, params: &Params) -> Job {
        let mut network = InProcessBtl::network(size, InProcessBtl::LIMITS).into_iter();
        Job::over(size, params, |_| Ok(vec![Box::new(network.next().expect("one for each rank"))]))
    }

    /// Ranks joined by two networks that refuse, delay and reorder fragments as `seed` decides. Their
    /// eager limit is 64 bytes, so that small tests use both protocols.
    pub fn unruly(size: usize, params: &Params, seed: u64) -> Job {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut networks = [(100, 200), (300, 500)].map(|(bandwidth, max_send_size)| {
            let mut limits = InProcessBtl::LIMITS;
            limits.eager_limit = 64;
            (limits.bandwidth, limits.max_send_size) = (bandwidth, max_send_size);
            InProcessBtl::network(size, limits).into_iter()
        });
        let job = Job::over(size, params, |_| {
            let btls = networks.iter_mut().filter_map(Iterator::next);
            Ok(btls.map(|btl| Box::new(Unruly::new(btl, random.u64(..))) as Box<dyn Btl>).collect())
        });
        Job { seed, ..job }
    }

    /// Ranks that run `ob1`, or `cm` with `soft` if the parameter `pml` is `cm`, over whatever `open`
    /// gives each, such as [`glass_btl::open_btls`].
    pub fn over(
        size: usize,
        params: &Params,
        mut open: impl FnMut(&Rc<Runtime>) -> Result<Vec<Box<dyn Btl>>>,
    ) -> Job {
        Job::with_pml(size, params, |runtime| {
            let bml = Bml::new(runtime.clone(), open(runtime)?);
            Ok(match params.text(&crate::component::PML) {
                "cm" => Box::new(Cm::new(Box::new(SoftMtl::over(runtime, bml)?))),
                _ => Box::new(Ob1::new(runtime.clone(), bml)?),
            })
        })
    }

    /// Ranks that run whatever PML `open` gives each.
    pub fn with_pml(
        size: usize,
        params: &Params,
        mut open: impl FnMut(&Rc<Runtime>) -> Result<Box<dyn crate::Pml>>,
    ) -> Job {
        let start = |seat: Seat| {
            let runtime = Runtime::new(params.clone(), seat.into_modex())?;
            let pml = open(&runtime)?;
            runtime.modex.publish()?;
            Progress::new(runtime, pml)
        };
        let ranks: Result<_> = Seat::job_of(size).into_iter().map(start).collect();
        Job { ranks: ranks.unwrap_or_else(|error| panic!("{error}")), seed: 0 }
    }

    /// Every rank, in order.
    pub fn ranks(&self) -> &[Rc<Progress>] {
        &self.ranks
    }

    /// Runs `program` as every rank, and returns their results in rank order.
    ///
    /// # Panics
    /// If a transport fails or the ranks deadlock. The message has the seed.
    pub fn run<F: Future + 'static>(
        &self,
        program: impl Fn(usize, Rc<Progress>) -> F,
    ) -> Vec<F::Output> {
        let results = Rc::new(RefCell::new(Vec::from_iter(self.ranks.iter().map(|_| None))));
        for (rank, progress) in self.ranks.iter().enumerate() {
            let (future, results) = (program(rank, progress.clone()), results.clone());
            progress.spawn(async move {
                let result = future.await;
                results.borrow_mut()[rank] = Some(result);
            });
        }
        self.step_until(|| results.borrow().iter().all(Option::is_some)).unwrap_or_else(|| {
            let stuck = (0..self.ranks.len()).filter(|&rank| results.borrow()[rank].is_none());
            panic!("seed {}: ranks {:?} are stuck", self.seed, Vec::from_iter(stuck))
        });
        results.take().into_iter().flatten().collect()
    }

    /// Steps the ranks, in a random order, until `done`. `None` means that nothing can move.
    pub fn step_until(&self, mut done: impl FnMut() -> bool) -> Option<()> {
        let mut random = fastrand::Rng::with_seed(self.seed);
        let mut order: Vec<_> = self.ranks.iter().collect();
        let step = |rank: &&Rc<Progress>| {
            rank.step().unwrap_or_else(|error| panic!("seed {}: {error}", self.seed))
        };
        while !done() {
            random.shuffle(&mut order);
            let moved = order.iter().map(step).fold(false, |any, moved| any | moved);
            if !moved && !done() && !self.sleep_briefly() {
                return None;
            }
        }
        Some(())
    }

    /// Real sockets take a moment. Is there work after it?
    fn sleep_briefly(&self) -> bool {
        let mut sleep = glass_btl::Sleep::default();
        sleep.at_most(std::time::Duration::from_millis(500));
        let armed = self.ranks.iter().all(|rank| rank.pml().arm(&mut sleep).is_ok());
        let has_work = armed && (sleep.is_cancelled() || sleep.until_woken());
        self.ranks.iter().for_each(|rank| rank.pml().disarm());
        has_work
    }
}
