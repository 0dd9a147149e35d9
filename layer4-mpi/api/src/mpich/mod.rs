//! MPICH's ABI, as C that calls the standard one. `mpich/` holds MPICH's values and the parts that
//! are written by hand.
//!
//! | To see | Read |
//! |---|---|
//! | How a rank, a handle or a mode is renumbered | `values.rs` |
//! | How a call's arguments go in and come back | `calls.rs` |
//! | How the library calls the program back | `callbacks.rs` and `mpich/trampolines.c` |
//! | How Fortran's calls become C's | `fortran.rs` |
//!
//! In the C, `MPI_Comm` is MPICH's and `STD_Comm` is the standard ABI's.

mod callbacks;
mod calls;
mod fortran;
mod values;

use std::collections::HashMap;

use crate::*;

macro_rules! by_hand {
    ($($name:literal)*) => { [$(($name, include_str!(concat!("../../mpich/", $name)))),*] };
}

const BY_HAND: [(Text, Text); 9] = by_hand! {
    "translate.h" "library.c" "values.c" "trampolines.c" "special.c" "extras.c" "sentinels.h"
    "sentinels.c" "lacks.h"
};
/// The functions are spread over so many files, which can be compiled at once.
const PARTS: usize = 4;

/// The description, with MPICH's values.
pub struct Mpich<'a> {
    api: &'a Api,
    /// As `constants.txt` has them.
    values: HashMap<Text, Text>,
}

impl<'a> Mpich<'a> {
    /// Adds MPICH's values to a description.
    pub fn new(api: &'a Api) -> Mpich<'a> {
        let words = Vec::from_iter(words(include_str!("../../mpich/constants.txt")));
        Mpich { api, values: words.chunks(2).map(|row| (row[0], row[1])).collect() }
    }

    /// Each file's name and text. The `.c` files make one library, and include [`Mpich::header`] as `<mpi.h>`.
    pub fn sources(&self) -> Vec<(String, String)> {
        let (mut declarations, mut tables) = self.translators();
        let (adapter_declarations, adapters) = self.adapters();
        declarations += &adapter_declarations;
        tables += &(adapters + &self.variables() + &lacking());
        let mut parts = vec![String::new(); PARTS];
        for (index, (function, form)) in self.functions().enumerate() {
            let (declaration, definition) = self.entry_point(function, form);
            declarations += &declaration;
            parts[index % PARTS] += &definition;
        }
        let parts = parts.into_iter().enumerate().map(|(at, text)| (format!("calls-{at}.c"), text));
        let sources = parts.chain([("tables.c".into(), tables)]);
        sources
            .map(|(name, text)| (name, format!("#include \"translate.h\"\n{text}")))
            .chain([("generated.h".into(), declarations)])
            .chain([("standard.h".into(), standard(&c::header(self.api)))])
            .chain(BY_HAND.map(|(name, text)| (name.into(), text.into())))
            .collect()
    }

    /// MPICH's `mpi.h`, as far as the description goes.
    pub fn header(&self) -> String {
        let mut text = String::new();
        for it in
            self.api.types.iter().filter(|it| [Class::Handle, Class::Enum].contains(&it.class))
        {
            let is_int = it.class == Class::Enum || is_int_handle(it);
            text += &format!("typedef {} {};\n", if is_int { "int" } else { "void *" }, it.c);
        }
        for constant in self.api.constants() {
            let (name, c) = (constant.name, c::constant_type(self.api, constant));
            text += &match self.values.get(name) {
                Some(&"variable") => format!("extern {c} const {name};\n"),
                Some(value) => format!("#define {name} (({c}){value})\n"),
                None => format!("#define {name} (({c}){})\n", constant.value),
            };
        }
        for callback in &self.api.callbacks {
            for &form in self.api.forms(callback) {
                text += &format!("typedef {};\n", c::prototype(self.api, callback, form));
            }
        }
        for (function, form) in self.functions() {
            let prototype = c::prototype(self.api, function, form);
            text += &format!("{prototype};\n{};\n", profiled(&prototype));
        }
        include_str!("../../mpich/mpi.h.in").replace("@DECLARATIONS@", &text)
    }

    /// A constant's value, unless it is the address of something in the library.
    pub fn value(&self, constant: &Constant) -> Option<i64> {
        let Some(text) = self.values.get(constant.name) else { return Some(constant.value) };
        match text.strip_prefix("0x") {
            Some(digits) => u32::from_str_radix(digits, 16).ok().map(|bits| (bits as i32).into()),
            None => text.parse().ok(),
        }
    }

    fn functions(&self) -> impl Iterator<Item = (&'a Function, Form)> {
        let api = self.api;
        let in_c = api.functions.iter().filter(|it| it.languages != Languages::Fortran);
        in_c.flat_map(|function| api.forms(function).iter().map(move |&form| (function, form)))
    }

    fn variables(&self) -> String {
        let is_variable = |it: &&Constant| self.values.get(it.name) == Some(&"variable");
        let define = |it: &Constant| {
            let c = c::constant_type(self.api, it);
            format!("{c} const {} = ({c}){};\n", it.name, it.value)
        };
        self.api.constants().filter(is_variable).map(define).collect()
    }

    fn type_of(&self, parameter: &Parameter) -> &'a Type {
        self.api.type_named(parameter.type_name).expect("the description was validated")
    }
}

/// MPICH's files and the tool interface's handles are pointers.
fn is_int_handle(it: &Type) -> bool {
    it.class == Class::Handle && it.name != "MPI_File" && !it.name.starts_with("MPI_T_")
}

/// The same text about the standard ABI.
fn standard(text: &str) -> String {
    text.replace("MPI_", "STD_")
}

fn profiled(prototype: &str) -> String {
    prototype.replacen(" MPI_", " PMPI_", 1)
}

fn words(text: Text) -> impl Iterator<Item = Text> {
    text.lines().filter(|line| !line.starts_with('#')).flat_map(str::split_whitespace)
}

/// A function for each extension that we lack. They go by other names in C, where MPICH's header may
/// have declared their parameters.
fn lacking() -> String {
    let define = |name: Text| {
        let has_comm = name.starts_with("MPIX_Comm_") && !name.ends_with("_x");
        let comm = if has_comm { "comm" } else { "MPI_COMM_NULL" };
        format!(
            "int lacking_{name}(MPI_Comm comm) __asm__(\"{name}\");\n\
             int lacking_{name}(MPI_Comm comm) {{\n    static int code;\n    \
             return lack(\"{name}\", {comm}, &code);\n}}\n\
             int lacking_P{name}(MPI_Comm) __asm__(\"P{name}\") __attribute__((alias(\"{name}\")));\n"
        )
    };
    lacking_names().map(define).collect()
}

fn lacking_names() -> impl Iterator<Item = Text> {
    words(include_str!("../../mpich/lacking.txt"))
}
