"""Records each compile with IREE in a folder of its own under $MLIR_SHRINK_CAPTURE.

`compile.json` is written before the compile starts, and `passed` after it has succeeded. So one that takes the
interpreter down is recorded too. Run as a script, this stands between a process and the iree-compile that it starts.
"""

import importlib.machinery
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from types import FrameType, ModuleType
from typing import Any

FOLDER = "MLIR_SHRINK_CAPTURE"
KEEPS_PASSING = "MLIR_SHRINK_CAPTURE_ALL"
API_MODULE = "iree.compiler.api.ctypes_dl"
COMPILE_MODES = {1: "--compile-mode=hal-executable", 2: "--compile-mode=precompile"}


def caller() -> str:
    """The test that is running, or else the innermost line that is the user's own."""
    if test := os.environ.get("PYTEST_CURRENT_TEST"):
        return test.rsplit(" (", 1)[0]
    frame: FrameType | None = sys._getframe()
    libraries = (os.path.dirname(os.__file__), os.path.dirname(__file__), "<")
    while frame and (frame.f_code.co_filename.startswith(libraries) or "-packages/" in frame.f_code.co_filename):
        frame = frame.f_back
    return f"{os.path.basename(frame.f_code.co_filename)}:{frame.f_lineno}" if frame else "compile"


def begin(command: Sequence[str], name: str, file_name: str) -> Path:
    record = Path(tempfile.mkdtemp(prefix=f"{time.time_ns()}-", dir=os.environ[FOLDER]))
    facts = {"command": command, "cwd": os.getcwd(), "name": name, "fileName": file_name}
    (record / "compile.json").write_text(json.dumps(facts))
    return record


def succeed(record: Path) -> None:
    (record / "passed").touch()
    if KEEPS_PASSING not in os.environ:
        (record / "module").unlink(missing_ok=True)


def watch_subprocesses() -> None:
    start = subprocess.Popen.__init__

    def start_watched(self: Any, args: Any, *rest: Any, **options: Any) -> None:
        words = [os.fsdecode(word) for word in args] if isinstance(args, list | tuple) else []
        is_compile = words and os.path.basename(words[0]) == "iree-compile" and not options.get("shell")
        start(self, [sys.executable, "-I", __file__, caller(), *words] if is_compile else args, *rest, **options)
        self.args = args

    subprocess.Popen.__init__ = start_watched  # type: ignore[method-assign]


def watch_api(api: ModuleType) -> None:
    invocation = api.Invocation
    execute, serialize = invocation.execute, invocation.output_vm_bytecode

    def execute_watched(self: Any, pipeline: int = 0) -> Any:
        tool = importlib.import_module("iree.compiler.tools.binaries").find_tool("iree-compile")
        mode = [COMPILE_MODES[pipeline]] if pipeline in COMPILE_MODES else []
        self._record = begin(
            [tool, "-", *mode, *self._session.get_flags(non_default_only=True)], caller(), "module.mlirbc"
        )
        # Text would lose the locations.
        output = api.Output.open_file(str(self._record / "module"))
        self.output_ir_bytecode(output)
        output.keep()
        output.close()
        # The module stays until it is written out, which can still fail.
        if succeeded := execute(self, pipeline):
            (self._record / "passed").touch()
        return succeeded

    def serialize_watched(self: Any, output: Any) -> None:
        record: Path | None = self.__dict__.pop("_record", None)
        had_passed = record is not None and (record / "passed").exists()
        if record:
            (record / "passed").unlink(missing_ok=True)
        serialize(self, output)
        if record and had_passed:
            succeed(record)

    invocation.execute, invocation.output_vm_bytecode = execute_watched, serialize_watched


class ApiFinder:
    """Calls `watch_api` once IREE's in-process compiler has been imported."""

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> Any:
        spec: Any = importlib.machinery.PathFinder.find_spec(name, path) if name == API_MODULE else None
        if spec:
            load = spec.loader.exec_module

            def load_watched(module: ModuleType) -> None:
                load(module)
                watch_api(module)

            spec.loader.exec_module = load_watched
        return spec


def install() -> None:
    if FOLDER in os.environ:
        watch_subprocesses()
        sys.meta_path.insert(0, ApiFinder())


def run_compiler(name: str, command: list[str]) -> int:
    command[0] = shutil.which(command[0]) or command[0]
    files = [word for word in command[1:] if word.endswith((".mlir", ".mlirbc")) and os.path.isfile(word)]
    files = [word for word in files if command[command.index(word) - 1] != "-o"]
    if "-" not in command[:2] and not files:
        os.execv(command[0], command)
    source = "-" if "-" in command[:2] else files[0]
    record = begin(
        ["-" if word == source else word for word in command],
        name,
        "module.mlir" if source == "-" else os.path.basename(source),
    )
    # The caller may delete or overwrite its file as soon as the compile has ended.
    with open(record / "module", "wb") as copy, sys.stdin.buffer if source == "-" else open(source, "rb") as original:
        shutil.copyfileobj(original, copy)
    # Without the variable, a wheel's launcher does not record the same compile again.
    environment = {key: value for key, value in os.environ.items() if key != FOLDER}
    with open(record / "module", "rb") as module:
        status = subprocess.call(command, stdin=module, env=environment)
    if status == 0:
        succeed(record)
    elif status < 0:
        os.kill(os.getpid(), -status)
    return status


if __name__ == "__main__":
    sys.exit(run_compiler(sys.argv[1], sys.argv[2:]))
