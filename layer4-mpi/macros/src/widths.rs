//! The names that mean one thing in `MPI_X` and another in its large-count twin, `MPI_X_c`.

/// Each alias, what it stands for in `MPI_X`, and what it stands for in `MPI_X_c`.
pub const ALIASES: [(&str, &str, &str); 5] = [
    ("Count", "c_int", "MPI_Count"),
    ("Displacement", "c_int", "MPI_Aint"),
    ("ByteCount", "MPI_Aint", "MPI_Count"),
    ("UserFunction", "MPI_User_function", "MPI_User_function_c"),
    ("ConversionFunction", "MPI_Datarep_conversion_function", "MPI_Datarep_conversion_function_c"),
];

/// What `name` stands for in `MPI_X_c`, if it is an alias.
pub fn wide(name: &str) -> Option<&'static str> {
    ALIASES.iter().find(|(alias, ..)| *alias == name).map(|&(.., wide)| wide)
}
