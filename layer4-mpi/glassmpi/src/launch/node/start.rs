//! Starting one host's ranks.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, PipeWriter};
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::fs::MetadataExt;
use std::os::unix::net::UnixStream;
use std::process::{Command, Stdio};
use std::rc::Rc;

use glass_os::DescriptorServer;
use nix::sys::resource::{Resource, getrlimit, setrlimit};
use nix::unistd::Pid;

use super::program::{Found, Refusal};
use super::{Channel, Input, Libraries, Lookout, Node, Process, abi, binding};
use crate::debugger;
use crate::launch::message::{Launch, Rank, Report, Stream};
use crate::os::{self, Inheritance, StreamReader};

/// Where a bound rank's progress thread runs. A value that the user has given stands.
const SPARE_CPUS: &str = "GLASS_SPARE_CPUS";

impl Node {
    pub(super) fn start(&mut self, launch: &Launch) {
        if let Err((rank, Refusal { why, exit_code })) = self.start_all(launch) {
            self.reports.push(Report::CannotStart { rank, why, exit_code });
        }
    }

    fn start_all(&mut self, launch: &Launch) -> Result<(), (Rank, Refusal)> {
        // Each rank costs us five descriptors. The ranks get the user's own limit back.
        let descriptor_limits = getrlimit(Resource::RLIMIT_NOFILE).ok();
        descriptor_limits.map(|(_, hard)| setrlimit(Resource::RLIMIT_NOFILE, hard, hard));
        let Some(&(lowest, _)) = launch.ranks.first() else { return Ok(()) };
        let ranks = Vec::from_iter(launch.ranks.iter().map(|&(rank, _)| rank));
        let places = launch.binding.places(&ranks).map_err(|(rank, why)| (rank, why.into()))?;
        let cores = launch.binding.cores(&places);
        let spare = Vec::from_iter(launch.binding.spare(&places).iter().map(usize::to_string));
        let server =
            DescriptorServer::new().map_err(|cause| format!("cannot open a socket: {cause}"));
        self.server = Some(server.map_err(|why| (lowest, why.into()))?);

        let mut local_rank = 0;
        for group in launch.ranks.chunk_by(|one, next| one.1 == next.1) {
            let (first, program) = group[0];
            let program = abi::prepare(&launch.programs[program], &launch.environment);
            let program = program.map_err(|why| (first, why.into()))?;
            let found = Found::new(&program, &launch.environment);
            let found = found.map_err(|refusal| (first, refusal))?;
            let libraries = Rc::new(Libraries::new(&found));
            if let Some(found) =
                found.names_an_mpi().then(|| libraries.other_mpi_linked()).flatten()
            {
                let is_hopeless = found.is_hopeless;
                self.reports.push(Report::OtherMpi { rank: first, found });
                if is_hopeless {
                    return Ok(());
                }
            }
            for &(rank, _) in group {
                let cpus = places[local_rank].as_ref();
                if launch.binding.report {
                    self.reports.push(Report::Notice(binding::describe(rank, cpus)));
                }
                let mut command = found.command();
                if launch.debugged == Some(rank) {
                    let gdb = debugger::around(&command);
                    command = gdb.map_err(|why| (rank, format!("--debug: {why}").into()))?;
                }
                command.env("GLASS_LOCAL_CORES", cores.to_string());
                if cpus.is_some() && command.get_envs().all(|(name, _)| name != SPARE_CPUS) {
                    command.env(SPARE_CPUS, spare.join(","));
                }
                set_local_variables(&mut command, rank, local_rank, launch);
                let cpus = cpus.map(|cpus| binding::mask(cpus));
                // Ctrl-C is meant for the debugger.
                let ignores_ctrl_c = launch.debugged.is_some_and(|debugged| debugged != rank);
                let inheritance = Inheritance {
                    cpus,
                    descriptor_limits,
                    ignores_ctrl_c,
                    ..Inheritance::default()
                };
                let process = self.start_rank(rank, launch, command, inheritance);
                let process = process.map_err(|cause| (rank, found.refusal(&cause)))?;
                let is_watched = rank == first || launch.names_other_mpis;
                let lookout = is_watched.then(|| Lookout::new(rank, libraries.clone()));
                self.ranks.insert(rank, Process { lookout, ..process });
                local_rank += 1;
            }
        }
        Ok(())
    }

    fn start_rank(
        &mut self,
        rank: Rank,
        launch: &Launch,
        mut command: Command,
        inheritance: Inheritance,
    ) -> io::Result<Process> {
        // ANCHOR: number
        let (our_end, their_end) = UnixStream::pair()?;
        command.env("PMI_RANK", rank.to_string());
        command.env("PMI_SIZE", launch.world_size.to_string());
        command.env("PMI_FD", their_end.as_raw_fd().to_string());
        Inheritance { descriptor: Some(their_end.as_raw_fd()), ..inheritance }
            .pass_to(&mut command);
        // ANCHOR_END: number
        if let Some(server) = &self.server {
            command.env(DescriptorServer::VARIABLE, server.ticket(rank, their_end.as_raw_fd())?);
        }
        self.journals.open(rank, launch, &mut command)?;
        let (channel, _their_channel) = Channel::open(&mut command)?;
        let (lifeline, _their_lifeline) = open_lifeline(&mut command)?;
        let (stdout, their_stdout) = os::terminal_or_pipe()?;
        let (stderr, their_stderr) = io::pipe()?;
        // One stream keeps the order in which the rank wrote. The pipe then just closes.
        let their_stderr =
            if launch.merges_stderr { their_stdout.try_clone()? } else { their_stderr.into() };
        let stdin = if launch.reader == Some(rank) { self.open_input()? } else { Stdio::null() };
        // The debugger inherits our own streams, and the rank's pipes just close.
        if launch.debugged != Some(rank) {
            command.stdin(stdin).stdout(their_stdout).stderr(their_stderr);
        }
        let child = command.spawn()?;
        Ok(Process {
            pid: Some(Pid::from_raw(child.id() as i32)),
            pmi: StreamReader::new(os::nonblocking(our_end)?),
            channel,
            lifeline,
            lookout: None,
            output: [
                (Stream::Stdout, StreamReader::new(stdout)),
                (Stream::Stderr, StreamReader::new(os::nonblocking(stderr)?)),
            ],
        })
    }

    fn open_input(&mut self) -> io::Result<Stdio> {
        if !self.is_remote {
            return Ok(Stdio::inherit());
        }
        let (reader, writer) = io::pipe()?;
        self.input = Some(Input { pipe: os::nonblocking(writer)?, unwritten: VecDeque::new() });
        self.reports.push(Report::WantsInput);
        Ok(reader.into())
    }
}

/// A pipe that closes when we die, at which the rank's library has the kernel kill it. Each rank needs
/// its own, because the kernel signals only one owner. The rank's end must stay open until it starts.
fn open_lifeline(command: &mut Command) -> io::Result<(PipeWriter, File)> {
    let (theirs, ours) = io::pipe()?;
    let theirs = File::from(OwnedFd::from(theirs));
    let (descriptor, inode) = (theirs.as_raw_fd(), theirs.metadata()?.ino());
    command.env("GLASS_LAUNCHER_PIPE", format!("{descriptor}:{inode}"));
    Inheritance { descriptor: Some(descriptor), ..Inheritance::default() }.pass_to(command);
    Ok((ours, theirs))
}

/// Ours, and the names under which wrapper scripts written for other launchers look for them.
fn set_local_variables(command: &mut Command, rank: Rank, local_rank: usize, launch: &Launch) {
    for name in [
        "GLASS_LOCAL_RANK",
        "MPI_LOCALRANKID",
        "OMPI_COMM_WORLD_LOCAL_RANK",
        "OMPI_COMM_WORLD_NODE_RANK",
    ] {
        command.env(name, local_rank.to_string());
    }
    for name in ["GLASS_LOCAL_SIZE", "MPI_LOCALNRANKS", "OMPI_COMM_WORLD_LOCAL_SIZE"] {
        command.env(name, launch.ranks.len().to_string());
    }
    command.env("OMPI_COMM_WORLD_RANK", rank.to_string());
    command.env("OMPI_COMM_WORLD_SIZE", launch.world_size.to_string());
}
