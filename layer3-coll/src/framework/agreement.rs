//! Checks at start-up that every rank was given the same `coll` settings.
//!
//! Ranks decide separately, so one that is told to use another algorithm waits for messages that
//! nobody sends. Each rank holds its settings against those that rank 0 published, or with
//! sessions, those of the first rank of a group.

use std::collections::BTreeSet;
use std::rc::Rc;

use glass_btl::{Error, Peer, Result, Runtime};
use glass_runtime::mca::{Kind, Param, Params, Source};

use super::SELECTION;
use crate::Component;

const KEY: &str = "coll";

pub(super) fn publish(runtime: &Runtime, components: &[Rc<dyn Component>]) -> Result<()> {
    runtime.modex.put(KEY, describe(&runtime.params, components)?.as_bytes());
    Ok(())
}

pub(super) fn check(runtime: &Runtime, components: &[Rc<dyn Component>], peer: Peer) -> Result<()> {
    let entry = runtime.modex.entry(peer)?;
    let Some(theirs) = entry.get(KEY).map(String::from_utf8_lossy) else { return Ok(()) };
    let ours = describe(&runtime.params, components)?;
    if ours == theirs {
        return Ok(());
    }
    let only_in = |one: &str, other: &str| {
        let other: BTreeSet<_> = other.lines().collect();
        let extra: Vec<_> = one.lines().filter(|line| !other.contains(line)).collect();
        if extra.is_empty() { "the default".into() } else { extra.join(", ") }
    };
    Err(Error::Setting(format!(
        "the ranks would choose different collective algorithms: {} has {} where {peer} has {}; \
         give every rank the same coll settings, for instance with `mpiexec --mca`",
        runtime.modex.me(),
        only_in(&ours, &theirs),
        only_in(&theirs, &ours),
    )))
}

/// A line for each setting that differs from its default, and for each component.
fn describe(params: &Params, components: &[Rc<dyn Component>]) -> Result<String> {
    let mut lines = BTreeSet::new();
    lines.extend(line(params, &SELECTION)?);
    for component in components {
        lines.insert(format!("component {}", component.name()));
        for param in component.params() {
            match component.digest_of(&param) {
                Some(digest) => lines.extend([format!("{} with digest {digest:x}", param.name)]),
                None => lines.extend(line(params, &param)?),
            }
        }
    }
    Ok(Vec::from_iter(lines).join("\n"))
}

/// Two spellings of one value, such as `6` and `binomial`, give the same line.
fn line(params: &Params, param: &Param) -> Result<Option<String>> {
    if *params.source(param) == Source::Default {
        return Ok(None);
    }
    let spell = |params: &Params| -> Result<String> {
        Ok(match param.kind {
            Kind::Choice(names) => names[params.size(param)?].into(),
            Kind::Int(..) | Kind::Bool => params.int(param)?.to_string(),
            _ => format!("{:?}", params.text(param).trim()),
        })
    };
    let value = spell(params)?;
    Ok((value != spell(&Params::default())?).then(|| format!("{} = {value}", param.name)))
}
