"""Generates one job for each function of `jax.numpy` and `jax.lax` that computes on arrays of floats."""

import inspect
import random
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax
from jax.interpreters import partial_eval
from job import Array, Job

AGAINST = "jax"
TYPES = {"f32": jnp.float32, "f16": jnp.float16, "bf16": jnp.bfloat16}
MAX_RESULTS = 8

Function = Callable[..., Any]
# A call is a function and a description of its arguments. Each word is an array of floats, and each letter one of its
# dimensions. A word that starts with `#` is an array of indices into the dimension `m`, some of which repeat.
Call = tuple[Function, str]

# Each pattern is a way to call a function `f` about which nothing is known.
PATTERNS: list[Call] = [
    (lambda f, x: f(x), "mn"),
    (lambda f, x: f(x), "nn"),
    (lambda f, x: f(x), "n"),
    (lambda f, x: f(x, axis=0), "mn"),
    (lambda f, x: f(x, axis=1), "kmn"),
    (lambda f, x: f(x, axes=(1,)), "mn"),
    (lambda f, x: f(x, (1, 0)), "mn"),
    (lambda f, x: f(x, 2), "mn"),
    (lambda f, x: f(x, 0, 1), "kmn"),
    (lambda f, x: f(x, 0.3, axis=1), "mn"),
    (lambda f, x, y: f(x, y), "mn mn"),
    (lambda f, x, y: f(x, y), "mk kn"),
    (lambda f, x, y: f(x, y), "mn n"),
    (lambda f, x, y: f(x, y), "m n"),
    (lambda f, x, y: f([x, y]), "mn mn"),
    (lambda f, x, y, z: f(x, y, z), "mn mn mn"),
    (lambda f, x, y, z: f(x > y, y, z), "mn mn mn"),
    (lambda f, x, i: f(x, i, axis=0), "mn #k"),
]


def pool(x: Any, start: float, combine: Function) -> Any:
    return lax.reduce_window(x, start, combine, (3, 2), (2, 1), "SAME")


# These functions need arguments that no pattern gives them.
SPECIAL: dict[str, Call] = {
    "lax_top_k": (lambda x: lax.top_k(x, 3), "mn"),
    "lax_approx_max_k": (lambda x: lax.approx_max_k(x, 3), "mn"),
    "lax_argmax": (lambda x: lax.argmax(x, 1, jnp.int32), "mn"),
    "lax_sort_unstable": (lambda x: lax.sort((x, lax.iota(jnp.int32, len(x))), is_stable=False), "n"),
    "lax_conv": (lambda x, w: lax.conv(x, w[:, :, :3, :3], (1, 2), "SAME"), "kkmn kkkk"),
    "lax_conv_transpose": (lambda x, w: lax.conv_transpose(x, w[:3], (2,), "SAME"), "mnk kkk"),
    "lax_conv_dilated": (lambda x, w: lax.conv_general_dilated(x, w, (1,), "SAME", rhs_dilation=(2,)), "mkn kkk"),
    "lax_dot_general": (lambda x, y: lax.dot_general(x, y, (((2,), (2,)), ((0,), (0,)))), "kmn kkn"),
    "lax_reduce_window_add": (lambda x: pool(x, 0.0, lax.add), "mn"),
    "lax_reduce_window_max": (lambda x: pool(x, -np.inf, lax.max), "mn"),
    "lax_select_and_scatter": (jax.grad(lambda x: pool(x, -np.inf, lax.max).sum()), "mn"),
    # A repeated index repeats its update too, because the job must have one answer.
    "lax_scatter": (lambda x, i, y: x.at[i].set(y[i]), "mn #k mn"),
    "lax_scatter_add": (lambda x, i, y: x.at[i].add(y), "mn #k kn"),
    "lax_scatter_mul": (lambda x, i, y: x.at[i].multiply(y), "mn #k kn"),
    "lax_scatter_max": (lambda x, i, y: x.at[i].max(y), "mn #k kn"),
    "lax_gather": (lambda x, i: x[i, 1:], "mn #kk"),
    "lax_dynamic_slice": (lambda x, i: lax.dynamic_slice_in_dim(x, i[0], 2), "mn #k"),
    "lax_dynamic_update_slice": (lambda x, i, y: lax.dynamic_update_index_in_dim(x, y, i[0], 0), "mn #k n"),
    "lax_pad": (lambda x, y: lax.pad(x, y[0], ((1, -1, 1), (0, 2, 0))), "mn k"),
    "lax_reduce_precision": (lambda x: lax.reduce_precision(x, 5, 4), "mn"),
    "lax_convert_to_int": (lambda x: (x * 10).astype(jnp.int32), "mn"),
    "lax_convert_to_f8": (lambda x: (x * 3).astype(jnp.float8_e4m3fn).astype(x.dtype), "mn"),
    "lax_scan": (lambda x, y: lax.scan(lambda total, row: (jnp.tanh(total + row), total), y, x), "mn n"),
    "lax_associative_scan": (lambda x: lax.associative_scan(lax.add, x), "mn"),
    "lax_fori_loop": (lambda x, y: lax.fori_loop(0, 5, lambda _, z: z * y + x, x), "mn mn"),
    "lax_cond": (lambda x: lax.cond(x[0, 0] > x[1, 1], jnp.sin, jnp.exp, x), "mn"),
    "jnp_einsum": (lambda x, y: jnp.einsum("kmn,kn->mk", x, y), "kmn kn"),
    "jnp_interp": (lambda x, y: jnp.interp(x, jnp.arange(len(y), dtype=x.dtype) / 4, y), "m n"),
    "jnp_pad": (lambda x: jnp.pad(x, 2, mode="reflect"), "mn"),
    "jnp_searchsorted": (lambda x, y: jnp.searchsorted(jnp.sort(x), y), "m n"),
    "jnp_take_along_axis": (lambda x, i: jnp.take_along_axis(x, i, 0), "mn #kn"),
}

# The ranges of the inputs. A job takes the first in which its results are finite, as a logarithm needs positive inputs.
RANGES = [(-3.0, 3.0), (0.05, 4.0), (0.05, 0.95), (1.05, 4.0)]


def jobs(dtype: str, scale: float, seed: int) -> Iterator[Job]:
    jax.config.update("jax_platforms", "cpu")
    warnings.simplefilter("ignore")
    functions = list(calls_by_name().items())
    random.Random(seed).shuffle(functions)
    for name, calls in functions:
        chance = random.Random(f"{seed} {name}")
        attempts = (job_of(name, call, TYPES[dtype], scale, chance) for call in chance.sample(calls, len(calls)))
        if job := next(filter(None, attempts), None):
            yield job


def calls_by_name() -> dict[str, list[Call]]:
    calls: dict[str, list[Call]] = {}
    for prefix, module in (("jnp", jnp), ("jnp_linalg", jnp.linalg), ("jnp_fft", jnp.fft), ("lax", lax)):
        for name, function in inspect.getmembers(module, is_jax_function):
            # The values of lax.rng_uniform and lax.rng_bit_generator are left to the compiler.
            if not name.startswith(("_", "rng_")):
                calls[f"{prefix}_{name}"] = [(partial(pattern, function), arrays) for pattern, arrays in PATTERNS]
    return calls | {name: [call] for name, call in SPECIAL.items()}


def is_jax_function(member: Any) -> bool:
    """Leaves out what JAX takes over from NumPy, such as `save`."""
    return callable(member) and not inspect.isclass(member) and getattr(member, "__module__", "").startswith("jax")


def model(function: Function, inner: Any, outer: Any, scale: float) -> Function:
    """Wraps a function so that it takes and returns floats of the type `outer`, and computes in `inner`."""

    def is_float(array: Any) -> bool:
        return bool(jnp.issubdtype(array.dtype, jnp.floating))

    def main(*arrays: Any) -> list[Any]:
        results = jax.tree.leaves(function(*(x.astype(inner) if is_float(x) else x for x in arrays)))
        reals = [part for x in results for part in ((x.real, x.imag) if jnp.iscomplexobj(x) else (x,))]
        floats = [x.astype(outer) if is_float(x) else x for x in reals]
        return [x * scale if is_float(x) and scale != 1 else x for x in floats]

    return main


def inputs_for(arrays: str, sizes: dict[str, int], bounds: tuple[float, float], narrow: Any, seed: int) -> list[Array]:
    generator = np.random.default_rng(seed)

    def array_of(word: str) -> Array:
        shape = [sizes[letter] for letter in word.lstrip("#")]
        if word.startswith("#"):
            return generator.integers(sizes["m"], size=shape, dtype=np.int32)
        return generator.uniform(*bounds, shape).astype(narrow).astype(np.float32)

    return [array_of(word) for word in arrays.split()]


def uses_all_inputs(function: Function, inputs: list[Array]) -> bool:
    """A pattern may fit by accident, as when the function only reads an array's shape."""
    traced = jax.make_jaxpr(function)(*inputs)
    sizes = [result.size for result in traced.out_avals]
    _, are_used = partial_eval.dce_jaxpr(traced.jaxpr, True)
    return all(are_used) and all(sizes) and len(sizes) <= MAX_RESULTS


def job_of(name: str, call: Call, narrow: Any, scale: float, chance: random.Random) -> Job | None:
    function, arrays = call
    sizes = {"k": chance.randint(3, 8), "m": chance.randint(4, 24), "n": chance.randint(4, 70)}
    choices = [inputs_for(arrays, sizes, bounds, narrow, chance.getrandbits(32)) for bounds in RANGES]
    written, wide = model(function, narrow, jnp.float32, scale), model(function, jnp.float64, jnp.float64, scale)
    try:
        if not uses_all_inputs(written, choices[0]):
            return None
        lowered = jax.jit(written).lower(*choices[0])
        # Without this option, XLA skips some of the roundings that the program asks for.
        executable = lowered.compile({"xla_allow_excess_precision": False})
        answers = ((inputs, [np.asarray(x) for x in executable(*inputs)]) for inputs in choices)
        inputs, own = next(each for each in answers if all(np.isfinite(x).all() for x in each[1]))
        with jax.enable_x64(True):
            exact = [np.asarray(x) for x in jax.jit(wide)(*inputs)]
    except Exception:
        # The function cannot be called in this way or in this type, or none of the ranges suits it.
        return None
    is_comparable = [x.shape for x in own] == [x.shape for x in exact]
    return Job(name, lowered.as_text(), inputs, own, exact) if is_comparable else None
