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
    read_text(path).and_then(|text| parse(&text)).map_err(refuse)
}

/// A file of settings, however an editor saved it, with `\n` at the end of each line.
pub fn read_text(path: &Path) -> Result<String, String> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes))
        .map_err(|cause| cause.to_string())?;
    decode(&bytes)
}

/// A stray byte, such as Latin-1 in a comment, does no harm. UTF-16 is full of zeros.
fn decode(bytes: &[u8]) -> Result<String, String> {
    if bytes.len() as u64 > MAX_BYTES {
        return Err("it is larger than the limit of 1 MiB".into());
    }
    if bytes.contains(&0) {
        return Err("this is not UTF-8 text; save the file as UTF-8".into());
    }
    let text = String::from_utf8_lossy(bytes);
    Ok(text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n"))
}

fn parse(text: &str) -> Result<Vec<Setting>, String> {
    let mut settings = Vec::new();
    let mut open_comment = None;
    for (number, line) in (1..).zip(text.lines()) {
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
        let text = &decode(&[text.as_bytes(), b"\n# gr\xf6\xdfe"].concat()).unwrap();
        assert_eq!(parse(text), Ok(expected.map(|(n, a, b)| (n, a.into(), b.into())).to_vec()));
    }

    #[test]
    fn utf_16_is_refused_with_the_remedy() {
        let bytes = Vec::from_iter("\u{feff}a = 1".encode_utf16().flat_map(u16::to_le_bytes));
        assert_eq!(decode(&bytes), Err("this is not UTF-8 text; save the file as UTF-8".into()));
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
