//! Sessions that leave the script.

use std::fs::{self, File};
use std::panic;
use std::process::Command;

use crate::{Outcome, Running, TIMEOUT, support};

const SEPARATOR: &str = "<answer>";
const TROUBLE: [&str; 5] =
    ["Python Exception", "Traceback", "Internal error", "internal-error", "not defined"];

/// What gdb answered to each command, with its complaints.
fn answers(arguments: &str, typed: &[&str]) -> (Vec<String>, Outcome) {
    let folder = support::scratch();
    let input = folder.path().join("typed");
    let lines = typed.iter().map(|command| format!("echo {SEPARATOR}\n{command}\n"));
    fs::write(&input, format!("set prompt\n{}echo {SEPARATOR}\n", String::from_iter(lines)))
        .unwrap();
    let mut shell = Command::new("sh");
    shell.args(["-c", "exec \"$@\" 2>&1", "sh"]).arg(support::prefix().join("bin/glassmpi"));
    shell.args(arguments.split(' ')).current_dir(support::workspace()).env("COLUMNS", "80");
    let outcome = Running::start(shell.stdin(File::open(input).unwrap())).finish(TIMEOUT * 5);
    let answers = Vec::from_iter(outcome.stdout.split(SEPARATOR).skip(1).map(String::from));
    assert_eq!(answers.len(), typed.len() + 1, "{outcome}");
    assert!(!TROUBLE.iter().any(|text| outcome.stdout.contains(text)), "{outcome}");
    (answers, outcome)
}

fn converse(arguments: &str, exchanges: &[(&str, &str)]) {
    let (answers, outcome) = answers(arguments, &Vec::from_iter(exchanges.iter().map(|it| it.0)));
    for ((typed, wanted), answer) in exchanges.iter().zip(answers) {
        assert!(answer.contains(wanted), "{typed} gave {answer:?}, not {wanted:?}:\n{outcome}");
    }
}

#[test]
#[ignore = "needs gdb"]
fn a_c_programmer_is_understood_in_their_own_program() {
    converse(
        "run -n 2 --debug 0 --mca btl tcp,self book/programs/send.c",
        &[
            ("print pml", "MPI is not running"),
            ("print size", "No symbol \"size\""),
            ("until 12", "MPI_Send(numbers"),
            ("print numbers[1] + rank", "= 34\n"),
            ("print MPI_COMM_WORLD.name", "= \"MPI_COMM_WORLD\""),
            ("step", "MPI_Send (buf=0x"),
            ("layers", "c/send.rs\nmain                             book/programs/send.c\n"),
            ("print comm", "= MPI_COMM_WORLD"),
            ("print comm->rank", "= 0\n"),
            ("p *(int *)buf@count", "= {17, 34, 51}"),
            ("next", "let comm = "),
            ("next", "let data = "),
            ("next", "let address = "),
            ("print comm.rank + 5", "= 5\n"),
            ("print (*comm).context", "= 0\n"),
            ("print/x data.len", "= 0xc\n"),
            ("print comm.rnak", "Communicator has no field rnak. It has progress, "),
            ("print comm.progress.pml", "= Ob1 {bml: Bml {"),
            ("print btls[1].limits.name", "= \"tcp\""),
            ("print btls[2]", "There is no element 2: the length is 2."),
            ("mpi table", "btls[1]            is TcpBtl\nChosen by open_btls"),
            ("mpi table pml", "isend               Ob1::isend  "),
            ("mpi table data", "data is Buffer, not a dyn"),
            ("mpi comm comm", "rank 0 of 2"),
            ("info locals", "data = Buffer {start: 0x"),
            ("break Btl::send", "locations)"),
            ("continue", "layer0-btl/src/tcp/mod.rs"),
            ("print fragment.header[12]", "= 7\n"),
            ("print self.contacts", "= {Peer(1): Contact {"),
            ("mpi comm", "Coll components"),
            ("print main::numbers", "17, 34, 51"),
            ("delete\ncontinue", "exited normally"),
        ],
    );
}

#[test]
#[ignore = "needs gdb"]
fn the_queues_show_at_the_matching_stop() {
    converse(
        "walk send",
        &[
            ("next-stop 4", "Bml::send_on"),
            ("stops", "=>  4  rank 0"),
            ("mpi table self.btls[btl]", "This dyn Btl is TcpBtl."),
            ("next-stop 8", "Engine::match_message"),
            ("mpi queues", "Posted receives (1):\n  source 0, tag 7, on MPI_COMM_WORLD"),
            ("print self.posted.recent[0].0.tag", "= Some(7)"),
            ("next-stop 10", "{17, 34, 51}"),
        ],
    );
}

#[test]
#[ignore = "needs gdb"]
fn steps_stay_in_our_code_and_reach_the_algorithm() {
    let mut typed = vec!["break Collectives::start\ncontinue\ndelete"];
    let place = "python f = gdb.newest_frame(); print('@', f.find_sal().symtab.filename, f.name())";
    let moves = ["step", "next", "finish"].map(|command| format!("{command}\n{place}"));
    typed.extend([&*moves[0]; 100].into_iter().chain([&*moves[1], &*moves[2]].repeat(3)));
    let (answers, outcome) = answers("run -n 4 --debug 0 book/programs/hello.c", &typed);
    let places = Vec::from_iter(answers.iter().filter_map(|it| Some(it.rsplit_once("@ ")?.1)));
    assert_eq!(places.len(), typed.len() - 1, "{outcome}");
    for place in &places {
        let (file, function) = place.split_once(' ').unwrap();
        let is_glue = ["::deref", "::drop", "::clone", "::or_raise", "Team::sendrecv"]
            .map(|it| function.contains(it));
        let is_ours = file.contains("layer") || file.contains("book/programs");
        assert!(is_ours && !is_glue.contains(&true), "a step ended in {place}");
    }
    for goal in ["recursive_doubling::{async_fn#0}", "Engine::send"] {
        assert!(places.iter().any(|place| place.contains(goal)), "no step to {goal}:\n{outcome}");
    }
}

fn look_around_at_each_stop(walk: &str) {
    let file = support::workspace().join(format!("book/walks/{walk}.toml"));
    let each_line = |command: &str, action: &str| {
        format!(
            "python [{action} for line in gdb.execute('{command}', to_string=True).splitlines() \
             for name in line.split()[:1] if name != 'No']"
        )
    };
    let break_at_layers = each_line("layers", "gdb.Breakpoint(name, internal=True).delete()");
    let print_locals = each_line("info locals", "gdb.execute('print ' + name)");
    let look =
        ["info locals", "info args", &break_at_layers, &print_locals, "mpi queues", "next-stop"];
    let stops = fs::read_to_string(file).unwrap().matches("[[stop]]").count();
    let (answers, outcome) = answers(&format!("walk {walk}"), &look.repeat(stops));
    assert!(outcome.stdout.contains("That was the last stop"), "{outcome}");
    for stop in answers.chunks_exact(look.len()) {
        for variables in &stop[..2] {
            let rows: usize = variables.lines().map(|line| line.len().div_ceil(80)).sum();
            assert!((1..24).contains(&rows), "in the walk {walk}, {rows} rows:\n{variables}");
        }
        assert!(stop[3].len() < 24 * 80 * stop[0].lines().count(), "{walk}: {}", stop[3]);
        let good = ["Posted receives", "MPI is not running", "stopped inside its MTL"];
        assert!(good.iter().any(|text| stop[4].contains(text)), "{walk}: {}", stop[4]);
    }
}

#[test]
#[ignore = "needs gdb"]
fn the_traces_bear_looking_around() {
    ["send", "barrier-default"].into_iter().for_each(look_around_at_each_stop);
}

#[test]
#[ignore = "needs gdb, and is slow"]
fn every_walk_bears_looking_around() {
    let list = support::run(support::command("glassmpi").arg("walk")).succeeded().stdout;
    let walks = list.lines().filter_map(|line| line.split(' ').next());
    let fails = |walk: &&str| panic::catch_unwind(|| look_around_at_each_stop(walk)).is_err();
    assert_eq!(Vec::from_iter(walks.filter(fails)), [""; 0]);
}
