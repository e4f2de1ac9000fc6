"""Adds ops to a StableHLO function that do what the methods of `Noise` do (see rounding.py).

The random numbers are extra arguments of the function, so that XLA compiles it once for all noisy runs. The added ops
convert to f64 and back, and only have an effect after `widen_function` has removed the rounding from those converts.
"""

import math
import random
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from elements import Array
from jax.extend.mlir import ir
from rounding import Noise, is_widened
from stablehlo_ops import (
    CONTROL_FLOW,
    blocks_of,
    body_of,
    build,
    change_operand,
    change_result,
    converted,
    element_of,
    integers,
    ops_in,
    ops_under,
    take,
    tensor,
    update_signature,
)

# These ops do not round, unless an op in one of their regions does. Every other op is assumed to round.
EXACT = {
    *"""constant constant_like return tuple get_tuple_element optimization_barrier sharding_constraint
    broadcast broadcast_in_dim dynamic_broadcast_in_dim reshape dynamic_reshape transpose reverse concatenate
    slice dynamic_slice real_dynamic_slice dynamic_update_slice pad dynamic_pad gather dynamic_gather torch_index_select
    scatter select_and_scatter reduce reduce_window map sort top_k
    select compare is_finite is_inf and or xor not real imag complex conj
    floor ceil round_nearest_afz round_nearest_even sign abs negate minimum maximum clamp
    bitcast_convert reduce_precision next_after""".split()
}
CASTS = ("convert", "iota")
# IEEE 754 makes these ops round like a cast of the exact result. Arithmetic on small whole numbers, which may become an
# exponent or an index, therefore gets no noise.
CORRECTLY_ROUNDED = ("add", "subtract", "multiply")
# The position of an operand that must stay a whole number. A negative base has no power of 2.001, for example.
WHOLE_OPERANDS = {"power": 1, "broadcast_power": 1, "polygamma": 0}
# The bits of each type's exponent and mantissa.
FORMATS = {"bf16": (8, 7), "f16": (5, 10), "f32": (8, 23), "f64": (11, 52)}
# All values share one array of random numbers, and each starts reading at one of this many offsets.
OFFSETS = 2**16

# A feed computes one of the extra arguments for a run.
Feed = Callable[[Noise], Array]


def add_noise(function: Any, noise: Noise) -> list[Feed]:
    """Returns a feed for each argument that it adds. Only the steps of `noise` become part of the function."""
    ops = tensor_ops(function)
    sizes = (math.prod(value.type.shape) for op in ops for value in (*op.operands, *op.results) if is_static(value))
    noisy = NoisyFunction(function, noise, max(sizes, default=0))
    for op in ops:
        noisy.change(op)
    update_signature(function)
    return noisy.feeds


def tensor_ops(parent: Any) -> list[Any]:
    """Returns the ops outside scalar regions, leaving out the control flow around them."""
    ops = (op for block in blocks_of(parent) for op in ops_in(block))
    return [each for op in ops for each in (tensor_ops(op) if op.name in CONTROL_FLOW else [op])]


def short_name(op: Any) -> str:
    return str(op.name.partition(".")[2])


def is_static(value: Any) -> bool:
    return isinstance(value.type, ir.RankedTensorType) and value.type.has_static_shape


def is_overwriting(scatter: Any) -> bool:
    body = body_of(scatter)
    return len(scatter.results) == 1 and ops_in(body)[-1].operands[0] == body.arguments[1]


class NoisyFunction:
    def __init__(self, function: Any, noise: Noise, largest_size: int) -> None:
        self.body = body_of(function)
        self.noise = noise
        self.feeds: list[Feed] = []
        self.offsets = random.Random(0)
        size = largest_size + OFFSETS
        self.numbers = self.argument(tensor([size], "f64"), lambda each: each.draw((size,)))
        self.is_positive = self.argument(tensor([], "i1"), lambda each: np.asarray(each.sign > 0))

    def argument(self, kind: Any, feed: Feed) -> Any:
        self.feeds.append(feed)
        return self.body.add_argument(kind, ir.Location.unknown())

    def change(self, op: Any) -> None:
        name = short_name(op)
        if not all(map(is_static, (*op.operands, *op.results))):
            return
        if name in CASTS:
            change_result(op.result, self.after_cast)
        elif any(short_name(each) not in EXACT for each in (op, *ops_under(op))):
            move = self.after_cast if name in CORRECTLY_ROUNDED else self.around
            for position in range(len(op.operands)):
                if position != WHOLE_OPERANDS.get(name):
                    change_operand(op, position, move)
            for result in op.results:
                change_result(result, move)
        self.reorder(op, name)

    def reorder(self, op: Any, name: str) -> None:
        """Changes the order in which the op meets its elements, if StableHLO leaves that order open.

        Shuffling breaks the ties of any type and any comparator, and leaves the values themselves as they are. A region
        that settles ties by their indices, as JAX's `argmax` does, keeps its one answer.
        """
        attributes, count = op.attributes, len(op.results)
        if name == "top_k":
            order = self.shuffle(op, 1, op.operands[0].type.rank - 1)
            change_result(op.results[1], lambda indices: take(order, indices, 0))
        elif name == "sort" and not ("is_stable" in attributes and attributes["is_stable"].value):
            axis = attributes["dimension"].value if "dimension" in attributes else -1
            self.shuffle(op, count, axis % op.operands[0].type.rank)
        elif name == "reduce" and count > 1:
            for axis in attributes["dimensions"]:
                self.shuffle(op, count, axis)
        elif name == "scatter" and is_overwriting(op):
            change_result(op.result, partial(self.any_update, op))

    def shuffle(self, op: Any, count: int, axis: int) -> Any:
        """Shuffles the first `count` operands along the axis, and returns the order. Opposite noise reverses it."""
        size = op.operands[0].type.shape[axis]
        order = self.argument(tensor([size], "i32"), lambda each: np.argsort(each.draw((size,))).astype(np.int32))
        for position in range(count if size > 1 else 0):
            change_operand(op, position, lambda operand: take(operand, order, axis))
        return order

    def any_update(self, scatter: Any, result: Any) -> Any:
        """Scatters the updates again, so that the largest wins in one run of a pair, and the smallest in the other."""

        def extreme(name: str) -> Any:
            again = scatter.clone().operation
            again.operands[0] = result
            body = body_of(again)
            change_operand(ops_in(body)[-1], 0, lambda update: build(name, update.type, body.arguments[0], update))
            return again.result

        return build("select", result.type, self.is_positive, extreme("maximum"), extreme("minimum"))

    def around(self, value: Any) -> Any:
        element, shape = element_of(value), value.type.shape
        if element is None or not is_widened(element):
            return value
        size, start, kind = math.prod(shape), self.offsets.randrange(OFFSETS), tensor(shape, "f64")
        bounds = {"start_indices": [start], "limit_indices": [start + size], "strides": [1]}
        flat = build("slice", tensor([size], "f64"), self.numbers, **{k: integers(v) for k, v in bounds.items()})
        step, one = (
            build("constant", kind, value=f"dense<{x:.17e}> : {kind}") for x in (self.noise.step_of(element), 1)
        )
        factor = build("add", kind, one, build("multiply", kind, step, build("reshape", kind, flat)))
        return build("multiply", value.type, value, converted(factor, element))

    def after_cast(self, value: Any) -> Any:
        element = element_of(value) or ""
        if element not in FORMATS:
            return self.around(value)
        exponent, mantissa = FORMATS[self.noise.narrowed.get(element, element)]
        wide = converted(value, "f64")
        nearest = build(
            "reduce_precision", wide.type, wide, exponent_bits=f"{exponent} : i32", mantissa_bits=f"{mantissa} : i32"
        )
        equal = "#stablehlo<comparison_direction EQ>"
        is_held = build("compare", tensor(value.type.shape, "i1"), wide, nearest, comparison_direction=equal)
        return build("select", value.type, is_held, value, self.around(value))
