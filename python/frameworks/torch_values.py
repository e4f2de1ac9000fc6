"""Converts between PyTorch's tensors and types, and NumPy's arrays and MLIR's element types."""

from typing import Any

import torch
from elements import Array
from torch_source import NARROW_TYPES

# MLIR's name for each of PyTorch's types.
ELEMENTS = {"bool": "i1", "complex64": "complex<f32>", "complex128": "complex<f64>"}
ELEMENTS |= {name: element for element, name in NARROW_TYPES.items()}
ELEMENTS |= {f"float{bits}": f"f{bits}" for bits in (16, 32, 64)}
ELEMENTS |= {f"{sign.strip('s')}int{bits}": f"{sign}i{bits}" for sign in "su" for bits in (8, 16, 32, 64)}


def element_of(tensor: Any) -> str:
    name = str(tensor.dtype).removeprefix("torch.")
    return ELEMENTS.get(name, name)


def dtype_named(element: str | None) -> Any:
    return next(getattr(torch, name) for name, each in ELEMENTS.items() if each == element)


def to_array(result: Any) -> Array:
    tensor = torch.as_tensor(result, dtype=torch.float64 if isinstance(result, float) else None)
    is_narrow = str(tensor.dtype).removeprefix("torch.") in NARROW_TYPES.values()
    array: Array = (tensor.float() if is_narrow else tensor).numpy(force=True)
    return array
