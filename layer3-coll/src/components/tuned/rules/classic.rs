//! The classic format, versions 1 and 2: nested lists of numbers, each list after its length.
//!
//! ```text
//! rule-file-version-2
//! 1             # operations
//! 7             # bcast
//! 1             # communicator sizes
//! 4             # from 4 ranks on
//! 2             # rules: bytes, algorithm, fanout, segment, and in version 2 perhaps requests
//! 0     6 0 0
//! 65536 3 0 8192
//! ```

use std::iter::Peekable;

use super::{Entry, Flaw, Group, Rules, algorithm, excerpt, number};
use crate::Operation;

const VERSION_PREFIX: &str = "rule-file-version-";

pub(super) fn parse(text: &str, rules: &mut Rules) -> Result<(), Flaw> {
    let words = (1..).zip(text.lines()).flat_map(|(line, text)| {
        let uncommented = text.split('#').next().unwrap_or_default();
        let words = uncommented.split(|c: char| c.is_whitespace() || c == ',' || c == ';');
        words.filter(|word| !word.is_empty()).map(move |word| (line, word))
    });
    let mut reader = Reader { words: words.peekable(), line: 1, has_requests: false };
    reader.version()?;
    for _ in 0..reader.number("the number of operations")? {
        let (operation, line) = (reader.operation()?, reader.line);
        rules.add(operation, reader.groups(operation)?, line)?;
    }
    match reader.words.next() {
        None => Ok(()),
        Some((line, word)) => {
            let why = "comes after the last rule; one of the counts above is too small";
            Err(Flaw(line, format!("{} {why}", excerpt(word))))
        }
    }
}

struct Reader<Words: Iterator> {
    words: Peekable<Words>,
    /// The line of the last word read.
    line: usize,
    has_requests: bool,
}

impl<'a, Words: Iterator<Item = (usize, &'a str)>> Reader<Words> {
    fn version(&mut self) -> Result<(), Flaw> {
        let is_version =
            |(_, word): &(usize, &str)| word.to_ascii_lowercase().starts_with(VERSION_PREFIX);
        if let Some((line, word)) = self.words.next_if(is_version) {
            self.line = line;
            self.has_requests = match &word[VERSION_PREFIX.len()..] {
                "1" => false,
                "2" => true,
                other => {
                    return Err(
                        self.flaw(format!("the version must be 1 or 2, not {}", excerpt(other)))
                    );
                }
            };
        }
        Ok(())
    }

    fn operation(&mut self) -> Result<Operation, Flaw> {
        let word = self.word("an operation's number")?;
        let numbered = word.parse().ok().and_then(|id: usize| Operation::ALL.get(id).copied());
        numbered.or_else(|| Operation::named(word)).ok_or_else(|| {
            let (word, last) = (excerpt(word), Operation::ALL.len() - 1);
            self.flaw(format!("{word} is not an operation; their numbers go from 0 to {last}"))
        })
    }

    /// A group applies from its size up to the next one's, and the first to smaller sizes too.
    fn groups(&mut self, operation: Operation) -> Result<Vec<Group>, Flaw> {
        let mut groups: Vec<Group> = Vec::new();
        let mut previous = None;
        for _ in 0..self.number("the number of communicator sizes")? {
            let ranks = self.ascending("a communicator size", &mut previous)?;
            let first = groups.last_mut().map_or(0, |last| {
                last.ranks = *last.ranks.start()..=ranks - 1;
                ranks
            });
            let entries = self.entries(operation)?;
            groups.push(Group { ranks: first..=usize::MAX, spread: None, entries });
        }
        Ok(groups)
    }

    fn entries(&mut self, operation: Operation) -> Result<Vec<Entry>, Flaw> {
        let mut entries: Vec<Entry> = Vec::new();
        let mut previous = None;
        for _ in 0..self.number("the number of rules")? {
            let (bytes, line) = (self.ascending("a message size", &mut previous)?, self.line);
            match entries.last_mut() {
                Some(last) => last.bytes = *last.bytes.start()..=bytes - 1,
                None if bytes == 0 => {}
                None => {
                    return Err(
                        self.flaw(format!("the first rule must be for 0 bytes, not {bytes}"))
                    );
                }
            }
            let algorithm = algorithm(operation, self.column("the algorithm")?, line)?;
            let fanout = number(self.column("the fanout")?, "the fanout", line)?;
            let segment = number(self.column("the segment size")?, "the segment size", line)?;
            let requests = self.requests()?;
            entries.push(Entry {
                bytes: bytes..=usize::MAX,
                algorithm,
                fanout,
                segment,
                requests,
                line,
            });
        }
        Ok(entries)
    }

    fn requests(&mut self) -> Result<usize, Flaw> {
        let is_given = self.has_requests && self.line_goes_on();
        let requests = if is_given { self.number("the number of requests")? } else { 0 };
        if self.line_goes_on() {
            let why =
                "a rule has 4 columns, or up to 5 if the file starts with rule-file-version-2";
            return Err(self.flaw(why.into()));
        }
        Ok(requests)
    }

    fn ascending(&mut self, what: &str, previous: &mut Option<usize>) -> Result<usize, Flaw> {
        let value = self.number(what)?;
        match previous.replace(value) {
            Some(before) if value <= before => {
                Err(self.flaw(format!("{what} of {value} follows {before}; sort them upwards")))
            }
            _ => Ok(value),
        }
    }

    /// The next word of a rule. Taking it from the next line would shift every later number.
    fn column(&mut self, what: &str) -> Result<&'a str, Flaw> {
        if !self.line_goes_on() {
            return Err(
                self.flaw(format!("{what} is missing; a rule is `bytes algorithm fanout segment`"))
            );
        }
        self.word(what)
    }

    fn line_goes_on(&mut self) -> bool {
        self.words.peek().is_some_and(|&(line, _)| line == self.line)
    }

    fn number(&mut self, what: &str) -> Result<usize, Flaw> {
        number(self.word(what)?, what, self.line)
    }

    fn word(&mut self, what: &str) -> Result<&'a str, Flaw> {
        let ended = self
            .words
            .next()
            .ok_or_else(|| self.flaw(format!("the file ends where {what} should come")));
        let (line, word) = ended?;
        self.line = line;
        Ok(word)
    }

    fn flaw(&self, why: String) -> Flaw {
        Flaw(self.line, why)
    }
}
