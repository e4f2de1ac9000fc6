"""Identities for StableHLO ops. JAX defines no op by others, but it turns each identity here into StableHLO.

An identity takes the op and its operands, and raises an error if it does not cover them. It may call only `jax.lax`,
because `jax.numpy` would add functions to the program. Its docstring follows the op's name in a description.
"""

import math
import re
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

import jax
import numpy as np
from elements import Array, dtype_of
from errors import UnsupportedError
from in_jax import JAX_TYPES
from jax import lax
from mlir_text import Replacement, how_of
from program import Op, Program


def numbers_in(op: Op, attribute: str, field: str = r"i64:") -> tuple[int, ...]:
    """Reads an array attribute, or one field of an op's dimension numbers. A field that is left out has no numbers."""
    match = re.search(rf"\b{field}(?: = )?(\[.*?]|[-\d, ]*)", op["attributes"][attribute])
    return tuple(map(int, re.findall(r"-?\d+", match[1]))) if match else ()


def plain_gather(op: Op, x: Any, indices: Any) -> Any:
    """With clamped indices and no batch dimensions."""
    field, sizes = partial(numbers_in, op, "dimension_numbers"), numbers_in(op, "slice_sizes")
    [vector], batches = field("index_vector_dim") or [0], field("operand_batching_dims")
    if vector == indices.ndim:
        indices = lax.expand_dims(indices, [vector])
    indices = lax.transpose(indices, [*(axis for axis in range(indices.ndim) if axis != vector), vector])
    limits = np.array([x.shape[axis] - sizes[axis] for axis in field("start_index_map")], indices.dtype)
    greatest = lax.broadcast_in_dim(limits, indices.shape, [indices.ndim - 1])
    counters = [
        lax.broadcasted_iota(indices.dtype, (*indices.shape[:-1], 1), axis - (axis > vector))
        for axis in field("start_indices_batching_dims")
    ]
    places = lax.concatenate([*counters, lax.clamp(lax.full_like(indices, 0), indices, greatest)], indices.ndim - 1)
    collapsed = tuple(sorted(field("collapsed_slice_dims") + batches))
    dimensions = lax.GatherDimensionNumbers(field("offset_dims"), collapsed, batches + field("start_index_map"))
    return lax.gather(x, places, dimensions, sizes, mode="promise_in_bounds")


def fourier(op: Op, x: Any) -> Any:
    """As a product with matrices of sines and cosines."""
    kind, lengths = re.findall(r"I?R?FFT", op["attributes"]["fft_type"])[-1], numbers_in(op, "fft_length")
    real, imaginary = (x, lax.full_like(x, 0)) if kind == "RFFT" else (lax.real(x), lax.imag(x))
    sign, scale = (1, 1 / math.prod(lengths)) if kind.startswith("I") else (-1, 1)
    for axis, length in enumerate(lengths, x.ndim - len(lengths)):
        terms = np.arange(x.shape[axis])[:, None]
        is_last = axis == x.ndim - 1
        results = np.arange(length // 2 + 1 if is_last and kind == "RFFT" else length)
        if terms.size * results.size > 1 << 20:
            raise UnsupportedError("the matrices would be too large")
        waves = np.exp(sign * 2j * np.pi * terms * results / length) * (scale if is_last else 1)
        if is_last and kind == "IRFFT":
            # Each term but the first and the middle one also stands for its conjugate, which is not stored.
            waves = waves * (1 + ((terms > 0) & (2 * terms < length)))
        (a, b), (c, d) = (
            [times(part, matrix, axis) for matrix in (waves.real, waves.imag)] for part in (real, imaginary)
        )
        real, imaginary = lax.sub(a, d), lax.add(b, c)
    return real if kind == "IRFFT" else lax.complex(real, imaginary)


def times(x: Any, matrix: Array, axis: int) -> Any:
    product = lax.dot_general(x, matrix.astype(x.dtype), (((axis,), (0,)), ((), ())))
    return lax.transpose(product, [*range(axis), x.ndim - 1, *range(axis, x.ndim - 1)])


def signed_power(_op: Op, x: Any, y: Any) -> Any:
    """From the power of the absolute value."""
    like = partial(lax.full_like, x)
    size = lax.select(lax.eq(y, like(0)), like(1), lax.pow(lax.abs(x), y))
    is_even = lax.eq(lax.mul(lax.floor(lax.mul(y, like(0.5))), like(2)), y)
    negative = lax.select(lax.eq(lax.floor(y), y), lax.select(is_even, size, lax.neg(size)), like(math.nan))
    return lax.select(lax.lt(x, like(0)), negative, size)


IDENTITIES: dict[str, Callable[..., Any]] = {
    "stablehlo.gather": plain_gather,
    "stablehlo.fft": fourier,
    "stablehlo.power": signed_power,
}


def replacements(program: Program, _inputs: list[Array], source: str) -> list[Replacement]:
    """Returns the replacements of the function's last op, whose operands must be arguments with static shapes."""
    block = program.entry["blocks"][0]
    op, ids = block["ops"][-2], [arg["id"] for arg in block["args"]]
    identity = IDENTITIES.get(op["name"])
    if not identity or source != "identities":
        return []

    def call(*args: Any) -> Any:
        return identity(op, *(args[ids.index(operand["id"])] for operand in op["operands"]))

    with suppress(Exception):
        types = [
            jax.ShapeDtypeStruct(each["shape"], JAX_TYPES.get(each["element"] or "") or dtype_of(each["element"]))
            for each in (arg["type"] for arg in block["args"])
        ]
        [function] = jax.jit(call, keep_unused=True).lower(*types).compiler_ir().body.operations
        text = function.operation.get_asm(print_generic_op_form=True, use_local_scope=True)
        return [{"how": how_of(identity), "text": text, "decomposition": None}]
    return []
