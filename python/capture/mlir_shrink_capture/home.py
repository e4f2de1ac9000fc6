"""The folder in which every process of the script leaves its records."""

from __future__ import annotations

import os
import tempfile
import threading
import time
from pathlib import Path

# mlir-shrink copies this package into a temporary folder for each run, so no variable has to say where records go.
HOME = Path(__file__).parent.parent
# When results are to be checked, passing compiles are kept, and so are the inputs that the script has for them.
CHECKS_RESULTS = (HOME / "keep-passing").exists()


def new_folder(parent: Path) -> Path:
    """The names of the new folders sort by the time at which they were made."""
    parent.mkdir(exist_ok=True)
    return Path(tempfile.mkdtemp(prefix=f"{time.time_ns()}-", dir=parent))


def write_whole(path: Path, text: str) -> None:
    """Other processes read these files while the script runs, and the script may die, so each file appears whole."""
    path.parent.mkdir(exist_ok=True)
    partial = path.with_name(f"partial-{os.getpid()}-{threading.get_ident()}")
    partial.write_text(text)
    partial.replace(path)
