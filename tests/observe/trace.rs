use std::collections::BTreeMap;

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use pretty_assertions::assert_eq;
use serde_json::{Value, json};

use crate::support::{Running, TIMEOUT, within};
use crate::{Scratch, place_of};

struct Trace {
    events: Vec<Value>,
    about: Value,
}

impl Trace {
    /// Also checks what Perfetto needs: that the spans of a track nest, and that an arrow's end lies
    /// in the span that began last.
    fn read(scratch: &Scratch) -> Trace {
        let mut file: Value = serde_json::from_str(&scratch.read("run.json")).unwrap();
        let events = serde_json::from_value(file["traceEvents"].take()).unwrap();
        let trace = Trace { events, about: file["otherData"].take() };
        let nanoseconds = |value: &Value| (value.as_f64().unwrap() * 1000.0).round() as i64;
        let mut tracks = BTreeMap::<_, Vec<_>>::new();
        for span in trace.with("ph", "X") {
            let (start, length) = (nanoseconds(&span["ts"]), nanoseconds(&span["dur"]));
            tracks.entry(span["tid"].as_u64()).or_default().push((start, start + length, span));
        }
        for mut spans in tracks.into_values() {
            spans.sort_by_key(|&(start, ..)| start);
            let mut ends = Vec::new();
            for (start, end, span) in spans {
                ends.retain(|&outer| outer >= start);
                assert!(ends.last().is_none_or(|&outer| end < outer), "{span} overlaps another");
                assert_eq!(ends.is_empty(), span["cat"] == "mpi", "{span}");
                ends.push(end);
            }
        }
        let mut steps = Vec::from_iter(trace.events.iter().filter(|event| event["ph"] != "M"));
        steps.sort_by_key(|event| (event["tid"].as_u64(), nanoseconds(&event["ts"])));
        let mut latest = steps.first().copied();
        for step in steps {
            match (step["ph"].as_str(), latest) {
                (Some("s" | "f"), Some(span)) => {
                    let end = nanoseconds(&span["ts"]) + nanoseconds(&span["dur"]);
                    assert!(nanoseconds(&step["ts"]) < end, "{step} would be bound to {span}");
                }
                _ => latest = Some(step),
            }
        }
        trace
    }

    fn with(&self, key: &str, value: &str) -> Vec<&Value> {
        self.events.iter().filter(|event| event[key] == value).collect()
    }

    fn arrows(&self) -> usize {
        self.arrows_of("message")
    }

    /// The number of arrows. Each has one tail, and one head that comes later.
    fn arrows_of(&self, kind: &str) -> usize {
        let [tails, heads] = ["s", "f"].map(|phase| {
            let ends = self.with("ph", phase).into_iter().filter(|end| end["cat"] == kind);
            let mut ends = Vec::from_iter(ends.map(|end| (end["id"].as_str(), end["ts"].as_f64())));
            ends.sort_by_key(|&(id, _)| id);
            ends
        });
        assert_eq!(tails.len(), heads.len());
        assert!(tails.iter().zip(&heads).all(|(tail, head)| tail.0 == head.0 && tail.1 < head.1));
        tails.len()
    }
}

#[test]
fn every_message_has_an_arrow_even_inside_a_collective() {
    let stacks = [("ob1", "sm"), ("ob1", "tcp"), ("cm", "sm"), ("cm", "tcp")];
    check_arrows(&stacks.map(|(pml, btl)| format!("--mca pml {pml} --mca btl {btl},self")));
}

#[test]
#[ignore = "needs libfabric"]
fn every_message_has_an_arrow_over_ofi() {
    check_arrows(&[crate::support::OFI.into()]);
}

fn check_arrows(settings: &[String]) {
    let scratch = Scratch::new();
    for flags in settings {
        let line = format!("mpiexec -n 4 {flags} --mca coll ^sm --trace run.json ./scenes tour");
        scratch.run(&line).succeeded();
        let trace = Trace::read(&scratch);
        let about = ["format", "version", "program", "dropped"].map(|key| &trace.about[key]);
        assert_eq!(json!(about), json!(["glassmpi-trace", 2, "scenes", [0, 0, 0, 0]]));
        // Two rounds of four in the barrier, the send, and three in the broadcast.
        assert_eq!(trace.arrows(), 8 + 1 + 3);
        let parts = trace.with("cat", "coll").into_iter().filter(|it| it["ph"] == "X");
        assert_eq!(parts.filter(|it| it["name"] != "set-up").count(), 2 * 4);
        assert_eq!(trace.with("name", "MPI_Send")[0]["args"]["source"], place_of("1, 5, comm)"));
    }
}

#[test]
fn a_wait_in_shared_memory_has_an_arrow_from_the_rank_that_was_late() {
    let scratch = Scratch::new();
    scratch.run("mpiexec -n 3 --trace run.json ./scenes straggler").succeeded();
    let trace = Trace::read(&scratch);
    let waits = trace.with("name", "wait for a post");
    assert_eq!(
        trace.arrows_of("wait"),
        waits.iter().filter(|it| it["args"]["collective"].is_string()).count()
    );
    let parts = trace.with("cat", "coll");
    let last = &parts.last().unwrap()["args"]["collective"];
    let for_rank_2 =
        waits.iter().filter(|it| it["args"]["collective"] == *last && it["args"]["from"] == 2);
    let mut waiters = Vec::from_iter(for_rank_2.map(|it| it["pid"].as_u64().unwrap() - 1));
    waiters.sort_unstable();
    assert_eq!(waiters, [0, 1]);
}

#[test]
fn each_thread_has_its_own_track() {
    let scratch = Scratch::new();
    scratch.run("mpiexec -n 1 --trace run.json ./scenes threads").succeeded();
    let trace = Trace::read(&scratch);
    let calls = trace.with("name", "MPI_Sendrecv");
    assert_eq!(
        [1, 100_001].map(|tid| calls.iter().filter(|it| it["tid"] == tid).count()),
        [50, 50]
    );
    assert_eq!(trace.arrows(), 100);
}

#[test]
fn a_job_that_fails_leaves_a_whole_trace() {
    let scratch = Scratch::new();
    let check = || {
        let trace = Trace::read(&scratch);
        assert_eq!(trace.arrows(), 2);
        let last = trace.with("name", "MPI_Recv").pop().unwrap()["args"]["what"].to_string();
        assert!(last.contains("tag=99") && last.contains("did not return"), "{last}");
    };
    for how in ["abort", "crash", "kill"] {
        scratch
            .run(&format!("mpiexec -n 2 --trace run.json ./scenes {how}"))
            .failed_saying(&["rank 0"]);
        check();
    }
    let job = Running::start(&mut scratch.command("mpiexec -n 2 --trace run.json ./scenes hang"));
    job.await_output("waiting", 1);
    let is_there =
        |text: String| text.contains("tag=99") && text.matches(r#""ph":"s""#).count() == 2;
    within(TIMEOUT, || is_there(scratch.read("run.json")).then_some(())).unwrap();
    kill(Pid::from_raw(job.child.id() as i32), Signal::SIGKILL).unwrap();
    job.finish(TIMEOUT);
    check();
}

#[test]
fn past_the_limit_the_middle_goes_and_a_late_hang_stays() {
    let scratch = Scratch::with("late.c", &[]);
    for flags in ["", "--explain-call MPI_Finalize"] {
        let line =
            format!("mpiexec -n 2 --mca coll ^sm {flags} --trace run.json --trace-limit 200");
        let said =
            scratch.run(&format!("{line} ./late deadlock 1000")).failed_saying(&["--trace-limit"]);
        let trace = Trace::read(&scratch);
        let dropped = [0, 1].map(|rank| trace.about["dropped"][rank].as_u64().unwrap());
        // A barrier is at least a call, a collective, a message, its fragment and a match.
        assert!(dropped.iter().all(|&count| count > 5000 - 100), "{dropped:?}");
        let kept = said.stderr.split_once("traced ").unwrap().1.split_once(' ').unwrap().0;
        // Each rank's last part may begin inside a barrier, whose events then go too. How many a
        // barrier has depends on who waited, but it is under 25. The next test has the exact count.
        assert!((200 - 2 * 25..=200).contains(&kept.parse().unwrap()), "{said}");
        for name in ["MPI_Init", "events dropped", "MPI_Recv"] {
            assert_eq!(trace.with("name", name).len(), 2, "{name}");
        }
        let is_stuck =
            |it: &&Value| it["args"]["what"].as_str().is_some_and(|it| it.ends_with("not return"));
        assert!(trace.events.iter().filter(is_stuck).map(|it| &it["name"]).eq(["MPI_Recv"; 2]));
        assert!(trace.about["ending"].as_str().unwrap().contains("deadlock"));
        // The ranks still agree about which collective is which.
        let last = [1, 2].map(|pid| {
            let parts = trace.with("name", "two_proc");
            parts.into_iter().rfind(|it| it["pid"] == pid).unwrap()["args"]["collective"].clone()
        });
        assert_eq!(last, ["1-1001"; 2]);
    }
}

#[test]
fn a_limit_on_calls_alone_is_met_exactly() {
    let line = "mpiexec -n 2 --trace run.json --trace-calls --trace-limit 200 ./scenes loop 1000";
    let said = Scratch::with("scenes.c", &[]).run(line).succeeded().stderr;
    // Each rank also starts, asks for its rank and ends.
    assert!(said.contains("traced 200 events") && said.contains("1,806 more"), "{said}");
}

#[test]
fn a_trace_can_hold_only_calls_or_only_a_stretch_of_time() {
    let scratch = Scratch::new();
    scratch.run("mpiexec -n 2 --trace run.json --trace-calls ./scenes loop 100").succeeded();
    let trace = Trace::read(&scratch);
    assert_eq!(trace.with("name", "MPI_Send").len(), 100);
    assert!(trace.events.iter().all(|event| event["ph"] == "M" || event["cat"] == "mpi"));

    // Only a call that has begun by then can be in so early a stretch, and none in so late a one.
    for (time, calls) in [("0-0.000001", &["MPI_Init_thread"; 2][..]), ("9999-", &[])] {
        let line = format!("mpiexec -n 2 --trace run.json --trace-time {time} ./scenes loop 100");
        scratch.run(&line).succeeded();
        let trace = Trace::read(&scratch);
        assert!(trace.with("cat", "mpi").iter().map(|it| &it["name"]).eq(calls), "{time}");
        let sites = trace.about["profile"]["sites"].as_array().unwrap();
        assert!(sites.iter().any(|site| site["function"] == "MPI_Send" && site["calls"] == 100));
    }
}

#[test]
fn a_burst_within_the_limit_loses_nothing() {
    let scratch = Scratch::new();
    let line = "mpiexec -n 2 --trace run.json --trace-limit 16384 ./scenes loop 2000";
    scratch.run(line).succeeded();
    let trace = Trace::read(&scratch);
    assert_eq!((trace.arrows(), &trace.about["dropped"]), (2000, &json!([0, 0])));
}

#[test]
fn ranks_on_other_hosts_are_traced_and_explained() {
    let scratch = Scratch::new();
    // A stand-in for ssh, run by `sh` so that it need not be executable.
    std::fs::write(scratch.path("agent"), "shift; exec sh -c \"exec $*\"").unwrap();
    let mut mpiexec = scratch.command("mpiexec --host one,two --trace run.json --explain-rank 1");
    mpiexec.args(["--mca", "plm_rsh_agent", "sh agent", "./scenes", "loop", "300"]);
    let said = crate::support::run(&mut mpiexec).succeeded();
    assert!(said.stderr.contains(&format!("[1] {}: ", place_of("else MPI_Recv("))), "{said}");
    assert_eq!(Trace::read(&scratch).arrows(), 300);
}
