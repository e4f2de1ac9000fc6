"""Runs one node in a noisy run (see rounding.py)."""

import numpy as np
import onnx
from elements import Array
from onnx_graph import attribute_of
from onnx_kernels import Kernel, Operand, is_float
from onnx_lowering import Elements
from onnx_ops import CASTING, PICKED_PLACES, ROUNDING_ONCE, SCATTERS, SETTINGS, SUMS, reduction_of, rounds
from rounding import Noise, widen


def noisy_results(
    node: onnx.NodeProto, kernel: Kernel, operands: list[Operand], elements: Elements, noise: Noise
) -> list[Operand]:
    def moved(value: Operand, name: str) -> Operand:
        is_movable = isinstance(value, np.ndarray) and is_float(value)
        return noise.around(widen(value), elements[name]) if is_movable else value

    if node.op_type in CASTING:
        return [noise.after_cast(widen(kernel(operands)[0]), elements[node.output[0]])]
    if node.op_type in ROUNDING_ONCE or (node.op_type in SUMS and all(map(holds_whole_numbers, operands))):
        return [after_arithmetic(kernel(operands)[0], elements[node.output[0]], noise)]
    if rounds(node):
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


def holds_whole_numbers(operand: Operand) -> bool:
    return operand is None or bool((np.round(operand) == operand).all())


def after_arithmetic(result: Array, element: str | None, noise: Noise) -> Array:
    """Leaves a whole number that the type holds as it is, because every implementation computes that exactly.

    Models rely on this for masks, as in `(1 - mask) * -3e38`, and for sizes, as in `floor(height * 2.0)`. Noise in
    either would move all of a model's results so far that any values in them would be excused.
    """
    if not is_float(result):
        return result
    wide = widen(result)
    return np.where(np.round(wide) == wide, noise.after_cast(wide, element), noise.around(wide, element))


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
