"""Writes patched.onnx: the user's own model, in which only the nodes that have been rewritten are replaced."""

from pathlib import Path
from typing import TypedDict

import onnx
from elements import Array
from errors import UnsupportedError
from onnx_graph import GraphBuilder, graphs_in, nodes_in
from onnx_types import tensor_of
from program import Op, Program, Value

# A protocol buffer cannot be larger than 2 GB, so a model near that size keeps its weights in a second file.
MAX_INLINE_BYTES = 1 << 30


class ImportedNode(TypedDict):
    """The op that the importer has made from a node. The numbers are the ids of values."""

    kind: str
    operands: list[int]
    results: list[int]
    isUnchanged: bool


class PatchBuilder(GraphBuilder):
    """Builds the patched graph with the model's own names, and takes each unchanged node from the model."""

    def __init__(self, program: Program, model: onnx.ModelProto, imported: list[ImportedNode]) -> None:
        self.own_names: dict[int, str] = {}
        self.unchanged: dict[int, onnx.NodeProto] = {}
        nodes = [node for node in model.graph.node if node.op_type != "Constant"]
        for node, op in zip(nodes, imported, strict=True):
            if op["kind"] not in (f"onnx.{node.op_type}", "func.call"):
                raise UnsupportedError(f"the importer has made {op['kind']} from the node {node.name}")
            self.own_names |= zip([*op["operands"], *op["results"]], [*node.input, *node.output], strict=True)
            if op["isUnchanged"]:
                self.unchanged[op["results"][0]] = node
        # A constant with one of these ids has taken the place of a node, so the model does not hold it.
        self.made = {result for op in imported for result in op["results"]}
        weights = {each.name for each in model.graph.initializer}
        inputs = [each.name for each in model.graph.input if each.name not in weights]
        self.own_names |= zip((arg["id"] for arg in program.entry["blocks"][0]["args"]), inputs, strict=False)
        super().__init__(program)

    def add_op(self, graph: onnx.GraphProto, op: Op) -> None:
        first = op["results"][0]["id"]
        is_own_constant = first in self.own_names and op["name"] == "onnx.Constant" and first not in self.made
        if first in self.unchanged:
            graph.node.append(self.unchanged[first])
        if first in self.unchanged or is_own_constant:
            for value in op["results"]:
                self.define(value, "")
            return
        super().add_op(graph, op)
        # The results of a call have the names that they got inside the function.
        for value in op["results"]:
            own, given = self.own_names.get(value["id"]), self.names[value["id"]]
            if own and own != given:
                graph.node.append(onnx.helper.make_node("Identity", [given], [self.define(value, "")]))

    def define(self, value: Value, stem: str) -> str:
        name = super().define(value, f"patch_{stem}")
        self.names[value["id"]] = name = self.own_names.get(value["id"], name)
        self.elements[name] = value["type"]["element"]
        return name


def save_patched(program: Program, _inputs: list[Array], model: str, imported: list[ImportedNode], output: str) -> None:
    patched = onnx.load(model)
    builder, graph = PatchBuilder(program, patched, imported), patched.graph
    for each in (initializer for inner in graphs_in(builder.main) for initializer in inner.initializer):
        if each.name in builder.constants:
            each.CopyFrom(tensor_of(builder.constants[each.name], each.data_type, each.name))
    used = {name for node in nodes_in(builder.main) for name in node.input} | {each.name for each in graph.output}
    constants = [node for node in graph.node if node.op_type == "Constant" and node.output[0] in used]
    nodes = [onnx.NodeProto.FromString(node.SerializeToString()) for node in (*constants, *builder.main.node)]
    del graph.node[:]
    graph.node.extend(nodes)
    graph.initializer.extend(each for each in builder.main.initializer if each.name in used)
    # Before version 4 of ONNX's IR, every initializer had to be an input of the graph too.
    patched.ir_version = max(4, patched.ir_version)
    is_large = sum(len(each.raw_data) for each in graph.initializer) > MAX_INLINE_BYTES
    onnx.save(patched, output, save_as_external_data=is_large, location=f"{Path(output).name}.data")
    onnx.checker.check_model(output)
