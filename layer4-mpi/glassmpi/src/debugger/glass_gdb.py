"""gdb commands and pretty-printers for a program that uses Glass MPI.

`mpiexec --debug` and `glassmpi walk` load this. In any other gdb, `source` it.

| File | Gives |
|---|---|
| glass_names.py | `break TcpBtl::send`, and `layers` |
| glass_print.py | `print` and `info locals`, over glass_fields.py, glass_text.py and glass_values.py |
| glass_steps.py | A `step` that stays out of glue |
| glass_tables.py | `mpi table` |
| glass_ask.py | The other `mpi` commands |
"""

from __future__ import annotations

import os
import shlex
import sys

import gdb

# `source` does not look beside the file for its modules.
if "__file__" in globals():
    sys.dont_write_bytecode = True
    sys.path.append(os.path.dirname(os.path.abspath(__file__)))

import glass_ask
import glass_names
import glass_print
import glass_steps
import glass_tables
from glass_base import add_command, apply_settings, frames, is_in_an_editor, is_library, is_translation

SETTINGS = [
    "set pagination off",
    "set debuginfod enabled off",
    "set print inferior-events off",
    "set print thread-events off",
]
HELP = """\
  layers      a short backtrace            mpi table   the function pointers
  mpi queues  what waits to be matched     help mpi    comms, requests, datatypes"""


class Mpi(gdb.Command):
    """Look inside Glass MPI."""

    def invoke(self, _argument: str, _from_tty: bool) -> None:
        gdb.execute("help mpi")


def find_the_sources(library: gdb.Objfile) -> None:
    """The library names its sources by the folder that it was built in, which may be on another machine."""
    sources = os.environ.get("GLASS_SOURCES")
    known = library.lookup_static_symbol("glass_mpi::objects::process::PROCESS") if sources else None
    if sources and known:
        built_in = known.symtab.fullname().rpartition("/layer4-mpi/")[0]
        if built_in == os.getcwd() != sources:
            # gdb found the file in this checkout, where a substitution would also hide the user's programs.
            gdb.set_parameter("directories", f"{sources}:{gdb.parameter('directories')}")
        elif built_in and built_in != sources:
            gdb.execute(f"set substitute-path {shlex.quote(built_in)} {shlex.quote(sources)}")


def on_loading(objfile: gdb.Objfile) -> None:
    glass_names.add_short_names(objfile)
    if is_library(objfile.filename):
        find_the_sources(objfile)


def refuse_to_run(_argument: str) -> None:
    """A rank starts only once."""
    raise gdb.GdbError(
        "A rank joins its job only once. Go on with `continue`, or `quit` and run mpiexec again."
    )


def select_the_programs_frame() -> None:
    """Goes up from inside the library to the call that the program made."""
    caller = None
    for frame in frames():
        file = gdb.solib_name(frame.pc())
        if is_library(file) or is_translation(file):
            caller = frame.older()
    if caller is not None:
        print("The rank is inside MPI. This is your program's call; `down` goes into it.")
        gdb.execute(f"frame {caller.level()}")


def after_a_stop(event: gdb.StopEvent) -> None:
    def once(*_: object) -> None:
        gdb.events.before_prompt.disconnect(once)
        if gdb.selected_inferior().pid:
            select_the_programs_frame()

    if isinstance(event, gdb.SignalEvent):
        gdb.events.before_prompt.connect(once)


def start_rank() -> None:
    """For `mpiexec --debug`: runs to main."""
    apply_settings([*SETTINGS, "set breakpoint pending on"])
    print(f"This is rank {os.environ['PMI_RANK']}. The others run, and wait for it in MPI_Init.")
    print(HELP)
    print("  break, next, step, print and continue work as usual, and quit ends the job.")
    try:
        gdb.execute("start")
    except gdb.error as failure:
        gdb.write(f"{failure}\n", gdb.STDERR)
        return
    gdb.events.stop.connect(after_a_stop)
    add_command("refuse-to-run", refuse_to_run)
    for name in ("run", "start", "starti"):
        gdb.execute(f"define hook-{name}\nrefuse-to-run\nend")


def install() -> None:
    Mpi("mpi", gdb.COMMAND_USER, gdb.COMPLETE_NONE, True)
    for command in (glass_ask.queues, glass_ask.request, glass_ask.comm, glass_ask.datatype, glass_tables.table):
        add_command(f"mpi {command.__name__}", command)
    add_command("layers", glass_names.layers)
    add_command("print", glass_print.print_value)
    add_command("info locals", glass_print.info_locals)
    add_command("info args", glass_print.info_args)
    gdb.pretty_printers.append(glass_print.PRINTER)
    # gdb 13 crashes when `finish` prints an Option that was returned in registers.
    # glass_steps.py turns this on when it is safe.
    apply_settings(["set print finish off"])
    if is_in_an_editor():
        # An editor expects one stop for each step, so it gets the coarser means.
        apply_settings(["skip -rfunction ^(core|alloc|std|hashbrown|slab|zerocopy)::|^__mem"])
    else:
        glass_steps.keep_steps_out_of_glue()
    for objfile in gdb.objfiles():
        on_loading(objfile)
    gdb.events.new_objfile.connect(lambda event: on_loading(event.new_objfile))


install()
