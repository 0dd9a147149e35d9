//! Layer 2 alone: two messages, received in the opposite order, with every event printed.
//!
//! `cargo run -p glass-pml --example matching`

use glass_btl::Peer;
use glass_btl::mca::Params;
use glass_pml::testing::Job;
use glass_pml::{Buffer, Envelope, Mode};

fn main() {
    let job = Job::new(2, &Params::default());
    for (rank, progress) in job.ranks().iter().enumerate() {
        progress.runtime().events.listen(move |event| println!("rank {rank}: {event:?}"));
    }
    job.run(|rank, progress| async move {
        let pml = progress.pml();
        let envelope = |tag| Envelope { context: 0, source: 0, tag };
        if rank == 0 {
            for (tag, len) in [(1, 10), (2, 5000)] {
                let data = Buffer::from_bytes(&vec![7; len]);
                pml.completion(pml.isend(Peer(1), envelope(tag), &data, Mode::Standard)).await;
            }
        } else {
            for tag in [2, 1] {
                let status =
                    pml.completion(pml.irecv(envelope(tag).into(), &Buffer::scratch(5000))).await;
                println!("rank 1 received {} bytes with tag {}", status.bytes_received, status.tag);
            }
        }
    });
}
