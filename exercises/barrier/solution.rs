//! A dissemination barrier: each message passes on all that its sender has heard.

use glass_coll::Team;
use glass_pml::Buffer;

pub async fn barrier(team: &Team<'_>) {
    let nothing = Buffer::empty();
    // This rank knows that so many ranks have entered: itself, and those just behind it.
    let mut known = 1;
    while known < team.size() {
        // All ranks send at once. If each waited for its send before receiving, none might go on.
        let sending = team.isend(team.ahead(known), &nothing);
        // The rank `known` behind knows of as many again, further back.
        team.recv(team.behind(known), &nothing).await;
        sending.await;
        known *= 2;
    }
}
