"""Converts between MLIR's element types and ONNX's."""

import onnx
from elements import DTYPES, SMALL_FLOATS, Array, dtype_of
from errors import UnsupportedError
from onnx import helper, numpy_helper

HALF_FLOATS = ("f16", "bf16")
# ONNX's names for the types that NumPy lacks.
NAMES = {"bf16": "BFLOAT16", "si4": "INT4", "i4": "INT4", "ui4": "UINT4"}
NAMES |= {element: f"FLOAT{element[1:]}" for element in SMALL_FLOATS}
NAMES |= {"f8E8M0FNU": "FLOAT8E8M0", "f4E2M1FN": "FLOAT4E2M1"}

ONNX_TYPES: dict[str, int] = {
    element: getattr(onnx.TensorProto, NAMES[element])
    if element in NAMES
    else helper.np_dtype_to_tensor_dtype(dtype_of(element))
    for element in DTYPES
    if element not in NAMES or hasattr(onnx.TensorProto, NAMES[element])
}
# Where several spellings have one ONNX type, the first in DTYPES is used. Only `index` is never the right one.
ELEMENTS = {number: element for element, number in reversed(ONNX_TYPES.items()) if element != "index"}


def is_quantized(element: str | None) -> bool:
    """Says whether the type is a float of 8 or 4 bits, or an integer of 4 bits."""
    return element in NAMES and element != "bf16"


def onnx_type(element: str | None) -> int:
    if element is None or element not in ONNX_TYPES:
        raise UnsupportedError(f"values of type {element} cannot be passed to it")
    return ONNX_TYPES[element]


def held_type(element: str | None) -> int:
    """Returns the type in which onnxruntime is given values of this type. It has few kernels for the narrow types."""
    return int(helper.np_dtype_to_tensor_dtype(dtype_of("f32" if element in HALF_FLOATS else element)))


def element_held_in(array: Array) -> str:
    return ELEMENTS[helper.np_dtype_to_tensor_dtype(array.dtype)]


def converted(array: Array, number: int) -> Array:
    return array.astype(helper.tensor_dtype_to_np_dtype(number), copy=False)


def tensor_of(array: Array, number: int, name: str) -> onnx.TensorProto:
    return numpy_helper.from_array(converted(array, number), name)
