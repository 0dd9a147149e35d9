"""Keeps `step`, `next` and `finish` in code that is worth reading.

gdb's own command runs first. If it ends in Rust's library, in libc or in glue, a hook goes on from
there before gdb says where it is. gdb's `skip` cannot do this: it would also skip the closures and
futures that Rust's library calls for us, and it does not apply on the way back out.
"""

from __future__ import annotations

import re
from typing import NamedTuple

import gdb
from glass_base import add_command, frames, is_readable, is_translation, quietly, without_generics
from glass_names import Name, is_rust, name_of

# Our own functions that only convert, copy, tidy up or pass a value on.
GLUE_TRAITS = {"Clone", "Default", "Deref", "DerefMut", "Drop", "From", "Hash", "PartialEq", "OrRaise"}
GLUE_NAMES = {"Events::emit", "Events::is_on", "Peer::index"}
# Foreign functions that may call ours: they were given a closure or a future.
CALLS_BACK = re.compile(r"\{closure_env#|\{async_\w+_env#|::(poll|call|call_mut|call_once)(<|$)")
# After this many moves in one command, such functions are skipped too.
MOST_MOVES = 300


class Start(NamedTuple):
    command: str
    frame: gdb.Frame
    line: int
    function: gdb.Symbol | None


def only_makes_a_future(function: gdb.Symbol) -> bool:
    """An async function is two: this one returns a future, and another is its body."""
    result = without_generics(function.type.target().name or "") if function.type else ""
    return result.endswith(f"::{name_of(function).path[-1]}::{{async_fn_env#0}}")


def returns_as_in_c(function: gdb.Symbol | None) -> bool:
    """gdb looks for a result where C would put it. Rust puts only a plain number there for sure."""
    if function is None or function.type is None or not is_rust(function):
        return True
    return function.type.target().code in (gdb.TYPE_CODE_BOOL, gdb.TYPE_CODE_INT, gdb.TYPE_CODE_FLT)


def is_glue(function: gdb.Symbol | None) -> bool:
    if function is None or not is_readable(function.symtab):
        return True
    name = name_of(function)
    return name.trait in GLUE_TRAITS or name.short() in GLUE_NAMES or only_makes_a_future(function)


def next_move(start: Start, moves: int) -> str | None:
    """The command that gets nearer to a good place, or None at one."""
    frame = gdb.newest_frame()
    function, place = frame.function(), frame.find_sal()
    is_at_home = frame == start.frame and function is not None and is_readable(function.symtab)
    onward = "step" if start.command == "step" else "next"
    if is_glue(function) and not is_at_home:
        name = frame.name() or ""
        leads_on = CALLS_BACK.search(name) or (is_translation(gdb.solib_name(frame.pc())) and "MPI_" in name.upper())
        calls_back = moves < MOST_MOVES and leads_on and "drop_in_place" not in name
        if place.symtab and (frame.type() == gdb.INLINE_FRAME or (onward == "step" and calls_back)):
            return onward
        caller = frame.older()
        if caller is None or all(is_glue(it.function()) for it in frames()):
            # This is the end of main or of a thread.
            return None if is_glue(start.function) else "continue"
        return f"advance *{caller.pc():#x}"
    if start.command == "finish":
        return None
    if place.symtab is None or not is_readable(place.symtab) or place.line == 0:
        return onward
    # A return leads into the middle of a line, and one of Rust's lines comes in many pieces.
    is_unfinished = is_at_home and place.line == start.line and is_rust(function)
    return onward if is_unfinished or (moves > 0 and place.pc != frame.pc()) else None


def say_where(has_left: bool, cause: str) -> None:
    """As gdb would, but with the function's short name."""
    heading, _, line = quietly("frame").rstrip("\n").rpartition("\n")
    function = gdb.newest_frame().function()
    if function is not None and is_rust(function):
        name = name_of(function)
        outer = Name([word for word in name.path if "{" not in word], None)
        short = name.short() if outer.path == name.path else f"A closure in {outer.short()}"
        heading = heading.replace(function.name, short)
    if has_left and heading:
        print(cause + re.sub(r"^#0\s+(0x\w+ in )?", "", heading))
    print(line)


class Stepper:
    def __init__(self) -> None:
        self.start: Start | None = None
        self.is_moving = self.has_silenced_gdb = False
        self.interruption: gdb.Event | None = None

    def begin(self, command: str) -> None:
        """Internal: notes where a step begins."""
        if not self.is_moving and gdb.selected_inferior().pid:
            frame = gdb.selected_frame()
            self.start = Start(command, frame, frame.find_sal().line, frame.function())
            self.silence_gdb(False)
            gdb.set_parameter("print finish", returns_as_in_c(frame.function()))

    def forget(self, *_: object) -> None:
        self.start = None
        self.silence_gdb(False)

    def note(self, event: gdb.Event) -> None:
        if isinstance(event, (gdb.BreakpointEvent, gdb.SignalEvent, gdb.ExitedEvent)):
            self.interruption = event

    def end(self, _argument: str) -> None:
        """Internal: goes on from a step that has ended in glue."""
        start = self.start
        self.forget()
        if start is None or not gdb.selected_inferior().pid:
            return
        if re.search(r"stopped (at breakpoint|with signal)", quietly("info program")):
            return
        self.is_moving, self.interruption = True, None
        gdb.events.stop.connect(self.note)
        gdb.events.exited.connect(self.note)
        try:
            self.move_on(start)
        finally:
            self.is_moving = False
            gdb.events.stop.disconnect(self.note)
            gdb.events.exited.disconnect(self.note)

    def enter_the_body(self, function: gdb.Symbol) -> None:
        """A breakpoint on an async function stops where the future is made. Its body begins on the same line."""
        trap = gdb.Breakpoint(source=function.symtab.fullname(), line=function.line, internal=True)
        quietly("continue")
        is_there = trap in getattr(self.interruption, "breakpoints", [])
        trap.delete()
        if is_there:
            self.interruption = None
            quietly("next")

    def move_on(self, start: Start) -> None:
        moves = 0
        if start.command != "finish" and start.function and only_makes_a_future(start.function):
            self.enter_the_body(start.function)
            moves += 1
        while self.interruption is None and (move := next_move(start, moves)):
            quietly(move)
            moves += 1
        reached = [point for point in getattr(self.interruption, "breakpoints", []) if point.is_valid()]
        numbers = [point.number for point in reached if point.visible]
        # A walk describes its own stops.
        if not gdb.selected_inferior().pid or (reached and not numbers):
            return
        has_result = start.command == "finish" and gdb.parameter("print finish")
        if moves or (not has_result and (is_rust(start.function) or is_rust(gdb.newest_frame().function()))):
            has_left = self.interruption is not None or gdb.newest_frame() != start.frame
            say_where(has_left, f"\nBreakpoint {numbers[0]}, " if numbers else "")
            gdb.execute("display")
            self.silence_gdb(not moves)

    def silence_gdb(self, is_silent: bool) -> None:
        if is_silent != self.has_silenced_gdb:
            gdb.set_parameter("suppress-cli-notifications", is_silent)
            self.has_silenced_gdb = is_silent


def keep_steps_out_of_glue() -> None:
    stepper = Stepper()
    add_command("glass-step-begins", stepper.begin)
    add_command("glass-step-ends", stepper.end)
    for command in ("step", "next", "finish"):
        gdb.execute(f"define hook-{command}\nglass-step-begins {command}\nend")
    gdb.execute("define hook-stop\nglass-step-ends\nend")
    gdb.events.before_prompt.connect(stepper.forget)
