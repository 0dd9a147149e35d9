//! Every `mpiexec` flag, under its Open MPI and its MPICH names.

use std::env;
use std::ffi::{OsStr, OsString};
use std::fmt::Write;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};

use super::options::{Options, Question, split_at_equals};
use super::{count, hosts, mapping, rank_file};
use crate::launch::head::Label;
use crate::launch::message::{Stream, Variables};
use crate::launch::node::Slots;

pub struct Flag {
    pub names: &'static [&'static str],
    pub values: &'static [&'static str],
    pub help: &'static str,
    /// It gets as many words as `values` names.
    pub apply: fn(&mut Options, &[OsString]) -> Result<()>,
}

pub const FLAGS: &[Flag] = &[
    Flag {
        names: &["-n", "-np", "-c"],
        values: &["N"],
        help: "Start N ranks of this program. Without it, one for each slot.",
        apply: |options, words| set(&mut options.section().ranks, Some(count(text(&words[0])?)?)),
    },
    Flag {
        names: &["-N", "-ppn", "-npernode", "-perhost"],
        values: &["N"],
        help: "Give every host N slots.",
        apply: |options, words| set(&mut options.ranks_per_host, Some(count(text(&words[0])?)?)),
    },
    Flag {
        names: &["-pernode"],
        values: &[],
        help: "Give every host one slot.",
        apply: |options, _| set(&mut options.ranks_per_host, Some(1)),
    },
    Flag {
        names: &["-H", "--host", "-hosts"],
        values: &["HOST[:SLOTS],..."],
        help: "Run on these hosts.",
        apply: |options, words| {
            options.section().hosts.extend(hosts::parse_list(text(&words[0])?)?);
            Ok(())
        },
    },
    Flag {
        names: &["-f", "--hostfile", "-machinefile", "--default-hostfile"],
        values: &["FILE"],
        help: "Run on the hosts in this file: lines of `HOST slots=N` or `HOST:N`.",
        apply: |options, words| {
            set(&mut options.section().host_file, hosts::read_file(Path::new(&words[0]))?)
        },
    },
    Flag {
        names: &["-configfile", "--app"],
        values: &["FILE"],
        help: "Take the programs from this file: lines of `[FLAGS] PROGRAM [ARGUMENTS]`.",
        apply: |options, words| options.read_programs(Path::new(&words[0])),
    },
    Flag {
        names: &["--map-by"],
        values: &["HOW"],
        help: "Deal ranks by slot, node, core, socket, numa or ppr:N:UNIT; :PE=N binds N cores each.",
        apply: |options, words| mapping::map_by(options, text(&words[0])?),
    },
    Flag {
        names: &["--rank-by"],
        values: &["HOW"],
        help: "Number the ranks by slot, node or core, wherever they were dealt.",
        apply: |options, words| mapping::rank_by(options, text(&words[0])?),
    },
    Flag {
        names: &["--bind-to"],
        values: &["UNIT"],
        help: "Bind each rank to a hwthread, core, l2cache, l3cache, numa or socket. Default: none.",
        apply: |options, words| mapping::bind_to(options, text(&words[0])?),
    },
    Flag {
        names: &["--cpu-set", "--cpu-list"],
        values: &["CORE,..."],
        help: "Keep the ranks on these cores of each host, as in 0-3,8. --bind-to works within them.",
        apply: |options, words| {
            set(&mut options.binding.within, Some(Slots::parse(text(&words[0])?)?))
        },
    },
    Flag {
        names: &["--rankfile", "-rf"],
        values: &["FILE"],
        help: "Place and bind each rank by this file: lines of `rank N=HOST slot=[SOCKET:]CORES`.",
        apply: |options, words| rank_file::read(options, Path::new(&words[0])),
    },
    Flag {
        names: &["--use-hwthread-cpus"],
        values: &[],
        help: "Have those two count hardware threads, and not cores.",
        apply: |options, _| set(&mut options.binding.by_thread, true),
    },
    Flag {
        names: &["--report-bindings"],
        values: &[],
        help: "Say which processors each rank got.",
        apply: |options, _| set(&mut options.binding.report, true),
    },
    Flag {
        names: &["--display-map"],
        values: &[],
        help: "Say which ranks each host got.",
        apply: |options, _| set(&mut options.displays_map, true),
    },
    Flag {
        names: &["--mca", "--gmca", "--prtemca"],
        values: &["NAME", "VALUE"],
        help: "Set a parameter; `glassmpi info --all` lists them.",
        apply: |options, words| parameter(options, text(&words[0])?, &words[1]),
    },
    Flag {
        names: &["-x"],
        values: &["NAME[=VALUE]"],
        help: "Set an environment variable for every rank.",
        apply: |options, words| match (split_at_equals(&words[0]), env::var_os(&words[0])) {
            (Some((name, value)), _) => variable(&mut options.variables, name, value),
            (None, Some(value)) => variable(&mut options.variables, &words[0], &value),
            (None, None) => Ok(()),
        },
    },
    Flag {
        names: &["-genv"],
        values: &["NAME", "VALUE"],
        help: "Set an environment variable for every rank.",
        apply: |options, words| variable(&mut options.variables, &words[0], &words[1]),
    },
    Flag {
        names: &["-env"],
        values: &["NAME", "VALUE"],
        help: "Set an environment variable for this program's ranks.",
        apply: |options, words| variable(&mut options.section().variables, &words[0], &words[1]),
    },
    Flag {
        names: &["-wdir", "-wd"],
        values: &["DIR"],
        help: "Run this program in this folder.",
        apply: |options, words| set(&mut options.section().folder, Some(words[0].clone())),
    },
    Flag {
        names: &["--tag-output"],
        values: &[],
        help: "Begin each line with `[1,RANK]<stdout>: ` or `[1,RANK]<stderr>: `.",
        apply: |options, _| set(&mut options.label, Label::RankAndStream),
    },
    Flag {
        names: &["-l", "-prepend-rank"],
        values: &[],
        help: "Begin each line with `[RANK] `.",
        apply: |options, _| set(&mut options.label, Label::Rank),
    },
    Flag {
        names: &["--timestamp-output"],
        values: &[],
        help: "Begin each line with the time.",
        apply: |options, _| set(&mut options.routing.has_times, true),
    },
    Flag {
        names: &["--merge-stderr-to-stdout"],
        values: &[],
        help: "Make each rank's standard error its standard output.",
        apply: |options, _| set(&mut options.routing.merges, true),
    },
    Flag {
        names: &["--output-filename", "--output-directory"],
        values: &["DIR[:nocopy,nojobid]"],
        help: "Also write each rank's output to DIR/1/rank.N/stdout and stderr.",
        apply: |options, words| options.routing.send_under(text(&words[0])?, true),
    },
    Flag {
        names: &["--output"],
        values: &["HOW,..."],
        help: "Any of tag, timestamp, merge, dir=DIR, and file=NAME for NAME.1.N.out and .err.",
        apply: |options, words| output(options, text(&words[0])?),
    },
    Flag {
        names: &["-outfile-pattern", "-outfile"],
        values: &["FILE"],
        help: "Write standard output to this file instead; %r is the rank, and %h its host.",
        apply: |options, words| options.routing.send_to(Stream::Stdout, text(&words[0])?),
    },
    Flag {
        names: &["-errfile-pattern", "-errfile"],
        values: &["FILE"],
        help: "The same for standard error.",
        apply: |options, words| options.routing.send_to(Stream::Stderr, text(&words[0])?),
    },
    Flag {
        names: &["-q", "--quiet"],
        values: &[],
        help: "Give no warnings about settings, and no message when a rank aborts or exits non-zero.",
        apply: |options, _| set(&mut options.is_quiet, true),
    },
    Flag {
        names: &["--stdin"],
        values: &["RANK"],
        help: "Give standard input to this rank, or to `none`. Default: 0.",
        apply: |options, words| {
            let rank = Some(text(&words[0])?).filter(|word| *word != "none").map(str::parse);
            set(&mut options.reader, rank.transpose().context("it needs a rank, or `none`")?)
        },
    },
    Flag {
        names: &["--check"],
        values: &[],
        help: "Report the mistakes that the program gets away with. It runs slower.",
        apply: |options, _| parameter(options, "mpi_check", "true".as_ref()),
    },
    Flag {
        names: &["--check-ignore"],
        values: &["WHAT"],
        help: "Check, but set aside the findings of a `KIND`, at a `FILE[:LINE]`, or `KIND@FILE[:LINE]`.",
        apply: |options, words| {
            let name = glass_report::check::IGNORE.name;
            let earlier = options.mca.iter().rfind(|it| it.0 == name).map_or("", |it| &it.1);
            let list = format!("{earlier},{}", text(&words[0])?);
            parameter(options, name, list.trim_start_matches(',').as_ref())?;
            parameter(options, "mpi_check", "true".as_ref())
        },
    },
    Flag {
        names: &["--debug"],
        values: &["RANK"],
        help: "Run this rank under gdb, in this terminal.",
        apply: |options, words| {
            let rank = text(&words[0])?.parse().context("it needs a rank, as in `--debug 0`")?;
            set(&mut options.debugged, Some(rank))
        },
    },
    Flag {
        names: &["--explain"],
        values: &[],
        help: "Tell what each layer does in each call, and why. The next four flags imply it.",
        apply: |options, _| {
            options.observer.explain();
            Ok(())
        },
    },
    Flag {
        names: &["--explain-rank"],
        values: &["RANK,..."],
        help: "Explain only these ranks, as in 0,2-5.",
        apply: |options, words| options.observer.explain().add_ranks(text(&words[0])?),
    },
    Flag {
        names: &["--explain-call"],
        values: &["NAME,..."],
        help: "Explain only these calls, as in MPI_Send,recv.",
        apply: |options, words| options.observer.explain().add_calls(text(&words[0])?),
    },
    Flag {
        names: &["--explain-depth"],
        values: &["LAYER"],
        help: "Explain down to mpi, coll, pml, bml, btl or os. Default: os.",
        apply: |options, words| options.observer.explain().set_depth(text(&words[0])?),
    },
    Flag {
        names: &["--explain-repeats"],
        values: &["N"],
        help: "Explain a line's first N calls, and then those that go a new way. Default: 3.",
        apply: |options, words| options.observer.explain().set_repeats(text(&words[0])?),
    },
    Flag {
        names: &["--trace"],
        values: &["FILE.json"],
        help: "Record the run, for `glassmpi view` or Perfetto.",
        apply: |options, words| options.observer.trace_to(words[0].clone().into()),
    },
    Flag {
        names: &["--trace-limit"],
        values: &["EVENTS"],
        help: "Keep so many events, from each rank's start and end. Default: 500000.",
        apply: |options, words| options.observer.limit_trace(text(&words[0])?),
    },
    Flag {
        names: &["--trace-calls"],
        values: &[],
        help: "Trace only the MPI calls, and not what the layers do in them.",
        apply: |options, _| {
            options.observer.trace_only_calls();
            Ok(())
        },
    },
    Flag {
        names: &["--trace-time"],
        values: &["FROM-TO"],
        help: "Trace only between these seconds, as in 2-2.5, or from one on, as in 60-.",
        apply: |options, words| options.observer.trace_between(text(&words[0])?),
    },
    Flag {
        names: &["--profile"],
        values: &[],
        help: "Say at the end where the time went, and who was late. The next two flags imply it.",
        apply: |options, _| {
            options.observer.profile();
            Ok(())
        },
    },
    Flag {
        names: &["--profile-json"],
        values: &["FILE.json"],
        help: "Write the whole profile for scripts.",
        apply: |options, words| options.observer.profile_to(words[0].clone().into()),
    },
    Flag {
        names: &["--profile-depth"],
        values: &["N"],
        help: "Tell call sites apart by N of your lines: the call, and its callers. Default: 1.",
        apply: |options, words| options.observer.set_profile_depth(text(&words[0])?),
    },
    Flag {
        names: &["--record"],
        values: &["FILE"],
        help: "Save the outcome of every wildcard match, probe, test and wait for any.",
        apply: |options, words| set(&mut options.replay.record, Some(words[0].clone().into())),
    },
    Flag {
        names: &["--replay"],
        values: &["FILE"],
        help: "Repeat the run that --record or --explore saved.",
        apply: |options, words| set(&mut options.replay.replay, Some(words[0].clone().into())),
    },
    Flag {
        names: &["--explore"],
        values: &[],
        help: "Run the other legal matches too, until one deadlocks, crashes or gives an error.",
        apply: |options, _| {
            options.replay.explore();
            Ok(())
        },
    },
    Flag {
        names: &["--explore-runs"],
        values: &["N"],
        help: "Explore, in at most N runs. Default: 200.",
        apply: |options, words| options.replay.set_budget(text(&words[0])?),
    },
    Flag {
        names: &["--timeout"],
        values: &["SECONDS"],
        help: "End the job after this long. Default: the variable MPIEXEC_TIMEOUT, or never.",
        apply: |options, words| set(&mut options.timeout, Some(seconds(&words[0])?)),
    },
    Flag {
        names: &["--abi"],
        values: &["NAME"],
        help: "mpich: run programs that were built for MPICH or Intel MPI on this library. \
               Default: the variable GLASS_ABI, or standard.",
        apply: |options, words| {
            let name = text(&words[0])?.to_lowercase();
            ensure!(
                ["mpich", "standard"].contains(&&*name),
                "there is no ABI {name:?} here. Use mpich for a program that was built for MPICH, \
                 Intel MPI or MVAPICH; rebuild any other with Glass MPI's mpicc"
            );
            options.variables.push((crate::thin::mpich::VARIABLE.into(), name.into()));
            Ok(())
        },
    },
    Flag {
        names: &["--prefix"],
        values: &["DIR"],
        help: "Where Glass MPI is installed on the other hosts, if not where it is here.",
        apply: |options, words| parameter(options, "plm_base_prefix", &words[0]),
    },
    Flag {
        names: &["-launcher", "-bootstrap"],
        values: &["NAME"],
        help: "Reach the hosts of an allocation by ssh or by slurm.",
        apply: |options, words| match text(&words[0])? {
            "ssh" => parameter(options, "plm", "rsh".as_ref()),
            "slurm" => parameter(options, "plm", "slurm".as_ref()),
            other => bail!("{other:?} must be ssh or slurm; -launcher-exec takes any command"),
        },
    },
    Flag {
        names: &["-launcher-exec", "-bootstrap-exec"],
        values: &["COMMAND"],
        help: "Use this in place of ssh: the same as --mca plm_rsh_agent COMMAND.",
        apply: |options, words| parameter(options, "plm_rsh_agent", &words[0]),
    },
    Flag {
        names: &["-iface"],
        values: &["NAME"],
        help: "Use this network interface: the same as --mca btl_tcp_if_include NAME.",
        apply: |options, words| parameter(options, "btl_tcp_if_include", &words[0]),
    },
    Flag {
        names: &["--oversubscribe", "--allow-run-as-root", "-genvall", "-envall"],
        values: &[],
        help: "Accepted, since they ask for what happens anyway.",
        apply: |_, _| Ok(()),
    },
    Flag {
        names: &["-genvlist", "-envlist"],
        values: &["NAME,..."],
        help: "Accepted, since ranks get the whole environment anyway.",
        apply: |_, _| Ok(()),
    },
    Flag {
        names: &["-h", "--help"],
        values: &[],
        help: "Print this.",
        apply: |options, _| set(&mut options.question, Some(Question::Help)),
    },
    Flag {
        names: &["-V", "--version"],
        values: &[],
        help: "Print the version.",
        apply: |options, _| set(&mut options.question, Some(Question::Version)),
    },
];

/// Other spellings from Open MPI's releases, and what each means.
pub const SYNONYMS: &[(&str, &str)] = &[
    ("--bynode", "--map-by node"),
    ("--byslot", "--map-by slot"),
    ("--bycore", "--map-by core"),
    ("--bysocket", "--map-by socket"),
    ("--npersocket N", "--map-by ppr:N:socket --bind-to socket"),
    ("--bind-to-none", "--bind-to none"),
    ("--bind-to-core", "--bind-to core"),
    ("--bind-to-socket", "--bind-to socket"),
    ("--cpus-per-proc N", "--bind-to core:N"),
    ("--cpus-per-rank N", "--bind-to core:N"),
    ("--display map", "--display-map"),
    ("--display bind", "--report-bindings"),
    ("--display bindings", "--report-bindings"),
];

pub fn help(name: &str) -> String {
    let mut help = format!(
        "Usage: {name} [FLAGS] PROGRAM [ARGUMENTS] [: [FLAGS] PROGRAM [ARGUMENTS]]...\n\n\
         Flags, each with one dash or two:\n"
    );
    for flag in FLAGS {
        let usage = format!("{} {}", flag.names.join(", "), flag.values.join(" "));
        let _ = writeln!(help, "  {}\n      {}", usage.trim_end(), flag.help);
    }
    help += "\nOther spellings:\n";
    for (spelling, meaning) in SYNONYMS {
        let _ = writeln!(help, "  {spelling:<20}{meaning}");
    }
    help
}

/// Zero means no limit. Hydra writes that as -1.
pub fn seconds(word: &OsStr) -> Result<Duration> {
    let number = text(word)?.trim().parse::<f32>().ok().filter(|number| *number < 1e9);
    let Some(number) = number else { bail!("{word:?} is not a number of seconds") };
    Ok(Duration::from_secs_f32(number.max(0.0)))
}

/// Open MPI 5 has one flag for all of these.
fn output(options: &mut Options, list: &str) -> Result<()> {
    for item in list.split(',') {
        let (key, value) = item.split_once('=').unwrap_or((item, ""));
        match &*key.to_ascii_lowercase() {
            "tag" => options.label = Label::RankAndStream,
            "timestamp" => options.routing.has_times = true,
            "merge" | "merge-stderr-to-stdout" => options.routing.merges = true,
            "dir" | "directory" => options.routing.send_under(value, true)?,
            "file" | "filename" => options.routing.send_under(value, false)?,
            _ => bail!("{item:?} must be tag, timestamp, merge, dir=DIR or file=NAME"),
        }
    }
    Ok(())
}

fn set<T>(option: &mut T, value: T) -> Result<()> {
    *option = value;
    Ok(())
}

fn text(word: &OsStr) -> Result<&str> {
    word.to_str().with_context(|| format!("{word:?} is not UTF-8 text"))
}

fn parameter(options: &mut Options, name: &str, value: &OsStr) -> Result<()> {
    options.mca.push((name.to_ascii_lowercase(), text(value)?.into()));
    Ok(())
}

fn variable(variables: &mut Variables, name: &OsStr, value: &OsStr) -> Result<()> {
    ensure!(!name.is_empty(), "the variable needs a name");
    variables.push((name.into(), value.into()));
    Ok(())
}
