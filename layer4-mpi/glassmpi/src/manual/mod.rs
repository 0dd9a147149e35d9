//! Man pages and shell completions, made from the tables that read the command lines.

use clap::{Command, CommandFactory};
use clap_complete::Shell;
use clap_mangen::Man;
use clap_mangen::roff::{Roff, bold, italic, roman};

use crate::launch::{FLAGS, SYNONYMS};
use crate::{Action, VERSION};

/// A path under `share`, and the contents.
type File = (String, Vec<u8>);

/// The other names of some [`files`], each with the file beside it that it stands for.
pub const LINKS: [(&str, &str); 7] = [
    ("man/man1/mpicxx.1", "mpicc.1"),
    ("man/man1/mpic++.1", "mpicc.1"),
    ("man/man1/mpifort.1", "mpicc.1"),
    ("man/man1/mpif90.1", "mpicc.1"),
    ("man/man1/mpif77.1", "mpicc.1"),
    ("man/man1/mpirun.1", "mpiexec.1"),
    ("bash-completion/completions/mpirun", "mpiexec"),
];

pub fn files() -> Vec<File> {
    let mut files = vec![
        ("man/man1/mpicc.1".into(), include_bytes!("mpicc.1").into()),
        ("man/man1/mpiexec.1".into(), mpiexec_page().into()),
        ("bash-completion/completions/mpiexec".into(), mpiexec_completion().into()),
    ];
    for (shell, path) in [
        (Shell::Bash, "bash-completion/completions/glassmpi"),
        (Shell::Zsh, "zsh/site-functions/_glassmpi"),
        (Shell::Fish, "fish/vendor_completions.d/glassmpi.fish"),
    ] {
        let mut script = Vec::new();
        clap_complete::generate(shell, &mut public_command(), "glassmpi", &mut script);
        files.push((path.into(), script));
    }
    add_pages(&public_command(), &mut files);
    files
}

/// Completions would offer the hidden subcommands too.
fn public_command() -> Command {
    let whole = Action::command();
    let mut public = Command::new("glassmpi")
        .version(env!("CARGO_PKG_VERSION"))
        .about(whole.get_about().cloned().unwrap_or_default())
        .subcommand_required(true)
        .disable_help_subcommand(true)
        .subcommands(whole.get_subcommands().filter(|it| !it.is_hide_set()).cloned());
    public.build();
    public
}

fn add_pages(command: &Command, files: &mut Vec<File>) {
    let (man, mut page) = (Man::new(command.clone()).source(VERSION), Vec::new());
    man.render(&mut page).expect("a vector takes any bytes");
    files.push((format!("man/man1/{}", man.get_filename()), page));
    command.get_subcommands().for_each(|subcommand| add_pages(subcommand, files));
}

fn mpiexec_page() -> String {
    let mut page = Roff::new();
    page.control("TH", ["mpiexec", "1", "\"\"", VERSION]);
    page.control("SH", ["NAME"]).text([roman("mpiexec, mpirun - start the ranks of an MPI job")]);
    let usage = " [FLAGS] PROGRAM [ARGUMENTS] [: [FLAGS] PROGRAM [ARGUMENTS]]...";
    page.control("SH", ["SYNOPSIS"]).text([bold("mpiexec"), roman(usage)]);
    page.control("SH", ["OPTIONS"]).text([roman("Each takes one dash or two.")]);
    for flag in FLAGS {
        let heading = [bold(flag.names.join(", ")), roman(" "), italic(flag.values.join(" "))];
        page.control("TP", []).text(heading).text([roman(flag.help)]);
    }
    for &(spelling, meaning) in SYNONYMS {
        page.control("TP", []).text([bold(spelling)]);
        page.text([roman("The same as "), bold(meaning), roman(".")]);
    }
    let more = "mpicc(1), glassmpi(1), and for hosts and exit codes the book's page on commands; \
                see glassmpi-book(1).";
    page.control("SH", ["SEE ALSO"]).text([roman(more)]);
    page.render()
}

/// Words that fit no flag are completed as files.
fn mpiexec_completion() -> String {
    let flags = Vec::from_iter(FLAGS.iter().flat_map(|flag| flag.names).copied()).join(" ");
    format!(
        r#"_glass_mpiexec() {{
    [[ $2 != -* ]] || mapfile -t COMPREPLY < <(compgen -W '{flags}' -- "$2")
}}
complete -o default -F _glass_mpiexec mpiexec mpirun
"#
    )
}
