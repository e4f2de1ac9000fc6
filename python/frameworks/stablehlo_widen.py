"""Turns a StableHLO function into one that computes in f64, for the exact run (see rounding.py)."""

import re
from functools import partial
from typing import Any

from jax.extend.mlir import ir
from stablehlo_ops import blocks_of, change_operand, change_result, converted, element_of, ops_under, update_signature

# The pattern matches the element type of a tensor or a complex number, but not the f32 in `!quant.uniform<i8:f32, …>`.
NARROW = re.compile(r"(?<=[<x])(bf16|f16|f32)(?=[>,])")

# These ops keep their types, and their operands and results are converted. A constant's literal is written for its
# type, a custom call has a kernel for one type, and the others depend on a type's bits.
KEEP_TYPES = {
    *(f"stablehlo.{name}" for name in ("constant", "custom_call", "bitcast_convert", "reduce_precision")),
    *(f"stablehlo.{name}" for name in ("uniform_quantize", "uniform_dequantize")),
    *(f"chlo.{name}" for name in ("constant", "constant_like", "next_after", "broadcast_next_after")),
}


def widen_function(function: Any) -> None:
    ops = ops_under(function)
    kept = [(op, [element_of(operand) for operand in op.operands]) for op in ops if op.name in KEEP_TYPES]
    for op in (function, *(op for op in ops if op.name not in KEEP_TYPES)):
        for value in (*op.results, *(argument for block in blocks_of(op) for argument in block.arguments)):
            value.set_type(wide_type(value.type))
        # A dot's algorithm names the narrow types to which the dot rounds its operands.
        if op.name == "stablehlo.dot_general" and "algorithm" in op.attributes:
            del op.attributes["algorithm"]
    for op, elements in kept:
        for position, element in enumerate(elements):
            change_operand(op, position, partial(converted, element=element))
        for result in (result for result in op.results if element_of(result)):
            change_result(result, partial(converted, element=str(wide_type(result.type).element_type)))
    update_signature(function)


def wide_type(kind: Any) -> Any:
    text, count = NARROW.subn("f64", str(kind))
    return ir.Type.parse(text) if count else kind
