"""Copies a script's tensors into files, and describes each as the value of an `--input` flag of `iree-run-module`."""

from __future__ import annotations

import contextlib
import math
import re
import sys
from collections.abc import Sequence
from typing import Any

from .home import HOME, new_folder

# The inputs of one call are not recorded if they are larger than this, because mlir-shrink holds them in memory.
MAX_BYTES = 1 << 30

ELEMENTS = {"bool": "i1", "bfloat16": "bf16", "complex64": "cf64", "complex128": "cf128"}
ELEMENTS |= {f"float{bits}": f"f{bits}" for bits in (16, 32, 64)}
ELEMENTS |= {f"{sign}int{bits}": f"{sign}i{bits}" for sign in ("", "u") for bits in (4, 8, 16, 32, 64)}


class Values:
    """A copy of some values, which later changes to them do not affect. A value without data is None in `inputs`."""

    def __init__(self, values: Sequence[Any]) -> None:
        self.folder = new_folder(HOME / "values")
        self.size = 0
        self.inputs = [self.save(value, f"{i}.bin") for i, value in enumerate(values)]

    def save(self, value: Any, name: str) -> str | None:
        if isinstance(value, (int, float)):
            return repr(float(value) if isinstance(value, float) else int(value))
        with contextlib.suppress(Exception):
            element = element_of(value.dtype)
            size = math.prod(value.shape) * value.dtype.itemsize
            if self.size + size <= MAX_BYTES:
                (self.folder / name).write_bytes(data_of(value, element))
                self.size += size
                return "x".join([*map(str, value.shape), f"{element}=@{name}"])
        return None


def element_of(dtype: Any) -> str:
    name = str(dtype).removeprefix("torch.")
    small_float = re.fullmatch(r"float8_(\w+)", name)
    return f"f8{small_float[1].upper()}" if small_float else ELEMENTS[name]


def data_of(value: Any, element: str) -> Any:
    """Returns a buffer with the elements in row-major order. Raises for a value that has no data."""
    torch, numpy = sys.modules.get("torch"), sys.modules["numpy"]
    if torch and isinstance(value, torch.Tensor):
        # A subclass, such as a fake tensor, may run code of its own for each op.
        if type(value) not in (torch.Tensor, torch.nn.Parameter):
            raise TypeError(type(value))
        # The clone is needed even for a contiguous tensor, because `numpy` forbids resizing its storage from then on.
        copy = value.detach().cpu().clone(memory_format=torch.contiguous_format)
        return copy.reshape(-1).view(torch.uint8).numpy()
    if type(value).__name__ == "DeviceArray":
        # An array of IREE's runtime stays mapped once it has been read, so a second handle is read in its place.
        value = type(value)(value._device, value._buffer_view, override_dtype=value._override_dtype).to_host()
    codes = numpy.ascontiguousarray(value).reshape(-1).view(numpy.uint8)
    if element not in ("i4", "ui4"):
        return codes
    # IREE packs two elements of 4 bits into a byte, with the first in the low bits.
    pairs = numpy.pad(codes & 15, (0, codes.size % 2))
    return pairs[::2] | pairs[1::2] << 4
