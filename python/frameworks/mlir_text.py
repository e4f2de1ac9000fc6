"""Writes a function in MLIR's generic form, which mlir-shrink parses and puts in the place of an op."""

import itertools
from collections.abc import Iterable, Sequence
from typing import NamedTuple, TypedDict

import numpy as np
from elements import Array, to_bytes
from program import Op


class Written(NamedTuple):
    """A value of the function that is being written."""

    name: str
    type: str


class Decomposition(TypedDict):
    """The entries that patch.py needs in order to make the same change while a PyTorch model is exported."""

    # Each key is an expression for an op, and each value an expression for the function that takes its place.
    table: dict[str, str]
    # The imports and the functions that those expressions use.
    imports: list[str]
    functions: list[str]


class Replacement(TypedDict):
    # The words that follow the op's name in a description of the change.
    how: str
    # A function with the signature of the one that holds the op.
    text: str
    decomposition: Decomposition | None


def how_of(identity: object) -> str:
    """Turns an identity's docstring into the words that follow the op's name."""
    sentence = identity.__doc__ or ""
    return sentence[0].lower() + sentence[1:-1]


def vtensor(shape: Iterable[int | None], element: str) -> str:
    return f"!torch.vtensor<[{','.join('?' if size is None else str(size) for size in shape)}],{element}>"


def float_literal(value: float, element: str) -> str:
    # MLIR reads an infinity or a NaN only as a bit pattern.
    bits = to_bytes(np.array(value), element)[::-1].hex().upper()
    return f"{value:.17e} : {element}" if np.isfinite(value) else f"0x{bits} : {element}"


def dense_literal(array: Array, element: str) -> str:
    """Floats are written as bytes, and integers as numbers, because mlir-shrink may read those as sizes."""
    elements = (
        str(array.tolist()).lower() if array.dtype.kind in "biu" else f'"0x{to_bytes(array, element).hex().upper()}"'
    )
    return f"dense<{elements if array.size else ''}> : tensor<{''.join(f'{size}x' for size in array.shape)}{element}>"


def type_list(values: Sequence[Written]) -> str:
    return ", ".join(value.type for value in values)


class FunctionWriter:
    """Writes a function with the name and the signature of `entry`."""

    def __init__(self, entry: Op) -> None:
        self.entry = entry
        self.args = [Written(f"%arg{i}", arg["type"]["text"]) for i, arg in enumerate(entry["blocks"][0]["args"])]
        self.result_types = [value["type"]["text"] for value in entry["blocks"][0]["ops"][-1]["operands"]]
        self.lines: list[str] = []
        self.numbers = itertools.count()

    def op(self, name: str, operands: Sequence[Written], types: Sequence[str], attributes: str = "") -> list[Written]:
        results = [Written(f"%{next(self.numbers)}", each) for each in types]
        defined = f"{', '.join(result.name for result in results)} = " if results else ""
        used = ", ".join(operand.name for operand in operands)
        signature = f"({type_list(operands)}) -> ({type_list(results)})"
        self.lines.append(f'{defined}"{name}"({used}) {{{attributes}}} : {signature}')
        return results

    def text(self, results: Sequence[Written]) -> str:
        self.op("func.return", results, [])
        args = ", ".join(f"{arg.name}: {arg.type}" for arg in self.args)
        attributes = ", ".join(f"{key} = {self.entry['attributes'][key]}" for key in ("function_type", "sym_name"))
        return "\n".join(['"func.func"() ({', f"^bb0({args}):", *self.lines, f"}}) {{{attributes}}} : () -> ()", ""])
