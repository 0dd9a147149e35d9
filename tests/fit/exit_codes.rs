//! Scripts get the same exit codes from every one of our commands.

use pretty_assertions::assert_eq;

use crate::{shell, support};

#[test]
fn help_is_0_and_a_mistake_is_1() {
    for command in ["glassmpi", "glassmpi info", "glassmpi run", "glassmpi tune", "mpiexec"] {
        let [help, mistake] =
            ["--help", "--nonsense"].map(|it| shell(".", &format!("{command} {it}")));
        assert_eq!((help.code(), mistake.code()), (Some(0), Some(1)), "{help}{mistake}");
        assert!(help.stdout.contains("Usage:") && !mistake.stderr.is_empty(), "{help}{mistake}");
    }
}

#[test]
fn a_reader_that_has_left_is_141_with_no_message() {
    for command in ["glassmpi info", "mpicc -show", "mpiexec -n 1 echo"] {
        // The reader is the shell itself, since its `wait` for a `>(…)` fails now and then.
        let script = format!("mkfifo pipe; exec 4<>pipe 3>pipe 4<&-; {command} >&3");
        let outcome = shell(support::scratch(), &script);
        assert_eq!((outcome.code(), &*outcome.stderr), (Some(141), ""), "{outcome}");
    }
}
