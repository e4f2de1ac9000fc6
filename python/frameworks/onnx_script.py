"""Writes the function `reference` of repro.py, and holds the function `prepared` of reference.py."""

from pathlib import Path

import onnx
from errors import ObjectionError
from onnx_graph import GraphBuilder, nodes_in
from onnx_lowering import lowered_graph
from onnx_sessions import NoKernelError, session_of
from onnx_types import HALF_FLOATS, held_type, is_quantized, tensor_of
from onnx_unsigned import ZERO_POINTS

CHECKING = """import onnx


def reference():
    onnx.checker.check_model("repro.onnx", full_check=True)
"""

IN_ONNXRUNTIME = """import onnxruntime


def reference(*inputs):
{preamble}    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    session = onnxruntime.InferenceSession("{file}", options)
    return session.run(None, {{x.name: value for x, value in zip(session.get_inputs(), inputs)}})
"""

IN_REFERENCE = """import onnx.reference


def reference(*inputs):
{preamble}    # onnxruntime has no kernel for an op of this model, so ONNX's own implementation runs the model.
    evaluator = onnx.reference.ReferenceEvaluator("{file}")
    return evaluator.run(None, dict(zip(evaluator.input_names, inputs)))
"""

FOR_TIMING = """import onnxruntime


def prepared(threads, *inputs):
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 4
    # Threads that spin after a run would slow down whatever is timed next.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    session = onnxruntime.InferenceSession("repro.onnx", options, ["CPUExecutionProvider"])
    feed = {x.name: value for x, value in zip(session.get_inputs(), inputs)}
    return lambda: session.run(None, feed)
"""

WHY_LOWERED = """\
    # onnxruntime has few exact CPU kernels for narrow types. reference.onnx is repro.onnx with such floats held in a
    # wider type and rounded after each op, and with products of signed bytes made unsigned.
"""

WIDENING_F16 = """\
    inputs = [x.astype("float32") if x.dtype == "float16" else x for x in inputs]
"""


def running_source(builder: GraphBuilder, folder: Path) -> str:
    """Returns a function that runs repro.onnx. A model with narrow types is saved in a second form, which is run."""
    graph = lowered_graph(builder.main, builder.elements)
    graph.initializer.extend(
        tensor_of(array, held_type(builder.elements[name]), name) for name, array in builder.constants.items()
    )
    model = builder.model_of(graph)
    template = IN_REFERENCE if lacks_kernel(model) else IN_ONNXRUNTIME
    is_narrow = any(element in HALF_FLOATS or is_quantized(element) for element in builder.elements.values())
    if not is_narrow and not any(node.op_type in ZERO_POINTS for node in nodes_in(builder.main)):
        return template.format(preamble="", file="repro.onnx")
    onnx.save(model, folder / "reference.onnx")
    takes_f16 = any(builder.elements[info.name] == "f16" for info in graph.input)
    return template.format(preamble=WHY_LOWERED + (WIDENING_F16 if takes_f16 else ""), file="reference.onnx")


def lacks_kernel(model: onnx.ModelProto) -> bool:
    try:
        session_of(model.SerializeToString())
    except (NoKernelError, ObjectionError) as error:
        return isinstance(error, NoKernelError)
    return False
