//! The description in Fortran: `mpif.h`, the modules `mpi` and `mpi_f08`, and the glue behind them.
//!
//! The modules hold only interfaces. Every MPI procedure that a Fortran program calls is a C function
//! in the [`glue`], which converts the arguments and calls the function of `mpi.h`.
//!
//! | Symbol | Called from | A choice buffer is |
//! |---|---|---|
//! | `mpi_isend_` | `mpif.h`; and `use mpi`, unless the call keeps a buffer | an address |
//! | `mpi_isend_fts_` | `use mpi`, if the call keeps a buffer | a descriptor |
//! | `mpi_isend_f08ts_`, `mpi_isend_c_f08ts_`, `mpi_wait_f08_` | `use mpi_f08` | a descriptor |

mod bind_c;
mod callbacks;
mod constants;
mod conversion;
mod glue;
mod interfaces;
mod modules;
mod sections;

pub use self::bind_c::bind_c_glue;
pub use self::constants::include_file;
pub use self::glue::{Dialect, GENERATED, glue};
pub use self::modules::modules;
use crate::*;

/// What the glue needs to know of the standard ABI. Another ABI brings its own `fortran_abi.h`.
pub const STANDARD_ABI: [(Text, Text); 2] = [
    ("fortran_abi.h", include_str!("../../fortran/standard/fortran_abi.h")),
    ("fortran_abi.c", include_str!("../../fortran/standard/fortran_abi.c")),
];

/// One form of a function or a callback, as Fortran sees it.
#[derive(Clone, Copy)]
struct Routine<'a> {
    api: &'a Api,
    function: &'a Function,
    form: Form,
}

impl<'a> Routine<'a> {
    /// Every form of those of `functions` that Fortran has.
    fn all(api: &'a Api, functions: &'a [Function]) -> impl Iterator<Item = Routine<'a>> {
        let known = functions.iter().filter(|it| it.languages != Languages::C);
        known.flat_map(move |function| {
            api.forms(function).iter().map(move |&form| Routine { api, function, form })
        })
    }

    /// As in `MPI_Send_c`.
    fn name(self) -> String {
        format!("{}{}", self.function.name, self.form.suffix())
    }

    fn parameters(self) -> impl Iterator<Item = &'a Parameter> {
        self.function.parameters_of(self.form).filter(|it| it.fortran_name.is_some())
    }

    fn parameter(self, name: &str) -> Option<&'a Parameter> {
        self.parameters().find(|it| it.name == name)
    }

    fn type_of(self, parameter: &Parameter) -> &'a Type {
        self.api.type_named(parameter.type_name).expect("the description was validated")
    }

    fn class(self, parameter: &Parameter) -> Class {
        self.type_of(parameter).class
    }

    /// The C type of a number or a handle.
    fn c_type(self, parameter: &Parameter) -> Text {
        let it = self.type_of(parameter);
        it.large.filter(|_| self.form == Form::Large).unwrap_or(it.c)
    }

    /// The name of a parameter's callback type, as in `MPI_User_function_c`.
    fn callback_of(self, parameter: &Parameter) -> String {
        let suffix = if self.api.widens(parameter.type_name) { self.form.suffix() } else { "" };
        format!("{}{suffix}", parameter.type_name)
    }

    fn buffers(self) -> impl Iterator<Item = &'a Parameter> {
        self.parameters().filter(|it| it.type_name == "buffer")
    }

    /// A compiler's temporary copy of a buffer would not do, so `use mpi` passes a descriptor too.
    fn needs_descriptors(self) -> bool {
        self.keeps_a_buffer() || self.is_sizeof()
    }

    /// It uses a buffer, or the buffer's address, after it returns.
    fn keeps_a_buffer(self) -> bool {
        self.buffers().any(|it| it.is_async)
    }

    /// It asks about its buffer's type, so nothing but a descriptor will do.
    fn is_sizeof(self) -> bool {
        self.function.name == "MPI_Sizeof"
    }

    fn has_ierror(self) -> bool {
        self.function.returns.is_none() && !self.function.lacks_ierror
    }

    /// The type of a Fortran `FUNCTION`.
    fn result(self) -> Option<Text> {
        self.function.returns.filter(|&it| it != "void")
    }

    fn is_in_f08(self) -> bool {
        self.function.languages != Languages::NoF08
    }

    /// What `mpi_f08` adds to the name of the specific procedure.
    fn f08_suffix(self) -> Text {
        if self.buffers().next().is_some() { "_f08ts" } else { "_f08" }
    }
}

/// As in `MPI_Type_fromint`: the part of a function's name that stands for this kind of handle.
fn stem(handle: &str) -> &str {
    if handle == "MPI_Datatype" { "Type" } else { handle.trim_start_matches("MPI_") }
}
