"""Catches the example inputs of PyTorch's exports.

iree-turbine and torch-mlir both call `torch.export.export`, and later hand the program to an `FxImporter`. The inputs
are copied at the first step, because the script may run its model on them in between. The second step names the
function.
"""

from __future__ import annotations

import contextlib
import functools
import inspect
import sys
import weakref
from typing import Any

from .examples import follow_module, record_example
from .imports import Watchers, after
from .values import Values

values_by_program: weakref.WeakKeyDictionary[Any, Values] = weakref.WeakKeyDictionary()


def leaves_of(tree: Any) -> list[Any]:
    return list(sys.modules["torch.utils._pytree"].tree_flatten(tree)[0])


def values_of(program: Any) -> Values:
    """A program that was loaded from a file has had no export in this process, but it has its example inputs."""
    if program not in values_by_program:
        values_by_program[program] = Values(leaves_of(program.example_inputs))
    return values_by_program[program]


def watch_export(export: Any) -> None:
    def note_export(program: Any, *positional: Any, **named: Any) -> None:
        values_of(program)

    def note_decomposition(result: Any, program: Any, *positional: Any, **named: Any) -> None:
        values_by_program[result] = values_of(program)

    after(export, "export", note_export)
    after(export.ExportedProgram, "run_decompositions", note_decomposition)


def without_constants(program: Any) -> list[str | None]:
    """An export specializes the program on each argument that is neither a tensor nor a dynamic integer."""
    specs = [spec for spec in program.graph_signature.input_specs if spec.kind.name == "USER_INPUT"]
    inputs = values_of(program).inputs
    return [inputs[i] for i, spec in enumerate(specs) if type(spec.arg).__name__ != "ConstantArgument"]


def watch_importer(module: Any) -> None:
    def note_import(function: Any, importer: Any, prog: Any, *positional: Any, **named: Any) -> None:
        values, name = values_of(prog), function.attributes["sym_name"].value
        # `import_frozen_program` keeps the constants as arguments, and `import_program` drops them.
        keeps_constants = len(function.regions[0].blocks[0].arguments) == len(values.inputs)
        inputs = values.inputs if keeps_constants else without_constants(prog)
        follow_module(function, name, record_example(values, inputs, name))

    for name in ("import_program", "import_frozen_program"):
        after(module.FxImporter, name, note_import)


def traced_tensors(model: Any, args: Any = (), *positional: Any, kwargs: Any = None, **named: Any) -> list[Any]:
    """The tracing exporter orders the inputs as `forward` declares them, and takes a final dict as keywords."""
    given = list(args) if isinstance(args, (tuple, list)) else [args]
    keywords = {**(given.pop() if given and isinstance(given[-1], dict) else {}), **(kwargs or {})}
    if keywords:
        given = list(inspect.signature(model.forward).bind(*given, **keywords).arguments.values())
    torch = sys.modules["torch"]
    leaves = [leaf for leaf in leaves_of(given) if isinstance(leaf, (torch.Tensor, int, float))]
    return [torch.as_tensor(leaf) for leaf in leaves]


def watch_onnx(onnx: Any) -> None:
    export = onnx.export

    @functools.wraps(export)
    def export_watched(*positional: Any, **named: Any) -> Any:
        traced = None
        with contextlib.suppress(Exception):
            # Tracing runs the model on the real tensors, which may change them.
            traced = Values(traced_tensors(*positional, **named))
        result = export(*positional, **named)
        with contextlib.suppress(Exception):
            if (program := getattr(result, "exported_program", None)) is not None:
                record_example(values_of(program), without_constants(program), None)
            elif traced:
                record_example(traced, traced.inputs, None)
        return result

    onnx.export = export_watched


WATCHERS: Watchers = {
    "torch.export": watch_export,
    "torch.onnx": watch_onnx,
    "iree.compiler.extras.fx_importer": watch_importer,
    "torch_mlir.extras.fx_importer": watch_importer,
}
