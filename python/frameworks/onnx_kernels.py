"""Runs a model, or one node of a model, with onnxruntime."""

from functools import lru_cache
from typing import Any

import numpy as np
import onnx
import onnxruntime
from elements import Array
from errors import ObjectionError, framework_judges
from onnx import helper
from onnx_graph import GraphBuilder, attribute_of
from onnx_lowering import lowered_node
from onnx_ops import MOVING
from onnx_types import ELEMENTS
from rounding import is_widened

# An operand or a result is an array, a list of arrays if it is a sequence, or None if it is left out.
Operand = Any


def session_of(serialized: bytes) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    # An arena keeps the most memory that its session has ever used, and hundreds of sessions are cached.
    options.enable_cpu_mem_arena = False
    return onnxruntime.InferenceSession(serialized, options, ["CPUExecutionProvider"])


@lru_cache(maxsize=1024)
def cached_session(serialized: bytes) -> onnxruntime.InferenceSession | str:
    """Returns the reason if there can be no session, so that a missing kernel is looked for only once."""
    try:
        with framework_judges():
            return session_of(serialized)
    except ObjectionError as error:
        return str(error)


def is_float(operand: Operand) -> bool:
    if isinstance(operand, list):
        return any(map(is_float, operand))
    return operand is not None and bool(operand.dtype.kind == "f")


def with_floats_as(operand: Operand, dtype: type) -> Operand:
    if isinstance(operand, list):
        return [with_floats_as(each, dtype) for each in operand]
    with np.errstate(over="ignore"):
        return operand.astype(dtype, copy=False) if is_float(operand) else operand


def info_of(name: str, operand: Operand) -> onnx.ValueInfoProto:
    if isinstance(operand, list):
        dtype = operand[0].dtype if operand else np.dtype(np.float64)
        return helper.make_tensor_sequence_value_info(name, helper.np_dtype_to_tensor_dtype(dtype), None)
    return helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(operand.dtype), [None] * operand.ndim)


class WideKernel:
    """Runs one node in f64, or in f32 if onnxruntime cannot run it in f64."""

    def __init__(self, builder: GraphBuilder, original: onnx.NodeProto) -> None:
        self.builder = builder
        self.kind = original.op_type
        # Names that depend only on positions let all nodes that do the same thing share one session.
        self.inputs = [name and f"x{i}" for i, name in enumerate(original.input)]
        self.outputs = [name and f"y{i}" for i, name in enumerate(original.output)]
        node = helper.make_node(self.kind, self.inputs, self.outputs, domain=original.domain)
        # MatMulNBits takes `accuracy_level` as leave to quantize its other operand too.
        node.attribute.extend(each for each in original.attribute if each.name != "accuracy_level")
        if self.kind == "Cast" and is_widened(ELEMENTS.get(attribute_of(node, "to"))):
            next(each for each in node.attribute if each.name == "to").i = onnx.TensorProto.DOUBLE
        declared = (builder.elements[name] for name in (*original.input, *original.output))
        elements = dict(zip((*self.inputs, *self.outputs), declared, strict=True))
        self.nodes = lowered_node(node, elements, rounds_results=False)
        self.has_f64 = self.kind != "BitCast" or "f64" in elements.values()

    def __call__(self, operands: list[Operand]) -> list[Operand]:
        floats = sum(map(is_float, operands))
        # Moving the elements of one operand loses nothing, and widening a table of embeddings would be costly.
        if floats == 0 or (floats == 1 and self.kind in MOVING and self.kind != "SequenceInsert"):
            return self.run(operands)
        if self.has_f64:
            try:
                return self.run([with_floats_as(each, np.float64) for each in operands])
            except ObjectionError:
                pass
        results = self.run([with_floats_as(each, np.float32) for each in operands])
        self.has_f64 = False
        return results

    def run(self, operands: list[Operand]) -> list[Operand]:
        feed: dict[str, Array] = {name: each for name, each in zip(self.inputs, operands, strict=True) if name}
        inputs = [info_of(name, operand) for name, operand in feed.items()]
        outputs = [helper.make_empty_tensor_value_info(name) for name in self.outputs if name]
        model = self.builder.model_of(helper.make_graph(self.nodes, "node", inputs, outputs))
        session = cached_session(model.SerializeToString())
        if isinstance(session, str):
            raise ObjectionError(session)
        with framework_judges(f"onnx.{self.kind}"):
            results = iter(session.run(None, feed))
        return [next(results) if name else None for name in self.outputs]
