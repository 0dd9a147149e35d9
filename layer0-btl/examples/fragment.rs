//! Layer 0 alone: one fragment from rank 0 to rank 1, over each BTL that joins them.
//!
//! `cargo run -p glass-btl --example fragment`

use glass_btl::mca::Params;
use glass_btl::{Fragment, Parcel, Payload, Peer, Result, Runtime, Seat, Sent, open_btls};

fn main() -> Result<()> {
    let mut ranks = Vec::new();
    for seat in Seat::job_of(2) {
        let runtime = Runtime::new(Params::default(), seat.into_modex())?;
        ranks.push(open_btls(&runtime)?);
        runtime.modex.publish()?;
    }
    for (mut sender, mut receiver) in ranks.remove(0).into_iter().zip(ranks.remove(0)) {
        let name = sender.limits().name;
        if !sender.reach(Peer(1), &receiver.address()) {
            println!("{name}: does not reach rank 1");
            continue;
        }
        let fragment = Fragment { tag: 7, header: b"hi", payload: Payload::Bytes(b"some bytes") };
        assert_ne!(sender.send(Peer(1), fragment)?, Sent::Full);

        let mut inbox: Vec<Parcel> = Vec::new();
        while inbox.is_empty() {
            sender.progress(&mut Vec::new())?;
            receiver.progress(&mut inbox)?;
        }
        let Parcel { from, payload, .. } = &inbox[0];
        println!("{name}: rank 1 got {:?} from {from}", String::from_utf8_lossy(payload));
    }
    Ok(())
}
