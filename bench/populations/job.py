"""A job with a known answer. The answer is worked out by the framework alone, without mlir-shrink."""

from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray

Array = NDArray[Any]


@dataclass
class Job:
    """A program that takes and returns f32, and computes in a narrower type as a model under autocast does."""

    name: str
    # The MLIR text, whose function is named `main`.
    program: str
    inputs: list[Array]
    # The framework's results for the program as it is written, and for the same computation in f64.
    own: list[Array]
    exact: list[Array]
