//! Host lists and host files, in Open MPI's dialect (`a slots=2`) and in MPICH's (`a:2`).

use std::env;
use std::net::{IpAddr, Ipv6Addr};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use super::{count, read_text};

#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Host {
    /// As ssh takes it, so perhaps `user@host`.
    pub name: String,
    /// How many ranks it takes before the next host gets any, if the user said.
    pub slots: Option<usize>,
    /// How many it takes at the very most.
    pub max_slots: Option<usize>,
}

impl Host {
    pub fn new(name: &str, slots: Option<usize>) -> Result<Host> {
        let is_plain = |c: char| c.is_ascii_alphanumeric() || "._-@:%".contains(c);
        // ssh would take a leading dash for an option.
        ensure!(
            !name.is_empty() && name.chars().all(is_plain) && !name.starts_with('-'),
            "{name:?} is not a host name"
        );
        // Host names ignore letter case, but user names do not.
        let (user, machine) = name.split_at(name.rfind('@').unwrap_or(0));
        Ok(Host { name: format!("{user}{}", machine.to_ascii_lowercase()), slots, max_slots: None })
    }
}

pub fn parse_list(list: &str) -> Result<Vec<Host>> {
    let entries = list.split(',').map(str::trim).filter(|entry| !entry.is_empty());
    let hosts: Vec<_> = entries.map(name_and_slots).collect::<Result<_>>()?;
    ensure!(!hosts.is_empty(), "the list names no host");
    Ok(hosts)
}

pub fn read_file(path: &Path) -> Result<Vec<Host>> {
    let hosts = read_text(path).and_then(|text| parse_file(&text));
    hosts.with_context(|| format!("host file {}", path.display()))
}

/// The hosts in the file that a variable names: Hydra's default, or a PBS job's. Or else none.
pub fn from_environment() -> Result<Vec<Host>> {
    let file = |name| Some((name, env::var_os(name).filter(|path| !path.is_empty())?));
    match file("HYDRA_HOST_FILE").or(file("PBS_NODEFILE")) {
        Some((name, path)) => read_file(Path::new(&path)).context(name),
        None => Ok(Vec::new()),
    }
}

fn parse_file(text: &str) -> Result<Vec<Host>> {
    let mut hosts = Vec::new();
    for (number, line) in (1..).zip(text.lines()) {
        hosts.extend(parse_line(line).with_context(|| format!("line {number}"))?);
    }
    ensure!(!hosts.is_empty(), "it names no host");
    Ok(hosts)
}

fn parse_line(line: &str) -> Result<Option<Host>> {
    let line = line.split('#').next().and_then(|line| line.split("//").next()).unwrap_or_default();
    // People put spaces round these marks.
    let tight = |line: &str, mark| line.split(mark).map(str::trim).collect::<Vec<_>>().join(mark);
    let line = tight(&tight(line, "="), ":");
    let mut words = line.split_whitespace();
    let Some(first) = words.next() else { return Ok(None) };
    let mut host = name_and_slots(first)?;
    for word in words {
        let (key, value) = word.split_once('=').unwrap_or((word, ""));
        match &*key.to_ascii_lowercase().replace('-', "_") {
            "slots" | "cpu" | "count" => host.slots = Some(count(value)?),
            "max_slots" => host.max_slots = Some(count(value)?),
            "user" | "username" => {
                host.name = Host::new(&format!("{value}@{}", host.name), None)?.name;
            }
            _ => bail!(
                "{word:?} is not known; a line is one host, as `NAME:N` or as \
                 `NAME slots=N max_slots=N user=NAME`"
            ),
        }
    }
    host.slots = host.slots.or(host.max_slots);
    ensure!(host.slots <= host.max_slots.or(host.slots), "slots is more than max_slots");
    Ok(Some(host))
}

/// `a`, `a:2`, `fd00::1` or `[fd00::1]:2`.
fn name_and_slots(entry: &str) -> Result<Host> {
    if entry.parse::<Ipv6Addr>().is_ok() {
        return Host::new(entry, None);
    }
    let (name, slots) = match entry.rsplit_once(':').filter(|_| !entry.ends_with(']')) {
        Some((name, slots)) => (name, Some(count(slots).with_context(|| format!("{entry:?}"))?)),
        None => (entry, None),
    };
    Host::new(name.strip_prefix('[').and_then(|it| it.strip_suffix(']')).unwrap_or(name), slots)
}

/// Is `name` the host that we are on, called `own_name`? It asks no name server.
pub fn is_this_host(name: &str, own_name: &str) -> bool {
    if let Ok(address) = name.parse::<IpAddr>() {
        let interfaces = if_addrs::get_if_addrs().unwrap_or_default();
        return interfaces.iter().any(|interface| interface.ip() == address);
    }
    let own_name = own_name.to_ascii_lowercase();
    let is_short_for = |short: &str, long: &str| long.split('.').next() == Some(short);
    name == "localhost"
        || name == own_name
        || is_short_for(name, &own_name)
        || is_short_for(&own_name, name)
}

#[cfg(test)]
mod tests {
    use pretty_assertions::assert_eq;

    use super::*;

    fn summary(hosts: Result<Vec<Host>>) -> String {
        let entry = |host: &Host| format!("{}*{}", host.name, host.slots.unwrap_or(0));
        hosts.map_or_else(|e| format!("{e:#}"), |it| Vec::from_iter(it.iter().map(entry)).join(" "))
    }

    #[test]
    fn both_dialects_as_people_type_them() {
        for text in [
            "a slots=2\nb slots=3\nc",
            "a:2\nb:3\nc\n",
            "\u{feff}# ours\r\n\r\n  A\tSlots = 2 # big\r\nb : 3\r\nc // small\r\n",
            "a max-slots=2\rb cpu=3 max_slots=9\rc\r",
        ] {
            let file = tempfile::NamedTempFile::new().unwrap();
            std::fs::write(&file, text).unwrap();
            assert_eq!(summary(read_file(file.path())), "a*2 b*3 c*0", "{text:?}");
        }
        assert_eq!(
            summary(parse_list("Me@A:2, fd00::1,[fd00::2]:3,10.0.0.1:4,")),
            "Me@a*2 fd00::1*0 fd00::2*3 10.0.0.1*4"
        );
    }

    #[test]
    fn a_mistake_is_named_with_its_line() {
        for (text, message) in [
            ("a\nb slot=2", "line 2: \"slot=2\" is not known"),
            ("a b", "line 1: \"b\" is not known"),
            ("a:two", "line 1: \"a:two\": \"two\" is not a whole number"),
            ("a slots=0", "line 1: \"0\" is not a whole number"),
            ("a slots=3 max_slots=2", "line 1: slots is more than max_slots"),
            ("-oProxyCommand", "line 1: \"-oProxyCommand\" is not a host name"),
            ("a;b", "line 1: \"a;b\" is not a host name"),
            ("# none\n", "it names no host"),
        ] {
            let summary = summary(parse_file(text));
            assert!(summary.starts_with(message), "{summary}");
        }
    }

    #[test]
    fn random_text_yields_only_hosts_that_are_safe_to_hand_to_ssh() {
        let pieces = "a|-|:|::|=|slots|user|max_slots|[|]|0|7|99999999999| |\n|\r|#|@|é|$|,";
        let pieces: Vec<_> = pieces.split('|').collect();
        let mut random = fastrand::Rng::with_seed(1);
        let mut accepted = 0;
        for _ in 0..20_000 {
            let text: String =
                (0..random.usize(..9)).map(|_| *random.choice(&pieces).unwrap()).collect();
            for host in [parse_file(&text), parse_list(&text)].into_iter().flatten().flatten() {
                assert!(!host.name.is_empty() && !host.name.starts_with('-'), "{text:?}");
                assert!(!host.name.contains([' ', '$', '\n']) && host.slots != Some(0), "{text:?}");
                accepted += 1;
            }
        }
        assert!(accepted > 1000);
    }

    #[test]
    fn this_host_has_several_names() {
        for name in ["localhost", "127.0.0.1", "node1", "node1.example.org"] {
            assert!(is_this_host(name, "Node1.example.org"), "{name}");
        }
        for name in ["node10", "node1.example.com", "you@node1", "192.0.2.77"] {
            assert!(!is_this_host(name, "node1.example.org"), "{name}");
        }
    }
}
