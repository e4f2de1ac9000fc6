"""Runs a program of ONNX ops with onnxruntime."""

from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from elements import Array
from errors import framework_judges
from onnx import helper
from onnx_checks import check_types, may_be_random
from onnx_graph import GraphBuilder, nodes_in
from onnx_kernels import session_of
from onnx_lowering import lowered_graph
from onnx_types import ELEMENTS, HALF_FLOATS, converted, element_held_in, held_type, is_quantized, tensor_of
from onnx_widened import WidenedGraph
from program import Program, check_element, check_shape
from rounding import Widened

VERSION: str = onnxruntime.__version__
CHECK_NEEDS_INPUTS = False
# In a graph of up to this many nodes, the shape of every value is checked.
FEW_NODES = 100
# A constant with more elements is fed as an input. Storing it in the model would copy it three times, and a model
# cannot be larger than 2 GB.
MAX_STORED_ELEMENTS = 1 << 16


def evaluate(program: Program, inputs: list[Array]) -> list[Array]:
    builder = GraphBuilder(program)
    main, nodes = builder.main, list(nodes_in(builder.main))
    for node in nodes:
        check_types(builder, node)
    if any(may_be_random(builder, node) for node in nodes):
        # Whether a Dropout is in training depends on values. A run node by node refuses a random op that it reaches.
        WidenedGraph(builder)(inputs, None)

    graph = lowered_graph(main, builder.elements)
    feed = {
        info.name: converted(array, info.type.tensor_type.elem_type)
        for info, array in zip(graph.input, inputs, strict=True)
    }
    for name, array in builder.constants.items():
        number = held_type(builder.elements[name])
        if array.size > MAX_STORED_ELEMENTS:
            graph.input.append(helper.make_tensor_value_info(name, number, array.shape))
            feed[name] = converted(array, number)
        else:
            graph.initializer.append(tensor_of(array, number, name))
    # onnxruntime is not told the declared types, so that a difference can be reported in the program's terms.
    checked = [*main.output, *(main.value_info if len(main.node) <= FEW_NODES else ())]
    del graph.value_info[:], graph.output[:]
    graph.output.extend(helper.make_empty_tensor_value_info(info.name) for info in checked)

    serialized = builder.model_of(graph).SerializeToString()
    with framework_judges():
        results = session_of(serialized).run(None, feed)
    kinds = {name: f"onnx.{node.op_type}" for node in main.node for name in node.output}
    for info, result in zip(checked, results, strict=True):
        check_shape(kinds[info.name], np.shape(result), shape_in(info))
    for i, (info, result) in enumerate(zip(main.output, results, strict=False)):
        declared = ELEMENTS.get(info.type.tensor_type.elem_type)
        if declared and element_held_in(result) != ELEMENTS[held_type(declared)]:
            check_element(i, element_held_in(result), declared)
    return list(results[: len(main.output)])


def shape_in(info: onnx.ValueInfoProto) -> list[int | None] | None:
    tensor = info.type.tensor_type
    sizes = [dim.dim_value if dim.HasField("dim_value") else None for dim in tensor.shape.dim]
    return sizes if tensor.HasField("shape") else None


def widened(program: Program) -> Widened:
    return WidenedGraph(GraphBuilder(program))


def check(program: Program, inputs: list[Array]) -> None:
    """Asks onnx.checker, and does not run the program.

    A legal program could fail to run: made-up inputs may be invalid as shapes or indices, and an op may have no kernel.
    """
    serialized = GraphBuilder(program).whole_model().SerializeToString()
    with framework_judges():
        onnx.checker.check_model(serialized, full_check=True)


def export(program: Program, inputs: list[Array], folder: Path, only_checks: bool) -> str:
    builder = GraphBuilder(program)
    model = builder.whole_model()
    with framework_judges():
        onnx.checker.check_model(model)
    onnx.save(model, folder / "repro.onnx")
    if only_checks:
        return 'import onnx\n\n\ndef reference():\n    onnx.checker.check_model("repro.onnx", full_check=True)\n'
    if not any(element in HALF_FLOATS or is_quantized(element) for element in builder.elements.values()):
        return SOURCE.format(comment="", file="repro.onnx", value="value")
    graph = lowered_graph(builder.main, builder.elements)
    graph.initializer.extend(
        tensor_of(array, held_type(builder.elements[name]), name) for name, array in builder.constants.items()
    )
    onnx.save(builder.model_of(graph), folder / "reference.onnx")
    takes_f16 = any(builder.elements[info.name] == "f16" for info in graph.input)
    value = 'value.astype("float32") if value.dtype == "float16" else value' if takes_f16 else "value"
    return SOURCE.format(comment=WHY_LOWERED, file="reference.onnx", value=value)


WHY_LOWERED = """\
    # onnxruntime has few CPU kernels for narrow types. reference.onnx is repro.onnx with such values held in a wider
    # type, and rounded to their own type after each op.
"""

SOURCE = """import onnxruntime


def reference(*inputs):
{comment}    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    session = onnxruntime.InferenceSession("{file}", options)
    return session.run(None, {{x.name: {value} for x, value in zip(session.get_inputs(), inputs)}})
"""
