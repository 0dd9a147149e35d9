//! Derives `mpi.h` from the library's source, and fails if the checked-in one differs.
//!
//! `REFRESH=1 cargo test -p glass-mpi-macros` writes it instead.

#[path = "../src/widths.rs"]
mod widths;

use std::fs;
use std::path::{Path, PathBuf};

fn library() -> &'static Path {
    Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/.."))
}

fn read(path: impl AsRef<Path>) -> String {
    fs::read_to_string(library().join(path)).unwrap()
}

fn sources_under(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> =
        fs::read_dir(folder).unwrap().map(|file| file.unwrap().path()).collect();
    paths.sort();
    let expand = |path: PathBuf| if path.is_dir() { sources_under(&path) } else { vec![path] };
    let is_rust = |path: &PathBuf| path.extension().is_some_and(|extension| extension == "rs");
    paths.into_iter().flat_map(expand).filter(is_rust).collect()
}

/// C's way to declare `name` with a Rust type.
fn declare(name: &str, rust: &str, is_wide: bool) -> String {
    let inside = |open: &str, close: char| rust.strip_prefix(open)?.strip_suffix(close);
    if let Some(target) = rust.strip_prefix("*const ").or(inside("In<", '>')) {
        return format!("const {}", declare(&format!("*{name}"), target, is_wide));
    }
    if let Some(target) =
        rust.strip_prefix("*mut ").or(inside("Out<", '>')).or(inside("Callback<", '>'))
    {
        return declare(&format!("*{name}"), target, is_wide);
    }
    if let Some((element, length)) = inside("[", ']').and_then(|array| array.split_once("; ")) {
        return declare(&format!("({name})[{length}]"), element, is_wide);
    }
    let narrow = widths::ALIASES.iter().find(|(alias, ..)| *alias == rust).map(|alias| alias.1);
    let c = match if is_wide { widths::wide(rust) } else { narrow }.unwrap_or(rust) {
        "Outcome" => "int",
        "" => "void",
        other if other.starts_with("MPI_") => other,
        other => other.strip_prefix("c_").unwrap_or_else(|| panic!("C has no name for `{other}`")),
    };
    format!("{c} {name}").trim_end().into()
}

/// C's way to declare a function, given `(name: Type, …) -> Type`.
fn declare_function(name: &str, signature: &str, is_wide: bool) -> String {
    let (parameters, result) = signature.trim_start_matches('(').rsplit_once(')').unwrap();
    let parameter = |text: &str| match text.split_once(": ") {
        Some((name, rust)) => {
            declare(name.trim_start_matches("mut ").trim_matches('_'), rust, is_wide)
        }
        None => text.into(),
    };
    let parameters = parameters.split(',').map(str::trim).filter(|text| !text.is_empty());
    let mut list = parameters.map(parameter).collect::<Vec<_>>().join(", ");
    if list.is_empty() {
        list = "void".into();
    } else if name.ends_with("MPI_Pcontrol") {
        // Stable Rust cannot define a variadic function. This one ignores its arguments.
        list += ", ...";
    }
    declare(&format!("{name}({list})"), result.trim_start_matches([' ', '-', '>']).trim(), is_wide)
}

fn handle_types() -> String {
    let source = read("src/abi/types.rs");
    let rows = source.rsplit_once("handles! {\n").unwrap().1.lines();
    let names = rows.filter_map(|row| row.split_once(':')?.0.split_once(" MPI_"));
    names.map(|(_, name)| format!("typedef struct MPI_ABI_{name} *MPI_{name};\n")).collect()
}

/// The constants whose type is an `enum` in C.
const ENUMS: [&str; 2] = ["MPI_T_cb_safety", "MPI_T_source_order"];

/// One file's `pub const` and `pub type` items, with the comments between them.
fn definitions(file: &str) -> String {
    let mut header = String::new();
    for item in read(format!("src/abi/{file}.rs")).split(";\n") {
        let comments = item.lines().filter_map(|line| line.strip_prefix("// "));
        header.extend(comments.map(|comment| format!("\n/* {comment} */\n")));
        let item = item.split_whitespace().collect::<Vec<_>>().join(" ");
        let Some((left, value)) = item.split_once(" = ") else { continue };
        if let Some((_, name)) = left.split_once("pub type ") {
            header += &match value.strip_prefix(r#"unsafe extern "C" fn"#) {
                Some(signature) => {
                    format!("typedef {};\n", declare_function(name, signature, false))
                }
                None => format!("typedef {value} {name};\n"),
            };
        } else if let Some((_, constant)) = left.split_once("pub const ") {
            let (name, rust) = constant.split_once(": ").unwrap();
            let number = value.trim_end_matches(')').rsplit('(').next().unwrap();
            let definition = match rust {
                "c_int" if number.starts_with('-') => format!("#define {name} ({number})\n"),
                "c_int" => format!("#define {name} {number}\n"),
                _ if ENUMS.contains(&rust) => enumerator(&mut header, rust, name, number),
                _ => format!("#define {name} (({}){number})\n", declare("", rust, false)),
            };
            header += &definition;
        }
    }
    header
}

/// The text that adds a member to the `enum` with which `header` ends, or that starts one.
fn enumerator(header: &mut String, name: &str, member: &str, number: &str) -> String {
    let ending = format!("\n}} {name};\n");
    let is_started = header.ends_with(&ending);
    if is_started {
        header.truncate(header.len() - ending.len());
    }
    let before = if is_started { ",".into() } else { format!("typedef enum {name} {{") };
    format!("{before}\n    {member} = {number}{ending}")
}

/// Each `#[mpi_call]` function under each of its names, below the first paragraph of its rustdoc.
fn prototypes(source: &str) -> String {
    let mut header = String::new();
    for (place, _) in source.match_indices("\n#[mpi_call]\n") {
        let above = source[..place].rsplit("\n\n").next().unwrap();
        let doc = above.lines().filter_map(|line| line.strip_prefix("///"));
        let summary: String = doc.take_while(|line| !line.is_empty()).collect();
        header += &format!("\n/*{} */\n", summary.replace('`', "").replace("*/", "* /"));

        let head = source[place..].split_once(" fn ").unwrap().1.split_once('{').unwrap().0;
        let (name, signature) = head.split_at(head.find('(').unwrap());
        let mut words = signature.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
        let has_twin = words.any(|word| widths::wide(word).is_some());
        for suffix in if has_twin { &["", "_c"][..] } else { &[""] } {
            for prefix in ["", "P"] {
                let name = format!("{prefix}{name}{suffix}");
                header += &(declare_function(&name, signature, !suffix.is_empty()) + ";\n");
            }
        }
    }
    header
}

fn fortran_conversions(prototypes: &str) -> String {
    let stems =
        prototypes.lines().filter_map(|line| line.strip_prefix("int ")?.split_once("_toint("));
    let define = |(stem, _): (&str, &str)| {
        format!("#define {stem}_c2f {stem}_toint\n#define {stem}_f2c {stem}_fromint\n")
    };
    stems.map(define).collect()
}

fn header() -> String {
    let sources = sources_under(&library().join("src"));
    let functions: String = sources.iter().map(|path| prototypes(&read(path))).collect();
    let constants = ["handles", "constants", "tools", "callbacks"].map(definitions).concat();
    include_str!("mpi.h.in")
        .replace("@CONVERSIONS@", &fortran_conversions(&functions))
        .replace("@DECLARATIONS@", &(handle_types() + &constants + &functions))
}

#[test]
fn the_header_is_up_to_date_and_clean_c99() {
    let header = header();
    if std::env::var_os("REFRESH").is_some() {
        fs::write(library().join("include/mpi.h"), &header).unwrap();
    }
    let advice = "mpi.h is stale: run `REFRESH=1 cargo test -p glass-mpi-macros`";
    assert!(read("include/mpi.h") == header, "{advice}");

    let strict = ["-std=c99", "-Wall", "-Wextra", "-pedantic", "-Werror", "-fsyntax-only", "-xc"];
    let mut compiler = std::process::Command::new("cc");
    let status = compiler.args(strict).arg(library().join("include/mpi.h")).status().unwrap();
    assert!(status.success());
}
