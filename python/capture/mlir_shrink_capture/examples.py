"""Records the example inputs of an export, and links them to each text or bytecode that the exported module becomes.

Each example is a folder under `examples` with a `call.json`, which `src/input/script/calls.ts` reads.
"""

from __future__ import annotations

import functools
import json
import os
import sys
import weakref
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from .home import HOME, new_folder, write_whole
from .imports import after
from .links import link
from .record import caller
from .values import Values

# Every export makes an MLIR context of its own, and a module stays in its context while passes lower it. The context
# therefore tells which examples a module has. They are listed by the name of their function.
examples_by_context: weakref.WeakKeyDictionary[Any, dict[str, str]] = weakref.WeakKeyDictionary()


def record_example(values: Values, inputs: Sequence[str | None], function: str | None) -> str:
    """Returns the name of the example. One that lacks data is recorded too, so that no other is mistaken for it."""
    folder = new_folder(HOME / "examples")
    call = {"name": caller(), "function": function, "folder": str(values.folder), "inputs": inputs}
    write_whole(folder / "call.json", json.dumps(call))
    return folder.name


def follow_module(module: Any, function: str, example: str) -> None:
    watch_printing(sys.modules[type(module.operation).__module__]._OperationBase)
    examples_by_context.setdefault(module.context, {})[function] = example


@functools.cache
def watch_printing(operation_class: Any) -> None:
    """Each package of MLIR bindings has a class of its own for operations."""

    def examples_of(op: Any) -> list[str]:
        is_module = op.operation.name == "builtin.module"
        return list(examples_by_context.get(op.context, {}).values()) if is_module else []

    def note_text(text: Any, op: Any, *positional: Any, **named: Any) -> None:
        link(text, examples_of(op))

    def note_file(result: Any, op: Any, *positional: Any, **named: Any) -> None:
        file: Any = named.get("file", positional[0] if positional else None)
        if not (examples := examples_of(op)):
            return
        if hasattr(file, "getvalue"):
            link(file.getvalue(), examples)
        elif isinstance(file, str):
            link(Path(file), examples)
        elif os.path.isfile(file.name):
            file.flush()
            link(Path(file.name), examples)

    for name in ("__str__", "get_asm"):
        after(operation_class, name, note_text)
    for name in ("print", "write_bytecode"):
        after(operation_class, name, note_file)
