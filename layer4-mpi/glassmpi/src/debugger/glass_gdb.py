"""gdb commands and pretty-printers for a program that uses Glass MPI.

`mpiexec --debug` and `glassmpi walk` load this. In any other gdb, `source` it.
"""

from __future__ import annotations

import functools
import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import gdb

SETTINGS = [
    "set pagination off",
    "set debuginfod enabled off",
    "set print inferior-events off",
    "set print thread-events off",
    # gdb 13 crashes when `finish` prints an Option that was returned in registers.
    "set print finish off",
    "skip -rfunction ^(core|alloc|std)::",
]


def quietly(command: str) -> str:
    with gdb.with_parameter("suppress-cli-notifications", True):
        return str(gdb.execute(command, to_string=True))


def apply_settings(settings: list[str]) -> None:
    for setting in settings:
        try:
            quietly(setting)
        except gdb.error:
            pass  # This gdb was built without the feature.


def add_command(name: str, action: Callable[[str], None]) -> None:
    class Command(gdb.Command):
        __doc__ = action.__doc__

        def invoke(self, argument: str, _from_tty: bool) -> None:
            action(argument.strip())

    Command(name, gdb.COMMAND_USER, gdb.COMPLETE_EXPRESSION)


@functools.cache
def constants_beside(library: str) -> dict[str, tuple[str, int]]:
    """The handles that the library's own mpi.h names, each with its type and value."""
    try:
        header = (Path(library).parent.parent / "include/mpi.h").read_text(encoding="utf-8")
    except OSError:
        return {}
    found = re.findall(r"#define (MPI_\w+) \(\((MPI_\w+)\)(0x\w+)\)", header)
    return {name: (kind, int(value, 16)) for name, kind, value in found}


def constants() -> dict[str, tuple[str, int]]:
    files = (objfile.filename or "" for objfile in gdb.objfiles())
    library = next((file for file in files if "libmpi_abi" in file), None)
    return constants_beside(library) if library else {}


def bits_of(handle: gdb.Value) -> int:
    """C's handles are pointers, and Rust's are structs of one number."""
    if handle.type.strip_typedefs().code == gdb.TYPE_CODE_STRUCT:
        return int(handle[handle.type.strip_typedefs().fields()[0]])
    return int(handle)


class Text:
    def __init__(self, text: str) -> None:
        self.text = text

    def to_string(self) -> str:
        return self.text


def status_text(status: gdb.Value) -> str:
    low, high, cancelled = (int(status["MPI_internal"][index]) for index in range(3))
    fields = f"MPI_SOURCE = {status['MPI_SOURCE']}, MPI_TAG = {status['MPI_TAG']}"
    length = "cancelled" if cancelled == 1 else f"{(high << 32) | (low & 0xFFFFFFFF)} bytes"
    return f"{{{fields}, MPI_ERROR = {status['MPI_ERROR']}, {length}}}"


def printer(value: gdb.Value) -> Any:
    """Shows a handle by its name, and a status with its length. It never runs the rank."""
    kind = (value.type.unqualified().name or "").split("::")[-1]
    if not kind.startswith("MPI_") or value.is_optimized_out:
        return None
    if kind == "MPI_Status":
        return Text(status_text(value))
    named = {bits: name for name, (its_kind, bits) in constants().items() if its_kind == kind}
    return Text(named.get(bits_of(value), f"{kind} {bits_of(value):#x}")) if named else None


def has_avx() -> bool:
    registers = gdb.newest_frame().architecture().registers()
    return any(register.name in ("ymm0", "zmm0") for register in registers)


def read_the_vectors(event: gdb.Event) -> None:
    """After a call, gdb writes back every register that it has not seen to be unchanged."""
    if isinstance(event, gdb.InferiorCallPostEvent) and has_avx():
        gdb.newest_frame().read_register("xmm0").fetch_lazy()


def ask_the_rank(subject: str, expression: str) -> None:
    if not gdb.selected_inferior().pid:
        raise gdb.GdbError("The rank is not running, and only a live one can answer.")
    if not expression:
        raise gdb.GdbError(f"Name one, as in `mpi {subject} my_{subject}`.")
    try:
        known = constants().get(expression)
        handle = known[1] if known else bits_of(gdb.parse_and_eval(expression))
        letter = ord(subject[0])
        function = "glass_describe_keeping_vectors" if has_avx() else "glass_describe"
        # In a Rust frame, gdb may take plain `char` for Rust's, which has four bytes.
        call = f"((unsigned char *(*)(unsigned char, unsigned long)) {function})({letter}, {handle}ul)"
        # The other threads stay stopped, and the user's breakpoints are not for this call.
        armed = [point for point in gdb.breakpoints() if point.enabled]
        with gdb.with_parameter("language", "c"), gdb.with_parameter("scheduler-locking", "on"):
            gdb.events.inferior_call.connect(read_the_vectors)
            try:
                for point in armed:
                    point.enabled = False
                print(gdb.parse_and_eval(call).string("utf-8", "replace"))
            finally:
                gdb.events.inferior_call.disconnect(read_the_vectors)
                for point in armed:
                    point.enabled = True
    except gdb.error as failure:
        raise gdb.GdbError(str(failure)) from None


def queues(_argument: str) -> None:
    """Show the posted receives, the unexpected messages and the sends that wait."""
    ask_the_rank("queues", "0")


def request(expression: str) -> None:
    """Show what a request is waiting for, as in `mpi request requests[0]`."""
    ask_the_rank("request", expression)


def comm(expression: str) -> None:
    """Show a communicator's transports and coll components. The default is MPI_COMM_WORLD."""
    ask_the_rank("comm", expression or "MPI_COMM_WORLD")


def datatype(expression: str) -> None:
    """Show a datatype's size, extent and bytes, as in `mpi datatype column`."""
    ask_the_rank("datatype", expression)


class Mpi(gdb.Command):
    """Look inside Glass MPI."""

    def invoke(self, _argument: str, _from_tty: bool) -> None:
        gdb.execute("help mpi")


def add_rust_printers() -> None:
    """Only executables ask for them, and this one is written in C. rust-gdb has them."""
    try:
        import gdb_lookup  # type: ignore[import-not-found]
    except ImportError:
        return
    gdb_lookup.register_printers(gdb)


def refuse_to_run(_argument: str) -> None:
    """A rank starts only once."""
    raise gdb.GdbError(
        "A rank joins its job only once. Go on with `continue`, or `quit` and run mpiexec again."
    )


def select_the_programs_frame() -> None:
    """Goes up from inside the library to the call that the program made."""
    frame: gdb.Frame | None = gdb.newest_frame()
    caller = None
    while frame is not None:
        if "libmpi_abi" in (gdb.solib_name(frame.pc()) or ""):
            caller = frame.older()
        frame = frame.older()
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
    add_rust_printers()
    print(f"This is rank {os.environ['PMI_RANK']}. The others run, and wait for it in MPI_Init.")
    print("  mpi queues      what waits to be matched    mpi comm [C]    its components")
    print("  mpi request R   what a request waits for    mpi datatype T  its bytes")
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


Mpi("mpi", gdb.COMMAND_USER, gdb.COMPLETE_NONE, True)
for command in (queues, request, comm, datatype):
    add_command(f"mpi {command.__name__}", command)
gdb.pretty_printers.append(printer)
