"""Runs a graph node by node, so that a node for which onnxruntime lacks a kernel can fall back by itself.

The exact and the noisy runs (see rounding.py) are always made this way, because many ops have no kernel for f64.
Control flow is followed in Python, so that the nodes of its subgraphs get noise too.
"""

import itertools
from collections import ChainMap
from collections.abc import Callable, MutableMapping

import numpy as np
import onnx
from elements import Array
from errors import UnsupportedError
from onnx_checks import refuse_random
from onnx_graph import GraphBuilder, attribute_of, nodes_in, subgraphs_of
from onnx_kernels import Kernel, Operand
from onnx_noise import noisy_results
from rounding import Noise, widen

Values = MutableMapping[str, Operand]
Body = Callable[[list[Operand]], list[Operand]]


class NodeByNode:
    def __init__(self, builder: GraphBuilder, kernel: type[Kernel]) -> None:
        self.builder = builder
        self.kernels = {
            tuple(node.output): kernel(builder, node) for node in nodes_in(builder.main) if not subgraphs_of(node)
        }

    def __call__(self, inputs: list[Array], noise: Noise | None) -> list[Array]:
        def given(name: str, array: Array) -> Array:
            # A compiler that demotes a type rounds the arguments and constants of that type.
            element = self.builder.elements[name]
            if noise and element in noise.narrowed:
                return noise.after_cast(widen(array), element)
            return array.astype(np.float32) if array.dtype == np.float16 else array

        main = self.builder.main
        arguments = [given(info.name, array) for info, array in zip(main.input, inputs, strict=True)]
        constants: Values = {name: given(name, array) for name, array in self.builder.constants.items()}
        return self.run_graph(main, arguments, ChainMap({"": None}, constants), noise)

    def run_graph(
        self, graph: onnx.GraphProto, arguments: list[Operand], outer: Values, noise: Noise | None
    ) -> list[Operand]:
        own = dict(zip((info.name for info in graph.input), arguments, strict=True))
        values = ChainMap(own, outer)
        outputs = [info.name for info in graph.output]
        last_uses = {name: i for i, node in enumerate(graph.node) for name in names_read_by(node)}
        for i, node in enumerate(graph.node):
            results = self.run_node(node, values, noise)
            own.update((name, result) for name, result in zip(node.output, results, strict=True) if name)
            # A model's intermediate values would not all fit in memory at once.
            for name in (*names_read_by(node), *node.output):
                if last_uses.get(name, i) == i and name not in outputs:
                    own.pop(name, None)
        return [values[name] for name in outputs]

    def run_node(self, node: onnx.NodeProto, values: Values, noise: Noise | None) -> list[Operand]:
        def body(name: str) -> Body:
            return lambda arguments: self.run_graph(attribute_of(node, name), arguments, values, noise)

        operands = [values[name] for name in node.input]
        if node.op_type == "If":
            return body("then_branch" if operands[0].item() else "else_branch")([])
        if node.op_type == "Loop":
            return run_loop(node, operands, body("body"))
        # In opset 8, Scan had a batch dimension and other operands.
        if node.op_type == "Scan" and self.builder.opsets[""] > 8:
            return run_scan(node, operands, body("body"))
        if subgraphs_of(node):
            raise UnsupportedError(f"onnx.{node.op_type} cannot be run node by node")
        refuse_random(self.builder, node, operands)
        kernel = self.kernels[tuple(node.output)]
        return noisy_results(node, kernel, operands, self.builder.elements, noise) if noise else kernel(operands)


def names_read_by(node: onnx.NodeProto) -> list[str]:
    inner = (each for graph in subgraphs_of(node) for each in nodes_in(graph))
    return [name for each in (node, *inner) for name in each.input]


def run_loop(node: onnx.NodeProto, operands: list[Operand], body: Body) -> list[Operand]:
    limit, condition, *state = operands
    goes_on = np.array(True) if condition is None else condition
    steps = []
    for i in itertools.count() if limit is None else range(limit.item()):
        if not goes_on.item():
            break
        goes_on, *results = body([np.array(i, np.int64), goes_on, *state])
        state, collected = results[: len(state)], results[len(state) :]
        steps.append(collected)
    return [*state, *stacked(node, steps, len(node.output) - len(state))]


def run_scan(node: onnx.NodeProto, operands: list[Operand], body: Body) -> list[Operand]:
    def layouts(side: str, count: int) -> list[tuple[int, int]]:
        axes, directions = (attribute_of(node, f"scan_{side}_{part}", [0] * count) for part in ("axes", "directions"))
        return [(axis, -1 if is_reversed else 1) for axis, is_reversed in zip(axes, directions, strict=True)]

    count = attribute_of(node, "num_scan_inputs")
    state, scanned = operands[:-count], zip(operands[-count:], layouts("input", count), strict=True)
    steps = []
    for slices in zip(*(np.moveaxis(array, axis, 0)[::step] for array, (axis, step) in scanned), strict=True):
        results = body([*state, *map(np.array, slices)])
        state, collected = results[: len(state)], results[len(state) :]
        steps.append(collected)
    stacks = stacked(node, steps, len(node.output) - len(state))
    placed = zip(stacks, layouts("output", len(stacks)), strict=True)
    return [*state, *(np.moveaxis(array[::step], 0, axis) for array, (axis, step) in placed)]


def stacked(node: onnx.NodeProto, steps: list[list[Array]], count: int) -> list[Array]:
    if count > 0 and not steps:
        raise UnsupportedError(f"onnx.{node.op_type} has no iterations, so the shapes of its results are unknown")
    return [np.stack(column) for column in zip(*steps, strict=True)]
