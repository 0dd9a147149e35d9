//! The `mpiexec` command line: `FLAGS PROGRAM ARGUMENTS`, perhaps several times, joined by colons.
//!
//! It is read by hand, because MPI's habits (`-np`, `-genv NAME VALUE`) fit no argument library.

use std::collections::VecDeque;
use std::env;
use std::ffi::{OsStr, OsString};
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use glass_btl::mca;

use super::flags::{self, FLAGS, Flag};
use super::hosts::Host;
use crate::VERSION;
use crate::launch::head::Label;
use crate::launch::message::{Rank, Variables};
use crate::launch::node::Binding;
use crate::observer;

#[derive(Debug, Default)]
pub struct Options {
    /// At least one, and each has a command.
    pub sections: Vec<Section>,
    pub(in crate::launch) mca: Vec<(String, String)>,
    pub(in crate::launch) binding: Binding,
    pub(in crate::launch) label: Label,
    pub(in crate::launch) observer: observer::Settings,
    pub(in crate::launch) timeout: Option<Duration>,
    /// The rank that gets standard input.
    pub(in crate::launch) reader: Option<Rank>,
    /// The rank that runs under gdb, which then has standard input.
    pub(in crate::launch) debugged: Option<Rank>,
    pub(super) variables: Variables,
    pub(super) ranks_per_host: Option<usize>,
    /// Deal ranks to the hosts one at a time, rather than fill each host in turn.
    pub(super) by_host: bool,
    pub(super) never_binds: bool,
    pub(super) displays_map: bool,
    pub(super) question: Option<Question>,
}

/// The part of the command line that belongs to one program.
#[derive(Debug, Default)]
pub struct Section {
    /// The program's name, then its arguments.
    pub command: Vec<OsString>,
    pub(super) ranks: Option<usize>,
    pub(super) hosts: Vec<Host>,
    pub(super) host_file: Vec<Host>,
    pub(super) folder: Option<OsString>,
    pub(super) variables: Variables,
}

#[derive(Debug)]
pub(super) enum Question {
    Help,
    Version,
}

impl Options {
    /// `None` means that the line only asked for help or the version, which has been printed.
    pub fn read(name: &str, arguments: Vec<OsString>) -> Result<Option<Options>> {
        let mut options = Options::parse(arguments)?;
        match options.question {
            Some(Question::Help) => write!(io::stdout(), "{}", flags::help(name))?,
            Some(Question::Version) => writeln!(io::stdout(), "{name} ({VERSION})")?,
            None => {
                if options.timeout.is_none()
                    && let Some(text) = env::var_os("MPIEXEC_TIMEOUT").filter(|it| !it.is_empty())
                {
                    options.timeout = Some(flags::seconds(&text).context("MPIEXEC_TIMEOUT")?);
                }
                options.timeout = options.timeout.filter(|timeout| !timeout.is_zero());
                return Ok(Some(options));
            }
        }
        Ok(None)
    }

    pub(super) fn parse(arguments: Vec<OsString>) -> Result<Options> {
        let mut options = Options { reader: Some(0), ..Options::default() };
        for words in arguments.split(|word| word == ":") {
            options.sections.push(Section::default());
            let mut words: VecDeque<_> = words.iter().cloned().collect();
            while words.front().is_some_and(|word| word.as_bytes().starts_with(b"-")) {
                let word = words.pop_front().unwrap_or_default();
                if word == "--" {
                    break;
                }
                options.take_flag(&word, &mut words)?;
            }
            if options.question.is_some() {
                break;
            }
            ensure!(!words.is_empty(), "name a program to run, as in `-n 4 ./a.out`; try --help");
            options.section().command = words.into();
        }
        options.reader = options.reader.filter(|_| options.debugged.is_none());
        Ok(options)
    }

    fn take_flag(&mut self, word: &OsStr, rest: &mut VecDeque<OsString>) -> Result<()> {
        let (flag, attached) = find_flag(word)?;
        let typed = word.display();
        let mut values = Vec::from_iter(attached.map(OsString::from));
        ensure!(values.len() <= flag.values.len(), "{typed}: this flag takes no value");
        while values.len() < flag.values.len() {
            // `-genv NAME=VALUE` is the same as `-genv NAME VALUE`.
            if let Some((name, value)) = values.first().and_then(|first| split_at_equals(first)) {
                values = vec![name.into(), value.into()];
                continue;
            }
            let missing = || anyhow!("{typed} must be followed by {}", flag.values.join(" "));
            values.push(rest.pop_front().ok_or_else(missing)?);
        }
        (flag.apply)(self, &values).with_context(|| typed.to_string())
    }

    /// The section that is being read.
    pub(super) fn section(&mut self) -> &mut Section {
        self.sections.last_mut().expect("parsing begins by adding a section")
    }
}

/// Any flag takes one dash or two. Its value may be attached, as in `--np=4` or `-n4`.
fn find_flag(word: &OsStr) -> Result<(&'static Flag, Option<&OsStr>)> {
    let spellings = || FLAGS.iter().flat_map(|flag| flag.names.iter().map(move |it| (*it, flag)));
    let named = |name: &[u8]| {
        let name = name.strip_prefix(b"--").or(name.strip_prefix(b"-"))?;
        spellings().find(|(it, _)| it.trim_start_matches('-').as_bytes() == name).map(|it| it.1)
    };
    let (name, value) = split_at_equals(word).map_or((word, None), |(a, b)| (a, Some(b)));
    if let Some(flag) = named(name.as_bytes()) {
        return Ok((flag, value));
    }
    let word = word.as_bytes();
    let (letters, digits) = word.split_at(word.iter().position(u8::is_ascii_digit).unwrap_or(0));
    if let Some(flag) = named(letters) {
        return Ok((flag, Some(OsStr::from_bytes(digits))));
    }
    let name = name.to_string_lossy();
    let nearest = mca::nearest(&name, spellings().map(|(name, _)| name)).unwrap_or_default();
    bail!("there is no flag {name}. The nearest is {nearest}; --help lists them all")
}

pub(super) fn split_at_equals(word: &OsStr) -> Option<(&OsStr, &OsStr)> {
    let bytes = word.as_bytes();
    let at = bytes.iter().position(|&byte| byte == b'=')?;
    Some((OsStr::from_bytes(&bytes[..at]), OsStr::from_bytes(&bytes[at + 1..])))
}
