"""Writes numbers and arrays as Python source, for repro.py."""

import math
from pathlib import Path
from typing import Any

import numpy as np
from elements import Array

MAX_INLINE = 32


def number_source(value: Any) -> str:
    return f"float('{value}')" if isinstance(value, float) and not math.isfinite(value) else repr(value)


def array_source(array: Array, folder: Path, name: str) -> str:
    """Returns an expression for the array. One that is too long to write inline is saved in `folder` as `name`."""

    # NumPy prints the fewest digits that give the same value at the array's own precision.
    def source_of(part: Any) -> str:
        if np.ndim(part) > 0:
            return f"[{', '.join(map(source_of, part))}]"
        return number_source(float(str(part)) if array.dtype.kind == "f" else part.item())

    dtype = "bool" if array.dtype.kind == "b" else f"np.{array.dtype}"
    if array.size == 0:
        return f"np.zeros({array.shape}, {dtype})"
    if array.size > 1 and (array == array.flat[0]).all():
        return f"np.full({array.shape}, {source_of(array.flat[0])}, {dtype})"
    if array.size <= MAX_INLINE:
        return f"np.array({source_of(array[()])}, {dtype})"
    np.save(folder / name, array)
    return f'np.load("{name}")'
