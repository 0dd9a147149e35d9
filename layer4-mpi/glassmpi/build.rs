//! Builds the MPI library, so that the command can carry it.
//!
//! Cargo cannot make one package depend on another's `cdylib`, and `cargo install` installs no
//! libraries. So a second cargo builds it, in a folder of its own because the first holds the lock.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

const ENDINGS: [&str; 8] = ["rs", "toml", "lock", "c", "h", "md", "json", "sh"];
/// A send is many small `#[inline]` functions, which add up to more than LLVM would merge. This takes
/// a tenth off its instructions. A profile cannot carry such a flag.
const INLINE_MORE: &str = "-Cllvm-args=-inlinehint-threshold=1200";
const SOURCE_TOPS: [&str; 8] = [
    "Cargo.toml",
    "Cargo.lock",
    "layer0-btl",
    "layer1-bml",
    "layer2-pml",
    "layer3-coll",
    "book/components",
    "exercises",
];
const OTHER_TOPS: [&str; 10] = [
    "README.md",
    "CHANGELOG.md",
    "LICENSE-APACHE",
    "LICENSE-MIT",
    ".gitignore",
    ".rustfmt.toml",
    ".vscode",
    "layer4-mpi",
    "book",
    "tests",
];
const BUILT: [&str; 4] = ["target", "book/html", "book/markdown", "__pycache__"];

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
    println!("cargo::rustc-env=GLASS_TARGET={}", variable("TARGET"));
    list_sources(&out);
}

/// Writes the repository as two arrays of (path, contents): `sources.rs`, which is all that the
/// exercises and components in Rust build on, and `other_files.rs`.
fn list_sources(out: &Path) {
    let root = Path::new(&variable("CARGO_MANIFEST_DIR")).join("../..");
    let watch = |path: &Path| println!("cargo::rerun-if-changed={}", root.join(path).display());
    // Watched as folders, so that a new file is noticed.
    let is_release = variable("PROFILE") == "release";
    let folders = ["exercises", "layer4-mpi"].into_iter().chain(is_release.then_some("book/src"));
    folders.map(Path::new).for_each(watch);
    let tops = SOURCE_TOPS.iter().chain(&OTHER_TOPS).map(PathBuf::from);
    let (mut paths, mut sources, mut others) = (Vec::from_iter(tops), Vec::new(), Vec::new());
    let mut seen = HashSet::new();
    while let Some(path) = paths.pop() {
        if BUILT.iter().any(|built| path.ends_with(built)) || !seen.insert(path.clone()) {
            continue;
        }
        if let Ok(inside) = fs::read_dir(root.join(&path)) {
            paths.extend(inside.flatten().map(|entry| path.join(entry.file_name())));
        }
        // What is neither text nor a picture is a program that someone compiled in place.
        let is_ours =
            |bytes: &Vec<u8>| str::from_utf8(bytes).is_ok() || bytes.starts_with(b"\x89PNG");
        let Some(contents) = fs::read(root.join(&path)).ok().filter(is_ours) else { continue };
        let is_source = SOURCE_TOPS.iter().any(|top| path.starts_with(top))
            && ENDINGS.iter().any(|end| path.extension() == Some(end.as_ref()))
            && !path.iter().any(|part| part == "tests");
        // In a debug build, editing a page or a test is not worth a new command.
        if is_source || is_release {
            watch(&path);
        }
        let list = if is_source { &mut sources } else { &mut others };
        list.push(format!("({path:?}, b\"{}\")", contents.escape_ascii()));
    }
    for (name, mut entries) in [("sources.rs", sources), ("other_files.rs", others)] {
        entries.sort();
        fs::write(out.join(name), format!("[{}]", entries.join(",\n")))
            .expect("OUT_DIR is writable");
    }
}

fn build_library(out: &Path) -> PathBuf {
    // OUT_DIR is PROFILE/build/PACKAGE-HASH/out, and the hash changes too often to build under it.
    let folder = out.ancestors().nth(3).expect("OUT_DIR is in a profile's folder").join("library");
    let (target, profile) = (variable("TARGET"), variable("PROFILE"));
    let mut cargo = Command::new(variable("CARGO"));
    // Cargo would leave out link-time optimisation if it made the `rlib` as well.
    cargo.args(["rustc", "--package", "glass-mpi", "--lib", "--crate-type", "cdylib"]);
    cargo.args(["--target", &target, "--target-dir"]);
    cargo.arg(&folder).env("CARGO_BUILD_BUILD_DIR", &folder);
    let (profile, subfolder) =
        if profile == "release" { ("library", "library") } else { ("dev", "debug") };
    cargo.args(["--profile", profile]);
    if profile == "library" {
        let given = variable("CARGO_ENCODED_RUSTFLAGS");
        let flags = Vec::from_iter(given.split_terminator('\x1f').chain([INLINE_MORE]));
        cargo.env("CARGO_ENCODED_RUSTFLAGS", flags.join("\x1f"));
    }
    // The packages are linked against an old glibc. Given to the last crate alone, that rebuilds no other.
    println!("cargo::rerun-if-env-changed=GLASS_LINKER");
    if let Ok(linker) = env::var("GLASS_LINKER") {
        cargo.args(["--", &format!("-Clinker={linker}")]);
    }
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
