//! `glassmpi view`: draws a trace as one page with nothing outside it, or as a message diagram.

mod order;
mod picture;
mod rounds;
mod sequence;
mod svg;
mod trace;
mod ways;

use std::fs;
use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use self::picture::Picture;

/// Each uses those before it.
const SCRIPTS: [&str; 5] = [
    include_str!("data.js"),
    include_str!("timeline.js"),
    include_str!("tables.js"),
    include_str!("panels.js"),
    include_str!("page.js"),
];

/// Draw a trace from `mpiexec --trace` as one web page
#[derive(clap::Args)]
pub struct Arguments {
    /// A file that `mpiexec --trace` wrote
    #[arg(value_name = "FILE.json")]
    trace: PathBuf,
    /// The page to write. Default: the trace's name, ending in .html
    #[arg(short, long, value_name = "PAGE.html")]
    output: Option<PathBuf>,
    /// Write a diagram in place of the page: ranks across, and their calls and messages down
    #[arg(long, value_name = "FILE", conflicts_with = "output")]
    svg: Option<PathBuf>,
    /// Make it a diagram of one collective's rounds: bcast is the first MPI_Bcast, bcast:3 the third
    #[arg(long, value_name = "NAME[:N]", requires = "svg")]
    call: Option<String>,
}

/// Writes the page or the diagram, and says where.
pub fn view(arguments: &Arguments) -> Result<()> {
    let path = arguments.svg.as_ref().or(arguments.output.as_ref()).cloned();
    let path = path.unwrap_or_else(|| arguments.trace.with_extension("html"));
    let trace =
        trace::read(&arguments.trace).with_context(|| arguments.trace.display().to_string())?;
    let is_the_trace =
        fs::canonicalize(&path).ok() == fs::canonicalize(&arguments.trace).ok() && path.exists();
    ensure!(!is_the_trace, "{} would replace the trace; give another name", path.display());
    let picture = Picture::new(trace);
    let text = match (&arguments.svg, &arguments.call) {
        (None, _) => page(&picture)?,
        (_, None) => sequence::draw(&picture)?,
        (_, Some(call)) => rounds::draw(picture, call)?,
    };
    fs::write(&path, text).with_context(|| format!("cannot write {}", path.display()))?;
    Ok(writeln!(io::stdout(), "Wrote {}. Open it in a browser.", path.display())?)
}

fn page(picture: &Picture) -> Result<String> {
    // With no `<` in the data, no name in it can end its element.
    let data = serde_json::to_string(picture)?.replace('<', "\\u003c");
    Ok(format!(
        include_str!("page.html"),
        style = include_str!("page.css"),
        script = SCRIPTS.concat(),
        data = data,
    ))
}
