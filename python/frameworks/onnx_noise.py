"""Runs one node in a noisy run (see rounding.py)."""

import numpy as np
import onnx
from elements import Array, rounded_to
from onnx_graph import attribute_of
from onnx_kernels import Kernel, Operand, is_float
from onnx_lowering import Elements
from onnx_ops import CASTING, PICKED_PLACES, SCATTERS, SETTINGS, reduction_of, rounds
from rounding import Noise, is_widened, widen

# A vector of up to this many whole numbers may be a shape.
MAX_RANK = 8


def noisy_results(
    node: onnx.NodeProto, kernel: Kernel, operands: list[Operand], elements: Elements, noise: Noise
) -> list[Operand]:
    def moved(value: Operand, name: str) -> Operand:
        is_movable = isinstance(value, np.ndarray) and is_float(value)
        return noise.around(widen(value), elements[name]) if is_movable else value

    if node.op_type in CASTING:
        return [noise.after_cast(widen(kernel(operands)[0]), elements[node.output[0]])]
    if rounds(node) and not computes_sizes(node, kernel, operands, elements):
        settings = SETTINGS.get(node.op_type, ())
        results = kernel([each if i in settings else moved(each, node.input[i]) for i, each in enumerate(operands)])
        return [moved(result, name) for result, name in zip(results, node.output, strict=True)]
    results = kernel(operands)
    place = PICKED_PLACES.get(node.op_type, len(results))
    # A model that sets `select_last_index` asks for one of the tied elements in particular.
    if place < len(results) and not attribute_of(node, "select_last_index"):
        results[place] = kernel([ranks_of(noise.breaking_ties(operands[0])), *operands[1:]])[place]
    if node.op_type in SCATTERS and reduction_of(node) == "none":
        data, indices, updates = operands
        results = [noise.any_update(results[0], writes_of(node, data.shape, indices), updates)]
    return results


def computes_sizes(node: onnx.NodeProto, kernel: Kernel, operands: list[Operand], elements: Elements) -> bool:
    """Exporters compute sizes in floats, as in `floor(height * 2.0)`.

    Such arithmetic is exact. Noise would change the shapes of the model's results, and so excuse any values in them.
    """
    element = elements[node.output[0]]
    if node.op_type not in ("Add", "Sub", "Mul", "Div") or element is None or not is_widened(element):
        return False
    if any(each.ndim > 1 or each.size > MAX_RANK for each in operands):
        return False
    [result] = kernel(operands)
    return bool((rounded_to(np.asarray(np.round(result)), element) == result).all())


def ranks_of(array: Array) -> Array:
    """Numbers the elements in ascending order. Unlike tiny differences, ranks survive a kernel for f32."""
    return np.unique(array, return_inverse=True)[1].reshape(array.shape).astype(np.float64)


def writes_of(node: onnx.NodeProto, shape: tuple[int, ...], indices: Array) -> Array:
    """Counts the updates that a scatter writes to each element."""
    if node.op_type == "ScatterND":
        places = list(np.moveaxis(indices, -1, 0))
    else:
        places = list(np.indices(indices.shape, sparse=True))
        places[attribute_of(node, "axis", 0)] = indices
    writes = np.zeros(shape, np.int32)
    np.add.at(writes, tuple(places), 1)
    return writes
