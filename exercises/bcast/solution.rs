//! A binomial broadcast. A rank is in charge of a stretch of ranks that begins with itself. It
//! gives the upper half of that away with the data, again and again, until it is alone.

use glass_coll::Team;
use glass_pml::Buffer;

pub async fn bcast(team: &Team<'_>, data: &Buffer, root: usize) {
    let size = team.size();
    // Count from the root, so that there is only one tree to think about.
    let place = (team.rank() + size - root) % size;
    // The stretch is as long as the lowest set bit of the place: 6 is 110, and has 6 and 7.
    let stretch = if place == 0 { size.next_power_of_two() } else { 1 << place.trailing_zeros() };
    if place != 0 {
        team.recv(team.behind(stretch), data).await;
    }
    // The largest half goes first, because it has the most rounds still to come.
    for distance in (0..stretch.ilog2()).rev().map(|bit| 1 << bit) {
        // Unless the size is a power of two, some stretches reach past the end.
        if place + distance < size {
            team.send(team.ahead(distance), data).await;
        }
    }
}
