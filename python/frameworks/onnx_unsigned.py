"""Rewrites products of 8-bit integers so that onnxruntime computes them exactly.

On x86 CPUs without VNNI, onnxruntime multiplies signed bytes with an instruction that saturates at 16 bits. Its kernels
for unsigned bytes are exact, and adding 128 to both a tensor and its zero point changes nothing else.
"""

from collections.abc import Mapping

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

# For each op, this gives the position of each quantized operand with that of its zero point.
ZERO_POINTS = dict.fromkeys(("MatMulInteger", "ConvInteger"), {0: 2, 1: 3})
ZERO_POINTS |= dict.fromkeys(("QLinearMatMul", "QLinearConv"), {0: 2, 3: 5})
RESULT_ZERO_POINT = 7


def make_unsigned(
    node: onnx.NodeProto, elements: Mapping[str, str | None]
) -> tuple[list[onnx.NodeProto], list[onnx.NodeProto]]:
    """Changes the node's operands and result in place. Returns the nodes that must come before it and after it."""
    before: list[onnx.NodeProto] = []
    if node.op_type not in ZERO_POINTS:
        return [], []
    result = node.output[0]
    signed = [pair for pair in ZERO_POINTS[node.op_type].items() if elements.get(node.input[pair[0]]) == "si8"]
    has_signed_result = elements.get(result) == "si8"
    for position in [*(each for pair in signed for each in pair), *[RESULT_ZERO_POINT] * has_signed_result]:
        node.input.extend([""] * (position + 1 - len(node.input)))
        source, node.input[position] = node.input[position], f"{result}_unsigned{position}"
        target = node.input[position]
        before += shifted(source, target, 128, TensorProto.UINT8) if source else [constant(target, np.uint8(128))]
    if not has_signed_result:
        return before, []
    node.output[0] = f"{result}_unsigned"
    return before, shifted(node.output[0], result, -128, TensorProto.INT8)


def shifted(source: str, target: str, offset: int, number: int) -> list[onnx.NodeProto]:
    return [
        helper.make_node("Cast", [source], [f"{target}_wide"], to=TensorProto.INT32),
        constant(f"{target}_offset", np.int32(offset)),
        helper.make_node("Add", [f"{target}_wide", f"{target}_offset"], [f"{target}_sum"]),
        helper.make_node("Cast", [f"{target}_sum"], [target], to=number),
    ]


def constant(name: str, value: np.generic) -> onnx.NodeProto:
    return helper.make_node("Constant", [], [name], value=numpy_helper.from_array(np.array(value)))
