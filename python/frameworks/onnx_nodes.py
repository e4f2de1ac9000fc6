"""Writes ONNX nodes in the Torch dialect, as IREE's importer would, and folds those whose results are constant."""

from typing import Any

import numpy as np
import onnx
from elements import Array, dtype_of
from errors import UnsupportedError
from mlir_text import FunctionWriter, Written, dense_literal, float_literal, vtensor
from onnx import helper, numpy_helper
from onnx.reference import ReferenceEvaluator
from onnx_graph import PREFIX, GraphBuilder, attribute_of
from onnx_types import ELEMENTS, onnx_type, tensor_of

# A result with more elements is left for the compiler to fold, so that the patch stays readable.
MAX_FOLDED = 4096


def require(is_covered: object) -> None:
    if not is_covered:
        raise UnsupportedError("the identity does not cover this node")


def settings(node: onnx.NodeProto) -> dict[str, Any]:
    return {each.name: helper.get_attribute_value(each) for each in node.attribute}


def inputs_of(node: onnx.NodeProto, count: int) -> list[str]:
    """An input that is left out has the empty name."""
    return [*node.input, *[""] * count][:count]


class NodeWriter(FunctionWriter):
    """Takes the place of the one node that `builder` holds. A value is known by its name, as in ONNX."""

    def __init__(self, builder: GraphBuilder) -> None:
        super().__init__(builder.program.entry)
        graph = builder.main
        self.opset: int = builder.opsets[""]
        self.types = {each.name: each.type for each in graph.input}
        self.result_shapes = [value["type"]["shape"] for value in self.entry["blocks"][0]["ops"][-1]["operands"]]
        self.constants: dict[str, Array] = {}
        self.written = {each.name: arg for each, arg in zip(graph.input, self.args, strict=True)}
        # The writer has not written a node's op yet, because the result may prove to be unused.
        self.producers: dict[str, onnx.NodeProto] = {}
        for name, array in builder.constants.items():
            self.constant(array, builder.elements[name], name)

    def __getattr__(self, kind: str) -> Any:
        """Lets an identity write `g.Add(x, y)`, which returns the name of the node's result."""

        def add(*inputs: str, **attributes: Any) -> str:
            output = f"t{next(self.numbers)}"
            self.add(helper.make_node(kind, inputs, [output], **attributes))
            return output

        return add

    def constant(self, value: Any, element: str | None = "si64", name: str | None = None) -> str:
        name = name or f"t{next(self.numbers)}"
        self.constants[name] = np.asarray(value, dtype_of(element))
        self.types[name] = helper.make_tensor_type_proto(onnx_type(element), self.constants[name].shape)
        return name

    def like(self, other: str, value: Any) -> str:
        return self.constant(value, self.element(other))

    def element(self, name: str) -> str:
        return element_named(self.types[name].tensor_type.elem_type)

    def shape(self, name: str) -> list[int | None]:
        tensor = self.types[name].tensor_type
        if not tensor.HasField("shape"):
            raise UnsupportedError("the rank of a value is not known")
        return [dim.dim_value if dim.HasField("dim_value") else None for dim in tensor.shape.dim]

    def add(self, node: onnx.NodeProto) -> None:
        if node.op_type == "CastLike":
            node = helper.make_node("Cast", node.input[:1], node.output, to=onnx_type(self.element(node.input[1])))
        if node.op_type == "If":
            return self.add_branch(node)
        if node.op_type == "Range":
            # ONNX's own definitions give these scalars as tensors of one element, which its inference rejects.
            node.input[:] = [self.Reshape(name, self.constant([])) if self.shape(name) else name for name in node.input]
        self.infer_types(node)
        if not self.fold(node):
            self.producers |= dict.fromkeys(node.output, node)

    def infer_types(self, node: onnx.NodeProto) -> None:
        types = {name: self.types[name] for name in node.input if name}
        data = {name: self.tensor(name) for name in node.input if name in self.constants}
        schema = onnx.defs.get_schema(node.op_type, self.opset)
        self.types |= onnx.shape_inference.infer_node_outputs(schema, node, types, data)
        result = self.types[node.output[0]].tensor_type
        if node.op_type == "Reshape" and not result.HasField("shape"):
            self.types[node.output[0]] = helper.make_tensor_type_proto(
                result.elem_type, [None] * (self.shape(node.input[1])[0] or 0)
            )

    def fold(self, node: onnx.NodeProto) -> bool:
        """Turns the node's results into constants, if they are known and small."""
        inputs = [name for name in node.input if name]
        arrays = {name: numpy_helper.to_array(self.tensor(name)) for name in inputs if name in self.constants}
        if node.op_type in ("Shape", "Size") and None not in self.shape(inputs[0]):
            arrays = {inputs[0]: np.broadcast_to(False, [size or 0 for size in self.shape(inputs[0])])}
        if not set(inputs) <= set(arrays):
            return False
        results = ReferenceEvaluator(node, opsets={"": self.opset}).run(None, arrays)
        is_small = all(np.size(array) <= MAX_FOLDED for array in results)
        for name, array in zip(node.output, results if is_small else [], strict=False):
            self.constant(array, self.element(name), name)
        return is_small

    def add_branch(self, node: onnx.NodeProto) -> None:
        """Adds the branch that an `If` takes. A definition branches on its settings, so the condition is constant."""
        branch = attribute_of(node, "then_branch" if self.constants[node.input[0]] else "else_branch")
        for inner in branch.node:
            self.add(inner)
        for result, output in zip(branch.output, node.output, strict=True):
            self.add(helper.make_node("Identity", [result.name], [output]))

    def tensor(self, name: str) -> onnx.TensorProto:
        return tensor_of(self.constants[name], onnx_type(self.element(name)), name)

    def function(self, outputs: list[str]) -> str:
        """The ops that give `outputs` get the result types that the program declares, whatever has been inferred."""
        declared = dict(zip(outputs, self.result_types, strict=True))
        return self.text([self.value(name, declared) for name in outputs])

    def value(self, name: str, declared: dict[str, str]) -> Written:
        if name in self.written:
            return self.written[name]
        if not name:
            return self.op("torch.constant.none", [], ["!torch.none"])[0]
        if name in self.constants:
            operands, outputs = [], [name]
            attributes = [
                'name = "onnx.Constant"',
                f"{PREFIX}value = {dense_literal(self.constants[name], self.element(name))}",
            ]
        else:
            node = self.producers[name]
            operands, outputs = (
                [self.value(each, declared) for each in node.input],
                [each for each in node.output if each],
            )
            attributes = [f'name = "onnx.{node.op_type}"']
            attributes += [
                f"{PREFIX}{each.name} = {literal(helper.get_attribute_value(each))}" for each in node.attribute
            ]
        types = [declared.get(each) or vtensor(self.shape(each), self.element(each)) for each in outputs]
        self.written |= zip(outputs, self.op("torch.operator", operands, types, ", ".join(attributes)), strict=True)
        return self.written[name]


def element_named(number: int) -> str:
    """The Torch dialect gives every integer but a boolean a sign."""
    element = ELEMENTS[number]
    return f"s{element}" if element.startswith("i") and element != "i1" else element


def literal(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(literal, value))}]"
    if isinstance(value, onnx.TensorProto):
        return dense_literal(numpy_helper.to_array(value), element_named(value.data_type))
    if isinstance(value, bytes):
        return '"' + "".join(chr(byte) if chr(byte).isalnum() else f"\\{byte:02X}" for byte in value) + '"'
    return float_literal(value, "f32") if isinstance(value, float) else f"{value:d} : si64"
