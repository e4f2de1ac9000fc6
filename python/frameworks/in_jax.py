"""Runs StableHLO on XLA's CPU back end, through JAX."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from elements import SMALL_FLOATS, Array, dtype_of
from errors import UnsupportedError, framework_judges
from jax._src.interpreters import mlir
from jax.extend import backend
from jax.extend.mlir import ir
from program import Program
from rounding import Noise, Widened, is_widened, widen
from stablehlo_module import GLOBALS, main_of, module_of
from stablehlo_noise import Feed, add_noise
from stablehlo_ops import ops_under
from stablehlo_widen import widen_function

VERSION: str = jax.__version__
CHECK_NEEDS_INPUTS = True

# The names in `jax.numpy` of the types that elements.py holds in a wider type.
JAX_TYPES = {"bf16": "bfloat16", "i4": "int4", "ui4": "uint4", **SMALL_FLOATS}
# By default, XLA computes bf16 in f32 and skips the rounding between one op and the next.
AS_WRITTEN = {"xla_allow_excess_precision": False}
# An op that draws random values names a distribution or a generator. StableHLO leaves the values to each compiler, even
# those of a generator with a given state, so running the op twice would not find it.
RANDOM_ATTRIBUTES = ("rng_distribution", "rng_algorithm")

jax.config.update("jax_platforms", "cpu")
jax.config.update("jax_enable_x64", True)


@contextmanager
def rewritten(program: Program, inputs: list[Array]) -> Iterator[Any]:
    """Yields the module for XLA. Ops can be built inside the block."""
    with mlir.make_ir_context() as context, ir.Location.unknown():
        context.allow_unregistered_dialects = True
        yield module_of(program, inputs)


def compiled(module: Any) -> Any:
    cpu, code = backend.get_backend("cpu"), mlir.module_to_bytecode(module)
    options = backend.get_compile_options(1, 1, env_options_overrides=AS_WRITTEN)
    with framework_judges():
        return cpu.compile_and_load(code, cpu.devices()[:1], options)


def execute(executable: Any, arrays: list[Array]) -> list[Array]:
    arguments = [jax.device_put(array) for array in arrays]
    with framework_judges():
        # XLA runs asynchronously, so an error may only be raised when a result is read.
        results = [np.asarray(result) for result in executable.execute(arguments)]
    held_in = {name: dtype_of(element) for element, name in JAX_TYPES.items()}
    return [result.astype(held_in.get(result.dtype.name, result.dtype), copy=False) for result in results]


def argument_elements(program: Program) -> list[str]:
    return [arg["type"]["element"] or "" for arg in program.entry["blocks"][0]["args"]]


def typed(array: Array, element: str) -> Array:
    return array.astype(getattr(jnp, JAX_TYPES[element])) if element in JAX_TYPES else array


def evaluate(program: Program, inputs: list[Array]) -> list[Array]:
    with rewritten(program, inputs) as module:
        for op in ops_under(module.operation):
            if any(name in op.attributes for name in RANDOM_ATTRIBUTES):
                raise UnsupportedError(f"{op.name} gives random values")
        executable = compiled(module)
    return execute(executable, list(map(typed, inputs, argument_elements(program))))


def widened(program: Program) -> Widened:
    """The function compiles the program at most twice, so all its calls must have the same shapes and steps."""
    versions: dict[bool, tuple[Any, list[Feed]]] = {}

    def run(inputs: list[Array], noise: Noise | None) -> list[Array]:
        is_noisy = noise is not None
        if is_noisy not in versions:
            with rewritten(program, inputs) as module:
                feeds = add_noise(main_of(module), noise) if noise else []
                widen_function(main_of(module))
                versions[is_noisy] = compiled(module), feeds
        executable, feeds = versions[is_noisy]
        pairs = zip(inputs, argument_elements(program), strict=True)
        arguments = [widen(array) if is_widened(element) else typed(array, element) for array, element in pairs]
        return execute(executable, arguments + [feed(noise) for feed in feeds if noise])

    return run


def check(program: Program, inputs: list[Array]) -> None:
    """Compiles the program without running it, because made-up inputs could make a loop endless."""
    with rewritten(program, inputs) as module:
        compiled(module)


def save_module(program: Program, inputs: list[Array], folder: Path) -> str:
    with rewritten(program, inputs) as module:
        (folder / "reference.mlir").write_text(str(module))
    return "reference.mlir"


def loading_source(program: Program, signature: str, path: str, options: dict[str, bool]) -> str:
    """Returns the imports and the start of a function, up to where that has an `executable` and its `arguments`."""
    casts = [
        f".astype(jax.numpy.{JAX_TYPES[each]})" if each in JAX_TYPES else "" for each in argument_elements(program)
    ]
    given = f"[{', '.join(f'inputs[{i}]{cast}' for i, cast in enumerate(casts))}]" if any(casts) else "inputs"
    return f"""import jax
from jax.extend import backend


def {signature}:
    jax.config.update("jax_enable_x64", True)
    cpu = backend.get_backend("cpu")
    options = backend.get_compile_options(1, 1, env_options_overrides={options})
    with open("{path}") as file:
        executable = cpu.compile_and_load(file.read(), cpu.devices()[:1], options)
    arguments = [jax.device_put(x, cpu.devices()[0]) for x in {given}]
"""


def export(program: Program, inputs: list[Array], folder: Path, only_checks: bool) -> str:
    path = "repro.mlir"
    # If XLA cannot load repro.mlir as it is, repro.py loads the rewritten module from a file of its own.
    holds_data = program.data["resources"] or any(op["name"] in GLOBALS for op in program.ops)
    if holds_data or program.data["entry"] != "main" or "?" in program.entry["attributes"]["function_type"]:
        path = save_module(program, inputs, folder)
    return (
        loading_source(program, "reference(*inputs)", path, AS_WRITTEN) + "    return executable.execute(arguments)\n"
    )


def export_for_timing(program: Program, inputs: list[Array], folder: Path) -> str:
    start = loading_source(program, "prepared(threads, *inputs)", save_module(program, inputs, folder), {})
    return start + "    return lambda: jax.block_until_ready(executable.execute(arguments))\n"
