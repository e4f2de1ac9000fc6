"""Translates Torch ops into Python source, which is both run to get the reference values and put into repro.py."""

import itertools
import keyword
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import torch
from elements import Array
from errors import UnsupportedError, framework_judges
from literals import array_source, number_source
from program import Block, Op, Program, Value, check_shape

VERSION: str = torch.__version__.split("+")[0]
CHECK_NEEDS_INPUTS = True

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
    Without one, the source is for `evaluate`: it checks each op, and reads constants from the list `constants`.
    """

    def __init__(self, program: Program, folder: Path | None = None) -> None:
        self.program = program
        self.folder = folder
        self.constants: list[torch.Tensor] = []
        self.names: dict[int, str] = {}
        self.numbers = itertools.count()

    def function(self) -> str:
        block = self.program.entry["blocks"][0]
        args = [f"x{i}" for i in range(len(block["args"]))]
        lines, results = self.block(block, args)
        return "\n".join([f"def forward({', '.join(args)}):", *indented([*lines, f"return [{', '.join(results)}]"])])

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
        return [f"with framework_judges(): {line}" if name in STATEMENTS and not self.folder else line]

    def branch(self, block: Block, args: list[str], targets: list[str]) -> list[str]:
        lines, results = self.block(block, args)
        return indented([*lines, assignment(targets, results)])

    def expression(self, op: Op) -> str:
        if op["name"] in STATEMENTS:
            return STATEMENTS[op["name"]].format(*self.operands(op))
        if (array := self.program.constant(op)) is not None:
            return self.constant(array, op["results"][0])
        call = call_source(op["name"], self.operands(op))
        shapes = [value["type"]["shape"] for value in op["results"]]
        return call if self.folder else f"checked({op['name']!r}, {shapes}, lambda: {call})"

    def constant(self, array: Array, value: Value) -> str:
        if self.folder:
            source = array_source(array, self.folder, f"constant-{next(self.numbers)}.npy")
            return f"torch.from_numpy({source}){'.bfloat16()' * is_bf16(value)}"
        self.constants.append(to_tensor(array, value))
        return f"constants[{len(self.constants) - 1}]"

    def operands(self, op: Op) -> list[str]:
        return [self.names[value["id"]] for value in op["operands"]]

    def bind(self, op: Op, sources: list[str]) -> list[str]:
        self.names.update(zip((value["id"] for value in op["results"]), sources, strict=True))
        return []


def indented(lines: list[str]) -> list[str]:
    return [f"    {line}" for line in lines]


def assignment(targets: list[str], sources: list[str]) -> str:
    return f"{', '.join(targets)} = {', '.join(sources)}" if targets else "pass"


def call_source(name: str, operands: list[str]) -> str:
    """Writes a call as a person would: tensors are passed by position, and settings by name."""
    try:
        _, namespace, packet_name, overload = [*name.split("."), "default"][:4]
        packet = getattr(getattr(torch.ops, namespace), packet_name)
        formals = getattr(packet, overload)._schema.arguments
    except (AttributeError, ValueError, RuntimeError):
        raise UnsupportedError(f"PyTorch has no op {name}") from None
    # A few ops read or write a file that the program names. They are refused, since the program may be untrusted.
    if any(formal.name == "filename" for formal in formals):
        raise UnsupportedError(f"{name} uses a file")
    is_clear = overload == "default" and set(packet.overloads()) <= {"default", "out"}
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
    return f"torch.ops.{namespace}.{packet_name}{'' if is_clear else f'.{overload}'}({', '.join(words)})"


def is_bf16(value: Value) -> bool:
    return value["type"]["element"] == "bf16"


def to_tensor(array: Array, value: Value) -> Any:
    if "tensor" not in value["type"]["text"]:
        return array.item()
    tensor = torch.from_numpy(array.copy())
    return tensor.bfloat16() if is_bf16(value) else tensor


def checked(op: str, shapes: list[list[int | None] | None], call: Callable[[], Any]) -> Any:
    """Runs one op, and compares the shapes of its results with those that the program declares."""
    with framework_judges(op):
        result = call()
    for each, shape in zip(result if len(shapes) > 1 else [result], shapes, strict=False):
        if isinstance(each, torch.Tensor):
            check_shape(op, tuple(each.shape), shape)
    return result


def evaluate(program: Program, inputs: list[Array]) -> list[Array]:
    writer = SourceWriter(program)
    scope: dict[str, Any] = {"torch": torch, "np": np, "constants": writer.constants}
    scope |= {"checked": checked, "framework_judges": framework_judges}
    exec(writer.function(), scope)
    with torch.no_grad():
        results = scope["forward"](*map(to_tensor, inputs, program.entry["blocks"][0]["args"]))
    tensors = (torch.as_tensor(result) for result in results)
    return [(tensor.float() if tensor.dtype == torch.bfloat16 else tensor).numpy(force=True) for tensor in tensors]


def check(program: Program, inputs: list[Array]) -> None:
    evaluate(program, inputs)


def export(program: Program, inputs: list[Array], folder: Path, only_checks: bool) -> str:
    args = program.entry["blocks"][0]["args"]
    tensors = [f"torch.from_numpy(inputs[{i}]){'.bfloat16()' * is_bf16(arg)}" for i, arg in enumerate(args)]
    given = ", ".join(tensors) if any(map(is_bf16, args)) else "*map(torch.from_numpy, inputs)"
    widens = any(map(is_bf16, program.entry["blocks"][0]["ops"][-1]["operands"]))
    return f"""import torch


{SourceWriter(program, folder).function()}


def reference(*inputs):
    return [result{".float()" * widens}.numpy() for result in forward({given})]
"""
