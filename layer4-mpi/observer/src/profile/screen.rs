//! A profile on one screen. What does not fit is counted.

use std::fmt;

use super::{Call, Cause, Profile, RankRow, SiteRow, Sums, WaitRow, Why};
use crate::units::{self, Count, counted, time};

const RANKS_ON_A_LINE: usize = 12;
/// For the sites and their waits together.
const MOST_LINES: usize = 20;
const MOST_WAITS_OF_A_SITE: usize = 3;
/// A wait gets a line if it is this much of all the time in MPI.
const NOTABLE: f64 = 0.01;
const MOST_RANKS_NAMED: usize = 4;

pub fn draw(profile: &Profile) -> String {
    let Profile { program, ranks, sites, .. } = profile;
    let sum = |part: fn(&RankRow) -> f64| ranks.iter().map(part).sum::<f64>();
    let (all, in_mpi) = (sum(|rank| rank.seconds), sum(|rank| rank.mpi_seconds));
    if all == 0.0 {
        return "mpiexec: there was nothing to profile: no rank started Glass MPI\n".into();
    }
    let mut lines = vec![
        String::new(),
        format!(
            "Profile of {program}: {} for {}, {} of it in MPI and {} waiting.",
            counted(ranks.len(), "rank"),
            time(ranks.iter().map(|rank| rank.seconds).fold(0.0, f64::max)),
            percent(in_mpi, all),
            percent(sum(|rank| rank.waiting_seconds), all),
        ),
    ];
    lines.extend(shares(ranks));
    lines.push(String::new());
    lines.push(row(
        ["time", "waiting", "calls", "bytes"].map(String::from),
        "call site, all ranks together",
    ));
    let (mut shown, top) = (0, lines.len());
    for site in sites {
        let block = site_lines(site, in_mpi * NOTABLE);
        if lines.len() - top + block.len() > MOST_LINES {
            break;
        }
        lines.extend(block);
        shown += 1;
    }
    if shown < sites.len() {
        let mut rest = Sums::default();
        sites[shown..].iter().for_each(|site| rest.add(&site.sums));
        let more = counted(sites.len() - shown, "more site");
        lines.push(row(cells(&rest), &format!("{more}; --profile-json FILE.json has all")));
    }
    if sites.iter().all(|site| site.call.line.is_none()) {
        lines.push("mpiexec: to see source lines, compile with -g".into());
    }
    // The program's own names must not reach a terminal as commands.
    lines.iter().map(|line| line.trim_end().replace(char::is_control, " ") + "\n").collect()
}

/// Each rank's shares of its own time. Of many ranks, those at either extreme are shown.
fn shares(ranks: &[RankRow]) -> Vec<String> {
    let mut ranks = Vec::from_iter(ranks);
    let mut lines = Vec::new();
    if ranks.len() > 2 * RANKS_ON_A_LINE {
        let share = |rank: &RankRow| rank.mpi_seconds / rank.seconds;
        ranks.sort_by(|one, other| share(one).total_cmp(&share(other)));
        ranks.drain(RANKS_ON_A_LINE..ranks.len() - RANKS_ON_A_LINE);
        lines.push(format!("These are the {RANKS_ON_A_LINE} ranks that were least in MPI, and the {RANKS_ON_A_LINE} that were most."));
    }
    for ranks in ranks.chunks(RANKS_ON_A_LINE) {
        let line = |title: &str, cell: &dyn Fn(&RankRow) -> String| {
            format!("{title:>9}")
                + &String::from_iter(ranks.iter().map(|it| format!("{:>6}", cell(it))))
        };
        lines.extend([
            String::new(),
            line("rank", &|rank| rank.rank.to_string()),
            line("in MPI", &|rank| percent(rank.mpi_seconds, rank.seconds)),
            line("waiting", &|rank| percent(rank.waiting_seconds, rank.seconds)),
        ]);
    }
    lines
}

fn site_lines(site: &SiteRow, notable: f64) -> Vec<String> {
    let mut lines = vec![row(cells(&site.sums), &site.call.to_string())];
    // A costly site shows its longest wait even if the blame is spread thin.
    let is_notable = |&(place, wait): &(usize, &WaitRow)| {
        wait.seconds >= notable || (place == 0 && site.sums.waiting_seconds >= 5.0 * notable)
    };
    let waits = site.waits.iter().take(MOST_WAITS_OF_A_SITE).enumerate().take_while(is_notable);
    lines.extend(
        waits.map(|(_, wait)| {
            format!("{:>19}  {} {}", time(wait.seconds), waiters(wait), wait.cause)
        }),
    );
    lines
}

fn waiters(wait: &WaitRow) -> String {
    let ranks = Vec::from_iter(wait.ranks.iter().map(|(rank, _)| rank.to_string()));
    match ranks.len() {
        1 => format!("rank {}", ranks[0]),
        ..=MOST_RANKS_NAMED => format!("ranks {}", ranks.join(",")),
        many => counted(many, "rank"),
    }
}

fn cells(sums: &Sums) -> [String; 4] {
    let or_dash = |is_some: bool, text: String| if is_some { text } else { "-".into() };
    [
        time(sums.seconds),
        or_dash(sums.waiting_seconds > 0.0, time(sums.waiting_seconds)),
        Count(sums.calls).to_string(),
        or_dash(sums.bytes > 0, units::bytes(sums.bytes.into())),
    ]
}

fn row([time, waiting, calls, bytes]: [String; 4], site: &str) -> String {
    format!("{time:>9} {waiting:>9} {calls:>11} {bytes:>9}  {site}")
}

fn percent(part: f64, whole: f64) -> String {
    if whole > 0.0 { format!("{:.0}%", 100.0 * part / whole) } else { "-".into() }
}

impl Call {
    fn places(&self) -> String {
        self.callers.iter().fold(self.place.clone(), |text, caller| text + " < " + caller)
    }
}

impl fmt::Display for Call {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{} at {}", self.function, self.places())?;
        self.through.as_ref().map_or(Ok(()), |function| write!(out, ", inside {function}"))
    }
}

impl fmt::Display for Cause {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match (self.why, self.for_rank, &self.after, &self.until) {
            (Why::Unfinished, ..) => write!(out, "never returned from it"),
            (_, None, ..) => write!(out, "polled in vain, or waited for another job"),
            (_, Some(rank), Some(after), Some(until)) => {
                write!(
                    out,
                    "waited for rank {rank}, late after {}, until {}",
                    after.places(),
                    until.places()
                )
            }
            (_, Some(rank), ..) => write!(out, "waited for rank {rank}"),
        }
    }
}
