//! What is MPI's interface?
//!
//! The files in `description/` say it once, in the format that `README.md` explains. [`Api::mpi`]
//! reads them, and [`c::header`] makes `mpi.h` of the result, and [`fortran`] the Fortran bindings.
//!
//! ```
//! use glass_api::{Api, Form, c};
//!
//! let api = Api::mpi();
//! let barrier = api.function("MPI_Barrier").unwrap();
//! assert_eq!(c::prototype(&api, barrier, Form::Plain), "int MPI_Barrier(MPI_Comm comm)");
//! ```

pub mod c;
pub mod fortran;
mod model;
pub mod mpich;
mod parse;
mod validate;

pub use self::model::*;

macro_rules! files {
    ($($name:literal)*) => {
        [$((concat!($name, ".txt"), include_str!(concat!("../description/", $name, ".txt")))),*]
    };
}

impl Api {
    /// MPI 5.0, with the values of its standard ABI.
    pub fn mpi() -> Api {
        let files = files! {
            "types" "handles" "constants" "tool-constants" "callbacks" "point-to-point" "requests"
            "datatypes" "collectives" "reductions" "communicators" "attributes" "topologies"
            "environment" "processes" "one-sided" "files" "tools" "languages"
        };
        Api::parse(&files).unwrap_or_else(|mistake| panic!("{mistake}"))
    }

    /// Reads a description from files, each given as its name and its text.
    pub fn parse(files: &[(&str, Text)]) -> Result<Api, String> {
        let mut api = Api::default();
        for (name, text) in files {
            parse::file(&mut api, text).map_err(|mistake| format!("{name}:{mistake}"))?;
        }
        validate::references(&api)?;
        Ok(api)
    }
}
