"""Finds other ways to compute a Torch op: PyTorch's own definitions of it, and the identities of this project."""

import ast
import inspect
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

import torch
from elements import Array
from errors import UnsupportedError
from mlir_text import Decomposition, Replacement, how_of
from program import Program, Value
from torch._decomp import decomposition_table
from torch._dynamo.source import ConstantSource
from torch._subclasses.fake_tensor import FakeTensorMode
from torch.fx.experimental.proxy_tensor import make_fx
from torch.fx.experimental.symbolic_shapes import DimDynamic, ShapeEnv
from torch_graphs import GraphWriter
from torch_identities import IDENTITIES
from torch_runs import Run
from torch_source import function_of, overload_named
from torch_values import dtype_named

# A definition may treat some sizes specially. It is traced with each of these for the dynamic dimensions, and is used
# only if that always gives the same ops.
EXAMPLE_SIZES = (5, 13, 67, 521)
# PyTorch registers a kernel that only calls other ops under one of these keys.
IMPLICIT = torch.DispatchKey.CompositeImplicitAutograd
EXPLICIT = (torch.DispatchKey.CompositeExplicitAutograd, torch.DispatchKey.CompositeExplicitAutogradNonFunctional)


def definitions_of(op: Any) -> Iterator[tuple[str, Decomposition]]:
    """Yields each of PyTorch's definitions as the source that patch.py would hold. That very source is then traced."""

    def entry(source: str, *imports: str) -> Decomposition:
        return {"table": {f"torch.ops.{op}": source}, "imports": list(imports), "functions": []}

    def kernel(key: Any) -> Decomposition:
        return entry(f"partial({name}._op_dk, torch.DispatchKey.{key.name})", "from functools import partial")

    name = f"torch.ops.{op}"
    if op.namespace == "prims":
        yield "as its equal in aten", entry(f"{name}.impl_aten")
    # `op.decompose` would find these kernels too, but an export makes it call the table's entry, and so itself.
    if IMPLICIT in op.py_kernels:
        yield "as PyTorch defines it", entry(f"{name}.py_kernels[torch.DispatchKey.{IMPLICIT.name}]")
    elif op.has_kernel_for_dispatch_key(IMPLICIT):
        yield "as PyTorch defines it", kernel(IMPLICIT)
    if op in decomposition_table:
        table = "from torch._decomp import decomposition_table"
        yield "as PyTorch decomposes it", entry(f"decomposition_table[{name}]", table)
    for key in filter(op.has_kernel_for_dispatch_key, EXPLICIT):
        yield "as PyTorch computes it", kernel(key)


def identities_of(op: Any) -> Iterator[tuple[str, Decomposition]]:
    for function, ops in IDENTITIES.items():
        if str(op).removeprefix("aten.").removesuffix(".default") in ops.split():
            sources = sources_of(function)
            entry: Decomposition = {
                "table": {f"torch.ops.{op}": function.__name__},
                "imports": [
                    *(["import math"] if any("math." in each for each in sources) else []),
                    "from typing import Any",
                    "from torch import Tensor",
                ],
                "functions": sources,
            }
            yield how_of(function), entry


def sources_of(function: Any) -> list[str]:
    """Returns the source of a function, after that of each function of its module that it calls."""
    source = inspect.getsource(function)
    calls = (node.func for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Call))
    called = (function.__globals__.get(callee.id) for callee in calls if isinstance(callee, ast.Name))
    helpers = [each for each in called if inspect.isfunction(each) and each is not function]
    return list(dict.fromkeys([*(text for helper in helpers for text in sources_of(helper)), source]))


def replacements(program: Program, _inputs: list[Array], source: str) -> list[Replacement]:
    """Returns the replacements of the function's last op. The ops before that one compute its settings."""
    kind = program.entry["blocks"][0]["ops"][-2]["name"]
    op = overload_named(kind)
    found: list[Replacement] = []
    for how, decomposition in {"definitions": definitions_of, "identities": identities_of}[source](op):
        # A definition that cannot be traced with these operands, or be written in MLIR, is no way past the failure.
        with suppress(Exception):
            scope: dict[str, Any] = {"torch": torch}
            exec("\n".join([*decomposition["imports"], *decomposition["functions"]]), scope)
            prims: set[Any] = set()
            text = general_text(program, op, eval(decomposition["table"][f"torch.ops.{op}"], scope), prims)
            decomposition["table"] |= {
                f"torch.ops.{prim}": f"torch.ops.{prim}.impl_aten" for prim in sorted(prims, key=str)
            }
            is_circular = source == "definitions" and f'"{kind}"' in (text or "")
            if text and not is_circular and all(text != each["text"] for each in found):
                found.append({"how": how, "text": text, "decomposition": decomposition})
    return found


def general_text(program: Program, op: Any, definition: Callable[..., Any], prims: set[Any]) -> str | None:
    """Traces a definition, and returns its text unless it depends on the size of a dynamic dimension."""
    args = program.entry["blocks"][0]["args"]
    if all(arg["type"]["shape"] is not None and None not in arg["type"]["shape"] for arg in args):
        return traced_text(program, op, definition, prims, lambda _: 0)
    # Sizes that differ from axis to axis are tried first, so that a definition cannot take them to be equal.
    for step in (2, 0):
        texts = []
        for size in EXAMPLE_SIZES:
            with suppress(Exception):
                texts.append(traced_text(program, op, definition, prims, lambda axis: size - step * (axis + 1)))  # noqa: B023
        if len(texts) > 1:
            return texts[0] if len(set(texts)) == 1 else None
    return None


class TracedRun(Run):
    """Makes each call without looking at its results, which have symbolic sizes."""

    def call(self, number: int, function: Callable[..., Any], /, *args: Any, **named: Any) -> Any:
        is_size = self.calls[number]["name"] == "torch.aten.size.int"
        return args[0].size(*args[1:], **named) if is_size else function(*args, **named)


class Substituting(TracedRun):
    """Calls a definition in place of the function's last op."""

    def __init__(self, op: Any, definition: Callable[..., Any]) -> None:
        super().__init__()
        self.op, self.definition = op, definition

    def call(self, number: int, function: Callable[..., Any], /, *args: Any, **named: Any) -> Any:
        if number < len(self.calls) - 1:
            return super().call(number, function, *args, **named)
        # A definition may name its parameters differently from the op's schema.
        formals = [formal for formal in self.op._schema.arguments[len(args) :] if not formal.kwarg_only]
        while formals and formals[-1].name not in named:
            formals.pop()
        rest = [named.pop(formal.name, formal.default_value) for formal in formals]
        results = self.definition(*args, *rest, **named)
        if results is NotImplemented:
            raise UnsupportedError("the definition does not cover these operands")
        return results


def traced_text(
    program: Program, op: Any, definition: Callable[..., Any], prims: set[Any], size_at: Callable[[int], int]
) -> str:
    """IREE lacks most `prims` ops, so each is replaced by its equal in `aten`, and is added to `prims`."""
    forward, run = function_of(program), Substituting(op, definition)
    mode = FakeTensorMode(shape_env=ShapeEnv(), allow_non_fake_inputs=True)
    with mode:
        args = [example_of(arg, mode.shape_env, size_at) for arg in program.entry["blocks"][0]["args"]]

    def in_aten(prim: Any) -> Callable[..., Any]:
        def call(*args: Any, **named: Any) -> Any:
            prims.add(prim)
            return prim.impl_aten(*args, **named)

        return call

    every_prim = (getattr(torch.ops.prims, name).default for name in torch.ops.prims)
    table = {prim: in_aten(prim) for prim in every_prim if hasattr(prim, "impl_aten")}
    with torch.no_grad():
        module = make_fx(lambda *each: forward(run, each), table, "symbolic", _allow_non_fake_inputs=True)(*args)
        if any(hasattr(node.target, "_schema") and node.target._schema.is_mutable for node in module.graph.nodes):
            module = make_fx(torch.func.functionalize(module), None, "symbolic", _allow_non_fake_inputs=True)(*args)
    return GraphWriter(program.entry, module).function()


def example_of(arg: Value, shapes: Any, size_at: Callable[[int], int]) -> Any:
    """Returns a tensor without data, or a symbolic integer. `size_at` counts axes from the end, starting at -1."""

    def symbol(size: int) -> Any:
        source = ConstantSource(f"size{len(shapes.var_to_range)}")
        return shapes.create_symintnode(shapes.create_symbol(size, source, DimDynamic.DYNAMIC), hint=size)

    shape = arg["type"]["shape"] or []
    if arg["type"]["text"] == "!torch.int":
        return symbol(size_at(-1))
    sizes = [symbol(size_at(axis - len(shape))) if size is None else size for axis, size in enumerate(shape)]
    return torch.empty(sizes, dtype=dtype_named(arg["type"]["element"]))


def export_with(program: Program, inputs: list[Array], script: str) -> str:
    """Exports the program as a user would export their model with patch.py, whose text is `script`."""
    scope: dict[str, Any] = {}
    exec(script, scope)
    forward, args = function_of(program), program.entry["blocks"][0]["args"]

    class Model(torch.nn.Module):  # type: ignore[misc]
        def forward(self, *tensors: Any) -> Any:
            return forward(TracedRun(), tensors)

    dynamic = tuple(
        {axis: torch.export.Dim.AUTO for axis, size in enumerate(arg["type"]["shape"] or []) if size is None}
        for arg in args
    )
    tensors = tuple(map(Run().tensor, inputs, args))
    exported = torch.export.export(Model(), tensors, dynamic_shapes=(dynamic,) if any(dynamic) else None)
    return GraphWriter(program.entry, exported.run_decompositions(scope["DECOMPOSITIONS"]).module()).function()
