"""Catches the example inputs of JAX. Both `jit(f).lower` and `jax.export` trace the function, and lower the trace."""

from __future__ import annotations

import contextlib
import sys
import weakref
from typing import Any

from .examples import follow_module, record_example
from .home import HOME
from .imports import Watchers, after
from .links import link, sources_of
from .values import Values

arguments_by_trace: weakref.WeakKeyDictionary[Any, list[Any]] = weakref.WeakKeyDictionary()
example_by_lowering: weakref.WeakKeyDictionary[Any, str] = weakref.WeakKeyDictionary()


def leaves_of(tree: Any) -> list[Any]:
    return list(sys.modules["jax"].tree_util.tree_leaves(tree))


def watch_tracing(pjit: Any) -> None:
    def note_trace(traced: Any, function: Any, /, *args: Any, **kwargs: Any) -> None:
        info = function._jit_info
        static = {position if position >= 0 else len(args) + position for position in info.static_argnums}
        positional = [value for position, value in enumerate(args) if position not in static]
        named = {name: value for name, value in kwargs.items() if name not in info.static_argnames}
        leaves = leaves_of((positional, named))
        # JAX traces inner functions too, and reports a leak if one of their tracers is kept.
        if not any(isinstance(leaf, sys.modules["jax"].core.Tracer) for leaf in leaves):
            arguments_by_trace[traced] = leaves

    # Without the exclusion, JAX would take this package for the user's code and put it into the program's locations.
    sys.modules["jax._src.source_info_util"].register_exclusion(str(HOME))
    after(pjit, "jit_trace", note_trace)


def as_traced(value: Any, dtype: Any) -> Any:
    """JAX makes a tensor of a Python number, and narrows 64-bit types. A mere shape has no data, and gives None."""
    numpy = sys.modules["numpy"]
    with contextlib.suppress(Exception):
        if isinstance(value, (int, float, complex, numpy.ndarray, numpy.generic)):
            return numpy.asarray(value, dtype)
        if isinstance(value, sys.modules["jax"].Array):
            return value
    return None


def watch_stages(stages: Any) -> None:
    def note_lowering(lowered: Any, traced: Any, *positional: Any, **named: Any) -> None:
        arguments, types = arguments_by_trace[traced], leaves_of(lowered.args_info)
        # JAX drops the arguments that the function does not use.
        kept = sorted(lowered._lowering.compile_args["kept_var_idx"])
        values = Values([as_traced(arguments[i], types[i].dtype) for i in kept])
        example_by_lowering[lowered] = record_example(values, values.inputs, "main")

    def note_text(text: str, lowered: Any, *positional: Any, **named: Any) -> None:
        link(text, [example_by_lowering[lowered]])

    def note_module(module: Any, lowered: Any, *positional: Any, **named: Any) -> None:
        follow_module(module, "main", example_by_lowering[lowered])

    after(stages.Traced, "lower", note_lowering)
    after(stages.Lowered, "as_text", note_text)
    after(stages.Lowered, "compiler_ir", note_module)


def watch_export(export: Any) -> None:
    def note_export(exported: Any, lowered: Any, *positional: Any, **named: Any) -> None:
        link(exported.mlir_module_serialized, [example_by_lowering[lowered]])

    def note_text(text: Any, exported: Any, *positional: Any, **named: Any) -> None:
        link(text, sources_of(exported.mlir_module_serialized))

    after(export, "_export_lowered", note_export)
    after(export.Exported, "mlir_module", note_text)


WATCHERS: Watchers = {
    "jax._src.pjit": watch_tracing,
    "jax._src.stages": watch_stages,
    "jax._src.export._export": watch_export,
}
