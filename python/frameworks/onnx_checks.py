"""Finds the nodes whose results cannot serve as a reference: random ones, and those whose types are wrong."""

import onnx
from errors import ObjectionError, UnsupportedError, framework_judges
from onnx import helper
from onnx_graph import GraphBuilder, subgraphs_of
from onnx_kernels import Operand
from onnx_types import ELEMENTS, onnx_type
from program import check_element


def may_be_random(builder: GraphBuilder, node: onnx.NodeProto) -> bool:
    """ONNX gives an attribute `seed` to exactly those ops that draw random numbers.

    Its tag `node_determinism` does not serve, because control flow and AffineGrid are tagged too. A seeded op gives the
    same values on every run, but IREE and onnxruntime need not agree on them.
    """
    schema = builder.schema_of(node)
    if schema is None or "seed" not in schema.attributes:
        return False
    return node.op_type != "Dropout" or any(node.input[2:])


def refuse_random(builder: GraphBuilder, node: onnx.NodeProto, operands: list[Operand]) -> None:
    if not may_be_random(builder, node):
        return
    if node.op_type == "Dropout":
        _, ratio, is_training = operands
        if not is_training.any() or (ratio is not None and not ratio.any()):
            return
    raise UnsupportedError(f"onnx.{node.op_type} gives random values")


def check_types(builder: GraphBuilder, node: onnx.NodeProto) -> None:
    """Checks a node's element types. onnxruntime cannot, because it is given several of them as the same wider type."""
    schema = builder.schema_of(node)
    operands = {name: builder.elements[name] for name in node.input if name}
    if schema is None or subgraphs_of(node) or None in operands.values():
        return
    bound: dict[str, int] = {}
    for i, name in enumerate(node.input if schema.inputs else ()):
        formal = schema.inputs[min(i, len(schema.inputs) - 1)]
        if name and formal.is_homogeneous:
            first = bound.setdefault(formal.type_str, onnx_type(operands[name]))
            if first != onnx_type(operands[name]):
                mixed = f"{ELEMENTS[first]} and {operands[name]}"
                raise ObjectionError(f"onnx.{node.op_type} needs operands of one element type, and has {mixed}")
    types = {name: helper.make_tensor_type_proto(onnx_type(element), None) for name, element in operands.items()}
    try:
        inferred = onnx.shape_inference.infer_node_outputs(schema, node, types)
    except (onnx.shape_inference.InferenceError, onnx.checker.ValidationError):
        # Exporters use bf16 in opsets that do not allow it yet. onnxruntime reports any other fault of the node.
        return
    for i, name in enumerate(node.output):
        if name in inferred and (given := ELEMENTS.get(inferred[name].tensor_type.elem_type)):
            with framework_judges(f"onnx.{node.op_type}"):
                check_element(i, given, builder.elements[name])
