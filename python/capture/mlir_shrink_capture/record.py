"""Each compile gets a folder under `records`, which `src/input/script/records.ts` reads.

The folder has `compile.json`, a file `state` that says "running", "passed" or "failed", and under `files` the files
that the compile names. All are written before the compile starts, so one that takes the interpreter down is recorded.
"""

from __future__ import annotations

import contextlib
import json
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from types import FrameType
from typing import Any

from .home import CHECKS_RESULTS, HOME, new_folder, write_whole
from .links import link, sources_of

MADE_FOLDERS = HOME / "made-folders"
# Files of parameters are large, and scripts do not change them in place, so a second link is as good as a copy.
PARAMETERS = (".irpa", ".gguf", ".safetensors")


def caller() -> str:
    """The test that is running, or else the innermost line that is the user's own."""
    if test := os.environ.get("PYTEST_CURRENT_TEST"):
        return test.rsplit(" (", 1)[0]
    frame: FrameType | None = sys._getframe()
    libraries = (os.path.dirname(os.__file__), str(HOME), "<")
    while frame and (frame.f_code.co_filename.startswith(libraries) or "-packages/" in frame.f_code.co_filename):
        frame = frame.f_back
    return f"{os.path.basename(frame.f_code.co_filename)}:{frame.f_lineno}" if frame else "compile"


def without_hook(environment: Mapping[str, str]) -> dict[str, str]:
    """The environment as it would be without mlir-shrink."""
    plain = dict(environment)
    others = [folder for folder in plain.pop("PYTHONPATH", str(HOME)).split(os.pathsep) if folder != str(HOME)]
    return {**plain, "PYTHONPATH": os.pathsep.join(others)} if others else plain


def paths_in(command: Sequence[str]) -> set[str]:
    """Every existing path that a command may name. Which of them is the input is decided later."""
    words = [word for before, word in zip(command, command[1:]) if before != "-o"]  # noqa: B905
    parts = {part for word in words for part in (word, word.partition("=")[2], *re.split(r"[\s=,:@{}()]", word))}
    return {os.path.abspath(part) for part in parts if part and not part.startswith("/dev/") and os.path.exists(part)}


def temporary_folder_above(path: str) -> str | None:
    """The outermost folder at or above `path` that the script has made, and so may well remove again."""
    made = set(MADE_FOLDERS.read_text().split("\0")) if MADE_FOLDERS.exists() else set()
    start = Path((HOME / "start-folder").read_text())
    temporary = Path(tempfile.gettempdir()).resolve()

    def is_temporary(folder: Path) -> bool:
        # A shell's `mktemp -d` is not among the folders that Python has made.
        return str(folder) in made or (folder.parent == temporary and folder not in (start, *start.parents))

    folders = [*reversed(Path(path).parents), Path(path)]
    return next((str(folder) for folder in folders if is_temporary(folder)), None)


def link_or_copy(source: str, target: str) -> None:
    with contextlib.suppress(FileExistsError):
        try:
            os.link(source, target)
        except OSError:
            if not os.path.lexists(target):
                shutil.copy2(source, target)


class Record:
    def __init__(self) -> None:
        self.folder = new_folder(HOME / "records")
        # Where the program is saved if the command has `-` for it.
        self.module = self.folder / "module"
        self.cwd = os.getcwd()
        self.paths: set[str] = set()

    def begin(
        self, command: Sequence[str], name: str, environment: Mapping[str, str], examples: Sequence[str] = ()
    ) -> None:
        self.paths = {path for path in paths_in(command) if not (os.path.isfile(path) and is_program(path))}
        # A link costs nothing, and keeps the file if the script gives up on the compile and removes it.
        for path in filter(os.path.isfile, self.paths):
            with contextlib.suppress(OSError):
                os.link(path, self.place_of(path))
        programs = [self.module, *(Path(path) for path in self.paths if not path.endswith((*PARAMETERS, ".vmfb")))]
        examples = examples or [example for program in programs for example in sources_of(program)]
        facts = {"examples": examples, "command": command, "cwd": self.cwd, "name": name, "pid": os.getpid()}
        write_whole(self.folder / "compile.json", json.dumps({**facts, "env": without_hook(environment)}))
        self.resume()

    def resume(self) -> None:
        write_whole(self.folder / "state", "running")

    def end(self, has_passed: bool, is_last_step: bool = True) -> None:
        write_whole(self.folder / "state", "passed" if has_passed else "failed")
        if not has_passed or CHECKS_RESULTS:
            self.copy_files()
        elif is_last_step:
            shutil.rmtree(self.folder / "files", ignore_errors=True)
            self.module.unlink(missing_ok=True)

    def link_output(self, contents: Any) -> None:
        """Lets a later run of the compiled module find this record."""
        link(contents, [self.folder.name])

    def copy_files(self) -> None:
        """The script may overwrite a file for its next compile, or remove the whole folder that this one ran in."""
        for path in filter(os.path.isfile, self.paths):
            if path.endswith(PARAMETERS):
                link_or_copy(path, str(self.place_of(path)))
            else:
                self.place_of(path).unlink(missing_ok=True)
                shutil.copy2(path, self.place_of(path))
        for folder in filter(os.path.isdir, {self.cwd, *self.paths}):
            if top := temporary_folder_above(folder):
                with contextlib.suppress(shutil.Error):
                    shutil.copytree(top, self.place_of(top), True, copy_function=link_or_copy, dirs_exist_ok=True)

    def place_of(self, path: str) -> Path:
        place = self.folder / "files" / path.lstrip("/")
        place.parent.mkdir(parents=True, exist_ok=True)
        return place


def is_program(path: str) -> bool:
    """A linker that a flag names must be run from where it is."""
    if not os.access(path, os.X_OK | os.R_OK):
        return False
    with open(path, "rb") as file:
        return file.read(4).startswith((b"\x7fELF", b"\xcf\xfa\xed\xfe", b"#!"))
