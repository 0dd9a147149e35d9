//! Headers that are damaged on their way, under each PML. A rank may fail with a protocol error or
//! wait in vain, but must not panic, run for ever, or write outside a receive's buffer.

use glass_btl::mca::Params;
use glass_btl::*;
use glass_pml::testing::Job;
use glass_pml::{Buffer, Envelope, Mode};

const LONGEST: usize = 600;
/// What follows each receive's buffer.
const FENCE: [u8; 64] = [0xfe; 64];

/// Changes, cuts or repeats one fragment in ten.
struct Vandal(InProcessBtl, fastrand::Rng);

impl Btl for Vandal {
    fn send(&mut self, to: Peer, fragment: Fragment) -> Result<Sent> {
        let (Vandal(network, random), mut parcel) = (self, Parcel::new(to, fragment));
        let (len, field) = (parcel.header.len(), random.usize(..parcel.header.len()) & !3);
        match random.u8(..70) {
            0 => parcel.tag ^= random.u8(..8),
            1 => parcel.header[random.usize(..len)] = random.u8(..),
            2 => parcel.header[field] ^= 1 << random.u8(..8),
            3 => parcel.header[field..len.min(field + 8)].fill(*random.choice(&[0, 255]).unwrap()),
            4 => parcel.header.resize(random.usize(..=MAX_HEADER), 0),
            5 => parcel.payload.resize(random.usize(..LONGEST), 0),
            6 => _ = network.send(to, fragment)?,
            _ => {}
        }
        network.send(to, parcel.fragment())
    }

    fn limits(&self) -> Limits {
        self.0.limits()
    }

    fn address(&self) -> Vec<u8> {
        self.0.address()
    }

    fn reach(&mut self, peer: Peer, address: &[u8]) -> bool {
        self.0.reach(peer, address)
    }

    fn progress(&mut self, inbox: &mut dyn Inbox) -> Result<bool> {
        self.0.progress(inbox)
    }

    fn arm(&mut self, sleep: &mut Sleep) -> Result<()> {
        self.0.arm(sleep)
    }
}

/// Steps every rank until nothing moves.
fn settle(job: &Job) -> Result<()> {
    for _ in 0..1000 {
        if !job
            .ranks()
            .iter()
            .try_fold(false, |moved, rank| Ok::<_, Error>(moved | rank.step()?))?
        {
            return Ok(());
        }
    }
    panic!("the ranks never came to rest");
}

/// Messages of each protocol, some cancelled and some too long for their receives.
fn trade(params: &Params, seed: u64) -> Result<()> {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut limits = InProcessBtl::LIMITS;
    (limits.eager_limit, limits.max_send_size) = (100, 200);
    let mut network = InProcessBtl::network(2, limits).into_iter();
    let job = Job::over(2, params, |_| {
        Ok(vec![Box::new(Vandal(network.next().unwrap(), random.fork()))])
    });
    let mut fences = Vec::new();
    let outcome = (0..12).try_for_each(|tag| {
        let (from, to) = (random.u32(..2), random.u32(..2));
        let [sender, receiver] = [from, to].map(|rank| job.ranks()[rank as usize].pml());
        let envelope = Envelope { context: 0, source: from, tag };
        let [len, room] = [(); 2].map(|()| random.usize(..LONGEST) >> random.u8(..4));
        let send =
            sender.isend(Peer(to), envelope, &Buffer::from_bytes(&vec![1; len]), Mode::Standard);
        if random.u8(..4) == 0 {
            sender.cancel(send);
        }
        if random.bool() {
            settle(&job)?;
        }
        let memory = Buffer::from_bytes(&[&vec![0; room][..], &FENCE].concat());
        receiver.detach(receiver.irecv(envelope.into(), &memory.slice(0..room)));
        fences.push(memory.slice(room..memory.len()));
        Ok(())
    });
    let outcome = outcome.and_then(|()| settle(&job));
    assert!(fences.iter().all(|fence| fence.to_vec() == FENCE), "a buffer was overrun");
    outcome
}

#[test]
fn damaged_headers_are_refused_or_do_no_harm() {
    let params = Params::default().with("pml_ob1_unexpected_limit", 1000);
    let params = params.with("mtl_soft_unexpected_limit", 1000);
    for pml in ["ob1", "cm"] {
        let mut rules_broken = std::collections::BTreeSet::new();
        for seed in 0..2000 {
            let params = params.clone().with("pml", pml);
            match std::panic::catch_unwind(|| trade(&params, seed)) {
                Ok(Ok(())) => {}
                Ok(Err(Error::Protocol { why, .. })) => _ = rules_broken.insert(why),
                failure => panic!("{pml}, seed {seed}: {failure:?}"),
            }
        }
        assert!(rules_broken.len() >= 6, "{pml} met only {rules_broken:?}");
    }
}
