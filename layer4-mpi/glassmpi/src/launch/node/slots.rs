//! Open MPI's lists of processors, as in a rank file or after `--cpu-set`: `0-3,8`, or by socket
//! `1:0-2`, `0:*` and `0:0;1:0`. Sockets and cores count from 0, in the order of the hardware.

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use crate::os::Unit;

type Cpus = Vec<usize>;
/// From and to. An empty list is `*`.
type Ranges = Vec<(usize, usize)>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Slots {
    text: String,
    /// The sockets, if any are named, and the cores within each.
    parts: Vec<(Option<Ranges>, Ranges)>,
}

impl Slots {
    pub fn parse(text: &str) -> Result<Slots> {
        let part = |part: &str| match part.split_once(':') {
            Some((sockets, cores)) => Some((Some(ranges(sockets)?), ranges(cores)?)),
            None => Some((None, ranges(part)?)),
        };
        let parts = Option::from_iter(text.split(';').map(part)).with_context(|| {
            format!(
                "{text:?} is not a list of cores, such as 0-3,8, or of a socket's, such as 1:0-2"
            )
        })?;
        Ok(Slots { text: text.into(), parts })
    }

    /// The processors that it names on this host. With `by_thread`, it counts hardware threads.
    pub fn cpus(&self, by_thread: bool) -> Result<Cpus, String> {
        self.among(&sockets(by_thread)?)
    }

    /// The same, as each core's own, in the order of the list.
    pub fn one_by_one(&self, by_thread: bool) -> Result<Vec<Cpus>, String> {
        self.units_among(&sockets(by_thread)?)
    }

    fn among(&self, sockets: &[Vec<Cpus>]) -> Result<Cpus, String> {
        let mut cpus = self.units_among(sockets)?.concat();
        cpus.sort_unstable();
        cpus.dedup();
        Ok(cpus)
    }

    fn units_among(&self, sockets: &[Vec<Cpus>]) -> Result<Vec<Cpus>, String> {
        let mut units = Vec::new();
        for (named, cores) in &self.parts {
            let lists = match named {
                Some(named) => self.pick(named, sockets, "sockets")?,
                None => vec![sockets.concat()],
            };
            for list in lists {
                units.extend(self.pick(cores, &list, "cores")?);
            }
        }
        Ok(units)
    }

    fn pick<T: Clone>(&self, ranges: &Ranges, all: &[T], what: &str) -> Result<Vec<T>, String> {
        let picked =
            Option::<Vec<_>>::from_iter(ranges.iter().map(|&(from, to)| all.get(from..=to)));
        let picked = picked.ok_or_else(|| {
            let (text, last) = (&self.text, all.len().saturating_sub(1));
            format!(
                "it is to run on {text}, but the {what} that it may use are numbered 0 to {last}"
            )
        })?;
        Ok(if ranges.is_empty() { all.into() } else { picked.concat() })
    }
}

/// Each socket's cores, or its hardware threads.
fn sockets(by_thread: bool) -> Result<Vec<Vec<Cpus>>, String> {
    let groups = |unit: Unit| unit.groups().map_err(|cause| cause.to_string());
    let cores = groups(Unit::Core)?;
    let units_of = |socket: &Cpus| {
        let cores = cores.iter().filter(|core| socket.contains(&core[0])).cloned();
        match by_thread {
            true => cores.flatten().map(|cpu| vec![cpu]).collect(),
            false => cores.collect(),
        }
    };
    Ok(groups(Unit::Socket)?.iter().map(units_of).collect())
}

fn ranges(text: &str) -> Option<Ranges> {
    let range = |item: &str| {
        let (from, to) = item.split_once('-').unwrap_or((item, item));
        Some((from.trim().parse().ok()?, to.trim().parse().ok()?)).filter(|(from, to)| from <= to)
    };
    if text.trim() == "*" { Some(Vec::new()) } else { text.split(',').map(range).collect() }
}

#[test]
fn two_sockets_of_two_cores_of_two_threads() {
    let sockets = [vec![vec![0, 4], vec![2, 6]], vec![vec![1, 5], vec![3, 7]]];
    let cpus = |text| Slots::parse(text).unwrap().among(&sockets);
    assert_eq!(cpus("1-2").unwrap(), [1, 2, 5, 6]);
    assert_eq!(cpus("1:*").unwrap(), [1, 3, 5, 7]);
    assert_eq!(cpus("0:1;1:0,0").unwrap(), [1, 2, 5, 6]);
    assert_eq!(cpus("*:0").unwrap(), [0, 1, 4, 5]);
    assert!(cpus("1:2").unwrap_err().ends_with("cores that it may use are numbered 0 to 1"));
    assert!(cpus("2:0").unwrap_err().contains("the sockets"));
    assert!(["", "3-1", "a", "0:", "0:1:2"].iter().all(|text| Slots::parse(text).is_err()));
}
