"""Turns ONNX ops back into an ONNX graph, and runs that with onnxruntime."""

import itertools
import re
import secrets
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime
from elements import Array, dtype_of
from errors import UnsupportedError, framework_judges
from onnx import helper, numpy_helper
from program import Block, Op, Program, Value, check_shape

VERSION: str = onnxruntime.__version__
CHECK_NEEDS_INPUTS = False
PREFIX = "torch.onnx."
# In a graph of up to this many nodes, the shape of every value is checked.
FEW_NODES = 100
# A cast that only changes the MLIR type of a value needs no ONNX node.
CASTS = ("torch_c.from_builtin_tensor", "torch.tensor_static_info_cast")


class GraphBuilder:
    def __init__(self, program: Program, widens_bf16: bool) -> None:
        self.program = program
        self.widens_bf16 = widens_bf16
        self.names: dict[int, str] = {}
        self.numbers = itertools.count()
        self.kinds: dict[str, str] = {}
        attributes = program.entry["attributes"]
        versions = re.findall(r'([\w.]+)"? = (\d+)', attributes.get("torch.onnx_meta.opset_versions", ""))
        self.opsets = {domain: int(version) for domain, version in versions}
        self.opsets[""] = program.attribute(attributes["torch.onnx_meta.opset_version"])

    def model(self) -> onnx.ModelProto:
        graph = self.graph(self.program.entry["blocks"][0], "main")
        opsets = [helper.make_opsetid(domain, version) for domain, version in self.opsets.items()]
        # Before version 4 of ONNX's IR, every initializer had to be an input of the graph too.
        ir_version = max(4, helper.find_min_ir_version_for(opsets, ignore_unknown=True))
        return helper.make_model(graph, opset_imports=opsets, ir_version=ir_version)

    def graph(self, block: Block, name: str) -> onnx.GraphProto:
        graph = onnx.GraphProto(name=name)
        graph.input.extend(self.declare(self.define(arg, "x"), arg, is_exact=True) for arg in block["args"])
        for value, source in self.add_ops(graph, block):
            # An output must be made by a node of this graph, and have a name of its own.
            is_own = any(source in node.output for node in graph.node)
            is_taken = any(source == output.name for output in graph.output)
            output = source if is_own and not is_taken else f"y{next(self.numbers)}"
            if output != source:
                graph.node.append(helper.make_node("Identity", [source], [output]))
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
        if (array := self.program.constant(op)) is not None:
            [result] = op["results"]
            graph.initializer.append(self.tensor(array, result["type"]["element"], self.define(result, "c")))
        elif op["name"] == "torch.constant.none":
            self.names[results[0]] = ""
        elif op["name"] in CASTS:
            self.names[results[0]] = inputs[0]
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

    def node(self, op: Op, inputs: list[str]) -> onnx.NodeProto:
        kind = op["name"].removeprefix("onnx.")
        domain, formals = self.schema_of(kind)
        outputs = [self.define(value, "v") for value in op["results"]]
        self.kinds.update(dict.fromkeys(outputs, op["name"]))
        node = helper.make_node(kind, inputs, outputs, name=f"{kind}_{next(self.numbers)}", domain=domain)
        for key, text in op["attributes"].items():
            if key.startswith(PREFIX):
                node.attribute.append(self.attribute(key.removeprefix(PREFIX), text, formals))
        # The importer orders regions by the names of their attributes.
        graphs = sorted(name for name, kind in formals.items() if kind == onnx.AttributeProto.GRAPH)
        for name, block in zip(graphs, op["blocks"], strict=True):
            node.attribute.append(helper.make_attribute(name, self.graph(block, name)))
        return node

    def schema_of(self, kind: str) -> tuple[str, dict[str, Any]]:
        """Looks up the op's domain, which the importer does not record, and the types of the op's attributes."""
        for domain in sorted(self.opsets):
            if onnx.defs.has(kind, self.opsets[domain], domain):
                schema = onnx.defs.get_schema(kind, self.opsets[domain], domain)
                return domain, {name: formal.type.value for name, formal in schema.attributes.items()}
        return ("com.microsoft" if "com.microsoft" in self.opsets else ""), {}

    def attribute(self, name: str, text: str, formals: dict[str, Any]) -> onnx.AttributeProto:
        value = self.program.attribute(text)
        if isinstance(value, np.ndarray):
            value = self.tensor(value, "bf16" if text.endswith("bf16>") else None, name)
        if name in ("to", "dtype") and value == onnx.TensorProto.BFLOAT16:
            value = self.element_type("bf16")
        return helper.make_attribute(name, value, attr_type=formals.get(name) if value == [] else None)

    def tensor(self, array: Array, element: str | None, name: str) -> onnx.TensorProto:
        dtype = helper.tensor_dtype_to_np_dtype(self.element_type(element)) if element else array.dtype
        return numpy_helper.from_array(array.astype(dtype, copy=False), name)

    def element_type(self, element: str | None) -> Any:
        if element == "bf16" and not self.widens_bf16:
            return onnx.TensorProto.BFLOAT16
        return helper.np_dtype_to_tensor_dtype(dtype_of(element))

    def define(self, value: Value, stem: str) -> str:
        is_absent = value["type"]["text"] == "!torch.none"
        self.names[value["id"]] = "" if is_absent else f"{stem}{next(self.numbers)}"
        return self.names[value["id"]]

    def declare(self, name: str, value: Value, is_exact: bool = False) -> onnx.ValueInfoProto:
        element, shape = value["type"]["element"], value["type"]["shape"]
        if element is None:
            return helper.make_empty_tensor_value_info(name)
        # Where the importer does not know a value's rank, it writes the type of a scalar.
        return helper.make_tensor_value_info(name, self.element_type(element), shape if shape or is_exact else None)


def evaluate(program: Program, inputs: list[Array]) -> list[Array]:
    if random := next(filter(is_random, program.ops), None):
        raise UnsupportedError(f"{random['name']} gives random values")
    # onnxruntime has hardly any bfloat16 kernels for the CPU, so bfloat16 is computed as float32.
    builder = GraphBuilder(program, widens_bf16=True)
    model = builder.model()
    graph, count = model.graph, len(model.graph.output)
    if len(graph.node) <= FEW_NODES:
        graph.output.extend(graph.value_info)
    declared = {output.name: shape_in(output) for output in graph.output}
    del graph.value_info[:]
    for output in graph.output:
        if output.type.HasField("tensor_type"):
            output.type.tensor_type.ClearField("shape")

    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    # Each run gets a new seed, so that a Dropout in training mode is noticed when two runs differ.
    onnxruntime.set_seed(secrets.randbits(31))
    serialized = model.SerializeToString()
    feed = {formal.name: array for formal, array in zip(graph.input, inputs, strict=True)}
    with framework_judges():
        results = onnxruntime.InferenceSession(serialized, options, ["CPUExecutionProvider"]).run(None, feed)
    for output, result in zip(graph.output, results, strict=True):
        check_shape(builder.kinds.get(output.name, "a result"), np.shape(result), declared[output.name])
    return list(results[:count])


def is_random(op: Op) -> bool:
    """A seeded random op gives the same values on every run, but IREE and onnxruntime need not agree on them."""
    is_seeded_dropout = (
        op["name"] == "onnx.Dropout" and "torch.onnx.seed" in op["attributes"] and len(op["operands"]) > 2
    )
    return is_seeded_dropout or op["name"].startswith(("onnx.Random", "onnx.Bernoulli", "onnx.Multinomial"))


def shape_in(info: onnx.ValueInfoProto) -> list[int | None] | None:
    tensor = info.type.tensor_type
    sizes = [dim.dim_value if dim.HasField("dim_value") else None for dim in tensor.shape.dim]
    return sizes if tensor.HasField("shape") else None


def check(program: Program, inputs: list[Array]) -> None:
    """Asks onnx.checker, and does not run the program.

    A legal program could fail to run: made-up inputs may be invalid as shapes or indices, and an op may have no kernel.
    """
    serialized = GraphBuilder(program, widens_bf16=False).model().SerializeToString()
    with framework_judges():
        onnx.checker.check_model(serialized, full_check=True)


def export(program: Program, inputs: list[Array], folder: Path, only_checks: bool) -> str:
    model = GraphBuilder(program, widens_bf16=False).model()
    with framework_judges():
        onnx.checker.check_model(model)
    onnx.save(model, folder / "repro.onnx")
    if only_checks:
        return 'import onnx\n\n\ndef reference():\n    onnx.checker.check_model("repro.onnx", full_check=True)\n'
    return """import onnxruntime


def reference(*inputs):
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    session = onnxruntime.InferenceSession("repro.onnx", options)
    return session.run(None, {x.name: value for x, value in zip(session.get_inputs(), inputs)})
"""
