//! Rules files: the three formats, as people save them, and broken.

mod support;

use std::rc::Rc;

use glass_coll::{Basis, Call, Framework, Style};
use glass_pml::Buffer;
use glass_pml::testing::Job;
use pretty_assertions::assert_eq;
use support::{bcast, decision, imagined};

const CLASSIC: &str = "\
2 # operations
7 # bcast
2
4 # from 4 ranks
3
0    1 0 0
1024 2 3 512
4096 0 0 0
16 # from 16 ranks
1
0    7 5 0
3 # alltoall
1
1
2
0  2 0 0
64 4 0 0
";

const JSON: &str = r#"{
  "$schema": "x.json", "rule_file_version": 3, "module": "tuned",
  "collectives": {
    "bcast": [
      { "comm_size_max": 15, "rules": [
        { "msg_size_max": 1023, "alg": "basic_linear" },
        { "msg_size_max": 4095, "alg": 2, "faninout": 3, "seg_size": 512, },
      ] },
      { "comm_size_min": 4, "comm_size_max": "inf", "rules": [ { "alg": "knomial", "faninout": 5 } ] }
    ],
    "alltoall": [ { "rules": [ { "msg_size_min": 64, "alg": 4, "reqs": 0 }, { "alg": 2 } ] } ]
  }
}"#;

fn load_with(text: impl AsRef<[u8]>, settings: &[(&str, &str)]) -> Result<Rc<Framework>, String> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, text).unwrap();
    let path = file.path().to_str().unwrap();
    let settings =
        [&[("coll", "tuned"), ("coll_tuned_dynamic_rules_filename", path)], settings].concat();
    let opened = Framework::open(&support::lone_runtime(&settings).unwrap());
    opened
        .map_err(|error| error.to_string().replace(&format!("collective rules file {path}: "), ""))
}

fn load(text: impl AsRef<[u8]>) -> Result<Rc<Framework>, String> {
    load_with(text, &[])
}

fn alltoall(total: usize) -> Call {
    Call::Alltoall { send: Some(Buffer::scratch(total)), recv: Buffer::scratch(total) }
}

fn chosen(framework: &Rc<Framework>, ranks: usize, call: &Call) -> String {
    let (_, choice) = decision(&imagined(framework, ranks), call, Style::Blocking);
    match choice.rule.basis {
        Basis::Line(_) => format!("{} {} {}", choice.algorithm, choice.fanout, choice.segment),
        Basis::Forced(_) => "forced".into(),
        _ => "fixed".into(),
    }
}

#[test]
fn every_format_gives_the_same_choices_however_it_was_saved() {
    let version_2 = format!("rule-file-version-2\n{}", CLASSIC.replace("512", "512 9"));
    for clean in [CLASSIC, &version_2, JSON] {
        for text in [
            clean.into(),
            format!("\u{feff}\n\n{}", clean.replace('\n', " \r\n\r\n")),
            clean.replace("0 0", "0\t0").replace(": ", ":\t"),
            clean.to_uppercase(),
            clean.replace('\n', "\r"),
            clean.replace("1023", "1023.0").replace("\"knomial\"", "\" knomial \""),
        ] {
            let framework = load(&text).unwrap();
            for (ranks, call, expected) in [
                (2, bcast(0), "basic_linear 0 0"),
                (4, bcast(1023), "basic_linear 0 0"),
                (15, bcast(1024), "chain 3 512"),
                (15, bcast(4096), "fixed"),
                (16, bcast(4096), "knomial 5 0"),
                (8, alltoall(56), "pairwise 0 0"),
                (8, alltoall(64), "linear_sync 0 0"),
                (8, Call::Barrier, "fixed"),
            ] {
                assert_eq!(chosen(&framework, ranks, &call), expected, "{ranks} ranks with {text}");
            }
        }
    }
}

#[test]
fn a_rule_gives_its_line_and_its_window_and_yields_to_forcing() {
    let framework = load("rule-file-version-2\n1\n3 1 1 1\n0 4 0 0 16\n").unwrap();
    let (_, choice) = decision(&imagined(&framework, 4), &alltoall(4), Style::Blocking);
    assert_eq!(
        (choice.rule.to_string().as_str(), choice.fanout),
        ("the rules file says so (line 4)", 16)
    );
    let framework = load_with(JSON, &[("coll_tuned_bcast_algorithm", "pipeline")]).unwrap();
    assert_eq!(chosen(&framework, 4, &bcast(8)), "forced");
}

#[test]
fn a_rule_can_depend_on_how_the_ranks_lie_on_hosts() {
    let text = r#"{ "collectives": { "barrier": [
        { "comm_rank_distribution": "one-per-node", "rules": [ { "alg": "tree" } ] },
        { "comm_rank_distribution": "single-node", "rules": [ { "alg": "linear" } ] } ] } }"#;
    let job = Job::new(3, &support::params(&[]));
    let sides = support::communicator(&job, &load(text).unwrap());
    assert_eq!(decision(&sides[1], &Call::Barrier, Style::Blocking).1.algorithm.name(), "linear");
}

#[test]
fn a_broken_file_is_refused_with_its_line() {
    let classic = |from, to| CLASSIC.replace(from, to);
    let json = |from, to| JSON.replace(from, to);
    for (text, expected) in [
        (String::new(), "line 1: the file ends where the number of operations should come"),
        (classic("7 # bcast", "22"), "line 2: \"22\" is not an operation"),
        (classic("0    1 0 0", "8 1 0 0"), "line 6: the first rule must be for 0 bytes"),
        (classic("0    1 0 0", "0 1 0"), "line 6: the segment size is missing"),
        (
            classic("1024 2", "1024 10"),
            "line 7: bcast has no algorithm \"10\"; it has ignore (0), ",
        ),
        (classic("1024", "1.5k"), "line 7: a message size must be a whole number"),
        (classic("3 512", "3 512 8"), "line 7: a rule has 4 columns"),
        (classic("4096", "1000"), "line 8: a message size of 1000 follows 1024"),
        (classic("16 #", "4 #"), "line 9: a communicator size of 4 follows 4"),
        (classic("3 # alltoall", "7"), "line 12: bcast already has rules"),
        (classic("2 # operations", "1"), "line 12: \"3\" comes after the last rule"),
        (classic("2 # operations", "99999999999"), "line 17: the file ends where an operation's"),
        (format!("rule-file-version-4\n{CLASSIC}"), "line 1: the version must be 1 or 2"),
        (
            json("\"bcast\"", "\"bcats\""),
            "line 4: \"bcats\" is unknown here; the nearest name is \"bcast\"",
        ),
        (json("\"alg\": \"basic_linear\"", ""), "line 6: a rule needs a field \"alg\""),
        (json("seg_size", "segsize"), "line 7: \"segsize\" is unknown here"),
        (json("4095", "-1"), "line 7: msg_size_max must be a whole number"),
        (json("\"faninout\": 3", "\"alg\": 3"), "line 7: alg is given twice"),
        (json("\"inf\"", "3"), "line 9: comm_size_max is below comm_size_min"),
        (json("    ],", "    },"), "line 10: bad JSON"),
        ("[".repeat(100_000), "line 1: bad JSON"),
        ("1\0\n\0".into(), "this is not UTF-8"),
        (" ".repeat(2 << 20), "it is larger than the limit of 1 MiB"),
    ] {
        let refusal = load(&text).err().unwrap_or_default();
        assert!(refusal.starts_with(expected), "{refusal:?} should start with {expected:?}");
    }
}

#[test]
fn a_damaged_file_loads_or_names_a_line_that_it_has() {
    let pieces =
        ["", "0", "-1", "\n", "#", "\"", "{", "]", ",", "é", "18446744073709551615", "inf"];
    let mut random = fastrand::Rng::with_seed(1);
    let (mut loaded, mut refused) = (0, 0);
    for round in 0..800 {
        let mut text = [CLASSIC, JSON][round % 2].as_bytes().to_vec();
        for _ in 0..random.usize(1..4) {
            let start = random.usize(..text.len());
            let end = text.len().min(start + random.usize(..4));
            text.splice(start..end, pieces[random.usize(..pieces.len())].bytes());
        }
        let lines = text.split(|&byte| byte == b'\n').count();
        match load(&text) {
            Ok(framework) => {
                chosen(&framework, 8, &bcast(2000));
                loaded += 1;
            }
            Err(refusal) => {
                let line = refusal
                    .strip_prefix("line ")
                    .and_then(|rest| rest.split_once(':')?.0.parse().ok());
                assert!(line.is_some_and(|line| (1..=lines).contains(&line)), "{refusal}");
                refused += 1;
            }
        }
    }
    assert!(loaded > 25 && refused > 25, "{loaded} loaded and {refused} were refused");
}
