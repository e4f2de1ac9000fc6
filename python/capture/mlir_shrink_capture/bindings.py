"""Catches the compiles that a script runs in its own process: through IREE's API, or through a `PassManager`."""

from __future__ import annotations

import contextlib
import functools
import importlib
import importlib.machinery
import os
import shutil
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from types import ModuleType
from typing import Any

from .record import Record, caller

COMPILE_MODES = {1: "--compile-mode=hal-executable", 2: "--compile-mode=precompile"}


def iree_tool(name: str) -> str:
    compiler: str = importlib.import_module("iree.compiler.tools.binaries").find_tool("iree-compile")
    return str(Path(compiler).with_name(name))


def begin(command: Callable[[], list[str]], save_module: Callable[[Path], None]) -> Record | None:
    """A compile that cannot be recorded, as with an API that has changed, still runs."""
    with contextlib.suppress(Exception):
        record = Record()
        save_module(record.module)
        record.begin(command(), caller(), os.environ)
        return record
    return None


def recorded(record: Record | None, step: Callable[[], Any], is_last_step: bool = True) -> Any:
    """Runs a step of a compile, which fails by raising or by returning False."""
    has_passed = False
    try:
        result = step()
        has_passed = result is None or bool(result)
        return result
    finally:
        if record:
            with contextlib.suppress(OSError):
                record.end(has_passed, is_last_step)


def watch_api(api: Any) -> None:
    """`Session.get_flags` leaves out some flags that were set, so each flag is noted when it is set."""
    session, invocation = api.Session, api.Invocation
    set_flags, execute, serialize = session.set_flags, invocation.execute, invocation.output_vm_bytecode
    run_pipeline = invocation.execute_text_pass_pipeline
    global_flags: list[str] = []

    def flags_of(self: Any) -> list[str]:
        return [*global_flags, *vars(self._session).get("_recorded_flags", [])]

    def save_module(self: Any, path: Path) -> None:
        # Text would lose the locations.
        output = api.Output.open_file(str(path))
        self.output_ir_bytecode(output)
        output.keep()
        output.close()

    def set_flags_watched(self: Any, *flags: str) -> None:
        set_flags(self, *flags)
        vars(self).setdefault("_recorded_flags", []).extend(flags)

    def execute_watched(self: Any, pipeline: int = 0) -> Any:
        mode = [COMPILE_MODES[pipeline]] if pipeline in COMPILE_MODES else []
        record = begin(
            lambda: [iree_tool("iree-compile"), "-", *mode, *flags_of(self)], functools.partial(save_module, self)
        )
        has_passed = recorded(record, lambda: execute(self, pipeline), is_last_step=False)
        self._record = record if has_passed else None
        return has_passed

    def serialize_watched(self: Any, output: Any) -> None:
        record: Record | None = vars(self).pop("_record", None)
        if record:
            record.resume()
        recorded(record, lambda: serialize(self, output))

    def run_pipeline_watched(self: Any, text_pipeline_spec: str) -> Any:
        # The API takes the passes to run on the module, and iree-opt wants them inside its name.
        passes = f"--pass-pipeline=builtin.module({text_pipeline_spec})"
        record = begin(
            lambda: [iree_tool("iree-opt"), "-", passes, *global_flags], functools.partial(save_module, self)
        )
        return recorded(record, lambda: run_pipeline(self, text_pipeline_spec))

    session.set_flags, invocation.execute = set_flags_watched, execute_watched
    invocation.output_vm_bytecode, invocation.execute_text_pass_pipeline = serialize_watched, run_pipeline_watched

    if set_global_flags := getattr(api, "_initializeGlobalCL", None):

        def set_global_flags_watched(*words: str) -> None:
            set_global_flags(*words)
            global_flags.extend(words[1:])

        api._initializeGlobalCL = set_global_flags_watched


def watch_pass_manager(find_tool: Callable[[ModuleType], str], module: ModuleType) -> None:
    manager = module.PassManager
    parse, add, run = manager.parse, manager.add, manager.run
    # A manager prints its pipelines expanded into single passes, with options that it cannot read back. So the script's
    # own text is kept, by what the manager prints for it.
    texts: dict[str, str] = {}

    def parse_watched(pipeline: str, *positional: Any, **named: Any) -> Any:
        parsed = parse(pipeline, *positional, **named)
        texts[str(parsed)] = pipeline
        return parsed

    def add_watched(self: Any, pipeline: Any, *positional: Any, **named: Any) -> Any:
        before = texts.get(str(self), str(self)).strip().removesuffix(")").rstrip()
        result = add(self, pipeline, *positional, **named)
        if isinstance(pipeline, str):
            texts[str(self)] = f"{before}{'' if before.endswith('(') else ','}{pipeline})"
        return result

    def run_watched(self: Any, operation: Any, *positional: Any, **named: Any) -> Any:
        def save_module(path: Path) -> None:
            with open(path, "wb") as file:
                operation.operation.write_bytecode(file)

        def command() -> list[str]:
            pipeline, anchor = texts.get(str(self), str(self)).strip(), operation.operation.name
            if pipeline.startswith("any("):
                pipeline = anchor + pipeline.removeprefix("any")
            # The tool puts any other op into a module of its own.
            nested = pipeline if anchor == "builtin.module" else f"builtin.module({pipeline})"
            takes_any_op = operation.operation.context.allow_unregistered_dialects
            return [
                find_tool(module),
                "-",
                f"--pass-pipeline={nested}",
                *["--allow-unregistered-dialect"] * takes_any_op,
            ]

        return recorded(begin(command, save_module), lambda: run(self, operation, *positional, **named))

    manager.parse, manager.add, manager.run = staticmethod(parse_watched), add_watched, run_watched


def tool_in_package(name: str, module: ModuleType) -> str:
    """The `opt` tool in the wheel that has these bindings, or else the one on PATH."""
    bundled = Path(module.__file__ or "").with_name("_mlir_libs") / name
    return str(bundled) if bundled.exists() else shutil.which(name) or name


# What to do when each of these modules has been imported.
WATCHERS: dict[str, Callable[[ModuleType], None]] = {
    "iree.compiler.api.ctypes_dl": watch_api,
    "iree.compiler.passmanager": functools.partial(watch_pass_manager, lambda _: iree_tool("iree-opt")),
    **{
        f"{package}.passmanager": functools.partial(watch_pass_manager, functools.partial(tool_in_package, tool))
        for package, tool in {"torch_mlir": "torch-mlir-opt", "mlir": "mlir-opt"}.items()
    },
}


class WatchingFinder:
    """An import hook that calls a module's watcher once that module has been loaded."""

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> Any:
        spec: Any = importlib.machinery.PathFinder.find_spec(name, path) if name in WATCHERS else None
        if spec and spec.loader:
            load = spec.loader.exec_module

            def load_watched(module: ModuleType) -> None:
                load(module)
                # A release with another API is left unwatched.
                with contextlib.suppress(AttributeError, TypeError):
                    WATCHERS[name](module)

            spec.loader.exec_module = load_watched
        return spec


def watch_bindings() -> None:
    sys.meta_path.insert(0, WatchingFinder())
