"""Notes the files that a script reads, to tell later whether it has changed, and the folders that it makes."""

from __future__ import annotations

import contextlib
import os
import sys
from typing import Any

from .home import HOME
from .record import MADE_FOLDERS

FILES_READ = str(HOME / "files-read")


def watch_files() -> None:
    seen: set[str] = set()

    def note(log: str, path: Any) -> None:
        # An exception in an audit hook would fail the script's own call.
        with contextlib.suppress(Exception):
            absolute = os.path.abspath(os.fsdecode(path))
            if absolute not in seen:
                seen.add(absolute)
                with open(log, "ab") as file:
                    file.write(os.fsencode(absolute) + b"\0")

    def on_event(event: str, args: tuple[Any, ...]) -> None:
        if event == "open" and args[2] & os.O_ACCMODE == os.O_RDONLY:
            note(FILES_READ, args[0])
        elif event == "os.mkdir" and not os.path.exists(args[0]):
            note(str(MADE_FOLDERS), args[0])

    sys.addaudithook(on_event)
