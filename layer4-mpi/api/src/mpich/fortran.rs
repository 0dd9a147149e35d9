//! MPICH's Fortran library. It is our own Fortran glue, compiled against MPICH's `mpi.h`, and what a
//! program takes from MPICH's modules.

use super::{Mpich, lacking_names};
use crate::fortran::{Dialect, glue};
use crate::*;

const DIALECT: Dialect = Dialect { f08_profiling_prefix: "pmpir", has_fts: false };
/// Each has its own types for the handles.
const MODULES: [&str; 2] = ["mpi_constants", "mpi_f08_types"];

impl Mpich<'_> {
    /// Each file's name and text. The `.c` files make a library that needs that of [`Mpich::sources`].
    pub fn fortran_sources(&self) -> Vec<(String, String)> {
        let mut files = glue(self.api, &DIALECT);
        for (name, text) in &mut files {
            *text += &match name.as_str() {
                "mpi.c" => self.older_large_names("mpi"),
                "pmpi.c" => self.older_large_names(DIALECT.f08_profiling_prefix),
                "callbacks.c" => self.predefined_callbacks(),
                _ => continue,
            };
        }
        let modules = include_str!("../../mpich/fortran/modules.c")
            .replace("@TABLES@", &(self.types() + &self.handle_constants()))
            .replace("@LACKING@", &lacking());
        let abi = include_str!("../../mpich/fortran/fortran_abi.h");
        files.extend([("modules.c".into(), modules), ("fortran_abi.h".into(), abi.into())]);
        files.into_iter().map(|(name, text)| (format!("fortran/{name}"), text)).collect()
    }

    /// MPICH 4.0 has `mpi_send_f08ts_large_` for `mpi_send_c_f08ts_`.
    fn older_large_names(&self, prefix: &str) -> String {
        let has_twin = |it: &&Function| {
            it.languages == Languages::All && self.api.forms(it).contains(&Form::Large)
        };
        let rename = |it: &Function| {
            let stem = format!("{prefix}{}", it.name["MPI".len()..].to_lowercase());
            let has_buffer = it.parameters.iter().any(|it| it.type_name == "buffer");
            let suffix = if has_buffer { "f08ts" } else { "f08" };
            alias(&format!("{stem}_{suffix}_large_"), &format!("{stem}_c_{suffix}_"))
        };
        self.api.functions.iter().filter(has_twin).map(rename).collect()
    }

    /// The glue knows `MPI_COMM_DUP_FN` and its like by their addresses.
    fn predefined_callbacks(&self) -> String {
        let rename = |it: &Constant| {
            let is_in_f08 = self.api.function(it.type_name)?.languages == Languages::All;
            let name = it.name.to_lowercase();
            let in_module = is_in_f08.then(|| format!("__mpi_f08_callbacks_MOD_{name}"));
            let names = in_module.into_iter().chain([format!("p{name}_")]);
            Some(String::from_iter(names.map(|other| alias(&other, &format!("{name}_")))))
        };
        self.api.constants().filter_map(rename).collect()
    }

    fn handle_types(&self) -> impl Iterator<Item = Text> {
        let handles = self.api.types.iter().filter(|it| it.class == Class::Handle);
        handles.map(|it| it.name).filter(|name| !name.starts_with("MPI_T_"))
    }

    fn types(&self) -> String {
        let mut text = String::new();
        for name in self.handle_types().chain(["MPIX_Stream", "MPI_Status"]).map(str::to_lowercase)
        {
            let (_, word) = name.split_once('_').expect("it has a prefix");
            let c_type = if word == "status" { "MPI_Status" } else { "int" };
            if word != "status" {
                text += &format!("OPERATORS({name}, {word});\n");
            }
            // gfortran writes a type's name with one capital.
            let name = name.replacen('m', "M", 1);
            for module in MODULES {
                let hash = gfortran_hash(&format!("{module}_{name}"));
                text += &format!("TYPE({module}, {name}, {c_type}, {hash});\n");
            }
        }
        text
    }

    /// In `mpi_f08` a program passes the address of the module's constant.
    fn handle_constants(&self) -> String {
        let is_handle = |it: &&Constant| self.handle_types().any(|name| name == it.type_name);
        let define = |it: &Constant| {
            let value = self.value(it).expect("a handle is a number");
            format!("CONSTANT({}, {value});\n", it.name.to_lowercase())
        };
        self.api.constants().filter(is_handle).map(define).collect()
    }
}

/// For the assembler, which needs no type.
fn alias(name: &str, target: &str) -> String {
    format!("__asm__(\".weak {name}\\n.set {name}, {target}\");\n")
}

/// `SELECT TYPE` tells types apart by this hash of their names.
fn gfortran_hash(name: &str) -> u32 {
    let step = |hash: u32, byte| hash.wrapping_mul(65599).wrapping_add(u32::from(byte));
    name.bytes().fold(0, step) % 100_000_000
}

fn lacking() -> String {
    let define = |name: Text| {
        let stem = name.strip_prefix("MPIX_")?.to_lowercase();
        Some(format!("LACKING({stem}, {name});\n"))
    };
    lacking_names().filter_map(define).collect()
}
