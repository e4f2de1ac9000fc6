"""Carries out the calls in the source that torch_source.py writes: as they are written, or widened to f64."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import torch
from elements import Array
from errors import ObjectionError, UnsupportedError, framework_judges
from program import Op, Value, check_shape
from rounding import STEPS, Noise
from torch.utils._pytree import tree_leaves, tree_map, tree_map_only
from torch_source import NARROW_TYPES

WIDER = dict.fromkeys((torch.bfloat16, torch.float16, torch.float32, torch.float64), torch.float64)
WIDER |= dict.fromkeys((torch.complex64, torch.complex128), torch.complex128)
DTYPES = {"bf16": torch.bfloat16, "f16": torch.float16, "f32": torch.float32, "complex<f32>": torch.complex64}

# The patterns below match an op's name without `torch.` and its namespace.
# The results of these ops depend on the bits of a type, so they always run in the declared types.
TYPE_BOUND = re.compile(r"view\.dtype|view_copy\.dtype|nextafter|nan_to_num")
CASTS = re.compile(r"(to|_to_copy|type_as|copy|convert_element_type)(\.|$)")
ARITHMETIC = re.compile(r"(add|sub|rsub|mul|arange|full|full_like|new_full|scalar_tensor)(\.|$)")
SUMS = re.compile(r"(sum|cumsum)(\.|$)")
# These ops only move, choose or compare values, so they add no rounding of their own.
EXACT = re.compile(
    r"(_unsafe_|new_)?("
    r"view\w*|reshape|(un)?flatten|expand\w*|broadcast\w*|permute|transpose|t|(un)?squeeze|as_strided|unfold|alias"
    r"|clone|contiguous|detach|lift_fresh_copy|slice\w*|select\w*|narrow|split\w*|chunk|unbind|cat|stack|repeat\w*|flip"
    r"|roll|tri[lu]|diagonal\w*|\w*pad\w*|index|index_select|gather|embedding|take|where|masked_\w+|(zeros|ones)(_like)?"
    r"|eq|ne|[lg][te]|is(nan|inf|finite)|logical_\w+|any|all|nonzero|bucketize|searchsorted|size|numel|item"
    r"|floor|ceil|trunc|round(?!\.decimals)|sign|signbit|abs|neg|relu|a?m(ax|in)|m(ax|in)imum|clamp\w*"
    r")(\.|$)"
)
# These ops return the positions of elements, and may choose any of several equal ones.
CHOOSING = re.compile(r"(topk|(arg)?sort|(arg|cum)m(ax|in)|m(ax|in)\.dim|kthvalue|(nan)?median|mode|\w*max_pool\w+)\b")


def index_put_writes(self: Any, indices: Any, values: Any, accumulate: bool = False) -> tuple[Any, Any]:
    ones = torch.full(values.shape, int(not accumulate))
    return torch.ops.aten.index_put(counts_like(self), indices, ones, True), values


def put_writes(self: Any, index: Any, source: Any, accumulate: bool = False) -> tuple[Any, Any]:
    return counts_like(self).put(index, torch.full(source.shape, int(not accumulate)), True), source


def counts_like(tensor: Any) -> Any:
    return torch.zeros(tensor.shape, dtype=torch.int64)


# For each op that overwrites elements, a function of its arguments gives the writes to each element, and the updates.
WRITES: dict[str, Callable[..., tuple[Any, Any]]] = {
    "scatter.src": lambda self, dim, index, src: (counts_like(self).scatter_add(dim, index, counts_like(src) + 1), src),
    "index_copy": lambda self, dim, index, source: (
        counts_like(self).index_add(dim, index, counts_like(source) + 1),
        source,
    ),
    "put": put_writes,
    **dict.fromkeys(("index_put", "index_put.hacked_twin", "_unsafe_index_put.hacked_twin"), index_put_writes),
}


class Run:
    """Runs a program as it is written, and compares the shape of each op's results with the declared one."""

    calls: list[Op]
    constants: list[tuple[Array, Value]]
    judged = staticmethod(framework_judges)

    def __init__(self, refuses_random: bool = False) -> None:
        self.refuses_random = refuses_random

    @contextmanager
    def settings(self) -> Iterator[None]:
        with torch.no_grad():
            yield

    def tensor(self, array: Array, value: Value) -> Any:
        if "tensor" not in value["type"]["text"]:
            return array.item()
        tensor, narrow = torch.from_numpy(array.copy()), NARROW_TYPES.get(value["type"]["element"] or "")
        return tensor.to(getattr(torch, narrow)) if narrow else tensor

    def constant(self, number: int) -> Any:
        return self.tensor(*self.constants[number])

    def call(self, number: int, function: Callable[..., Any], /, *args: Any, **named: Any) -> Any:
        op = self.calls[number]
        generator = torch.get_rng_state() if self.refuses_random else None
        with framework_judges(op["name"]):
            result = function(*args, **named)
        # An op is random if it has drawn from PyTorch's generator, which dropout outside training does not.
        if generator is not None and not torch.equal(generator, torch.get_rng_state()):
            raise UnsupportedError(f"{op['name']} gives random values")
        for each, value in zip(result if len(op["results"]) > 1 else [result], op["results"], strict=False):
            if isinstance(each, torch.Tensor):
                check_shape(op["name"], tuple(each.shape), value["type"]["shape"])
        return result


class WidenedRun(Run):
    """Makes the exact run, or a noisy one. A tensor's attribute `element` has the type that the program declares."""

    def __init__(self, noise: Noise | None) -> None:
        super().__init__()
        self.noise = noise

    @contextmanager
    def settings(self) -> Iterator[None]:
        torch.set_default_dtype(torch.float64)
        try:
            with super().settings():
                yield
        finally:
            torch.set_default_dtype(torch.float32)

    def tensor(self, array: Array, value: Value) -> Any:
        return widened(super().tensor(array, value), value["type"]["element"])

    def call(self, number: int, function: Callable[..., Any], /, *args: Any, **named: Any) -> Any:
        op, noise = self.calls[number], self.noise
        name = op["name"].split(".", 2)[2]
        # An op computes in the narrowest type that it reads or writes.
        written = [value["type"]["element"] for value in op["results"]]
        elements = [*written, *map(declared_element, tree_leaves((args, named)))]
        narrowest = max(elements, key=lambda element: STEPS.get(element or "", 0), default=None)
        is_cast = CASTS.match(name) or rounds_once(name, args, named)
        rounds = not (EXACT.match(name) or is_cast or CHOOSING.match(name) or name in WRITES)
        # An op that works in place must get the tensor itself, and not a moved copy.
        if noise and rounds and not name.split(".")[0].endswith("_"):
            # A moved exponent would make every power of a negative number NaN, and so excuse any value there.
            fixed = args[1] if "pow" in name and len(args) > 1 else None
            args, named = tree_map(
                lambda each: each if each is fixed else moved(each, noise.around, narrowest), (args, named)
            )

        result = self.in_widest_type(name, number, function, args, named)
        results = list(result) if len(written) > 1 else [result]
        results = [widened(each, element or narrowest) for each, element in zip(results, written, strict=False)]
        if noise and (rounds or is_cast):
            move, element = (noise.around, narrowest) if rounds else (noise.after_cast, written[0])
            results = tree_map(lambda each: moved(each, move, element), results)
        elif noise and CHOOSING.match(name) and not named.get("stable"):
            untied = torch.from_numpy(noise.breaking_ties(args[0].double().numpy(force=True)))
            others = tree_leaves(super().call(number, function, untied, *args[1:], **named))
            results = [own if other.is_floating_point() else other for own, other in zip(results, others, strict=True)]
        elif noise and name in WRITES:
            writes, updates = (each.numpy(force=True) for each in WRITES[name](*args, **named))
            changed = noise.any_update(results[0].numpy(force=True), writes, updates)
            results = [widened(torch.from_numpy(changed), written[0])]
        return results if len(written) > 1 else next(iter(results), None)

    def in_widest_type(self, name: str, number: int, function: Callable[..., Any], args: Any, named: Any) -> Any:
        """Runs an op in f64, or in the declared types if PyTorch does not offer that, as for its quantizing ops."""
        if not TYPE_BOUND.match(name):
            wide_args, wide_named = tree_map_only(torch.dtype, lambda dtype: WIDER.get(dtype, dtype), (args, named))
            try:
                return super().call(number, function, *wide_args, **wide_named)
            except ObjectionError:
                pass
        # The first operand may have been copied on its way here, which loses the attribute with its type.
        if args and isinstance(args[0], torch.Tensor):
            args = (widened(args[0], self.calls[number]["operands"][0]["type"]["element"]), *args[1:])
        args, named = tree_map_only(torch.Tensor, as_declared, (args, named))
        return super().call(number, function, *args, **named)


def rounds_once(name: str, args: Any, named: Any) -> bool:
    """Whether an op rounds only its result, as a cast does, and so is exact wherever its type holds that result.

    Models rely on this for masks, as in `(1 - mask) * -3e38`. Noise there would excuse any values in their results.
    """
    if SUMS.match(name):
        return not args[0].is_floating_point() or bool((args[0].round() == args[0]).all())
    # A Python float that is not a whole number may be rounded to the op's type first.
    has_fraction = any(isinstance(each, float) and each % 1 > 0 for each in tree_leaves((args, named)))
    return bool(ARITHMETIC.match(name)) and not has_fraction and "alpha" not in named


def declared_element(value: Any) -> str | None:
    return getattr(value, "element", None)


def as_declared(tensor: Any) -> Any:
    return tensor.to(DTYPES.get(declared_element(tensor) or "", tensor.dtype))


def widened(result: Any, element: str | None) -> Any:
    def widen(tensor: Any) -> Any:
        # An op may return its own operand, whose declared type must stay as it is.
        wide = tensor.detach().to(WIDER.get(tensor.dtype, tensor.dtype))
        wide.element = element
        return wide

    return tree_map_only(torch.Tensor, widen, result)


def moved(value: Any, move: Callable[[Array, str | None], Array], element: str | None) -> Any:
    if not isinstance(value, torch.Tensor) or value.dtype not in WIDER:
        return value
    return widened(torch.from_numpy(move(value.numpy(force=True), element)), declared_element(value))
