"""What the other files share: running and adding commands, and telling whose code a file holds."""

from __future__ import annotations

import functools
import re
from collections.abc import Callable, Iterator
from pathlib import Path

import gdb

FOREIGN_FILE = re.compile(r"^/rustc/|/rustlib/|/registry/src/|^/usr/(include|lib)/|^/rust/deps/")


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
            try:
                action(argument.strip())
            except gdb.error as failure:
                raise gdb.GdbError(str(failure)) from None

    Command(name, gdb.COMMAND_USER, gdb.COMPLETE_EXPRESSION)


def is_in_an_editor() -> bool:
    """Editors drive gdb through its machine interface, and show stops and values themselves."""
    return re.search(rb"\0--?i(nterp\w*)?[=\0]mi", Path("/proc/self/cmdline").read_bytes()) is not None


def is_library(file: str | None) -> bool:
    return Path(file or "").name.startswith("libmpi_abi")


def is_translation(file: str | None) -> bool:
    """Is this the thin library between a program built for MPICH and ours?"""
    return Path(file or "").name.startswith("libglass_mpich")


def is_the_systems(file: str | None) -> bool:
    """Is this program or library a part of the operating system, as libc is?"""
    return re.match(r"(/usr)?/lib(64)?/|system-supplied", file or "") is not None and not is_library(file)


def is_readable(symtab: gdb.Symtab | None) -> bool:
    """Is this the program's source or ours, and not that of Rust, of a crate that we use or of libc?"""
    if symtab is None:
        return False
    objfile = symtab.objfile.owner or symtab.objfile
    is_glue = is_the_systems(objfile.filename) or is_translation(objfile.filename)
    return not is_glue and not FOREIGN_FILE.search(symtab.filename)


def frames() -> Iterator[gdb.Frame]:
    frame: gdb.Frame | None = gdb.newest_frame()
    while frame is not None:
        yield frame
        frame = frame.older()


def without_generics(name: str) -> str:
    name, nested = name.replace("->", ""), 1
    while nested:
        name, nested = re.subn(r"<[^<>]*>", "", name)
    return name


@functools.cache
def constants_beside(library: str) -> dict[str, tuple[str, int]]:
    try:
        header = (Path(library).parent.parent / "include/mpi.h").read_text(encoding="utf-8")
    except OSError:
        return {}
    found = re.findall(r"#define (MPI_\w+) \(\((MPI_\w+)\)(0x\w+)\)", header)
    return {name: (kind, int(value, 16)) for name, kind, value in found}


def constants() -> dict[str, tuple[str, int]]:
    """The handles that the library's own mpi.h names, each with its type and value."""
    library = next((it.filename for it in gdb.objfiles() if is_library(it.filename)), None)
    return constants_beside(library) if library else {}


def bits_of(handle: gdb.Value) -> int:
    """C's handles are pointers, and Rust's are structs of one number."""
    if handle.type.strip_typedefs().code == gdb.TYPE_CODE_STRUCT:
        return int(handle[handle.type.strip_typedefs().fields()[0]])
    return int(handle)
