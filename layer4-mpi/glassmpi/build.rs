//! Builds the MPI library, so that the command can carry it.
//!
//! Cargo cannot make one package depend on another's `cdylib`, and `cargo install` installs no
//! libraries. So a second cargo builds it, in a folder of its own because the first holds the lock.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

const ENDINGS: [&str; 7] = ["rs", "toml", "lock", "c", "h", "md", "json"];

fn main() {
    let out = PathBuf::from(variable("OUT_DIR"));
    println!("cargo::rerun-if-changed=build.rs");
    // Clippy links nothing, so any bytes will do.
    let library = if env::var_os("CLIPPY_ARGS").is_some() {
        Path::new(&variable("CARGO_MANIFEST_DIR")).join("build.rs")
    } else {
        build_library(&out)
    };
    println!("cargo::rustc-env=GLASS_LIBRARY={}", library.display());
    list_sources(&out);
}

/// Writes an array of (path, contents): all that a component in Rust builds on, the examples
/// and the exercises.
fn list_sources(out: &Path) {
    let root = Path::new(&variable("CARGO_MANIFEST_DIR")).join("../..");
    let tops =
        ["Cargo.toml", "layer0-btl", "layer1-bml", "layer2-pml", "layer3-coll", "book/components"];
    let tops = tops.into_iter().chain(["Cargo.lock", "exercises"]);
    // A new exercise is a new folder, and nothing else.
    println!("cargo::rerun-if-changed={}", root.join("exercises").display());
    let (mut paths, mut entries) = (Vec::from_iter(tops.map(PathBuf::from)), Vec::new());
    while let Some(path) = paths.pop() {
        let full = root.join(&path);
        if full.is_dir() && !path.ends_with("target") && !path.ends_with("tests") {
            let inside = fs::read_dir(full).expect("the sources are readable");
            paths.extend(inside.flatten().map(|entry| path.join(entry.file_name())));
        } else if ENDINGS.iter().any(|end| path.extension() == Some(end.as_ref())) {
            println!("cargo::rerun-if-changed={}", full.display());
            entries.push(format!("({path:?}, include_bytes!({full:?}))"));
        }
    }
    entries.sort();
    fs::write(out.join("sources.rs"), format!("[{}]", entries.join(",\n")))
        .expect("OUT_DIR is writable");
}

fn build_library(out: &Path) -> PathBuf {
    // OUT_DIR is PROFILE/build/PACKAGE-HASH/out, and the hash changes too often to build under it.
    let folder = out.ancestors().nth(3).expect("OUT_DIR is in a profile's folder").join("library");
    let (target, profile) = (variable("TARGET"), variable("PROFILE"));
    let mut cargo = Command::new(variable("CARGO"));
    cargo.args(["build", "--package", "glass-mpi", "--target", &target, "--target-dir"]);
    cargo.arg(&folder).env("CARGO_BUILD_BUILD_DIR", &folder);
    let (profile, subfolder) =
        if profile == "release" { ("library", "library") } else { ("dev", "debug") };
    cargo.args(["--profile", profile]);
    if !cargo.status().expect("cargo runs").success() {
        eprintln!("the MPI library (package glass-mpi) did not build");
        std::process::exit(1);
    }
    let library = folder.join(target).join(subfolder).join("libglass_mpi.so");
    watch_sources(&library.with_extension("d"));
    library
}

/// Cargo lists the library's sources as a make rule, but leaves out the manifests.
fn watch_sources(rule: &Path) {
    let rule = fs::read_to_string(rule).expect("cargo writes a dependency file");
    let rule = rule.trim_end().replace("\\ ", "\0");
    for source in rule.split(' ').skip(1).map(|word| PathBuf::from(word.replace('\0', " "))) {
        let manifests = source.ancestors().map(|folder| folder.join("Cargo.toml"));
        for path in manifests.filter(|path| path.exists()).chain([source.clone()]) {
            println!("cargo::rerun-if-changed={}", path.display());
        }
    }
    println!("cargo::rerun-if-changed=../../Cargo.lock");
}

fn variable(name: &str) -> String {
    env::var(name).unwrap_or_else(|_| panic!("cargo sets {name}"))
}
