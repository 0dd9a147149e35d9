//! What a description holds.

/// A piece of a description, which is compiled into its reader.
pub type Text = &'static str;

/// A whole description. Everything is in the order in which it was written.
#[derive(Debug, Default)]
pub struct Api {
    /// The types, callbacks included.
    pub types: Vec<Type>,
    /// The lengths that no parameter gives, each with its meaning.
    pub lengths: Vec<(Text, Text)>,
    /// The constants in groups, each under a sentence.
    pub constant_groups: Vec<(Text, Vec<Constant>)>,
    /// The functions that a program hands to the library.
    pub callbacks: Vec<Function>,
    /// The functions that a program calls.
    pub functions: Vec<Function>,
}

/// What a value means. Types that C spells alike may differ in another language or ABI.
#[derive(Debug)]
pub struct Type {
    /// Its name in the description.
    pub name: Text,
    /// How it is passed.
    pub class: Class,
    /// Its name in C.
    pub c: Text,
    /// Its name in a large-count twin, if that differs.
    pub large: Option<Text>,
    /// What it is.
    pub doc: Text,
}

/// The types that a binding treats alike.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    /// A number, of which some values may be named.
    Integer,
    /// An integer whose constants are combined with `|`.
    Bits,
    /// An `enum` in C.
    Enum,
    /// True or false.
    Logical,
    /// A floating-point number.
    Real,
    /// The name of an object in the library.
    Handle,
    /// `MPI_Status`, which is always passed by address.
    Status,
    /// A choice buffer.
    Buffer,
    /// Text.
    String,
    /// A `void *` that is not a choice buffer.
    Opaque,
    /// A pointer to one of [`Api::callbacks`].
    Callback,
}

/// A named number, handle or sentinel.
#[derive(Debug)]
pub struct Constant {
    /// Such as `MPI_COMM_WORLD`.
    pub name: Text,
    /// The name of its [`Type`].
    pub type_name: Text,
    /// Above 0 for a sentinel that stands in for an array.
    pub dimensions: usize,
    /// Its value in the standard ABI. A sentinel's is an address.
    pub value: i64,
    /// It is `Large` if it stands in for a callback's twin.
    pub form: Form,
}

/// Which of a function's two forms is meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// `MPI_Send`.
    Plain,
    /// Its large-count twin, `MPI_Send_c`.
    Large,
}

impl Form {
    /// What C adds to the name.
    pub fn suffix(self) -> Text {
        if self == Form::Large { "_c" } else { "" }
    }
}

/// A function or a callback.
#[derive(Debug, Default)]
pub struct Function {
    /// Its name in C.
    pub name: Text,
    /// What it does.
    pub doc: Text,
    /// Those of all its forms and languages. Fortran's `ierror` is not among them.
    pub parameters: Vec<Parameter>,
    /// The name of a type, or `void`. `None` is an error code.
    pub returns: Option<Text>,
    /// Which bindings have it.
    pub languages: Languages,
    /// C's parameters end with `...`.
    pub is_variadic: bool,
    /// It has a twin, even if no type differs.
    pub always_has_twin: bool,
    /// Fortran has no `ierror`, although C returns a code.
    pub lacks_ierror: bool,
    /// The standard advises against it.
    pub is_deprecated: bool,
}

/// Which bindings have a function.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Languages {
    /// C, `mpif.h`, `mpi` and `mpi_f08`.
    #[default]
    All,
    /// All but `mpi_f08`.
    NoF08,
    /// Only C.
    C,
    /// All but C.
    Fortran,
}

/// Which way an argument's value goes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Direction {
    /// To the callee.
    #[default]
    In,
    /// Back to the caller.
    Out,
    /// Both ways.
    InOut,
}

/// One parameter.
#[derive(Clone, Debug, Default)]
pub struct Parameter {
    /// Its name in C.
    pub name: Text,
    /// Its keyword in Fortran, or `None` if only C has it.
    pub fortran_name: Option<Text>,
    /// Which way it goes.
    pub direction: Direction,
    /// The name of its [`Type`], or of its elements'.
    pub type_name: Text,
    /// An array's lengths, the outermost first.
    pub dimensions: Vec<Length>,
    /// The parameter that counts a buffer's elements, or its bytes if it has no datatype.
    pub count: Option<Text>,
    /// The parameter that gives a buffer's datatype.
    pub datatype: Option<Text>,
    /// The bytes that a caller leaves for a string, NUL included.
    pub room: Option<Length>,
    /// The parameter that says how much of an array was set.
    pub filled: Option<Text>,
    /// The constants that may stand in its place.
    pub sentinels: Vec<Text>,
    /// The library may use it after the call returns.
    pub is_async: bool,
    /// Only the root's value counts.
    pub is_root_only: bool,
    /// It is ignored beside `MPI_IN_PLACE`.
    pub is_ignored_in_place: bool,
    /// C passes it with one more `*` than its direction needs.
    pub is_by_address: bool,
    /// C leaves out `const`, although nothing is written.
    pub is_not_const: bool,
    /// Only the large-count twin has it.
    pub is_large_only: bool,
}

/// What gives the length of an array or a string.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Length {
    /// Always so many.
    Fixed(usize),
    /// A parameter, a constant, or one of [`Api::lengths`].
    Named(Text),
    /// One more than this parameter.
    OneMoreThan(Text),
    /// The sum of this array's elements.
    SumOf(Text),
    /// This array's last element.
    LastOf(Text),
}

impl Api {
    /// The type with this name.
    pub fn type_named(&self, name: &str) -> Option<&Type> {
        self.types.iter().find(|it| it.name == name)
    }

    /// The function or callback with this name.
    pub fn function(&self, name: &str) -> Option<&Function> {
        self.functions.iter().chain(&self.callbacks).find(|it| it.name == name)
    }

    /// Every constant.
    pub fn constants(&self) -> impl Iterator<Item = &Constant> {
        self.constant_groups.iter().flat_map(|(_, constants)| constants)
    }

    /// The plain form, and the large-count twin if there is one.
    pub fn forms(&self, function: &Function) -> &'static [Form] {
        let widens = |parameter: &Parameter| self.widens(parameter.type_name);
        match function.always_has_twin || function.parameters.iter().any(widens) {
            true => &[Form::Plain, Form::Large],
            false => &[Form::Plain],
        }
    }

    /// Does a large-count twin have another type in place of this one?
    pub fn widens(&self, type_name: &str) -> bool {
        match self.callbacks.iter().find(|callback| callback.name == type_name) {
            Some(callback) => self.forms(callback).contains(&Form::Large),
            None => self.type_named(type_name).is_some_and(|it| it.large.is_some()),
        }
    }
}

impl Function {
    /// The parameters of one form.
    pub fn parameters_of(&self, form: Form) -> impl Iterator<Item = &Parameter> {
        self.parameters.iter().filter(move |it| form == Form::Large || !it.is_large_only)
    }
}
