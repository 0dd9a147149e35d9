//! `glassmpi doctor`: tries what Glass MPI needs from this machine, and says what to mend.

use std::ffi::OsString;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::{env, fs};

use anyhow::{Context, Result, bail, ensure};
use glass_runtime::mca::Params;
use nix::sys::signal::Signal;

use crate::book::GET_MDBOOK;
use crate::os::{self, Inheritance, Signals};
use crate::tree::{OTHER_NAMES, SONAME, Tree};
use crate::{compiler, debugger, files, launch, shell};

const YAMA: &str = "/proc/sys/kernel/yama/ptrace_scope";

/// Returns 1 if something that ordinary programs need is broken.
pub fn examine() -> Result<u8> {
    let folder = files::scratch()?;
    os::guarded(|signals| {
        let mut report = Checklist { signals, has_failed: false };
        check_installation(&mut report)?;
        check_jobs(&mut report, folder.path())?;
        check_network(&mut report)?;
        check_tools(&mut report)?;
        Ok(u8::from(report.has_failed))
    })
}

/// Each finding is what works, or else what is wrong and how to mend it.
struct Checklist {
    signals: Signals,
    has_failed: bool,
}

impl Checklist {
    fn needed(&mut self, subject: &str, finding: Result<String>) -> Result<()> {
        self.has_failed |= finding.is_err();
        self.print(subject, finding, "FAIL")
    }

    fn optional(&self, subject: &str, finding: Result<String>) -> Result<()> {
        self.print(subject, finding, "note")
    }

    fn print(&self, subject: &str, finding: Result<String>, if_wrong: &str) -> Result<()> {
        // A check that Ctrl-C cut short has found nothing.
        while let Some(signal) = self.signals.next() {
            ensure!(signal == Signal::SIGCHLD, "the checks were ended by {signal}");
        }
        let (mark, text) =
            finding.map_or_else(|why| (if_wrong, format!("{why:#}")), |it| ("ok", it));
        let text = text.trim_end().replace('\n', &format!("\n{:21}", ""));
        Ok(writeln!(io::stdout(), "{mark:6}{subject:15}{text}")?)
    }
}

fn check_installation(report: &mut Checklist) -> Result<()> {
    let tree = Tree::around_this_command();
    let remedy = match &tree {
        Some(tree) => format!("export PATH={}:$PATH", shell::join([tree.bin()])),
        None => "glassmpi install --prefix ~/glassmpi; export PATH=~/glassmpi/bin:$PATH".into(),
    };
    let found = Vec::from_iter(OTHER_NAMES.iter().filter_map(|name| first_in("PATH", name)));
    if let Some(other) = found.iter().find(|command| !Tree::is_our_command(command)) {
        let why =
            format!("{} belongs to another MPI. To put ours first:\n{remedy}", other.display());
        report.needed("PATH", Err(anyhow::Error::msg(why)))?;
    } else {
        let place = found.first().and_then(|command| command.parent());
        let finding =
            place.map(|place| format!("mpicc and mpiexec are ours, in {}", place.display()));
        report.optional(
            "PATH",
            finding.context(format!("it has no mpicc. To get ours:\n{remedy}")),
        )?;
    }
    if let Some(tree) = tree.as_ref().filter(|_| first_in("PATH", "pkg-config").is_some()) {
        report.optional("pkg-config", pkg_config(tree))?;
    }
    report.needed("Library", library(tree))
}

/// pkg-config never reads `PATH`, so it may give another MPI's flags while `mpiexec` is ours.
fn pkg_config(tree: &Tree) -> Result<String> {
    let answer = finish(Command::new("pkg-config").args(["--variable=libdir", "mpi"]))?;
    // pkg-config escapes a space with a backslash.
    let folder = printed(answer).ok().map(|folder| folder.trim_end().replace("\\ ", " "));
    let is_ours = |folder: &String| Tree::is_our_library(&Path::new(folder).join(SONAME));
    ensure!(
        folder.as_ref().is_some_and(is_ours),
        "it {}. To have it find ours:\nexport PKG_CONFIG_PATH={}",
        if folder.is_some() { "finds another MPI" } else { "finds no MPI" },
        shell::join([tree.pkg_config()])
    );
    Ok("its package `mpi` is ours".into())
}

/// The first file of this name in a list of folders, such as `PATH`.
fn first_in(variable: &str, name: &str) -> Option<PathBuf> {
    env::split_paths(&env::var_os(variable)?)
        .map(|folder| folder.join(name))
        .find(|it| it.is_file())
}

fn library(tree: Option<Tree>) -> Result<String> {
    if let Some(first) = first_in("LD_LIBRARY_PATH", SONAME) {
        ensure!(
            Tree::is_our_library(&first),
            "programs will load {} in place of ours; take its folder out of LD_LIBRARY_PATH",
            first.display()
        );
    }
    let Some(tree) = tree else { return Ok("carried in this command".into()) };
    let installed = tree.lib().join(SONAME);
    ensure!(
        Tree::is_our_library(&installed),
        "{} is from another build than this command. To replace it:\nglassmpi install --prefix {}",
        installed.display(),
        shell::join([tree.prefix()])
    );
    Ok(installed.display().to_string())
}

fn check_jobs(report: &mut Checklist, folder: &Path) -> Result<()> {
    let tree = Tree::for_compiling(folder)?;
    let (source, probe) = (folder.join("probe.c"), folder.join("probe"));
    fs::write(&source, include_str!("probe.c"))?;
    let compile = |language: &compiler::Language, arguments: &[OsString]| {
        let mut command = language.command(&tree, arguments)?;
        let output =
            finish(command.env("TMPDIR", folder)).map_err(|it| language.cannot_start(&it))?;
        let name = command.get_program().display();
        printed(output).with_context(|| format!("{name} cannot compile an MPI program"))?;
        Ok(format!("{name} compiles an MPI program"))
    };
    report.needed(
        "C compiler",
        compile(&compiler::C, &[source.into(), "-o".into(), (&probe).into()]),
    )?;
    let header = tree.include().join("mpi.h");
    let as_cxx = ["-fsyntax-only".into(), "-xc++".into(), header.into()];
    report.optional("C++ compiler", compile(&compiler::CXX, &as_cxx))?;
    let fortran = crate::thin::fortran::compiler_name();
    report.optional("Fortran", fortran.map(|name| format!("mpifort uses {name}")))?;
    if !probe.exists() {
        return Ok(());
    }
    let over_tcp = run_over("tcp", &probe).map(|_| "two ranks talk over loopback".into());
    report.needed("TCP", over_tcp.context("two ranks cannot talk; is the interface lo up?"))?;
    let over_sm = run_over("sm", &probe);
    let is_readable = over_sm.as_ref().ok().map(|answer| answer.trim() == "readable");
    let finding = over_sm
        .map(|_| "two ranks share a memfd; /dev/shm is not used, so any size will do".into());
    let advice = "ranks will use TCP, which is slower. Sharing needs memfd_create, and each rank's \
                  /proc/PID/fd open to the others";
    report.optional("Shared memory", finding.context(advice))?;
    if let Some(is_readable) = is_readable {
        let advice = "ranks may not read each other's memory, so a long MPI_Isend stalls while its \
                      sender computes.\nTo allow it: `sudo sysctl kernel.yama.ptrace_scope=0`, or in a container \
                      --cap-add=SYS_PTRACE";
        let finding = is_readable.then(|| "ranks may read each other's memory".into());
        report.optional("Single copy", finding.context(advice))?;
    }
    Ok(())
}

/// What the probe prints when its two ranks may use only this BTL.
fn run_over(btl: &str, probe: &Path) -> Result<String> {
    let mut mpiexec = launch::own_command("mpiexec");
    mpiexec.args(["-n", "2", "--host", "localhost:2", "--timeout", "30"]);
    printed(mpiexec.args(["--mca", "btl", &format!("{btl},self")]).arg(probe).output()?)
}

/// Says nothing unless libfabric has a card to drive, since only then is `ofi` worth asking for.
fn check_network(report: &mut Checklist) -> Result<()> {
    // The jobs have shown a mistake in the parameters, if there is one.
    let found = Params::default().load().and_then(|params| glass_pml::ofi_providers(&params));
    let Some(card) = found.unwrap_or_default().1.into_iter().find(|it| it.is_hardware) else {
        return Ok(());
    };
    let advice = format!(
        "libfabric has the provider {} on {}, but between hosts jobs use TCP. To use it:\n\
         mpiexec --mca pml cm --mca mtl ofi --mca mtl_ofi_provider_include {} ...",
        card.name,
        card.domains.join(", "),
        shell::join([&card.name])
    );
    report.optional("Fast network", Err(anyhow::Error::msg(advice)))
}

fn check_tools(report: &mut Checklist) -> Result<()> {
    let gdb = debugger::works("gdb").then(|| "it has Python".into()).context(
        "walks and --debug need gdb with Python (on Debian or Ubuntu: `sudo apt install gdb`)",
    );
    let has_gdb = gdb.is_ok();
    report.optional("gdb", gdb)?;
    if has_gdb {
        report.optional("ptrace", ptrace())?;
    }
    let rust = "the exercises in Rust need it, and so do walks unless you installed a package; see https://rustup.rs";
    report.optional("Rust", version_of("cargo", rust))?;
    let mdbook = format!("it makes web pages of the book; `{GET_MDBOOK}` gets it");
    report.optional("mdBook", version_of("mdbook", &mdbook))
}

fn ptrace() -> Result<String> {
    // At scope 1, a walk's ranks can still permit their debugger to attach. Without Yama there is
    // no such file.
    if let Ok(scope @ ("2" | "3")) = fs::read_to_string(YAMA).as_deref().map(str::trim) {
        bail!("kernel.yama.ptrace_scope is {scope}, and walks and --debug need 0 or 1");
    }
    let mut gdb = Command::new("gdb");
    printed(finish(gdb.args(["-nx", "-batch", "-ex", "starti", "/bin/sh"]))?)
        .context("gdb cannot control a process; a container needs --cap-add=SYS_PTRACE")?;
    Ok("gdb can control a process".into())
}

fn version_of(tool: &str, why_it_matters: &str) -> Result<String> {
    match finish(Command::new(tool).arg("--version")) {
        Err(cause) if cause.kind() == ErrorKind::NotFound => bail!("no {tool}: {why_it_matters}"),
        output => printed(output?),
    }
}

fn finish(command: &mut Command) -> io::Result<Output> {
    Inheritance::default().pass_to(command);
    command.output()
}

/// A command's output, or its complaint if it failed.
fn printed(output: Output) -> Result<String> {
    ensure!(output.status.success(), "\n{}", String::from_utf8_lossy(&output.stderr));
    Ok(String::from_utf8_lossy(&output.stdout).into())
}
