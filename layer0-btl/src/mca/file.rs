//! Parameter files, in Open MPI's format: lines of `name = value` or `--mca name value`.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::{Error, Result};

const MAX_BYTES: u64 = 1 << 20;

/// A line number, a name and a value.
type Setting = (usize, String, String);

pub(super) fn read(path: &Path) -> Result<Vec<Setting>> {
    let refuse = |why| Error::Setting(format!("parameter file {}: {why}", path.display()));
    let mut text = String::new();
    File::open(path)
        .and_then(|file| file.take(MAX_BYTES + 1).read_to_string(&mut text))
        .map_err(|cause| refuse(cause.to_string()))?;
    if text.len() as u64 > MAX_BYTES {
        return Err(refuse("it is larger than the limit of 1 MiB".into()));
    }
    parse(&text).map_err(refuse)
}

fn parse(text: &str) -> Result<Vec<Setting>, String> {
    let mut settings = Vec::new();
    let mut open_comment = None;
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
    for (number, line) in (1..).zip(text.split(['\n', '\r'])) {
        let mut line = line.trim();
        while open_comment.is_some() || line.starts_with("/*") {
            let Some((_, rest)) = line.split_once("*/") else {
                open_comment = open_comment.or(Some(number));
                line = "";
                break;
            };
            (line, open_comment) = (rest.trim(), None);
        }
        if line.is_empty() || line.starts_with('#') || line.starts_with("//") {
            continue;
        }
        let (name, value) = setting(line)
            .ok_or_else(|| format!("line {number} is {line:?}; write it as `name = value`"))?;
        settings.push((number, name.into(), value.into()));
    }
    match open_comment {
        Some(number) => Err(format!("the comment that opens on line {number} needs a closing */")),
        None => Ok(settings),
    }
}

fn setting(line: &str) -> Option<(&str, &str)> {
    let (name, value) = match line.strip_prefix("--mca").or(line.strip_prefix("-mca")) {
        Some(rest) => rest.trim_start().split_once(char::is_whitespace)?,
        None => line.split_once('=')?,
    };
    let (name, value) = (name.trim(), value.trim());
    let is_name =
        !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || "_-.".contains(c));
    let quoted = |mark| Some(value.strip_prefix(mark)?.split_once(mark)?.0);
    // Open MPI keeps a trailing comment as part of the value, which nobody who types one means.
    let comment = [" #", "\t#", " // ", " /*"].iter().filter_map(|mark| value.find(mark)).min();
    let bare = value[..comment.unwrap_or(value.len())].trim_end();
    is_name.then(|| (name, quoted('"').or(quoted('\'')).unwrap_or(bare)))
}

#[cfg(test)]
mod tests {
    use pretty_assertions::assert_eq;

    use super::*;

    #[test]
    fn a_file_as_people_type_it() {
        let text = "\u{feff}# ours\r\n\r\nbtl\t=\ttcp,self # no sm\r\n/* two\nlines */ a = \"x # y\"\n\
                    // gone = 1\r--mca b  4k\nc = d#e";
        let expected = [(3, "btl", "tcp,self"), (5, "a", "x # y"), (7, "b", "4k"), (8, "c", "d#e")];
        assert_eq!(parse(text), Ok(expected.map(|(n, a, b)| (n, a.into(), b.into())).to_vec()));
    }

    #[test]
    fn a_broken_line_is_named() {
        assert_eq!(
            parse("a = 1\nbtl tcp"),
            Err("line 2 is \"btl tcp\"; write it as `name = value`".into())
        );
        assert_eq!(
            parse("\n/* a = 1\nb = 2"),
            Err("the comment that opens on line 2 needs a closing */".into())
        );
    }

    #[test]
    fn random_text_never_yields_a_nameless_setting() {
        let pieces = ["/*", "*/", "=", "\n", "\r", " ", "#", "\"", "'", "--mca", "é", "btl", "/"];
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..5000 {
            let text: String =
                (0..random.usize(..12)).map(|_| pieces[random.usize(..13)]).collect();
            for (_, name, _) in parse(&text).unwrap_or_default() {
                assert!(!name.is_empty(), "{text:?}");
            }
        }
    }
}
