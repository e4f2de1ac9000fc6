"""Finds other ways to compute an ONNX op, and writes the patched model."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

import onnx
from elements import Array
from mlir_text import Replacement, how_of
from onnx import helper
from onnx_graph import GraphBuilder, subgraphs_of
from onnx_identities import IDENTITIES
from onnx_nodes import NodeWriter
from onnx_patched import save_patched
from program import Program

__all__ = ["replacements", "save_patched"]

# A way adds the nodes that compute a node's results, and returns the names of those results.
Way = Callable[[NodeWriter, onnx.NodeProto], list[str]]


def definitions_of(node: onnx.NodeProto, opset: int) -> Iterator[tuple[str, Way]]:
    """ONNX often gives an op its function body only in a later opset. Such a body is used if its nodes are valid."""
    for schema in onnx.defs.get_all_schemas_with_history():
        is_own = schema.name == node.op_type and schema.domain == node.domain
        if is_own and schema.since_version >= onnx.defs.get_schema(node.op_type, opset, node.domain).since_version:
            for version in sorted({*schema.function_opset_versions, *schema.context_dependent_function_opset_versions}):
                yield "as ONNX defines it", partial(add_body, schema, version)


def add_body(schema: onnx.defs.OpSchema, version: int, writer: NodeWriter, node: onnx.NodeProto) -> list[str]:
    types = [writer.types.get(name, onnx.TypeProto()).SerializeToString() for name in node.input]
    body = onnx.FunctionProto.FromString(
        schema.get_function_with_opset_version(version)
        if version in schema.function_opset_versions
        else schema.get_context_dependent_function_with_opset_version(version, node.SerializeToString(), types)
    )
    given = dict.fromkeys([*body.input, ""], "") | dict(zip(body.input, node.input, strict=False))
    attributes = {name: formal.default_value for name, formal in schema.attributes.items() if formal.default_value.name}
    attributes |= {each.name: each for each in node.attribute}

    def bind(inner: onnx.NodeProto) -> None:
        for names in (inner.input, inner.output):
            names[:] = [given.get(name, f"body_{name}") for name in names]
        for each in list(inner.attribute):
            if each.ref_attr_name:
                inner.attribute.remove(each)
            if each.ref_attr_name in attributes:
                inner.attribute.append(
                    helper.make_attribute(each.name, helper.get_attribute_value(attributes[each.ref_attr_name]))
                )
        for graph in subgraphs_of(inner):
            for output in graph.output:
                output.name = f"body_{output.name}"
            for nested in graph.node:
                bind(nested)

    for inner in body.node:
        bind(inner)
        writer.add(inner)
    return [f"body_{name}" for name in body.output]


def identities_of(node: onnx.NodeProto, _opset: int) -> Iterator[tuple[str, Way]]:
    for function, kinds in IDENTITIES.items():
        if node.op_type in kinds.split():
            yield how_of(function), function


def replacements(program: Program, _inputs: list[Array], source: str) -> list[Replacement]:
    """Returns the replacements of the function's last op. The ops before that one are its constants."""
    builder = GraphBuilder(program)
    node = builder.main.node[0]
    found: dict[str, Replacement] = {}
    for how, way in {"definitions": definitions_of, "identities": identities_of}[source](node, builder.opsets[""]):
        # A way that does not cover these operands, or that needs another opset, is no way past the failure.
        with suppress(Exception):
            writer = NodeWriter(builder)
            results = dict(zip(node.output, way(writer, node), strict=False))
            text = writer.function([results[output.name] for output in builder.main.output])
            found.setdefault(how, {"how": how, "text": text, "decomposition": None})
    return list(found.values())
