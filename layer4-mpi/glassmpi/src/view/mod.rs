//! `glassmpi view`: one page, with nothing outside it, that draws a trace.

mod picture;
mod trace;

use std::fs;
use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use self::picture::Picture;

#[derive(clap::Args)]
pub struct Request {
    /// A file that `mpiexec --trace` wrote
    #[arg(value_name = "FILE.json")]
    trace: PathBuf,
    /// The page to write. Default: the trace's name, ending in .html
    #[arg(short, long, value_name = "PAGE.html")]
    output: Option<PathBuf>,
}

pub fn view(request: &Request) -> Result<()> {
    let page = request.output.clone().unwrap_or_else(|| request.trace.with_extension("html"));
    let trace = trace::read(&request.trace).with_context(|| request.trace.display().to_string())?;
    let is_the_trace =
        fs::canonicalize(&page).ok() == fs::canonicalize(&request.trace).ok() && page.exists();
    ensure!(!is_the_trace, "the page would replace the trace; give -o another name");
    // With no `<` in the data, no name in it can end its element.
    let data = serde_json::to_string(&Picture::new(trace))?.replace('<', "\\u003c");
    let html = format!(
        include_str!("page.html"),
        style = include_str!("page.css"),
        script = [include_str!("data.js"), include_str!("timeline.js"), include_str!("panels.js")]
            .concat(),
        data = data,
    );
    fs::write(&page, html).with_context(|| format!("cannot write {}", page.display()))?;
    Ok(writeln!(io::stdout(), "Wrote {}. Open it in a browser.", page.display())?)
}
