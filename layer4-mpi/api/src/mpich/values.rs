//! For each type whose constants MPICH numbers differently, `ours_TYPE` and its inverse `theirs_TYPE`.

use super::{Mpich, is_int_handle, standard};
use crate::*;

/// Any value of these may be meant as a number, so none can be exchanged for another.
const PLAIN_NUMBERS: [&str; 3] = ["int", "MPI_Offset", "block_size"];

impl Mpich<'_> {
    /// Must values of this type be translated?
    pub(super) fn differs(&self, it: &Type) -> bool {
        let has_names =
            matches!(it.class, Class::Integer | Class::Bits | Class::Enum | Class::Handle);
        has_names
            && !PLAIN_NUMBERS.contains(&it.name)
            && self.named(it).iter().any(|(constant, theirs)| constant.value != *theirs)
    }

    /// What goes into a header, and what into a source.
    pub(super) fn translators(&self) -> (String, String) {
        let (mut header, mut source) = (String::new(), String::new());
        for it in self.api.types.iter().filter(|it| self.differs(it)) {
            let (name, theirs, ours) = (it.name, it.c, standard(it.c));
            let (inward, outward) = match it.class {
                Class::Handle => self.handles(it),
                Class::Bits => self.bits(it),
                _ => self.numbers(it),
            };
            for (head, body) in [
                (format!("{ours} ours_{name}({theirs} value)"), inward),
                (format!("{theirs} theirs_{name}({ours} value)"), outward),
            ] {
                header += &format!("{head};\n");
                source += &format!("\n{head} {{\n{body}}}\n");
            }
        }
        (header, source)
    }

    /// The type's constants with MPICH's values, less those that are another's second name.
    fn named(&self, it: &Type) -> Vec<(&Constant, i64)> {
        let all =
            self.api.constants().filter(|one| one.type_name == it.name && one.dimensions == 0);
        let mut named = Vec::from_iter(all.filter_map(|one| Some((one, self.value(one)?))));
        named.dedup_by_key(|(constant, _)| constant.value);
        named
    }

    fn handles(&self, it: &Type) -> (String, String) {
        let (theirs, ours) = (it.c, standard(it.c));
        if !is_int_handle(it) {
            let null = self.named(it)[0].0.name;
            let our_null = standard(null);
            return (
                format!("    return value == {null} ? {our_null} : ({ours})value;\n"),
                format!("    return value == {our_null} ? {null} : ({theirs})value;\n"),
            );
        }
        let (mut inward, mut outward) = (String::new(), String::new());
        for (Constant { name, value, .. }, _) in self.named(it) {
            if *name == "MPI_REAL2" {
                inward += "    case MPI_REAL2: case MPIX_C_FLOAT16:\n        \
                           return __atomic_store_n(&real2, value, __ATOMIC_RELAXED), STD_REAL2;\n";
                outward += &format!(
                    "    case {value:#x}: return __atomic_load_n(&real2, __ATOMIC_RELAXED);\n"
                );
                continue;
            }
            inward += &format!("    case {name}: return {};\n", standard(name));
            outward += &format!("    case {value:#x}: return {name};\n");
        }
        let stem = it.name.trim_start_matches("MPI_").replace("Datatype", "Type");
        (
            format!(
                "    switch (value) {{\n{inward}    }}\n    {ours} whole = recall(value);\n    \
                 return whole ? whole : OURS({stem}_fromint)(value);\n"
            ),
            format!(
                "    switch ((intptr_t)value) {{\n{outward}    }}\n    return remember(value);\n"
            ),
        )
    }

    fn bits(&self, it: &Type) -> (String, String) {
        let pairs = self.exchanged(it);
        let body = |pairs: Vec<(i64, i64)>| {
            let all = pairs.iter().fold(0, |all, (from, _)| all | from);
            let moved =
                pairs.iter().map(|(from, to)| format!("\n        | (value & {from} ? {to} : 0)"));
            format!("    return (value & ~{all}){};\n", String::from_iter(moved))
        };
        (body(pairs.clone()), body(pairs.iter().map(|&(theirs, ours)| (ours, theirs)).collect()))
    }

    fn numbers(&self, it: &Type) -> (String, String) {
        let (mut inward, mut outward) = (String::new(), String::new());
        for (theirs, ours) in self.exchanged(it).into_iter().filter(|(theirs, ours)| theirs != ours)
        {
            inward += &format!("    case {theirs}: return {ours};\n");
            outward += &format!("    case {ours}: return {theirs};\n");
        }
        let rest = |last: &str, other_last: &str| match it.name {
            // The program's own codes follow the last of the standard's.
            "error" => format!("value > {last} ? value - {last} + (unsigned){other_last} : value"),
            _ => "value".into(),
        };
        let body = |cases, rest| {
            format!("    switch ((int)value) {{\n{cases}    }}\n    return {rest};\n")
        };
        (
            body(inward, rest("MPI_ERR_LASTCODE", "STD_ERR_LASTCODE")),
            body(outward, rest("STD_ERR_LASTCODE", "MPI_ERR_LASTCODE")),
        )
    }

    /// Pairs of their value and ours. A number that only we have named is exchanged for one that only
    /// they have, so that a wrong argument stays wrong.
    fn exchanged(&self, it: &Type) -> Vec<(i64, i64)> {
        let (theirs, ours): (Vec<_>, Vec<_>) =
            self.named(it).into_iter().map(|(constant, theirs)| (theirs, constant.value)).unzip();
        let only = |these: &[i64], those: &[i64]| {
            Vec::from_iter(these.iter().copied().filter(|value| !those.contains(value)))
        };
        let spare = only(&ours, &theirs).into_iter().zip(only(&theirs, &ours));
        theirs.into_iter().zip(ours).chain(spare).collect()
    }
}
