"""The JSON form in which mlir-shrink sends a program, and the decoding of its attributes into Python values."""

import json
import math
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, TypedDict

import numpy as np
from elements import Array, dtype_of, from_bytes
from errors import ObjectionError, UnsupportedError


class Type(TypedDict):
    text: str
    # `shape` and `element` are None unless the type is a tensor of known rank. A dynamic dimension is None too.
    shape: list[int | None] | None
    element: str | None


class Value(TypedDict):
    id: int
    type: Type


class Block(TypedDict):
    args: list[Value]
    ops: list["Op"]


class Op(TypedDict):
    # For a `torch.operator`, the name of the op that it wraps.
    name: str
    operands: list[Value]
    results: list[Value]
    # Each value is the text that MLIR prints. A large literal is replaced by `⟦start:end⟧`, a byte range of `blobFile`.
    attributes: dict[str, str]
    # The list holds the first block of each of the op's regions.
    blocks: list[Block]


class ProgramData(TypedDict):
    text: str
    entry: str
    symbols: dict[str, Op]
    resources: dict[str, str]
    blobFile: str | None
    # The values of iree-run-module's `--parameters` flags.
    parameters: list[str]


PLACEHOLDER = re.compile(r"⟦(\d+):(\d+)⟧")
DENSE = re.compile(r"(dense|dense_resource)<(.*)> : tensor<((?:\d+x)*)(.+)>", re.DOTALL)
PARAMETER = re.compile(r'#\w+\.parameter\.named<(?:"(.*?)"::)?"(.*?)".*> : tensor<((?:\d+x)*)(.+)>')
STRING = re.compile(r'"(?:[^"\\]|\\.)*"')


def check_shape(op: str, shape: tuple[int, ...], declared: list[int | None] | None) -> None:
    """No MLIR verifier checks the result shapes of Torch and ONNX ops, so an edit can leave a wrong shape behind."""
    if declared is None:
        return
    if len(shape) != len(declared) or any(want not in (None, size) for size, want in zip(shape, declared, strict=True)):
        message = f"{op} gives the shape {list(shape)}, and the program says {declared}"
        raise ObjectionError(message.replace("None", "?"))


def check_element(position: int, given: str, declared: str | None) -> None:
    """Compares a result's element type with the program's. `given` is spelled as in MLIR, and signedness is ignored."""
    if declared is not None and given.lstrip("su") != declared.replace("index", "i64").lstrip("su"):
        raise ObjectionError(f"result {position} has the element type {given}, and the program says {declared}")


def all_ops(ops: list[Op]) -> Iterator[Op]:
    for op in ops:
        yield op
        for block in op["blocks"]:
            yield from all_ops(block["ops"])


class Program:
    def __init__(self, data: ProgramData) -> None:
        self.data = data
        forget_other_weights(data["blobFile"])
        self.entry = data["symbols"][data["entry"]]

    def symbol(self, reference: str) -> Op:
        return self.data["symbols"][reference.lstrip("@").strip('"')]

    @property
    def ops(self) -> Iterator[Op]:
        return all_ops(list(self.data["symbols"].values()))

    @property
    def text(self) -> str:
        return with_blobs(self.data["text"], self.data["blobFile"]).encode("latin1").decode()

    def attribute(self, text: str) -> Any:
        """Decodes an attribute's text into a number, a string, an array, or a list of those."""
        if match := DENSE.fullmatch(text):
            kind, literal, sizes, element = match.groups()
            if kind == "dense":
                return decode_dense(literal, sizes, element, self.data["blobFile"])
            if literal not in self.data["resources"]:
                raise UnsupportedError("the weights were left out of the file")
            # A resource starts with four bytes that give its alignment.
            return decode_dense(self.data["resources"][literal], sizes, element, self.data["blobFile"], 4)
        if match := PARAMETER.fullmatch(text):
            scope, key, sizes, element = match.groups()
            data = read_parameter(tuple(self.data["parameters"]), scope or "", key)
            return from_bytes(data, element, math.prod(shape_of(sizes))).reshape(shape_of(sizes))
        if text.startswith("["):
            return [self.attribute(item.strip()) for item in re.findall(rf"(?:{STRING.pattern}|[^,])+", text[1:-1])]
        if text.startswith('"'):
            return re.sub(rb"\\([0-9A-F]{2}|\\)", unescape, text[1:-1].encode("latin1")).decode(errors="replace")
        literal, _, element = text.partition(" : ")
        return number(literal, element)

    def constant(self, op: Op) -> Array | None:
        """Returns the op's value if the op is a constant or loads one from a global, and otherwise None."""
        attributes = op["attributes"]
        if op["name"] == "util.global.load":
            attributes = self.symbol(attributes["global"])["attributes"]
        elif op["name"] not in ("torch.vtensor.literal", "torch.tensor.literal", "onnx.Constant", "arith.constant"):
            return None
        text = attributes.get("value") or attributes.get("torch.onnx.value") or attributes.get("initial_value")
        return None if text is None else np.asarray(self.attribute(text))


def unescape(match: re.Match[bytes]) -> bytes:
    return b"\\" if match[1] == b"\\" else bytes.fromhex(match[1].decode())


def shape_of(sizes: str) -> list[int]:
    return [int(size) for size in sizes.split("x")[:-1]]


def number(literal: str, element: str) -> Any:
    is_float = element.startswith(("f", "bf"))
    # MLIR prints infinities and NaNs as hexadecimal bit patterns.
    if is_float and literal.startswith("0x"):
        return from_bytes(bytes.fromhex(literal[2:])[::-1], element).item()
    try:
        return float(literal) if is_float else json.loads(literal)
    except ValueError:
        raise UnsupportedError(f"the attribute {literal[:80]} cannot be passed to it") from None


def with_blobs(text: str, path: str | None) -> str:
    def read(match: re.Match[str]) -> str:
        with open(path or "", "rb") as file:
            file.seek(int(match[1]))
            return file.read(int(match[2]) - int(match[1])).decode("latin1")

    return PLACEHOLDER.sub(read, text)


# Most candidates of one reduction have the same weights, so decoded weights are cached.
@lru_cache(maxsize=4096)
def decode_dense(literal: str, sizes: str, element: str, path: str | None, skipped: int = 0) -> Array:
    literal, shape = with_blobs(literal, path), shape_of(sizes)
    count = int(np.prod(shape))
    if literal.startswith('"0x'):
        data = bytes.fromhex(literal[3:-1])[skipped:]
        if element == "i1" and len(data) < count:
            data = np.resize(np.unpackbits(np.frombuffer(data, np.uint8), bitorder="little"), count).tobytes()
        flat = from_bytes(data, element, count if len(data) == (count + 1) // 2 else 0)
    else:
        part = element.removeprefix("complex<").removesuffix(">")
        numbers = [number(word, part) for word in re.findall(r"[^\s,()\[\]]+", literal)]
        flat = np.array(numbers).astype(dtype_of(part)).view(dtype_of(element))
    return np.full(shape, flat[0], flat.dtype) if flat.size == 1 else flat.reshape(shape)


@lru_cache(maxsize=1)
def forget_other_weights(path: str | None) -> None:
    """Empties the cache of weights whenever the path changes, because one process serves many jobs of a batch."""
    if path is not None:
        decode_dense.cache_clear()


def read_parameter(flags: tuple[str, ...], scope: str, key: str) -> bytes:
    for flag in flags:
        own_scope, _, path = flag.rpartition("=")
        if own_scope == scope and (entry := parameters_in(path).get(key)):
            return (
                bytes(entry.splat_pattern) * (entry.length // len(entry.splat_pattern))
                if entry.is_splat
                else bytes(entry.file_view)
            )
    raise UnsupportedError(f"no --parameters file in --run has the parameter {key}")


@lru_cache
def parameters_in(path: str) -> dict[str, Any]:
    from iree.runtime import ParameterIndex

    index = ParameterIndex()
    index.load(path)
    return dict(index.items())
