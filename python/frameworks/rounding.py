"""Finds out how far rounding can move each result of a program.

The exact run computes a program with every float widened to f64. A noisy run is an exact run in which values are moved
at random by up to one step of their declared type, wherever a compiler may round them differently. An element that
moves far in a noisy run has several right answers, as a tie, a comparison at its boundary or a cancelling sum has.
"""

import time
from collections.abc import Callable, Mapping

import numpy as np
from elements import Array, rounded_to
from errors import ObjectionError

# The relative size of the noise for each type that an exact run widens. A float of 8 or 4 bits is not widened, because
# a cast to such a type is a quantization that the model asks for. The noise for f32 and f64 is many steps of the type,
# because functions such as `exp` are approximated and long sums are added in any order.
STEPS = {"bf16": 2.0**-7, "f16": 2.0**-10, "f32": 2.0**-17, "f64": 2.0**-40}
STEPS |= {"complex<f32>": STEPS["f32"], "complex<f64>": STEPS["f64"]}

# Noisy runs come in pairs with opposite noise, so that a tie is broken both ways. A slow program gets fewer pairs.
MAX_PAIRS = 8
MIN_PAIRS = 2
ENOUGH_SECONDS = 10


def is_widened(element: str | None) -> bool:
    return element in STEPS


def widen(array: Array) -> Array:
    wide = {"f": np.float64, "c": np.complex128}.get(array.dtype.kind)
    return array.astype(wide) if wide else array


class Noise:
    """The random changes of one noisy run. `narrowed` maps each type that the compiler demotes to its replacement."""

    def __init__(self, seed: int, sign: int, narrowed: Mapping[str, str]) -> None:
        self.seed = seed
        self.sign = sign
        self.narrowed = narrowed
        self.generator = np.random.default_rng(seed)

    def step_of(self, element: str) -> float:
        return max(STEPS[element], STEPS.get(self.narrowed.get(element, element), 0))

    def draw(self, shape: tuple[int, ...]) -> Array:
        """Returns numbers between -1 and 1. The other run of the pair draws the same numbers, negated."""
        return np.asarray(self.sign * (2 * self.generator.random(shape) - 1))

    def around(self, array: Array, element: str | None) -> Array:
        """Moves an operand or a result of an op that rounds. Moving the operands stands for rounding inside the op."""
        if element is None or not is_widened(element):
            return array
        return np.asarray(array * (1 + self.step_of(element) * self.draw(array.shape)))

    def after_cast(self, array: Array, element: str | None) -> Array:
        """Moves only the elements that the type cannot hold, because a cast leaves all others exactly as they are."""
        if element is None or not is_widened(element):
            return array
        is_held = rounded_to(array, self.narrowed.get(element, element)) == array
        return np.where(is_held, array, self.around(array, element))

    def breaking_ties(self, array: Array) -> Array:
        """Returns f64 values in the same order as the array's, except that equal ones are put in a random order."""
        finite = np.clip(array.astype(np.float64), -1e300, 1e300)
        return np.asarray(finite + (np.abs(finite) * 1e-12 + 1e-300) * self.draw(array.shape))

    def any_update(self, result: Array, writes: Array, updates: Array) -> Array:
        """Changes the result of a scatter wherever it has written several updates, because any of them may win."""
        if updates.size == 0:
            return result
        extreme = updates.max() if self.sign > 0 else updates.min()
        return np.where(writes > 1, extreme, result).astype(result.dtype)


# A widened program takes the inputs, and the noise if the run is a noisy one.
Widened = Callable[[list[Array], Noise | None], list[Array]]


def spreads_of(run: Widened, inputs: list[Array], narrowed: Mapping[str, str]) -> list[Array]:
    """Returns, for each element of each result, the furthest that a noisy run has moved it.

    If the noise changes a result's shape, its spread is a single infinity.
    """
    exact = [as_reals(result) for result in run(inputs, None)]
    spreads: list[Array] = [np.zeros(result.shape) for result in exact]
    started = time.monotonic()
    for seed in range(MAX_PAIRS):
        # The first pair is not timed, because a framework may compile the program for it.
        started = time.monotonic() if seed == 1 else started
        if seed >= MIN_PAIRS and time.monotonic() - started > ENOUGH_SECONDS:
            break
        for sign in (1, -1):
            try:
                noisy = run(inputs, Noise(seed, sign, narrowed))
            except ObjectionError:
                # The noise can push an index out of its range. Such a run says nothing about the results.
                continue
            moves = (distance(as_reals(each), result) for each, result in zip(noisy, exact, strict=True))
            spreads = [
                np.maximum(old, new) if old.shape == new.shape else np.array(np.inf)
                for old, new in zip(spreads, moves, strict=True)
            ]
    return spreads


def as_reals(array: Array) -> Array:
    wide = np.stack([array.real, array.imag], axis=-1) if array.dtype.kind == "c" else array
    return np.asarray(wide, np.float64)


def distance(noisy: Array, exact: Array) -> Array:
    if noisy.shape != exact.shape:
        return np.array(np.inf)
    is_same = (noisy == exact) | (np.isnan(noisy) & np.isnan(exact))
    with np.errstate(invalid="ignore"):
        return np.where(is_same, 0, np.nan_to_num(np.abs(noisy - exact), nan=np.inf, posinf=np.inf))
