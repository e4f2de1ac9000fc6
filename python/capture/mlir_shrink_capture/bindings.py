"""Catches the compiles that a script runs in its own process: through IREE's API, or through a `PassManager`."""

from __future__ import annotations

import contextlib
import functools
import importlib
import os
import shutil
from collections.abc import Callable, Sequence
from pathlib import Path
from types import ModuleType
from typing import Any

from .home import CHECKS_RESULTS
from .imports import Watchers, after
from .links import sources_of
from .record import Record, caller

COMPILE_MODES = {1: "--compile-mode=hal-executable", 2: "--compile-mode=precompile"}


def iree_tool(name: str) -> str:
    compiler: str = importlib.import_module("iree.compiler.tools.binaries").find_tool("iree-compile")
    return str(Path(compiler).with_name(name))


def begin(
    command: Callable[[], list[str]], save_module: Callable[[Path], None], examples: Sequence[str] = ()
) -> Record | None:
    """A compile that cannot be recorded, as with an API that has changed, still runs."""
    with contextlib.suppress(Exception):
        record = Record()
        save_module(record.module)
        record.begin(command(), caller(), os.environ, examples)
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
            lambda: [iree_tool("iree-compile"), "-", *mode, *flags_of(self)],
            functools.partial(save_module, self),
            vars(self).get("_recorded_examples", ()),
        )
        has_passed = recorded(record, lambda: execute(self, pipeline), is_last_step=False)
        self._record = record if has_passed else None
        return has_passed

    def serialize_watched(self: Any, output: Any) -> None:
        record: Record | None = vars(self).pop("_record", None)
        if record:
            record.resume()
        recorded(record, lambda: serialize(self, output))
        if record and CHECKS_RESULTS:
            with contextlib.suppress(Exception):
                record.link_output(vars(output).get("_recorded_path") or output.map_memory())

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

    if CHECKS_RESULTS:
        watch_sources_and_outputs(api)


def watch_sources_and_outputs(api: Any) -> None:
    """Notes which examples an invocation's program has, and which file an output is."""

    def note_buffer(source: Any, session: Any, buffer: Any, *positional: Any, **named: Any) -> None:
        source._recorded_examples = sources_of(buffer)

    def note_file(source: Any, session: Any, file_path: str) -> None:
        source._recorded_examples = sources_of(Path(file_path))

    def note_parse(result: Any, invocation: Any, source: Any) -> None:
        invocation._recorded_examples = source._recorded_examples

    def note_output(output: Any, file_path: str) -> None:
        output._recorded_path = Path(file_path).absolute()

    after(api.Source, "wrap_buffer", note_buffer)
    after(api.Source, "open_file", note_file)
    after(api.Invocation, "parse_source", note_parse)
    after(api.Output, "open_file", note_output)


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
WATCHERS: Watchers = {
    "iree.compiler.api.ctypes_dl": watch_api,
    "iree.compiler.passmanager": functools.partial(watch_pass_manager, lambda _: iree_tool("iree-opt")),
    **{
        f"{package}.passmanager": functools.partial(watch_pass_manager, functools.partial(tool_in_package, tool))
        for package, tool in {"torch_mlir": "torch-mlir-opt", "mlir": "mlir-opt"}.items()
    },
}
