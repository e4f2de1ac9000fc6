"""Catches the compilers that a script starts, by putting `run_compiler.py` between the script and each of them."""

from __future__ import annotations

import functools
import inspect
import os
import re
import shlex
import shutil
import subprocess
import sys
from collections.abc import Mapping
from typing import Any

from .home import HOME
from .record import caller
from .runs import note_command

COMPILER = r"(?:iree-compile|(?:iree|mlir|torch-mlir|stablehlo)-opt)"
# A compiler where a shell expects a command. No quote may come before it, or it could be part of a string.
COMPILER_IN_LINE = re.compile(
    rf"""^((?:[^'"#\\<`]*?(?:&&|[;|\n]))??\s*(?:\w+=[^\s'"]*\s+)*)((?:[^\s'"=;&|]*/)?{COMPILER})(?=\s)"""
)


def go_between() -> list[str]:
    return [sys.executable, "-I", "-S", str(HOME / "run_compiler.py"), caller()]


def watched_line(line: str) -> str:
    return COMPILER_IN_LINE.sub(lambda match: f"{match[1]}{shlex.join(go_between())} {match[2]}", line, count=1)


def watched_arguments(given: Mapping[str, Any]) -> Any:
    """`given` has the arguments of `Popen` by their names."""
    args = given["args"]
    if given.get("executable") and not given.get("shell"):
        return args
    if given.get("shell"):
        return watched_line(args) if isinstance(args, str) else args
    words = [os.fsdecode(word) for word in args] if isinstance(args, (list, tuple)) else []
    if not words or not re.fullmatch(COMPILER, os.path.basename(words[0])):
        return args
    # A program that is missing must raise in the script, as it does without mlir-shrink.
    program = os.path.join(os.fsdecode(given.get("cwd") or "."), words[0]) if os.sep in words[0] else words[0]
    is_found = shutil.which(program, path=os.pathsep.join(os.get_exec_path(given.get("env"))))
    return [*go_between(), *words] if is_found else args


def with_hook(environment: Mapping[Any, Any]) -> dict[str, str]:
    """A child that gets an environment of its own may be another Python that compiles."""
    decoded = {os.fsdecode(name): os.fsdecode(value) for name, value in environment.items()}
    own = decoded.get("PYTHONPATH")
    if str(HOME) in (own or "").split(os.pathsep):
        return decoded
    return {**decoded, "PYTHONPATH": str(HOME) if own is None else f"{HOME}{os.pathsep}{own}"}


def watch_processes() -> None:
    start, system = subprocess.Popen.__init__, os.system
    signature = inspect.signature(start)

    @functools.wraps(start)
    def start_watched(self: Any, *positional: Any, **named: Any) -> None:
        try:
            call = signature.bind(self, *positional, **named)
            args = call.arguments["args"]
            call.arguments["args"] = watched_arguments(call.arguments)
            if call.arguments.get("env") is not None:
                call.arguments["env"] = with_hook(call.arguments["env"])
        except (TypeError, AttributeError):
            # Popen itself says what is wrong with its arguments.
            return start(self, *positional, **named)
        note_command(args, call.arguments.get("cwd"))
        start(*call.args, **call.kwargs)
        self.args = args

    def system_watched(command: Any) -> int:
        note_command(command, None)
        return system(watched_line(command) if isinstance(command, str) else command)

    subprocess.Popen.__init__ = start_watched  # type: ignore[method-assign]
    os.system = system_watched
