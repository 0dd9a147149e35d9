//! The values of `--map-by`, `--rank-by` and `--bind-to`.

use anyhow::{Result, bail};

use super::{Options, count, rank_file};
use crate::launch::node::Slots;
use crate::os::Unit;

const UNITS: &str = "hwthread, core, l2cache, l3cache, numa or socket";

pub fn map_by(options: &mut Options, value: &str) -> Result<()> {
    let find = |key: &str| value.to_ascii_lowercase().find(key).map(|at| (at, at + key.len()));
    if let Some((0, end)) = find("rankfile:file=") {
        return rank_file::read(
            options,
            value[end..].split(':').next().unwrap_or_default().as_ref(),
        );
    }
    if let Some((start, end)) = find("pe-list=") {
        let (list, rest) = value[end..].split_once(':').unwrap_or((&value[end..], "span"));
        options.binding.within = Some(Slots::parse(list)?);
        return map_by(options, &format!("{}:{rest}", value[..start].trim_end_matches(':')));
    }
    let value = value.to_ascii_lowercase();
    let words: Vec<_> = value.split([':', ',']).collect();
    let (ranks_per_unit, name, modifiers) = match &words[..] {
        ["ppr", number, name, modifiers @ ..] => (Some(count(number)?), *name, modifiers),
        _ => (None, words[0], &words[1..]),
    };
    let unit = match (name, unit(name)) {
        ("" | "slot" | "node", _) => None,
        (_, Some(unit)) => Some(unit),
        _ => bail!("{value:?} must begin with slot, node, ppr:N:UNIT, or a unit: {UNITS}"),
    };
    options.by_host = name == "node" && ranks_per_unit.is_none();
    options.binding.spread_over =
        unit.filter(|it| ![Unit::HardwareThread, Unit::Core].contains(it));
    if let Some(ranks) = ranks_per_unit {
        // The other hosts are taken to be built like this one.
        let units = unit.map_or(Ok(1), |unit| unit.groups().map(|groups| groups.len()))?;
        options.ranks_per_host = Some(ranks * units);
    }
    for modifier in modifiers {
        if let Some(width) = modifier.strip_prefix("pe=") {
            options.binding.width = Some(count(width)?);
            options.binding.to =
                options.binding.to.or((!options.never_binds).then_some(Unit::Core));
        } else if *modifier == "hwtcpus" {
            options.binding.by_thread = true;
        } else if !["oversubscribe", "span"].contains(modifier) {
            bail!("{modifier:?} is not known; after the colon comes PE=N or OVERSUBSCRIBE");
        }
    }
    Ok(())
}

pub fn rank_by(options: &mut Options, value: &str) -> Result<()> {
    let (by_host, by_processor) = match &*value.to_ascii_lowercase() {
        "slot" => (false, false),
        "node" => (true, false),
        "core" | "hwthread" | "fill" => (false, true),
        _ => bail!("{value:?} must be slot, node or core"),
    };
    (options.numbers_by_host, options.binding.in_order) = (Some(by_host), by_processor);
    Ok(())
}

pub fn bind_to(options: &mut Options, value: &str) -> Result<()> {
    let value = value.to_ascii_lowercase();
    let mut words = value.split([':', ',']);
    let name = words.next().unwrap_or_default();
    options.never_binds = name == "none";
    (options.binding.to, options.binding.follows_list) = (unit(name), false);
    if options.binding.to.is_none() && !["none", "cpu-list"].contains(&name) {
        bail!("{value:?} must be none, {UNITS}; or cpu-list, after --cpu-list");
    }
    for modifier in words.filter(|word| !["overload-allowed", "if-supported"].contains(word)) {
        if (name, modifier) == ("cpu-list", "ordered") {
            // `--cpu-list` binds to all of its cores by itself, and this deals them out.
            (options.binding.to, options.binding.follows_list) = (Some(Unit::Core), true);
        } else {
            // Hydra writes `core:2` for two cores to a rank.
            options.binding.width = Some(count(modifier)?);
        }
    }
    Ok(())
}

fn unit(name: &str) -> Option<Unit> {
    Some(match name {
        "hwthread" => Unit::HardwareThread,
        "core" | "l1cache" => Unit::Core,
        "l2cache" => Unit::L2Cache,
        "l3cache" => Unit::L3Cache,
        "numa" => Unit::Numa,
        "socket" | "package" => Unit::Socket,
        _ => return None,
    })
}
