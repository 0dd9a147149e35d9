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
use crate::debugger::Unoptimised;
use crate::os::{self, Inheritance, Signals};
use crate::tree::Tree;
use crate::{book, debugger, files, launch, thin};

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
        for (name, text) in file::of_the_book() {
            writeln!(io::stdout(), "{name:16}{}", Walk::parse(&text).context(name.clone())?.title)?;
        }
        return Ok(0);
    };
    let walk = Walk::find(name)?;
    let gdb = debugger::gdb()?;
    let library = Unoptimised::find_or_build()?;
    let scratch = files::scratch()?;
    let (folder, batch) = (scratch.path(), arguments.batch);
    os::guarded(|signals| Session { walk, batch, library, folder, signals }.run(gdb))
}

struct Session<'a> {
    walk: Walk,
    batch: bool,
    library: Unoptimised,
    folder: &'a Path,
    signals: Signals,
}

impl Session<'_> {
    fn run(&self, gdb: Command) -> Result<u8> {
        let mut job = self.launch(&self.compile()?)?;
        let outcome = self.debug(gdb, &mut job);
        if matches!(outcome, Ok(0)) {
            self.wait(Some(ENDING_LIMIT), || Ok(job.try_wait()?))?;
        }
        if self.batch {
            io::copy(&mut File::open(self.folder.join("output"))?, &mut io::stdout())?;
        }
        outcome
    }

    fn compile(&self) -> Result<PathBuf> {
        let tree =
            self.library.tree.clone().map_or_else(|| Tree::for_compiling(self.folder), Ok)?;
        let gate = self.folder.join("gate.c");
        let program = self.walk.source(self.folder)?;
        fs::write(&gate, include_str!("gate.c"))?;
        // A Fortran compiler's driver compiles the gate as C too, but warns of its own options there.
        let quiet = self.walk.language().is_fortran().then(|| "-w".into());
        let more = quiet.into_iter().chain([gate]);
        self.walk.language().build(&tree, &program, more, &self.folder.join("build"))
    }

    fn launch(&self, program: &Path) -> Result<Child> {
        let mut mpiexec = launch::own_command("mpiexec");
        mpiexec.args(&self.walk.flags).arg(program).stdin(Stdio::null());
        mpiexec.env("GLASS_WALK_FOLDER", self.folder);
        mpiexec.env("GLASS_WALK_PID", process::id().to_string());
        // A folder in LD_LIBRARY_PATH would go before the one that the program was linked with.
        if let Some(tree) = &self.library.tree {
            debugger::load_first(tree, &mut mpiexec)?;
        }
        if self.batch {
            // The program's output is shown at the end, so that the stops read the same every time.
            let output = File::create(self.folder.join("output"))?;
            mpiexec.stdout(output.try_clone()?).stderr(output);
        }
        // Ctrl-C is meant for the debugger.
        mpiexec.process_group(0).spawn().context("cannot start mpiexec")
    }

    fn debug(&self, mut gdb: Command, job: &mut Child) -> Result<u8> {
        let (_, size) = self.at_the_gate(0, job)?;
        let mut pids = BTreeMap::new();
        for rank in self.walk.stops.iter().map(|stop| stop.rank) {
            ensure!(rank < size, "the job has no rank {rank}");
            pids.insert(rank, self.at_the_gate(rank, job)?.0);
        }
        let guide = self.folder.join("guide.py");
        fs::write(&guide, include_str!("guide.py"))?;
        let orders = serde_json::json!({
            "walk": self.walk, "pids": pids, "batch": self.batch,
            "gate": self.folder.join("go"),
            "chapter": book::locate(&format!("book/src/{}", self.walk.chapter)),
        });
        if self.batch {
            gdb.args(["-nx", "-batch"]);
        }
        gdb.env("GLASS_SOURCES", &self.library.sources);
        if self.walk.language().is_fortran() {
            // The glue names its sources by where it was built, and a package has moved since.
            gdb.arg("-d").arg(thin::fortran::sources()?);
        }
        gdb.arg("-x").arg(guide).env("GLASS_WALK", orders.to_string());
        Inheritance::default().pass_to(&mut gdb);
        let mut gdb = gdb.spawn().context("cannot start gdb")?;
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
