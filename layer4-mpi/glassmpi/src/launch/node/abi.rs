//! `--abi mpich`. It travels as a variable, and so reaches other hosts and spawned jobs. Each host
//! finds the libraries for itself, since they may be in another folder there.

use std::env;

use crate::launch::message::{Program, Variables};
use crate::thin::mpich;

/// The program, with what its ABI needs in its environment.
pub fn prepare(program: &Program, environment: &Variables) -> Result<Program, String> {
    let given = |name: &str| {
        let found = environment.iter().chain(&program.variables).rfind(|it| it.0 == name);
        found.map(|it| it.1.clone()).or_else(|| env::var_os(name))
    };
    let mut program = program.clone();
    match &*given(mpich::VARIABLE).unwrap_or_default().to_string_lossy().to_lowercase() {
        "" | "standard" => {}
        "mpich" => {
            let variables = mpich::variables(given).map_err(|why| format!("--abi mpich: {why:#}"));
            program.variables.extend(variables?);
        }
        other => {
            return Err(format!("{} is {other:?}; set it to mpich or standard", mpich::VARIABLE));
        }
    }
    Ok(program)
}
