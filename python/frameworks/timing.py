"""Times a program in its framework.

What is timed is the source that a reproducer's reference.py holds too, so that the two cannot disagree. That source
defines `prepared(threads, *inputs)`, which loads the program and returns a function that runs it once.
"""

import math
import os
import time
import timeit
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from elements import Array
from errors import UnsupportedError

# The length and number of timings match IREE's benchmark (see src/toolchains/iree/benchmark.ts).
MIN_SECONDS = 0.02
REPETITIONS = 2
# A framework's threads spin for a while after their work, which would slow down whatever is timed next.
SETTLING_SECONDS = 0.05

latest: list[Callable[[], object]] = []


def prepare(source: str, folder: Path, threads: int, inputs: list[Array]) -> None:
    """Makes a program the one that `seconds_per_call` times. `folder` has the files that the source reads."""
    latest.clear()
    scope: dict[str, Any] = {"np": np}
    earlier = Path.cwd()
    os.chdir(folder)
    try:
        exec(source, scope)
        latest.append(scope["prepared"](threads, *(array.copy() for array in inputs)))
    finally:
        os.chdir(earlier)


def seconds_per_call() -> float:
    if not latest:
        raise UnsupportedError("the process has been started again, and has lost the program")
    timer = timeit.Timer(latest[0])
    calls = math.ceil(MIN_SECONDS / timer.timeit(1))
    seconds = min(timer.repeat(REPETITIONS, calls)) / calls
    time.sleep(SETTLING_SECONDS)
    return seconds
