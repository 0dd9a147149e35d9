//! Building components, and running a program over them.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use tempfile::TempDir;

use crate::support::{self, Outcome, Running};

/// The first build in Rust compiles four layers and all that they depend on.
const RUST_PATIENCE: Duration = Duration::from_secs(900);

pub fn installed_source() -> PathBuf {
    support::prefix().join("share/glassmpi/source")
}

pub fn example(name: &str) -> PathBuf {
    installed_source().join("book/components").join(name)
}

pub fn fixture(name: &str) -> PathBuf {
    support::workspace().join("tests/components/fixtures").join(name)
}

/// A folder of components.
pub struct Parts(TempDir);

impl Parts {
    pub fn new() -> Parts {
        Parts(TempDir::new().unwrap())
    }

    pub fn folder(&self) -> &str {
        self.0.path().to_str().unwrap()
    }

    /// Adds a C file, built with the plain compiler and so linked to nothing of ours.
    pub fn with_c(self, source: &Path, flags: &[&str]) -> Parts {
        let library = self.0.path().join(source.file_name().unwrap()).with_extension("so");
        let mut cc = Command::new("cc");
        cc.args(["-Wall", "-Wextra", "-Werror", "-shared", "-fPIC", "-I"]);
        cc.arg(support::prefix().join("include")).args(flags).arg("-o").arg(library).arg(source);
        support::run(&mut cc).succeeded();
        self
    }

    /// Adds the example crate `name`.
    pub fn with_rust(self, name: &str) -> Parts {
        self.with_edited_rust(name, name, |source| source)
    }

    /// Adds a crate `name` whose source is that of the example `like`, after `edit`.
    pub fn with_edited_rust(
        self,
        name: &str,
        like: &str,
        edit: impl Fn(String) -> String,
    ) -> Parts {
        let read = |file| fs::read_to_string(example(like).join(file)).unwrap();
        let layers = format!("{}/", installed_source().display());
        let manifest = read("Cargo.toml").replace("../../../", &layers).replace(like, name);
        let package = TempDir::new().unwrap();
        fs::create_dir(package.path().join("src")).unwrap();
        fs::write(package.path().join("Cargo.toml"), manifest).unwrap();
        fs::write(package.path().join("src/lib.rs"), edit(read("src/lib.rs"))).unwrap();
        // Offline, only the versions that built the workspace are sure to be at hand.
        fs::copy(support::workspace().join("Cargo.lock"), package.path().join("Cargo.lock"))
            .unwrap();

        // One build folder for all, so that the layers are compiled once.
        let target = Path::new(env!("CARGO_TARGET_TMPDIR")).join("components");
        let turn = File::create(target.with_extension("lock")).unwrap();
        turn.lock().unwrap();
        let cargo = |action| {
            let mut cargo = Command::new(env!("CARGO"));
            cargo.args([action, "--offline", "--config", "profile.dev.debug=false"]);
            cargo.arg("--target-dir").arg(&target).current_dir(&package);
            let outcome = Running::start(&mut cargo).finish(RUST_PATIENCE).succeeded();
            assert!(!outcome.stderr.contains("warning"), "{outcome}");
            outcome.stdout
        };
        if name == like && read("src/lib.rs").contains("#[test]") {
            assert_has(&cargo("test"), &["test result: ok. 1 passed"]);
        }
        cargo("build");
        let library = format!("lib{}.so", name.replace('-', "_"));
        fs::copy(target.join("debug").join(&library), self.0.path().join(library)).unwrap();
        self
    }

    /// Flags for `mpiexec` or `glassmpi info`: the path, and these names and values.
    pub fn flags<'a>(&'a self, settings: &[(&'a str, &'a str)]) -> Vec<&'a str> {
        let path = [("mca_base_component_path", self.folder())];
        path.iter().chain(settings).flat_map(|&(name, value)| ["--mca", name, value]).collect()
    }

    /// Runs the book's `share.c` on three ranks.
    pub fn share(&self, settings: &[(&str, &str)]) -> Outcome {
        support::run(
            support::command("mpiexec")
                .args(["-n", "3"])
                .args(self.flags(settings))
                .arg(self.program()),
        )
    }

    pub fn program(&self) -> PathBuf {
        support::compile(&support::workspace().join("book/programs/share.c"), self.0.path(), &[])
    }

    pub fn info(&self, settings: &[(&str, &str)]) -> Outcome {
        support::run(
            support::command("glassmpi").args(["info", "--all"]).args(self.flags(settings)),
        )
    }
}

/// What `share.c` prints.
pub const TOTAL: &str = "The total is 500500\n";

#[track_caller]
pub fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is not in:\n{text}");
    }
}
