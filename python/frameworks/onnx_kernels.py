"""Runs one node of a graph: with onnxruntime if that has a kernel for the node, and otherwise with onnx.reference."""

from contextlib import suppress
from typing import Any

import numpy as np
import onnx
from errors import ObjectionError, UnsupportedError, framework_judges
from onnx import helper
from onnx_graph import GraphBuilder, attribute_of
from onnx_lowering import lowered_node
from onnx_ops import MOVING
from onnx_sessions import NoKernelError, cached_session
from onnx_types import ELEMENTS
from rounding import is_widened

# An operand or a result is an array, a list of arrays if it is a sequence, or None if it is left out.
Operand = Any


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
    return helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(operand.dtype), operand.shape)


class Kernel:
    """Runs a node as it is written."""

    rounds_results = True

    def __init__(self, builder: GraphBuilder, original: onnx.NodeProto) -> None:
        self.builder = builder
        self.kind = original.op_type
        # Names that depend only on positions let all nodes that do the same thing share one session.
        self.inputs = [name and f"x{i}" for i, name in enumerate(original.input)]
        self.outputs = [name and f"y{i}" for i, name in enumerate(original.output)]
        declared = (builder.elements[name] for name in (*original.input, *original.output))
        self.elements = dict(zip((*self.inputs, *self.outputs), declared, strict=True))
        node = helper.make_node(self.kind, self.inputs, self.outputs, domain=original.domain)
        node.attribute.extend(self.attributes_of(original))
        self.nodes = lowered_node(node, self.elements, self.rounds_results)

    def attributes_of(self, node: onnx.NodeProto) -> list[onnx.AttributeProto]:
        return list(node.attribute)

    def __call__(self, operands: list[Operand]) -> list[Operand]:
        with suppress(NoKernelError):
            return self.in_onnxruntime(operands)
        return self.in_reference(operands)

    def in_onnxruntime(self, operands: list[Operand]) -> list[Operand]:
        model, feed = self.model_for(operands)
        session = cached_session(model.SerializeToString())
        if session is None:
            raise NoKernelError(f"there is no kernel for onnx.{self.kind}")
        with framework_judges(f"onnx.{self.kind}"):
            return self.in_place(session.run(None, feed))

    def in_reference(self, operands: list[Operand]) -> list[Operand]:
        # Most programs never need this module, and importing it takes a noticeable time.
        from onnx.reference import ReferenceEvaluator

        model, feed = self.model_for(operands)
        try:
            with np.errstate(all="ignore"):
                results = ReferenceEvaluator(model).run(None, feed)
        except Exception as error:
            raise UnsupportedError(f"neither it nor onnx.reference can run onnx.{self.kind}: {error}") from error
        return self.in_place([each if isinstance(each, list) else np.asarray(each) for each in results])

    def model_for(self, operands: list[Operand]) -> tuple[onnx.ModelProto, dict[str, Operand]]:
        feed = {name: each for name, each in zip(self.inputs, operands, strict=True) if name}
        if any(each is None for each in feed.values()):
            raise UnsupportedError(f"an empty optional cannot be passed to onnx.{self.kind}")
        inputs = [info_of(name, operand) for name, operand in feed.items()]
        outputs = [helper.make_empty_tensor_value_info(name) for name in self.outputs if name]
        return self.builder.model_of(helper.make_graph(self.nodes, "node", inputs, outputs)), feed

    def in_place(self, results: list[Operand]) -> list[Operand]:
        remaining = iter(results)
        return [next(remaining) if name else None for name in self.outputs]


class WideKernel(Kernel):
    """Runs a node in f64. If onnxruntime has only f32 for it, that is preferred to onnx.reference, which is slow."""

    rounds_results = False

    def attributes_of(self, node: onnx.NodeProto) -> list[onnx.AttributeProto]:
        if self.kind == "Cast" and is_widened(ELEMENTS.get(attribute_of(node, "to"))):
            return [helper.make_attribute("to", onnx.TensorProto.DOUBLE)]
        # With `accuracy_level`, MatMulNBits may quantize its other operand too.
        return [each for each in node.attribute if each.name != "accuracy_level"]

    def __call__(self, operands: list[Operand]) -> list[Operand]:
        # Moving the elements of one operand loses nothing, and widening a table of embeddings would be costly.
        only_moves = self.kind in MOVING and self.kind != "SequenceInsert" and sum(map(is_float, operands)) == 1
        # Many ops do not allow f64, or allow it for only some operands, so an objection is no fault of the program.
        with suppress(NoKernelError, ObjectionError):
            return self.in_onnxruntime(operands if only_moves else with_floats_as(operands, np.float64))
        if "f64" not in self.elements.values():
            with suppress(NoKernelError):
                return self.in_onnxruntime(with_floats_as(operands, np.float32))
        return self.in_reference(with_floats_as(operands, np.float64))
