//! `.vscode/launch.json` and its tasks, run as the C/C++ extension runs them: gdb is driven over its
//! machine interface. Only the editor is missing.

use std::fs;
use std::io::Write;
use std::os::unix::fs::symlink;
use std::process::{Command, Stdio};

use serde_json::Value;

use super::{Running, TIMEOUT, support};

fn settings(name: &str, variables: &[(&str, &str)]) -> Value {
    let text = fs::read_to_string(support::workspace().join(".vscode").join(name)).unwrap();
    let text = String::from_iter(text.lines().filter(|line| !line.trim().starts_with("//")));
    let text = variables.iter().fold(text, |text, (name, value)| text.replace(name, value));
    serde_json::from_str(&text).unwrap()
}

fn run_task(tasks: &Value, label: &Value, folder: &str) {
    let task = tasks.as_array().unwrap().iter().find(|task| task["label"] == *label).unwrap();
    task.get("dependsOn").into_iter().for_each(|earlier| run_task(tasks, earlier, folder));
    let words = Vec::from_iter(task["args"].as_array().unwrap().iter().flat_map(Value::as_str));
    // `cargo run` would build the command that the tests already have.
    let (mut command, words) = match (task["command"].as_str().unwrap(), &words[..]) {
        ("cargo", ["run", "--", words @ ..]) => (support::command("glassmpi"), words),
        (program, words) => (Command::new(program), words),
    };
    support::run(command.args(words).current_dir(folder)).succeeded();
}

struct Gdb {
    process: Running,
    commands: usize,
    stops: usize,
}

impl Gdb {
    /// Returns what gdb printed in answer, once any run that the command began has stopped.
    fn ask(&mut self, command: &str) -> String {
        let command = match command.starts_with('-') {
            true => command.into(),
            false => format!("-interpreter-exec console {command:?}"),
        };
        let before = self.process.await_output("", 0).len();
        self.commands += 1;
        let token = format!("\n{}^", self.commands);
        writeln!(self.process.child.stdin.as_ref().unwrap(), "{}{command}", self.commands).unwrap();
        let answer = self.process.await_output(&token, 1).split_off(before);
        assert!(!answer.contains("^error"), "{command}:\n{answer}");
        self.stops += usize::from(command.starts_with("-exec"));
        self.process.await_output("\n*stopped", self.stops).split_off(before)
    }
}

#[test]
#[ignore = "needs gdb"]
fn the_launch_file_debugs_a_rank() {
    let scratch =
        tempfile::Builder::new().prefix("my mpi ").tempdir_in(env!("CARGO_TARGET_TMPDIR"));
    let scratch = scratch.unwrap();
    let folder = scratch.path().to_str().unwrap();
    let file = support::workspace().join("book/programs/send.c");
    let variables = [("${workspaceFolder}", folder), ("${file}", file.to_str().unwrap())];
    let launch = &settings("launch.json", &variables)["configurations"][0];
    let text = |key: &str| launch[key].as_str().unwrap();
    run_task(&settings("tasks.json", &variables)["tasks"], &launch["preLaunchTask"], folder);

    let script = ".vscode/gdb-as-rank";
    fs::create_dir(scratch.path().join(".vscode")).unwrap();
    symlink(support::workspace().join(script), scratch.path().join(script)).unwrap();
    let mut gdb = Command::new(text("miDebuggerPath"));
    gdb.args(["--interpreter=mi", "-nx"]).env_remove("DEBUGINFOD_URLS").stdin(Stdio::piped());
    let mut gdb = Gdb { process: Running::start(&mut gdb), commands: 0, stops: 0 };
    for command in launch["setupCommands"].as_array().unwrap() {
        gdb.ask(command["text"].as_str().unwrap());
    }
    for (command, answer) in [
        (&*format!("-environment-cd {:?}", text("cwd")), "^done"),
        (&format!("-file-exec-and-symbols {:?}", text("program")), "^done"),
        ("-break-insert -f main", "^done"),
        ("-exec-run", r#"func="main""#),
        ("-break-insert -f MPI_Send", "^done"),
        ("-exec-continue", "layer4-mpi/src/"),
        ("mpi comm", "rank 0 of 2"),
        ("mpi queues", "Posted receives (0)"),
        ("-exec-finish", r#"func="main""#),
        ("-data-evaluate-expression rank", r#"value="0""#),
        ("-exec-continue", "exited-normally"),
        ("-gdb-exit", "^exit"),
    ] {
        let said = gdb.ask(command);
        assert!(said.contains(answer), "no {answer:?} after {command}:\n{said}");
    }
    let job = gdb.process.finish(TIMEOUT).succeeded();
    assert!(job.stderr.contains("rank 1 got 17 34 51"), "{job}");
}
