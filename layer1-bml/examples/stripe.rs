//! Layer 1 alone: a megabyte striped over a slow network and one three times as fast.
//!
//! `cargo run -p glass-bml --example stripe`

use glass_bml::Bml;
use glass_btl::mca::Params;
use glass_btl::{Btl, Fragment, InProcessBtl, Parcel, Payload, Peer, Result, Runtime, Seat, Sent};

fn main() -> Result<()> {
    let mut networks = [("slow", 1000), ("fast", 3000)].map(|(name, bandwidth)| {
        let mut limits = InProcessBtl::LIMITS;
        (limits.name, limits.bandwidth) = (name, bandwidth);
        InProcessBtl::network(2, limits).into_iter()
    });
    let mut ranks = Vec::new();
    for seat in Seat::job_of(2) {
        let runtime = Runtime::new(Params::default(), seat.into_modex())?;
        let btls =
            networks.iter_mut().filter_map(Iterator::next).map(|btl| Box::new(btl) as Box<dyn Btl>);
        ranks.push(Bml::new(runtime.clone(), btls.collect()));
        runtime.modex.publish()?;
    }

    let message = vec![42; 1 << 20];
    let mut rest = &message[..];
    let mut inboxes: Vec<Parcel> = Vec::new();
    while !rest.is_empty() {
        let stripe =
            ranks[0].endpoint(Peer(1))?.next_stripe(message.len() - rest.len()..message.len());
        let fragment =
            Fragment { tag: 0, header: &[], payload: Payload::Bytes(&rest[..stripe.len]) };
        if ranks[0].send_stripe(Peer(1), stripe, fragment)? != Sent::Full {
            rest = &rest[stripe.len..];
        }
        ranks[1].progress(&mut inboxes)?;
    }
    for (btl, bytes) in ranks[0].endpoint(Peer(1))?.bytes_striped() {
        println!("{btl} carried {bytes} bytes");
    }
    println!(
        "rank 1 got {} bytes",
        inboxes.iter().map(|parcel| parcel.payload.len()).sum::<usize>()
    );
    Ok(())
}
