"""Records the inputs with which a script runs a compiled module, through IREE's runtime or through `iree-run-module`.

Each call is a folder under `calls` in the record of the module's compile, with a `call.json` that
`src/input/script/calls.ts` reads. The call is written before it starts, because it may take the interpreter down.
"""

from __future__ import annotations

import contextlib
import functools
import json
import os
import re
import shlex
import shutil
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from .home import CHECKS_RESULTS, HOME, new_folder, write_whole
from .imports import Watchers, after
from .links import sources_of
from .values import Values

# A function's later calls are copied only in case they fail. The copying stops after this many calls or bytes,
# so that a loop of calls is not slowed for long.
MAX_CALLS = 1000
MAX_BYTES = 1 << 30

# The record and the function of each invoker. An invoker takes neither attributes nor weak references, so the key is
# its address with that of its function.
callees: dict[tuple[int, int], tuple[str, str]] = {}
# The size of each call that has been copied.
sizes_by_callee: dict[tuple[str, str], list[int]] = {}
# The functions of which a call is on record that is not known to have failed. One such call is enough.
settled: set[tuple[str, str]] = set()


def write_call(place: Path, function: str | None, folder: Path, inputs: Sequence[str | None], has_failed: bool) -> None:
    call = {"function": function, "folder": str(folder), "inputs": inputs, "hasFailed": has_failed}
    write_whole(place / "call.json", json.dumps(call))


def new_call_in(record: str) -> Path:
    return new_folder(HOME / "records" / record / "calls")


def key_of(invoker: Any) -> tuple[int, int]:
    return id(invoker), id(invoker.vm_function)


def begin_call(invoker: Any, args: Sequence[Any]) -> Callable[[], None] | None:
    """Records a call as failed, and returns what to do if it succeeds after all."""
    record, function = callee = callees[key_of(invoker)]
    sizes = sizes_by_callee.setdefault(callee, [])
    if len(sizes) >= MAX_CALLS or sum(sizes) >= MAX_BYTES:
        return None
    values, place = Values(args), new_call_in(record)
    sizes.append(values.size)
    write_call(place, function, values.folder, values.inputs, has_failed=True)

    def on_success() -> None:
        if callee in settled:
            shutil.rmtree(place)
            shutil.rmtree(values.folder)
        else:
            settled.add(callee)
            write_call(place, function, values.folder, values.inputs, has_failed=False)

    return on_success


def watch_runtime(system_api: Any) -> None:
    call = system_api.FunctionInvoker.__call__

    def note_lookup(invoker: Any, module: Any, name: str) -> None:
        callees.pop(key_of(invoker), None)
        if "_recorded_sources" not in vars(module):
            module._recorded_sources = sources_of(module.vm_module.stashed_flatbuffer_blob)
        callees[key_of(invoker)] = module._recorded_sources[0], name

    @functools.wraps(call)
    def call_watched(self: Any, /, *args: Any, **kwargs: Any) -> Any:
        on_success = None
        with contextlib.suppress(Exception):
            on_success = begin_call(self, args)
        result = call(self, *args, **kwargs)
        if on_success:
            with contextlib.suppress(OSError):
                on_success()
        return result

    after(system_api.BoundModule, "__getitem__", note_lookup)
    system_api.FunctionInvoker.__call__ = call_watched


def flags_in(words: Sequence[str], cwd: Path, depth: int = 0) -> Iterator[tuple[str, str]]:
    for word in words:
        name, _, value = word.strip().removeprefix("--").partition("=")
        value = value.strip("\"'")
        if name == "flagfile" and depth < 8:
            yield from flags_in((cwd / value).read_text().splitlines(), cwd, depth + 1)
        else:
            yield name, value


def note_command(args: Any, cwd: Any) -> None:
    """Records a command if it starts `iree-run-module`. `args` is a list of words, or a line for a shell."""
    if not CHECKS_RESULTS:
        return
    with contextlib.suppress(Exception):
        # Reading an iterator of words here would leave none for the script's own call.
        if not isinstance(args, (str, list, tuple)):
            return
        program, *words = shlex.split(args) if isinstance(args, str) else map(os.fsdecode, args)
        if os.path.basename(program) == "iree-run-module":
            here = Path(os.fsdecode(cwd or "."))
            record_command(list(flags_in(words, here)), here)


def record_command(flags: Sequence[tuple[str, str]], cwd: Path) -> None:
    # The last `--module` is the compiled program. Any modules before it are its dependencies.
    last = dict(flags)
    [record] = sources_of(cwd / last["module"])
    function = last.get("function")
    if (record, function or "") in settled:
        return
    folder = new_folder(HOME / "values")
    copies: dict[str, str] = {}

    def with_copy(value: str) -> str:
        match = re.fullmatch(r"((?:[^=]*=)?[@+*])(.+)", value)
        if not match or not (cwd / match[2]).is_file():
            return value
        name = copies.setdefault(match[2], f"file-{len(copies)}{Path(match[2]).suffix}")
        shutil.copyfile(cwd / match[2], folder / name)
        return match[1] + name

    inputs = [with_copy(value) for name, value in flags if name == "input"]
    write_call(new_call_in(record), function, folder, inputs, has_failed=False)
    settled.add((record, function or ""))


WATCHERS: Watchers = {"iree.runtime.system_api": watch_runtime}
