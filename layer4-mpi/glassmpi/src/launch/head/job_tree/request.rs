//! PMI-1's spawn request. For each program it has `mcmd=spawn`, a `key=value` a line, and `endcmd`.

use std::collections::HashMap;
use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;

use anyhow::{Context, Result, ensure};

use crate::launch::plan::{SpawnSpec, SpawnedProgram};

/// The kernel's limit on one argument, in hex.
pub const MAX_SPAWN_LINE: usize = (2 << 17) + 64;
const MAX_REQUEST: usize = 16 << 20;

/// Is this line the job tree's to answer? `is_spawning` remembers that a spawn request is open.
pub fn is_for_job_tree(line: &[u8], is_spawning: &mut bool) -> bool {
    let commands = ["cmd=publish_name ", "cmd=unpublish_name ", "cmd=lookup_name "];
    let is_part = *is_spawning || line == b"mcmd=spawn\n";
    *is_spawning = is_part && line != b"endcmd\n";
    is_part || commands.iter().any(|command| line.starts_with(command.as_bytes()))
}

/// As much of a request as has come.
#[derive(Default)]
pub struct PartialRequest {
    programs: Vec<Fields>,
    len: usize,
}

impl PartialRequest {
    /// Takes one line. Was it the last?
    pub fn add(&mut self, line: &[u8]) -> bool {
        self.len += line.len();
        let line = line.strip_suffix(b"\n").unwrap_or(line);
        let mut halves = line.splitn(2, |&byte| byte == b'=');
        let (key, value) = (halves.next().unwrap_or_default(), halves.next().unwrap_or_default());
        let is_full = self.len > MAX_REQUEST;
        match (key, self.programs.last_mut()) {
            (b"mcmd", _) if !is_full => self.programs.push(Fields::default()),
            (b"endcmd", Some(fields)) => {
                let number = |key| fields.number(key).unwrap_or_default();
                return number("spawnssofar") >= number("totspawns");
            }
            (_, Some(fields)) if !is_full || matches!(key, b"spawnssofar" | b"totspawns") => {
                fields.0.insert(String::from_utf8_lossy(key).into(), value.into());
            }
            _ => {}
        }
        false
    }

    /// Adds the programs, and the keys that they are to find, to what the job inherits.
    pub fn fill_in(self, mut spec: SpawnSpec) -> Result<SpawnSpec> {
        ensure!(self.len <= MAX_REQUEST, "the arguments are longer than the limit of 8 MiB");
        for fields in self.programs {
            let arguments =
                (1..=fields.number("argcnt")?).map(|nth| fields.get(&format!("arg{nth}")));
            let hints = fields.pairs("info")?;
            let hint = |keys: &[&str]| keys.iter().find_map(|key| hints.get(*key)).cloned();
            spec.programs.push(SpawnedProgram {
                command: [fields.get("execname")]
                    .into_iter()
                    .chain(arguments)
                    .collect::<Result<_>>()?,
                ranks: fields.number("nprocs")?,
                folder: hint(&["wdir"]),
                hosts: hint(&["host", "hosts"]),
                host_file: hint(&["hostfile"]),
            });
            let store = fields.pairs("preput")?.into_iter();
            spec.store.extend(store.map(|(key, value)| (key, value.to_string_lossy().into())));
        }
        Ok(spec)
    }
}

#[derive(Default)]
struct Fields(HashMap<String, Vec<u8>>);

impl Fields {
    /// Our own library sends values in hex, so that an argument may be empty or hold a newline.
    fn get(&self, key: &str) -> Result<OsString> {
        let value = self.0.get(key).with_context(|| format!("the request has no `{key}=`"))?;
        let is_hex = self.0.get("encoding").is_some_and(|encoding| encoding == b"hex");
        Ok(OsString::from_vec(if is_hex { hex::decode(value)? } else { value.clone() }))
    }

    fn number(&self, key: &str) -> Result<usize> {
        self.get(key)?.to_string_lossy().parse().with_context(|| format!("`{key}=` is no number"))
    }

    fn pairs(&self, list: &str) -> Result<HashMap<String, OsString>> {
        let pair = |nth| {
            let key = self.get(&format!("{list}_key_{nth}"))?.to_string_lossy().into();
            Ok((key, self.get(&format!("{list}_val_{nth}"))?))
        };
        (0..self.number(&format!("{list}_num")).unwrap_or_default()).map(pair).collect()
    }
}

#[cfg(test)]
mod tests {
    use pretty_assertions::assert_eq;

    use super::*;

    fn read(text: &str) -> Result<SpawnSpec> {
        let (mut request, mut is_spawning) = (PartialRequest::default(), false);
        let mut lines = text.split_inclusive('\n').map(str::as_bytes).peekable();
        while let Some(line) = lines.next() {
            assert!(is_for_job_tree(line, &mut is_spawning));
            assert_eq!(request.add(line), lines.peek().is_none());
        }
        assert!(!is_for_job_tree(b"cmd=finalize\n", &mut is_spawning));
        request.fill_in(SpawnSpec::default())
    }

    #[test]
    fn a_plain_request_for_two_programs_is_read() {
        let spec = read(
            "mcmd=spawn\nnprocs=2\nexecname=a\ntotspawns=2\nspawnssofar=1\nargcnt=1\narg1=x = y\n\
             preput_num=1\npreput_key_0=k\npreput_val_0=v\nendcmd\n\
             mcmd=spawn\nnprocs=1\nexecname=b\ntotspawns=2\nspawnssofar=2\nargcnt=0\n\
             info_num=1\ninfo_key_0=wdir\ninfo_val_0=/tmp\nendcmd\n",
        )
        .unwrap();
        assert_eq!(spec.programs[0].command, ["a", "x = y"]);
        assert_eq!(spec.programs[1].folder, Some("/tmp".into()));
        assert_eq!(spec.store, [("k".into(), "v".into())]);
    }

    #[test]
    fn random_lines_ask_for_no_more_than_they_hold() {
        let keys =
            "mcmd|endcmd|encoding|argcnt|arg1|info_num|info_key_0|info_val_0|preput_num|totspawns";
        let keys = Vec::from_iter(keys.split('|'));
        let mut random = fastrand::Rng::with_seed(1);
        let mut accepted = 0;
        for _ in 0..5000 {
            let mut request = PartialRequest::default();
            for line in ["mcmd=spawn", "nprocs=1", "execname=a", "argcnt=0"] {
                request.add(line.as_bytes());
            }
            for _ in 0..random.usize(..8) {
                let value = random.choice(["0", "1", "-1", "hex", "", "18446744073709551615"]);
                request.add(
                    format!("{}={}", random.choice(&keys).unwrap(), value.unwrap()).as_bytes(),
                );
            }
            if let Ok(spec) = request.fill_in(SpawnSpec::default()) {
                assert!(spec.programs.iter().all(|it| (1..=2).contains(&it.command.len())));
                accepted += 1;
            }
        }
        assert!((100..4900).contains(&accepted));
    }

    #[test]
    fn a_request_with_a_part_missing_is_refused_by_its_name() {
        let outcome = read("mcmd=spawn\nnprocs=1\nexecname=a\nargcnt=99999999999\nendcmd\n");
        assert_eq!(outcome.err().unwrap().to_string(), "the request has no `arg1=`");
    }
}
