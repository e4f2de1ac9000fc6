"""Rewrites a graph so that onnxruntime can run it, and rounds where the program does.

On the CPU, onnxruntime has hardly any kernels for bf16 or for the types of 8 and 4 bits. It computes f16 in f32, and
does not round between two such ops. Values of all these types are therefore held in a wider type. An op with results of
f16 or bf16 computes in f32, and each result is then cast to its declared type and back.
"""

from collections.abc import Mapping

import onnx
from onnx import helper, numpy_helper
from onnx_graph import graphs_in
from onnx_ops import MOVING, rounds
from onnx_types import ELEMENTS, HALF_FLOATS, held_type, is_quantized, onnx_type, tensor_of
from onnx_unsigned import make_unsigned

Elements = Mapping[str, str | None]

# The attributes whose value is an element type.
TYPE_ATTRIBUTES = ("to", "dtype", "output_dtype", "output_datatype", "precision", "softmax_precision", "stash_type")


def lowered_graph(original: onnx.GraphProto, elements: Elements) -> onnx.GraphProto:
    """Returns a copy without initializers. The caller must define each constant in the outermost graph."""
    copy = onnx.GraphProto()
    copy.CopyFrom(original)
    # Inner graphs come first, because replacing a node copies the graphs that it holds.
    for graph in reversed(list(graphs_in(copy))):
        nodes = [each for node in graph.node for each in lowered_node(node, elements, rounds_results=True)]
        del graph.node[:], graph.initializer[:]
        graph.node.extend(nodes)
        for info in (*graph.input, *graph.output, *graph.value_info):
            if tensor := info.type.tensor_type.elem_type:
                info.type.tensor_type.elem_type = held_type(ELEMENTS[tensor])
    return copy


def lowered_node(original: onnx.NodeProto, elements: Elements, rounds_results: bool) -> list[onnx.NodeProto]:
    """Returns nodes that read and write the same names as the original does, in the types that hold their values."""
    node = onnx.NodeProto()
    node.CopyFrom(original)
    before, after = make_unsigned(node, elements)
    for i, name in enumerate(original.input):
        # The source of a cast has the same value in any type that holds it.
        if needs_declared_type(node, elements[name]) and not (i == 0 and node.op_type in ("Cast", "CastLike")):
            node.input[i] = f"{''.join(original.output)}_operand{i}"
            before.append(cast(name, node.input[i], elements[name]))
    for i, name in enumerate(original.output):
        element = elements[name]
        if needs_declared_type(node, element):
            node.output[i] = f"{name}_narrow"
        elif rounds_results and element in HALF_FLOATS and rounds(node):
            node.output[i] = f"{name}_unrounded"
            after.append(cast(node.output[i], f"{name}_narrow", element))
        else:
            continue
        after.append(helper.make_node("Cast", [f"{name}_narrow"], [name], to=held_type(element)))
    for attribute in node.attribute:
        lower_attribute(node, attribute)
    return [*before, node, *after]


def needs_declared_type(node: onnx.NodeProto, element: str | None) -> bool:
    """A quantization clamps to the range of its type, and a BitCast depends on the layout of its types."""
    if node.op_type == "BitCast":
        return element is not None
    return is_quantized(element) and node.op_type not in MOVING


def cast(source: str, target: str, element: str | None) -> onnx.NodeProto:
    # By default, a cast to a float of 8 bits turns an infinity into the largest finite value.
    options = {"saturate": 0} if element == "f8E5M2" else {}
    return helper.make_node("Cast", [source], [target], to=onnx_type(element), **options)


def lower_attribute(node: onnx.NodeProto, attribute: onnx.AttributeProto) -> None:
    if attribute.type == onnx.AttributeProto.TENSOR:
        held = held_type(ELEMENTS[attribute.t.data_type])
        attribute.t.CopyFrom(tensor_of(numpy_helper.to_array(attribute.t), held, attribute.t.name))
    elif attribute.name in TYPE_ATTRIBUTES and (element := ELEMENTS.get(attribute.i)):
        if not needs_declared_type(node, element):
            attribute.i = held_type(element)
