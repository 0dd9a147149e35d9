"""Short names for Rust functions, and `layers`, the backtrace that prints them.

gdb knows `TcpBtl::send` only as `glass_btl::tcp::{impl#2}::send`. So we hand it a second symbol table
for the library, with plain paths at the same addresses. Its own `break`, `list`, `until` and
completion then take them, and so does an editor.
"""

from __future__ import annotations

import functools
import mmap
import os
import re
import struct
from pathlib import Path
from typing import NamedTuple

import gdb
from glass_base import frames, is_readable, is_the_systems, without_generics

# The parts of a 64-bit little-endian ELF file, as in elf(5).
HEADER = struct.Struct("<16sHHIQQQIHHHHHH")
SECTION = struct.Struct("<IIQQQQIIQQ")
SYMBOL = struct.Struct("<IBBHQQ")
SYMTAB, STRTAB, NOBITS, LOADED, FUNCTION = 2, 3, 8, 2, 2

OUR_FILE = re.compile(r"(?:^|/)(layer\d-\w+/.*\.rs|book/programs/.*|fortran-glue/.*)")


class Name(NamedTuple):
    path: list[str]
    trait: str | None

    def short(self) -> str:
        """`TcpBtl::send` for a method, and `select` for a plain function."""
        is_method = len(self.path) > 1 and self.path[-2][:1].isupper()
        return "::".join(self.path[-2 if is_method else -1 :])

    def symbols(self, taken: set[str]) -> list[str]:
        """Mangled as in C++, a path is found by any of its endings, and `print` does not take one for a variable.

        But if the program has a function of the same name, `break` should find only that one."""
        paths = [self.path, [self.trait, self.path[-1]]] if self.trait else [self.path]
        if self.path[-1] in taken:
            return ["::".join(path[-2:]) for path in paths]
        return [f"_ZN{''.join(f'{len(word)}{word}' for word in path)}E" for path in paths]


def words_of(path: str) -> list[str]:
    return re.sub(r"^(&|mut |dyn )+| ?\+.*", "", without_generics(path)).split("::")


@functools.cache
def parse(symbol: str) -> Name:
    """Reads a mangled name."""
    text = str(gdb.execute(f"demangle -l rust -- {symbol}", to_string=True)).strip()
    text = re.sub(r"::h[0-9a-f]{16}$|\[[0-9a-f]+\]|->", "", text)
    # A method is `<Type as Trait>::f`, `<Type>::f`, `m::<impl Type>::f` or `m::<impl Trait for Type>::f`.
    start = 0 if text.startswith("<") else text.find("<impl ")
    if start < 0:
        return Name([word for word in words_of(text) if word], None)
    depth, end = 0, start
    for end in range(start, len(text)):
        depth += (text[end] == "<") - (text[end] == ">")
        if depth == 0:
            break
    subject = without_generics(text[start + 1 : end]).removeprefix("impl ")
    trait, _, owner = subject.rpartition(" for ")
    if " as " in subject:
        owner, _, trait = subject.partition(" as ")
    path = words_of(owner) + words_of(text[end + 1 :])
    return Name([word for word in path if word], words_of(trait)[-1] or None)


def is_rust(function: gdb.Symbol | None) -> bool:
    return function is not None and function.symtab.filename.endswith(".rs")


def name_of(function: gdb.Symbol) -> Name:
    """The body of an async function goes by the function's name."""
    if not is_rust(function):
        return Name([function.name], None)
    if not function.linkage_name.startswith(("_ZN", "_R")):
        return Name(words_of(function.name)[-1:], None)
    name = parse(function.linkage_name)
    is_body = without_generics(function.name).endswith("{async_fn#0}")
    return Name(name.path[:-1], name.trait) if is_body else name


class Elf(NamedTuple):
    header: tuple[bytes | int, ...]
    sections: list[tuple[bytes, tuple[int, ...]]]
    functions: list[tuple[bytes, int, int]]


@functools.cache
def read_elf(file: str) -> Elf | None:
    """The sections that are loaded, and the name, address and size of each function."""
    with open(file, "rb") as stream, mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as data:
        if data[:6] != b"\x7fELF\x02\x01":
            return None
        header = HEADER.unpack_from(data)
        sections = [SECTION.unpack_from(data, header[6] + SECTION.size * n) for n in range(header[12])]
        table = next((section for section in sections if section[1] == SYMTAB), None)
        if table is None:
            return None

        def string(section: int, offset: int) -> bytes:
            start = sections[section][4] + offset
            return data[start : data.find(b"\0", start)]

        named = [(string(header[13], section[0]), section) for section in sections]
        text = next((number for number, (name, _) in enumerate(named) if name == b".text"), None)
        symbols = SYMBOL.iter_unpack(data[table[4] : table[4] + table[5]])
        functions = [
            (string(table[6], name), address, size)
            for name, kind, _, section, address, size in symbols
            if kind & 15 == FUNCTION and section == text
        ]
        return Elf(header, [it for it in named if it[1][2] & LOADED], functions)


def write_elf(like: Elf, functions: list[tuple[str, int, int]]) -> bytes:
    """A file with no code, whose symbols are local and so never hide one of libc's."""
    strings = bytearray(b"\0")

    def string(text: bytes) -> int:
        strings.extend(text + b"\0")
        return len(strings) - len(text) - 1

    count = len(like.sections) + 3
    start = HEADER.size + count * SECTION.size
    text = 1 + [name for name, _ in like.sections].index(b".text")
    symbols = bytes(SYMBOL.size) + b"".join(
        SYMBOL.pack(string(name.encode()), FUNCTION, 0, text, address, size) for name, address, size in functions
    )
    parts = [
        HEADER.pack(*like.header[:4], 0, 0, HEADER.size, 0, HEADER.size, 0, 0, SECTION.size, count, count - 1),
        bytes(SECTION.size),
        *(SECTION.pack(string(name), NOBITS, *it[2:4], start, it[5], 0, 0, it[8], 0) for name, it in like.sections),
        SECTION.pack(string(b".symtab"), SYMTAB, 0, 0, start, len(symbols), count - 1, len(functions) + 1, 8, 24),
        SECTION.pack(string(b".strtab"), STRTAB, 0, 0, start + len(symbols), len(strings), 0, 0, 1, 0),
    ]
    return b"".join([*parts, symbols, strings])


@functools.cache
def short_names_for(file: str, program: str | None) -> str | None:
    """The path of a symbol file, which is in memory so that nothing is left to remove."""
    elf = read_elf(file)
    if elf is None:
        return None
    own = read_elf(program) if program and os.path.isfile(program) else None
    taken = {symbol.decode(errors="replace") for symbol, _, _ in own.functions} if own else set()
    functions = []
    for symbol, address, size in elf.functions:
        if b"glass" in symbol and b"closure" not in symbol and re.match(rb"_R|_ZN(?!4core|5alloc|3std)", symbol):
            name = parse(symbol.decode())
            is_ours = name.path[0].startswith("glass") or name.trait
            if is_ours and all(word.isidentifier() for word in name.path):
                functions += [(short, address, size) for short in name.symbols(taken)]
    if not functions:
        return None
    memory = os.memfd_create("short-names")
    os.write(memory, write_elf(elf, functions))
    return f"/proc/{os.getpid()}/fd/{memory}"


def add_short_names(objfile: gdb.Objfile) -> None:
    file = objfile.filename or ""
    if objfile.owner is None and not is_the_systems(file) and os.path.isfile(file):
        symbols = short_names_for(file, objfile.progspace.filename if objfile.progspace else None)
        if symbols is not None:
            objfile.add_separate_debug_file(symbols)


def file_name(symtab: gdb.Symtab) -> str:
    """Ours as the book writes them, and the program's from this folder."""
    ours, file = OUR_FILE.search(symtab.filename), Path(symtab.fullname())
    if ours:
        return ours[1]
    return str(file.relative_to(Path.cwd()) if file.is_relative_to(Path.cwd()) else file)


def layers(_argument: str) -> None:
    """Print a backtrace of the program and the library, without closures and Rust's own frames."""
    for frame in frames():
        function = frame.function()
        if function is None:
            # The optimised library has only names.
            if (frame.name() or "").startswith("MPI_"):
                print(frame.name())
        elif is_readable(function.symtab):
            name = name_of(function)
            is_inlined_rust = frame.type() == gdb.INLINE_FRAME and is_rust(function)
            if "{" not in name.path[-1] and not is_inlined_rust:
                print(f"{name.short():32} {file_name(function.symtab)}")
