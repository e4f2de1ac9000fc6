"""Walks and builds StableHLO ops with the MLIR bindings that come with JAX.

The functions that build an op put it at the current `ir.InsertionPoint`.
"""

from collections.abc import Callable, Sequence
from typing import Any

from jax.extend.mlir import ir

# Unlike the regions of `reduce` or `sort`, the regions of these ops compute on whole tensors and may use outer values.
CONTROL_FLOW = ("stablehlo.while", "stablehlo.if", "stablehlo.case")


def body_of(function: Any) -> Any:
    return function.regions[0].blocks[0]


def blocks_of(op: Any) -> list[Any]:
    return [block for region in op.regions for block in region.blocks]


def ops_in(block: Any) -> list[Any]:
    return [op.operation for op in block.operations]


def ops_under(parent: Any) -> list[Any]:
    """Returns the ops in the parent's regions at any depth, in the order in which they are written."""
    return [each for block in blocks_of(parent) for op in ops_in(block) for each in (op, *ops_under(op))]


def element_of(value: Any) -> str | None:
    return str(value.type.element_type) if isinstance(value.type, ir.RankedTensorType) else None


def tensor(shape: Sequence[int], element: str | None) -> Any:
    return ir.RankedTensorType.get(list(shape), ir.Type.parse(element))


def build(name: str, kind: Any, *operands: Any, **attributes: str) -> Any:
    """Builds `stablehlo.NAME` and returns its result, which has the type `kind`. Attributes are given as text."""
    parsed = {key: ir.Attribute.parse(text) for key, text in attributes.items()}
    return ir.Operation.create(f"stablehlo.{name}", [kind], list(operands), parsed).result


def integers(values: Sequence[int]) -> str:
    return f"array<i64: {', '.join(map(str, values))}>" if values else "array<i64>"


def converted(value: Any, element: str | None) -> Any:
    return value if element_of(value) == element else build("convert", tensor(value.type.shape, element), value)


def take(value: Any, indices: Any, axis: int) -> Any:
    """Builds what NumPy's `take` computes."""
    shape, rank = value.type.shape, indices.type.rank
    before, after = shape[:axis], shape[axis + 1 :]
    offsets = [*range(axis), *range(axis + rank, axis + rank + len(after))]
    dims = f"offset_dims = {offsets}, collapsed_slice_dims = [{axis}], start_index_map = [{axis}]"
    return build(
        "gather",
        tensor([*before, *indices.type.shape, *after], element_of(value)),
        value,
        indices,
        dimension_numbers=f"#stablehlo.gather<{dims}, index_vector_dim = {rank}>",
        slice_sizes=integers([*before, 1, *after]),
    )


def change_operand(op: Any, position: int, change: Callable[[Any], Any]) -> None:
    """Gives the op the value that `change` builds from one of its operands."""
    with ir.InsertionPoint(op):
        op.operands[position] = change(op.operands[position])


def change_result(result: Any, change: Callable[[Any], Any]) -> None:
    """Gives the users of a result the value that `change` builds from it."""
    uses = [(use.owner, use.operand_number) for use in result.uses]
    with ir.InsertionPoint.after(result.owner):
        changed = change(result)
    for user, position in uses:
        user.operands[position] = changed


def update_signature(function: Any) -> None:
    """Sets the function's type from its body, after arguments have been added or types have been changed."""
    body = body_of(function)
    arguments, results = ([value.type for value in values] for values in (body.arguments, ops_in(body)[-1].operands))
    function.attributes["function_type"] = ir.TypeAttr.get(ir.FunctionType.get(arguments, results))
