//! gdb, with the commands and pretty-printers of `glass_gdb.py`.

use std::process::Command;

use anyhow::{Context, Result};

/// `--debug`, `walk` and an installed tree all use this one text.
pub const SCRIPT: &str = include_str!("glass_gdb.py");
pub const SCRIPT_NAME: &str = "glass_gdb.py";

/// Is this debugger here, with Python?
pub fn works(debugger: &str) -> bool {
    let probe =
        Command::new(debugger).args(["-nx", "-batch", "-ex", "python import json"]).output();
    probe.is_ok_and(|output| output.status.success())
}

/// The debugger's name. Rust's wrapper adds printers that matter only if the library can be stepped.
pub fn find() -> Result<&'static str> {
    let names = if cfg!(debug_assertions) { &["rust-gdb", "gdb"][..] } else { &["gdb"] };
    names.iter().copied().find(|name| works(name)).context(
        "--debug needs gdb with Python (on Debian or Ubuntu: `sudo apt install gdb`), but \
         `gdb -batch -ex 'python import json'` fails",
    )
}

/// A command that runs `rank` as the debugger's own child, which needs no right to attach.
pub fn around(debugger: &str, rank: &Command) -> Command {
    let mut gdb = Command::new(debugger);
    gdb.envs(rank.get_envs().filter_map(|(name, value)| Some((name, value?))));
    rank.get_current_dir().map(|folder| gdb.current_dir(folder));
    // Through the environment, the script leaves no file to remove.
    let load = "python import os; exec(os.environ.pop('GLASS_GDB')); start_rank()";
    gdb.env("GLASS_GDB", SCRIPT).args(["-quiet", "-ex", load, "--args"]);
    gdb.arg(rank.get_program()).args(rank.get_args());
    gdb
}
