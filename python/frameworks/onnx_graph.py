"""Turns a program of ONNX ops back into an ONNX graph."""

import itertools
import re
from collections.abc import Iterator
from typing import Any

import numpy as np
import onnx
from elements import Array, dtype_of
from errors import UnsupportedError
from onnx import helper
from onnx_types import element_held_in, onnx_type, tensor_of
from program import Block, Op, Program, Value

PREFIX = "torch.onnx."
# An op that only passes a value on, perhaps with another MLIR type, needs no ONNX node.
CASTS = (
    "flow.tensor.tie_shape",
    "torch_c.from_builtin_tensor",
    "torch_c.to_builtin_tensor",
    "torch.tensor_static_info_cast",
    "util.optimization_barrier",
)


def subgraphs_of(node: onnx.NodeProto) -> list[onnx.GraphProto]:
    return [attribute.g for attribute in node.attribute if attribute.type == onnx.AttributeProto.GRAPH]


def graphs_in(graph: onnx.GraphProto) -> Iterator[onnx.GraphProto]:
    """Yields the graph and all graphs that are nested in it."""
    yield graph
    for node in graph.node:
        for subgraph in subgraphs_of(node):
            yield from graphs_in(subgraph)


def nodes_in(graph: onnx.GraphProto) -> Iterator[onnx.NodeProto]:
    return (node for each in graphs_in(graph) for node in each.node)


def attribute_of(node: onnx.NodeProto, name: str, default: Any = None) -> Any:
    return next((helper.get_attribute_value(each) for each in node.attribute if each.name == name), default)


class GraphBuilder:
    """Builds the model as the program is written. Its initializers have no data, so that it is cheap to copy."""

    def __init__(self, program: Program) -> None:
        self.program = program
        self.names: dict[int, str] = {}
        self.numbers = itertools.count()
        # These two tables are keyed by a value's name in the model, which is unique across all of its graphs. An
        # operand that is left out has the empty name.
        self.elements: dict[str, str | None] = {"": None}
        self.constants: dict[str, Array] = {}
        attributes = program.entry["attributes"]
        versions = re.findall(r'([\w.]+)"? = (\d+)', attributes.get("torch.onnx_meta.opset_versions", ""))
        self.opsets = {domain: int(version) for domain, version in versions}
        self.opsets[""] = program.attribute(attributes["torch.onnx_meta.opset_version"])
        self.main = self.graph(program.entry["blocks"][0], "main")

    def model_of(self, graph: onnx.GraphProto) -> onnx.ModelProto:
        opsets = [helper.make_opsetid(domain, version) for domain, version in self.opsets.items()]
        # Before version 4 of ONNX's IR, every initializer had to be an input of the graph too.
        ir_version = max(4, helper.find_min_ir_version_for(opsets, ignore_unknown=True))
        return helper.make_model(graph, opset_imports=opsets, ir_version=ir_version)

    def whole_model(self) -> onnx.ModelProto:
        """Returns the model with the data of its initializers."""
        model = self.model_of(self.main)
        for graph in graphs_in(model.graph):
            for each in graph.initializer:
                each.CopyFrom(tensor_of(self.constants[each.name], each.data_type, each.name))
        return model

    def schema_of(self, node: onnx.NodeProto) -> onnx.defs.OpSchema | None:
        """Returns None for an op that ONNX itself does not define, such as one of onnxruntime's own."""
        version = self.opsets.get(node.domain, 0)
        is_known = onnx.defs.has(node.op_type, version, node.domain)
        return onnx.defs.get_schema(node.op_type, version, node.domain) if is_known else None

    def graph(self, block: Block, name: str) -> onnx.GraphProto:
        graph = onnx.GraphProto(name=name)
        graph.input.extend(self.declare(self.define(arg, "x"), arg, is_exact=True) for arg in block["args"])
        yielded = self.add_ops(graph, block)
        made = {output for node in graph.node for output in node.output}
        for value, source in yielded:
            # An output must be made by a node of this graph, and have a name of its own.
            is_taken = any(source == output.name for output in graph.output)
            output = source if source in made and not is_taken else f"y{next(self.numbers)}"
            if output != source:
                graph.node.append(helper.make_node("Identity", [source], [output]))
                self.elements[output] = self.elements[source]
            graph.output.append(self.declare(output, value, is_exact=name == "main"))
        outputs = {output.name for output in graph.output}
        inner = [info for info in graph.value_info if info.name not in outputs]
        del graph.value_info[:]
        graph.value_info.extend(inner)
        return graph

    def add_ops(self, graph: onnx.GraphProto, block: Block) -> list[tuple[Value, str]]:
        """Adds the block's ops to the graph. Returns each value that the block yields, with its name in the graph."""
        *body, last = block["ops"]
        for op in body:
            self.add_op(graph, op)
        return [(value, self.names[value["id"]]) for value in last["operands"]]

    def add_op(self, graph: onnx.GraphProto, op: Op) -> None:
        inputs = [self.names[value["id"]] for value in op["operands"]]
        results = [value["id"] for value in op["results"]]
        # An index only tells the compiler a size, as it does after a barrier.
        if [value["type"]["text"] for value in op["results"]] == ["index"] or op["name"] == "torch.constant.none":
            self.names[results[0]] = ""
        elif (array := self.program.constant(op)) is not None:
            self.add_constant(graph, op["results"][0], array)
        elif op["name"] in CASTS:
            self.names[results[0]] = inputs[0]
            # A global's integers have no signedness until they are cast.
            element = op["results"][0]["type"]["element"] or ""
            if inputs[0] in self.constants and f"u{self.elements[inputs[0]]}" == element:
                signed = self.constants[inputs[0]]
                self.add_constant(graph, op["results"][0], signed & 15 if element == "ui4" else signed)
        elif op["name"] == "func.call":
            body = self.program.symbol(op["attributes"]["callee"])["blocks"][0]
            self.names.update(zip((arg["id"] for arg in body["args"]), inputs, strict=True))
            self.names.update(zip(results, (name for _, name in self.add_ops(graph, body)), strict=True))
        elif op["name"].startswith("onnx."):
            graph.node.append(self.node(op, inputs))
            typed = [value for value in op["results"] if value["type"]["element"]]
            graph.value_info.extend(self.declare(self.names[value["id"]], value) for value in typed)
        else:
            raise UnsupportedError(f"{op['name']} is not an ONNX op")

    def add_constant(self, graph: onnx.GraphProto, value: Value, array: Array) -> None:
        name, element = self.define(value, "c"), value["type"]["element"] or element_held_in(array)
        self.elements[name] = element
        self.constants[name] = array.astype(dtype_of(element), copy=False)
        graph.initializer.add(name=name, data_type=onnx_type(element), dims=array.shape)

    def node(self, op: Op, inputs: list[str]) -> onnx.NodeProto:
        kind = op["name"].removeprefix("onnx.")
        domain, formals = self.signature_of(kind)
        outputs = [self.define(value, "v") for value in op["results"]]
        node = helper.make_node(kind, inputs, outputs, name=f"{kind}_{next(self.numbers)}", domain=domain)
        for key, text in op["attributes"].items():
            if key.startswith(PREFIX):
                node.attribute.append(self.attribute(key.removeprefix(PREFIX), text, formals))
        # The importer orders regions by the names of their attributes.
        graphs = sorted(name for name, kind in formals.items() if kind == onnx.AttributeProto.GRAPH)
        for name, block in zip(graphs, op["blocks"], strict=True):
            node.attribute.append(helper.make_attribute(name, self.graph(block, name)))
        return node

    def signature_of(self, kind: str) -> tuple[str, dict[str, Any]]:
        """Looks up the op's domain, which the importer does not record, and the types of the op's attributes."""
        for domain in sorted(self.opsets):
            if onnx.defs.has(kind, self.opsets[domain], domain):
                schema = onnx.defs.get_schema(kind, self.opsets[domain], domain)
                return domain, {name: formal.type.value for name, formal in schema.attributes.items()}
        return ("com.microsoft" if "com.microsoft" in self.opsets else ""), {}

    def attribute(self, name: str, text: str, formals: dict[str, Any]) -> onnx.AttributeProto:
        value = self.program.attribute(text)
        if isinstance(value, np.ndarray):
            value = tensor_of(value, onnx_type(re.sub(r".* : tensor<(\d+x)*(.+)>", r"\2", text)), name)
        return helper.make_attribute(name, value, attr_type=formals.get(name) if value == [] else None)

    def define(self, value: Value, stem: str) -> str:
        is_absent = value["type"]["text"] == "!torch.none"
        self.names[value["id"]] = "" if is_absent else f"{stem}{next(self.numbers)}"
        self.elements[self.names[value["id"]]] = value["type"]["element"]
        return self.names[value["id"]]

    def declare(self, name: str, value: Value, is_exact: bool = False) -> onnx.ValueInfoProto:
        element, shape = value["type"]["element"], value["type"]["shape"]
        if element is None:
            return helper.make_empty_tensor_value_info(name)
        # Where the importer does not know a value's rank, it writes the type of a scalar.
        return helper.make_tensor_value_info(name, onnx_type(element), shape if shape or is_exact else None)
