//! `glassmpi walk`: runs a chapter's program, with gdb attached to the ranks that the chapter visits.
//!
//! `gate.c` holds the ranks until gdb is ready, and `guide.py`, inside gdb, goes from stop to stop.

mod file;

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{self, Child, Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use nix::sys::signal::Signal;

use self::file::Walk;
use crate::os::{self, Inheritance, Signals};
use crate::tree::Tree;
use crate::{compiler, debugger, files, launch, shell};

/// With nobody at the keyboard, only a program that hangs before a stop takes this long.
const BATCH_LIMIT: Duration = Duration::from_secs(120);
/// How long the program may run on once the debugger has let it go.
const ENDING_LIMIT: Duration = Duration::from_secs(3);

#[derive(clap::Args)]
pub struct Arguments {
    /// A walk, such as `send`, or a walk file. Leave it out for a list
    name: Option<String>,
    /// Go through all the stops and print each
    #[arg(long, requires = "name")]
    batch: bool,
}

pub fn walk(arguments: &Arguments) -> Result<u8> {
    let Some(name) = &arguments.name else {
        for name in file::names()? {
            writeln!(io::stdout(), "{name:16}{}", Walk::find(&name)?.title)?;
        }
        return Ok(0);
    };
    let walk = Walk::find(name)?;
    ensure!(
        cfg!(debug_assertions),
        "this build is optimised, so the debugger would not find its functions and variables. In \
         a checkout, or in the folder that `glassmpi book` writes, run it without --release: \
         cargo run -- walk {}",
        shell::join([name])
    );
    check_debugger()?;
    let folder = files::scratch()?;
    os::guarded(|signals| {
        Session { walk, batch: arguments.batch, folder: folder.path(), signals }.run()
    })
}

fn check_debugger() -> Result<()> {
    ensure!(
        debugger::works("rust-gdb"),
        "a walk needs gdb with Python (on Debian or Ubuntu: `sudo apt install gdb`) and rust-gdb, \
         which comes with Rust, but `rust-gdb -batch -ex 'python import json'` fails"
    );
    Ok(())
}

struct Session<'a> {
    walk: Walk,
    batch: bool,
    folder: &'a Path,
    signals: Signals,
}

impl Session<'_> {
    fn run(&self) -> Result<u8> {
        let mut job = self.launch(&self.compile()?)?;
        let outcome = self.debug(&mut job);
        if matches!(outcome, Ok(0)) {
            self.wait(Some(ENDING_LIMIT), || Ok(job.try_wait()?))?;
        }
        if self.batch {
            io::copy(&mut File::open(self.folder.join("output"))?, &mut io::stdout())?;
        }
        outcome
    }

    fn compile(&self) -> Result<PathBuf> {
        let (tree, gate) = (Tree::for_compiling(self.folder)?, self.folder.join("gate.c"));
        fs::write(&gate, include_str!("gate.c"))?;
        compiler::C.build(&tree, &self.walk.program, [gate], &self.folder.join("build"))
    }

    fn launch(&self, program: &Path) -> Result<Child> {
        let mut mpiexec = launch::own_command("mpiexec");
        mpiexec.args(&self.walk.flags).arg(program).stdin(Stdio::null());
        mpiexec.env("GLASS_WALK_FOLDER", self.folder);
        mpiexec.env("GLASS_WALK_PID", process::id().to_string());
        if self.batch {
            // The program's output is shown at the end, so that the stops read the same every time.
            let output = File::create(self.folder.join("output"))?;
            mpiexec.stdout(output.try_clone()?).stderr(output);
        }
        // Ctrl-C is meant for the debugger.
        mpiexec.process_group(0).spawn().context("cannot start mpiexec")
    }

    fn debug(&self, job: &mut Child) -> Result<u8> {
        let (_, size) = self.at_the_gate(0, job)?;
        let mut pids = BTreeMap::new();
        for rank in self.walk.stops.iter().map(|stop| stop.rank) {
            ensure!(rank < size, "the job has no rank {rank}");
            pids.insert(rank, self.at_the_gate(rank, job)?.0);
        }
        let guide = self.folder.join("guide.py");
        fs::write(&guide, include_str!("guide.py"))?;
        fs::write(self.folder.join(debugger::SCRIPT_NAME), debugger::SCRIPT)?;
        let orders = serde_json::json!({
            "walk": self.walk, "pids": pids, "batch": self.batch,
            "gate": self.folder.join("go"), "top": file::workspace(),
        });
        let mut gdb = Command::new("rust-gdb");
        gdb.args(if self.batch { &["-nx", "-batch"][..] } else { &["-quiet"] });
        gdb.args([
            "-iex",
            "python import os, sys; sys.path.append(os.environ['GLASS_WALK_FOLDER'])",
        ]);
        gdb.env("GLASS_WALK_FOLDER", self.folder);
        gdb.arg("-x").arg(guide).env("GLASS_WALK", orders.to_string());
        Inheritance::default().pass_to(&mut gdb);
        let mut gdb = gdb.spawn().context("cannot start rust-gdb")?;
        let status = self.wait(self.batch.then_some(BATCH_LIMIT), || Ok(gdb.try_wait()?))?;
        let status = status.context("the program hangs before the next stop")?;
        Ok(u8::from(!status.success()))
    }

    /// Waits for a rank to start. Returns its process id and the size of the job.
    fn at_the_gate(&self, rank: u32, job: &mut Child) -> Result<(u32, u32)> {
        let link = self.wait(Some(BATCH_LIMIT), || {
            ensure!(job.try_wait()?.is_none(), "the program ended before it reached main");
            Ok(fs::read_link(self.folder.join(format!("rank-{rank}"))).ok())
        })?;
        let numbers = link.as_ref().and_then(|link| link.to_str()?.split_once(' '));
        let (pid, size) = numbers.with_context(|| format!("rank {rank} did not start"))?;
        Ok((pid.parse()?, size.parse()?))
    }

    /// Polls until `probe` has an answer, the time is up, or a signal asks us to end.
    fn wait<T>(
        &self,
        limit: Option<Duration>,
        mut probe: impl FnMut() -> Result<Option<T>>,
    ) -> Result<Option<T>> {
        let start = Instant::now();
        while limit.is_none_or(|limit| start.elapsed() < limit) {
            if let Some(answer) = probe()? {
                return Ok(Some(answer));
            }
            match self.signals.next() {
                None => thread::sleep(Duration::from_millis(20)),
                Some(Signal::SIGCHLD) => {}
                Some(Signal::SIGINT | Signal::SIGQUIT) if !self.batch => {}
                Some(signal) => bail!("the walk was ended by {signal}"),
            }
        }
        Ok(None)
    }
}
