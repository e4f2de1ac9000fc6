"""Translates Torch ops into Python source, which is both run to get the reference values and put into repro.py."""

import importlib
import itertools
import keyword
import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import torch
from elements import SMALL_FLOATS, Array
from errors import UnsupportedError
from literals import array_source, number_source
from program import Block, Op, Program, Value

# PyTorch's names for the float types that NumPy lacks.
NARROW_TYPES = {"bf16": "bfloat16"} | {element: name for element, name in SMALL_FLOATS.items() if hasattr(torch, name)}
# PyTorch registers the ops of these namespaces only when a module is imported.
REGISTERING_MODULES = {"quantized_decomposed": "torch.ao.quantization.fx._decomposed"}
# A tensor in MLIR has no strides, so these ops accept any operand there. PyTorch wants a contiguous one.
VIEWS = re.compile(r"torch\.aten\.(_unsafe_view|view|view\.dtype|view_as_complex)$")

# The members of PyTorch's enumerations, in the order of their numbers. A member that is not listed stays a number.
ENUMERATIONS = {
    "ScalarType": "uint8 int8 int16 int32 int64 float16 float32 float64 complex32 complex64 complex128 bool "
    "qint8 quint8 qint32 bfloat16",
    "Layout": "strided sparse_coo",
    "MemoryFormat": "contiguous_format preserve_format channels_last channels_last_3d",
}
# Python templates for ops that PyTorch has no schema for. An expression is inlined wherever its result is used.
EXPRESSIONS = {
    "torch.constant.none": "None",
    "torch.prim.ListConstruct": "[{all}]",
    "torch.prim.TupleConstruct": "[{all}]",
    "torch.derefine": "{0}",
    "torch.prim.unchecked_cast": "{0}",
    "torch.tensor_static_info_cast": "{0}",
    "torch_c.from_builtin_tensor": "{0}",
    "torch_c.to_builtin_tensor": "{0}",
    "util.optimization_barrier": "{0}",
    "flow.tensor.tie_shape": "{0}",
    "tensor.dim": "{0}.shape[int({1})]",
}
# An op with no PyTorch schema that has effects or can fail gets a Python statement of its own.
STATEMENTS = {
    "torch.prim.ListUnpack": "{0}",
    "torch.prim.TupleUnpack": "{0}",
    "torch.copy.to_tensor": "{0}.clone()",
    "torch.copy.to_vtensor": "{0}.clone()",
    "torch.overwrite.tensor.contents": "{1}.copy_({0})",
    "torch.runtime.assert": "assert {0}",
}
# Shape hints only tell the compiler how dynamic sizes relate, so they are skipped.
HINTS = ("torch.symbolic_int", "torch.bind_symbolic_shape")


class SourceWriter:
    """Writes a program as a function `forward`.

    With a `folder`, the source is for people to read in repro.py, and large constants are saved in that folder.
    Without one, the source is for `evaluate`: the function then takes a `Run` (see torch_runs.py), which
    makes each call and each constant. The run finds those by their numbers in `calls` and `constants`.
    With `hoists`, the lines that make the constants go into `hoisted`, so that `forward` does not pay for them.
    """

    def __init__(self, program: Program, folder: Path | None = None, hoists: bool = False) -> None:
        self.hoists = hoists
        self.hoisted: list[str] = []
        self.program = program
        self.folder = folder
        self.calls: list[Op] = []
        self.constants: list[tuple[Array, Value]] = []
        self.modules = {"torch"}
        # A global that the program stores to becomes a variable, which starts each call with the initial value.
        stored = sorted({op["attributes"]["global"] for op in program.ops if op["name"] == "util.global.store"})
        self.variables = {symbol: f"state{i}" for i, symbol in enumerate(stored)}
        self.initial_values: dict[str, str] = {}
        self.names: dict[int, str] = {}
        self.numbers = itertools.count()

    def function(self) -> str:
        block = self.program.entry["blocks"][0]
        args = [f"x{i}" for i in range(len(block["args"]))]
        lines, results = self.block(block, args)
        starts = [f"{variable} = {source}" for variable, source in self.initial_values.items()]
        body = [*starts, *lines, f"return [{', '.join(results)}]"]
        formals, body = (args, body) if self.folder else (["run", *args], freeing_values(body))
        return "\n".join([f"def forward({', '.join(formals)}):", *indented(body)])

    def block(self, block: Block, args: list[str]) -> tuple[list[str], list[str]]:
        """Returns the block's lines of source, and an expression for each value that it yields."""
        self.names.update(zip((arg["id"] for arg in block["args"]), args, strict=True))
        *body, last = block["ops"]
        lines = [line for op in body for line in self.op(op)]
        return lines, self.operands(last)

    def op(self, op: Op) -> list[str]:
        name, operands = op["name"], self.operands(op)
        if name in HINTS:
            return self.bind(op, ["None"] * len(op["results"]))
        if name in EXPRESSIONS:
            return self.bind(op, [EXPRESSIONS[name].format(*operands, all=", ".join(operands))])
        if name.startswith("torch.constant."):
            value = self.program.attribute(op["attributes"]["value"])
            return self.bind(op, [repr(value) if isinstance(value, str) else number_source(value)])
        if name == "func.call":
            lines, results = self.block(self.program.symbol(op["attributes"]["callee"])["blocks"][0], operands)
            return lines + self.bind(op, results)
        if name == "util.global.store":
            return [f"{self.variables[op['attributes']['global']]} = {operands[0]}"]
        targets = [f"v{next(self.numbers)}" for _ in op["results"]]
        self.bind(op, targets)
        if name == "torch.prim.If":
            then, otherwise = (self.branch(block, [], targets) for block in op["blocks"])
            return [f"if {operands[0]}:", *then, "else:", *otherwise]
        if name == "torch.prim.Loop":
            counter, goes_on = (f"{stem}{next(self.numbers)}" for stem in ("i", "go"))
            body = self.branch(op["blocks"][0], [counter, *targets], [goes_on, *targets])
            head = [f"for {counter} in range({operands[0]}):", f"    if not {goes_on}:", "        break"]
            return [assignment([goes_on, *targets], operands[1:]), *head, *body]
        target = f"[{', '.join(targets)}]" if name.endswith("Unpack") else ", ".join(targets)
        line = f"{target} = {self.expression(op)}" if targets else self.expression(op)
        return [f"with run.judged(): {line}" if name in STATEMENTS and not self.folder else line]

    def branch(self, block: Block, args: list[str], targets: list[str]) -> list[str]:
        lines, results = self.block(block, args)
        return indented([*lines, assignment(targets, results)])

    def expression(self, op: Op) -> str:
        if op["name"] in STATEMENTS:
            return STATEMENTS[op["name"]].format(*self.operands(op))
        if (array := self.program.constant(op)) is not None:
            variable = self.variables.get(op["attributes"].get("global", ""))
            if variable and variable not in self.initial_values:
                self.initial_values[variable] = self.constant(array, op["results"][0])
            return variable or self.constant(array, op["results"][0])
        if module := REGISTERING_MODULES.get(op["name"].removeprefix("torch.").partition(".")[0]):
            self.modules.add(importlib.import_module(module).__name__)
        operands = self.operands(op)
        if VIEWS.match(op["name"]):
            operands[0] = f"{operands[0]}.contiguous()"
        callee, words = call_source(op["name"], operands)
        if self.folder:
            return f"{callee}({', '.join(words)})"
        self.calls.append(op)
        return f"run.call({', '.join([str(len(self.calls) - 1), callee, *words])})"

    def constant(self, array: Array, value: Value) -> str:
        if self.folder:
            source = array_source(array, self.folder, f"constant-{next(self.numbers)}.npy")
            tensor, name = f"torch.from_numpy({source}){narrowing(value)}", f"c{len(self.hoisted)}"
            self.hoisted.append(f"{name} = {tensor}")
            return name if self.hoists else tensor
        self.constants.append((array, value))
        return f"run.constant({len(self.constants) - 1})"

    def operands(self, op: Op) -> list[str]:
        return [self.names[value["id"]] for value in op["operands"]]

    def bind(self, op: Op, sources: list[str]) -> list[str]:
        self.names.update(zip((value["id"] for value in op["results"]), sources, strict=True))
        return []


def function_of(program: Program) -> Callable[[Any, Iterable[Any]], list[Any]]:
    """Returns the program as a function of a `Run` and the arguments."""
    writer = SourceWriter(program)
    scope: dict[str, Any] = {"torch": torch}
    exec(writer.function(), scope)

    def forward(run: Any, args: Iterable[Any]) -> list[Any]:
        run.calls, run.constants = writer.calls, writer.constants
        results: list[Any] = scope["forward"](run, *args)
        return results

    return forward


def indented(lines: list[str]) -> list[str]:
    return [f"    {line}" for line in lines]


def assignment(targets: list[str], sources: list[str]) -> str:
    return f"{', '.join(targets)} = {', '.join(sources)}" if targets else "pass"


def overload_named(name: str) -> Any:
    try:
        _, namespace, packet, overload = [*name.split("."), "default"][:4]
        op = getattr(getattr(getattr(torch.ops, namespace), packet), overload)
        formals = op._schema.arguments
    except (AttributeError, ValueError, RuntimeError):
        raise UnsupportedError(f"PyTorch has no op {name}") from None
    # A few ops read or write a file that the program names. They are refused, since the program may be untrusted.
    if any(formal.name == "filename" for formal in formals):
        raise UnsupportedError(f"{name} uses a file")
    return op


def call_source(name: str, operands: list[str]) -> tuple[str, list[str]]:
    """Writes a callee and its arguments as a person would: tensors are passed by position, and settings by name."""
    op = overload_named(name)
    formals, packet = op._schema.arguments, op.overloadpacket
    is_clear = op._overloadname == "default" and set(packet.overloads()) <= {"default", "out"}
    words: list[str] = []
    can_name = all(not keyword.iskeyword(formal.name) for formal in formals)
    is_named = False
    for position, (formal, operand) in enumerate(zip(formals, operands, strict=False)):
        is_setting = position > 0 and can_name and formal.name != "self" and "Tensor" not in str(formal.type)
        is_named = is_named or is_setting or formal.kwarg_only
        enumeration = re.sub(r"Optional\[(.*)]", r"\1", str(formal.real_type))
        names = ENUMERATIONS.get(enumeration, "").split()
        source = f"torch.{names[int(operand)]}" if operand.isdigit() and int(operand) < len(names) else operand
        # A model that was exported on a GPU still names that device, but the reference runs on the CPU.
        source = "'cpu'" if enumeration == "Device" and operand != "None" else source
        if not (is_named and formal.has_default_value() and source == repr(formal.default_value)):
            words.append(f"{formal.name}={source}" if is_named else source)
    return f"torch.ops.{packet if is_clear else op}", words


def narrowing(value: Value) -> str:
    """Returns the method call that gives a tensor from NumPy the value's type, if NumPy lacks that type."""
    narrow = NARROW_TYPES.get(value["type"]["element"] or "")
    return f".to(torch.{narrow})" if narrow else ""


def freeing_values(lines: list[str]) -> list[str]:
    """Deletes each variable after its last use, so that a run does not hold all of a model's tensors at once."""
    last_uses = {name: i for i, line in enumerate(lines) for name in re.findall(r"\bv\d+\b", line)}
    defined = {match[1] for line in lines if (match := re.match(r"(v\d+) = ", line))}
    freed: list[str] = []
    for i, line in enumerate(lines):
        dead = {name for name in re.findall(r"\bv\d+\b", line) if last_uses[name] == i and name in defined}
        is_simple = re.match(r"v\d+ = ", line)
        freed += [line, f"del {', '.join(sorted(dead))}"] if dead and is_simple else [line]
    return freed
