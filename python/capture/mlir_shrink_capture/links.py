"""Follows a program from its export to its compile, and a compiled module from its compile to its run.

Either may travel as a string or a file, and to another process. A link is therefore a file under `links` that is named
by a hash of the contents, and that lists where those contents came from. The latest link to the same contents wins.
"""

from __future__ import annotations

import contextlib
import hashlib
import json
import mmap
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from .home import HOME, write_whole

LINKS = HOME / "links"


@contextlib.contextmanager
def bytes_of(contents: Any) -> Iterator[memoryview]:
    if isinstance(contents, Path):
        with open(contents, "rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as mapped:
            with memoryview(mapped) as view:
                yield view
    else:
        with memoryview(contents.encode() if isinstance(contents, str) else contents).cast("B") as view:
            yield view


def place_of(contents: Any) -> Path:
    with bytes_of(contents) as view:
        # A script that prints a program to a file adds a newline.
        end = len(view)
        while end > 0 and view[end - 1] in b"\r\n":
            end -= 1
        return LINKS / hashlib.sha256(view[:end]).hexdigest()


def link(contents: Any, sources: Sequence[str]) -> None:
    """`contents` is a string, a buffer, or the `Path` of a file."""
    with contextlib.suppress(OSError, ValueError):
        if sources:
            write_whole(place_of(contents), json.dumps(list(sources)))


def sources_of(contents: Any) -> list[str]:
    with contextlib.suppress(OSError, ValueError):
        # A large program is not hashed while there is no link that it could have.
        if LINKS.exists() and (not isinstance(contents, Path) or os.path.isfile(contents)):
            return list(json.loads(place_of(contents).read_text()))
    return []
