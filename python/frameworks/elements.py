"""Converts between MLIR's element types, the bytes that IREE reads and writes, and NumPy's arrays.

NumPy lacks bf16 and the types of 8 and 4 bits. An array of such a type is held in a wider type that has all its values.
"""

import importlib
from typing import Any

import numpy as np
from errors import UnsupportedError
from numpy.typing import NDArray

Array = NDArray[Any]

# The names that the package ml_dtypes has for the float types of 8 and 4 bits.
SMALL_FLOATS = {
    f"f{name}": f"float{name[0]}_{name[1:].lower()}"
    for name in ("8E4M3", "8E4M3FN", "8E4M3FNUZ", "8E4M3B11FNUZ", "8E3M4", "8E5M2", "8E5M2FNUZ", "8E8M0FNU", "4E2M1FN")
}
# IREE packs two elements of these types into a byte, with the first in the low bits.
HALF_BYTES = ("i4", "si4", "ui4", "f4E2M1FN")

DTYPES = {"i1": "bool", "f16": "float16", "f32": "float32", "f64": "float64", "index": "int64"}
DTYPES |= {"complex<f32>": "complex64", "complex<f64>": "complex128", "cf64": "complex64", "cf128": "complex128"}
DTYPES |= {f"{sign}i{bits}": f"{sign.strip('s')}int{bits}" for sign in ("", "s", "u") for bits in (8, 16, 32, 64)}
DTYPES |= {"i4": "int8", "si4": "int8", "ui4": "uint8", "bf16": "float32", **dict.fromkeys(SMALL_FLOATS, "float32")}


def dtype_of(element: str | None) -> np.dtype[Any]:
    if element not in DTYPES:
        raise UnsupportedError(f"values of type {element} cannot be passed to it")
    return np.dtype(DTYPES[element])


def small_float_dtype(element: str) -> np.dtype[Any]:
    try:
        dtype: np.dtype[Any] = np.dtype(getattr(importlib.import_module("ml_dtypes"), SMALL_FLOATS[element]))
    except (ImportError, AttributeError):
        raise UnsupportedError(f"values of type {element} need a recent version of the package ml_dtypes") from None
    return dtype


def from_bytes(data: bytes, element: str, count: int = 0) -> Array:
    """Decodes a flat array. Elements of 4 bits are taken as packed if there are fewer than `count` bytes."""
    if element == "bf16":
        return (np.frombuffer(data, np.uint16).astype(np.uint32) << 16).view(np.float32)
    codes: Array = np.frombuffer(data, np.uint8)
    if element in HALF_BYTES:
        codes = (np.stack([codes, codes >> 4], axis=1).ravel()[:count] if len(data) < count else codes) & 15
    if element in SMALL_FLOATS:
        return codes.view(small_float_dtype(element)).astype(np.float32)
    if element in HALF_BYTES:
        return codes if element == "ui4" else (codes << 4).view(np.int8) >> 4
    return codes != 0 if element == "i1" else np.frombuffer(data, dtype_of(element))


def to_bytes(array: Array, element: str, packs: bool = True) -> bytes:
    """Encodes an array. Without `packs`, an element of 4 bits gets a whole byte, as in MLIR's own literals."""
    typed = np.ascontiguousarray(array, dtype_of(element)).ravel()
    if element in SMALL_FLOATS:
        typed = typed.astype(small_float_dtype(element))
    if element in HALF_BYTES:
        codes = typed.view(np.uint8) & 15
        pairs = np.pad(codes, (0, codes.size % 2))
        return (pairs[::2] | pairs[1::2] << 4).tobytes() if packs else codes.tobytes()
    if element != "bf16":
        return typed.tobytes()
    bits = typed.view(np.uint32)
    rounded = np.where(np.isnan(typed), 0x7FC0, (bits + 0x7FFF + ((bits >> 16) & 1)) >> 16)
    return rounded.astype(np.uint16).tobytes()


def rounded_to(array: Array, element: str) -> Array:
    """Returns the nearest values that the element type has, in the array's own dtype."""
    with np.errstate(over="ignore"):
        nearest = from_bytes(to_bytes(array, element, packs=False), element)
    return nearest.reshape(np.shape(array)).astype(array.dtype)
