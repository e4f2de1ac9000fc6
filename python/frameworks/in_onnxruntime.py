"""Runs a program of ONNX ops with onnxruntime."""

from contextlib import suppress
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from elements import Array
from errors import framework_judges
from onnx import helper
from onnx_by_node import NodeByNode
from onnx_checks import check_types, may_be_random
from onnx_graph import GraphBuilder, nodes_in
from onnx_kernels import Kernel, WideKernel
from onnx_lowering import lowered_graph
from onnx_script import CHECKING, FOR_TIMING, running_source
from onnx_sessions import NoKernelError, session_of
from onnx_types import ELEMENTS, converted, element_held_in, held_type, tensor_of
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
    checked = [*main.output, *(main.value_info if len(main.node) <= FEW_NODES else ())]
    results = None
    # Whether a Dropout is in training depends on values, which only a run node by node can look at.
    if not any(may_be_random(builder, node) for node in nodes):
        with suppress(NoKernelError):
            results = run_whole(builder, inputs, [info.name for info in checked])
    if results is None:
        results = NodeByNode(builder, Kernel)(inputs, None)

    kinds = {name: f"onnx.{node.op_type}" for node in main.node for name in node.output}
    values = dict(zip((info.name for info in checked), results, strict=False))
    # The inner values come first, so that the op that starts a wrong shape is the one that is named.
    for info in (*main.value_info, *main.output):
        if info.name in values:
            check_shape(kinds[info.name], np.shape(values[info.name]), shape_in(info))
    for i, info in enumerate(main.output):
        declared = ELEMENTS.get(info.type.tensor_type.elem_type)
        if declared and element_held_in(results[i]) != ELEMENTS[held_type(declared)]:
            check_element(i, element_held_in(results[i]), declared)
    return results[: len(main.output)]


def run_whole(builder: GraphBuilder, inputs: list[Array], wanted: list[str]) -> list[Array]:
    graph = lowered_graph(builder.main, builder.elements)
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
    del graph.value_info[:], graph.output[:]
    graph.output.extend(map(helper.make_empty_tensor_value_info, wanted))
    session = session_of(builder.model_of(graph).SerializeToString())
    with framework_judges():
        return list(session.run(None, feed))


def shape_in(info: onnx.ValueInfoProto) -> list[int | None] | None:
    tensor = info.type.tensor_type
    sizes = [dim.dim_value if dim.HasField("dim_value") else None for dim in tensor.shape.dim]
    return sizes if tensor.HasField("shape") else None


def widened(program: Program) -> Widened:
    return NodeByNode(GraphBuilder(program), WideKernel)


def check(program: Program, inputs: list[Array]) -> None:
    """Asks onnx.checker and loads the program, which checks attributes and computed shapes too, but does not run it.

    A legal program could fail to run: made-up inputs may be invalid as shapes or indices, and an op may have no kernel.
    """
    serialized = GraphBuilder(program).whole_model().SerializeToString()
    with framework_judges():
        onnx.checker.check_model(serialized, full_check=True)
    with suppress(NoKernelError):
        session_of(serialized, folds_constants=True)


def export(program: Program, inputs: list[Array], folder: Path, only_checks: bool) -> str:
    builder = GraphBuilder(program)
    model = builder.whole_model()
    with framework_judges():
        onnx.checker.check_model(model)
    onnx.save(model, folder / "repro.onnx")
    return CHECKING if only_checks else running_source(builder, folder)


def export_for_timing(program: Program, inputs: list[Array], folder: Path) -> str:
    onnx.save(GraphBuilder(program).whole_model(), folder / "repro.onnx")
    return FOR_TIMING
