//! gdb, with the commands and pretty-printers of `glass_gdb.py`, and a library that it can step through.

mod unoptimised;

use std::env;
use std::io::{self, Write};
use std::process::Command;

use anyhow::{Result, ensure};

pub use self::unoptimised::{Unoptimised, checkout};
use crate::tree::Tree;

/// `--debug`, `walk` and an installed tree all use these. Each imports only from those before it.
pub const SCRIPTS: [(&str, &str); 10] = [
    ("glass_base", include_str!("glass_base.py")),
    ("glass_names", include_str!("glass_names.py")),
    ("glass_values", include_str!("glass_values.py")),
    ("glass_text", include_str!("glass_text.py")),
    ("glass_fields", include_str!("glass_fields.py")),
    ("glass_print", include_str!("glass_print.py")),
    ("glass_tables", include_str!("glass_tables.py")),
    ("glass_steps", include_str!("glass_steps.py")),
    ("glass_ask", include_str!("glass_ask.py")),
    ("glass_gdb", include_str!("glass_gdb.py")),
];

/// Makes a module of each script. They come through the environment, and so leave no file to remove.
const LOAD: &str = "python import json, os, sys, types; [exec(compile(text, name, 'exec'), \
                    vars(sys.modules.setdefault(name, types.ModuleType(name)))) \
                    for name, text in json.loads(os.environ.pop('GLASS_GDB'))]";

/// Is this debugger here, with Python?
pub fn works(debugger: &str) -> bool {
    let probe =
        Command::new(debugger).args(["-nx", "-batch", "-ex", "python import json"]).output();
    probe.is_ok_and(|output| output.status.success())
}

/// gdb, with the scripts loaded.
pub fn gdb() -> Result<Command> {
    ensure!(
        works("gdb"),
        "this needs gdb with Python (on Debian or Ubuntu: `sudo apt install gdb`), but \
         `gdb -batch -ex 'python import json'` fails"
    );
    let mut gdb = Command::new("gdb");
    gdb.env("GLASS_GDB", serde_json::to_string(&SCRIPTS)?).args(["-quiet", "-iex", LOAD]);
    Ok(gdb)
}

/// A command that runs `rank` as the debugger's own child, which needs no right to attach.
pub fn around(rank: &Command) -> Result<Command> {
    let mut gdb = gdb()?;
    gdb.envs(rank.get_envs().filter_map(|(name, value)| Some((name, value?))));
    rank.get_current_dir().map(|folder| gdb.current_dir(folder));
    match Unoptimised::find_or_build() {
        Ok(Unoptimised { tree, sources }) => {
            gdb.env("GLASS_SOURCES", sources);
            tree.map_or(Ok(()), |tree| load_first(&tree, &mut gdb))?;
        }
        // The program itself can still be debugged.
        Err(why) => writeln!(io::stderr(), "`step` will not enter MPI's functions: {why:#}")?,
    }
    gdb.args(["-ex", "unset environment GLASS_GDB"]);
    gdb.args(["-ex", "python sys.modules['glass_gdb'].start_rank()", "--args"]);
    gdb.arg(rank.get_program()).args(rank.get_args());
    Ok(gdb)
}

/// Makes `command` load this tree's library. `mpicc` gives programs a RUNPATH, which comes later.
pub fn load_first(tree: &Tree, command: &mut Command) -> Result<()> {
    const PATH: &str = "LD_LIBRARY_PATH";
    let given = command.get_envs().find(|(name, _)| *name == PATH).and_then(|(_, value)| value);
    let given = given.map(Into::into).or_else(|| env::var_os(PATH));
    let rest = given.iter().filter(|path| !path.is_empty()).flat_map(env::split_paths);
    command.env(PATH, env::join_paths([tree.lib()].into_iter().chain(rest))?);
    command.env(crate::thin::mpich::LIBRARY_VARIABLE, tree.lib().join(crate::tree::SONAME));
    Ok(())
}
